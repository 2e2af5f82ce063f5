#include "partition/tables.h"

#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using partition::Assessment;
using partition::KernelVerdict;

/// More kernels than this share one column of slowdowns.
constexpr std::size_t mostSlowdownColumns = 8;

std::string errorText(Time predicted, Time measured) {
    return fmt::format("{:+.1f}%", 100 * (static_cast<double>(predicted) / static_cast<double>(measured) - 1));
}

bool isTimely(const partition::Kernel& kernel) {
    return kernel.repeats > 1 || kernel.deadline;
}

std::string fairnessText(const Assessment& assessment) {
    return fmt::format("{:.2f}", assessment.fairness);
}

std::string missedText(const partition::Kernel& kernel, const KernelVerdict& verdict) {
    return kernel.deadline ? fmt::format("{} of {}", verdict.missedDeadlines, kernel.repeats) : "";
}

} // namespace

std::string headlineOf(const Simulation& simulation) {
    const partition::Outcome& outcome = simulation.outcome;
    if (!simulation.assessment) {
        return outcome.deadlock;
    }
    return fmt::format("Makespan {}, utilization {:.0f}%, fairness {:.2f}{}", formatDuration(outcome.makespan),
                       100 * outcome.utilization, simulation.assessment->fairness,
                       outcome.handOvers == 0
                           ? ""
                           : fmt::format("; {}, for which CUs were blocked {} in all",
                                         counted(outcome.handOvers, "hand-over"), formatDuration(outcome.blocked)));
}

std::string setupOf(const Simulation& simulation) {
    const partition::Scenario& scenario = simulation.scenario;
    const std::string kind = std::string(simulation.layout.kind()) + " partitions";
    return fmt::format("{}, {}; {}, {} scheduling", scenario.gpu.name, counted(scenario.gpu.units, "CU"),
                       simulation.layout.whole                 ? "the " + scenario.policy + " policy"
                       : partition::isBuiltIn(scenario.policy) ? kind
                                                               : kind + " by " + scenario.policy,
                       nameOf(scenario.scheduling));
}

Table kernelTable(const Simulation& simulation) {
    const partition::Scenario& scenario = simulation.scenario;
    const bool timely = simulation.assessment && std::ranges::any_of(scenario.kernels, isTimely);
    using enum Table::Unit;
    Table table{{"Kernel",
                 {"Start", Time},
                 {"End", Time},
                 {"Slowdown", Ratio},
                 {"Per CU", Count},
                 {"Occupancy", Percent},
                 "Limited by"}};
    if (timely) {
        table.addColumns({{"95% latency", Time}, {"Missed", Figure}});
    }
    for (const partition::Kernel& kernel : scenario.kernels) {
        const partition::Footprint footprint = kernel.footprint(scenario.gpu);
        if (!simulation.assessment) {
            table.add({kernel.name, "", "", "", footprint.perUnit, footprint.occupancy, footprint.limitedBy});
            continue;
        }
        const KernelVerdict& verdict = simulation.assessment->kernels[table.rows.size()];
        table.add({kernel.name, verdict.start, verdict.end, verdict.slowdown, footprint.perUnit, footprint.occupancy,
                   footprint.limitedBy, verdict.latency95, missedText(kernel, verdict)});
    }
    return table;
}

Table pipeTable(const Simulation& simulation) {
    using enum Table::Unit;
    Table table{{"Pipe",
                 "From",
                 "To",
                 {"Capacity", Count},
                 {"Mean fill", Figure},
                 {"Highest fill", Count},
                 {"Writers stalled", Time},
                 {"Readers stalled", Time}}};
    for (const partition::Pipe& pipe : simulation.scenario.pipes) {
        const partition::PipeOutcome& outcome = simulation.outcome.pipes[table.rows.size()];
        table.add({pipe.name, simulation.scenario.kernels[pipe.from].name, simulation.scenario.kernels[pipe.to].name,
                   pipe.capacity, fmt::format("{:.1f}", outcome.meanFill), outcome.highestFill, outcome.writersStalled,
                   outcome.readersStalled});
    }
    return table;
}

Table comparisonTable(const partition::Scenario& scenario, const std::vector<PolicyOutcome>& outcomes) {
    using enum Table::Unit;
    const bool apart = scenario.kernels.size() <= mostSlowdownColumns;
    Table table{{"Policy", "Scheduling", {"Makespan", Time}, {"Utilization", Percent}, {"Fairness", Figure}}};
    for (std::size_t kernel = 0; kernel < (apart ? scenario.kernels.size() : 1); ++kernel) {
        table.columns.emplace_back(apart ? scenario.kernels[kernel].name : "Worst slowdown", Ratio);
    }
    for (const auto& outcome : outcomes) {
        const std::optional<Assessment>& assessment = outcome.assessment;
        if (!assessment) {
            table.add({outcome.policy, nameOf(outcome.scheduling),
                       outcome.problem.starts_with("deadlock") ? "deadlock" : "refused"});
            continue;
        }
        Table::Row row{outcome.policy, nameOf(outcome.scheduling), assessment->makespan, assessment->utilization,
                       fairnessText(*assessment)};
        for (const KernelVerdict& verdict :
             apart ? assessment->kernels
                   : std::vector{std::ranges::max(assessment->kernels, {}, &KernelVerdict::slowdown)}) {
            row.emplace_back(verdict.slowdown);
        }
        table.add(std::move(row));
    }
    return table;
}

Table planTable(const std::vector<partition::Plan>& plans, const partition::Goal& goal) {
    using enum Table::Unit;
    const bool timely = goal.kind == partition::Goal::Kind::Deadline;
    Table table{{"Kind", {"Makespan", Time}, {"Utilization", Percent}, {"Fairness", Figure}}};
    if (timely) {
        table.addColumns({{"95% latency", Time}, {"Missed", Figure}, {"Others end", Time}});
    }
    table.columns.emplace_back("Plan");
    for (const partition::Plan& plan : plans) {
        Table::Row row{plan.kind, plan.assessment.makespan, plan.assessment.utilization, fairnessText(plan.assessment)};
        if (timely) {
            const KernelVerdict& verdict = plan.assessment.kernels[goal.kernel];
            append(row, {verdict.latency95, missedText(plan.scenario.kernels[goal.kernel], verdict),
                         plan.assessment.endWithout(goal.kernel)});
        }
        row.emplace_back(plan.describe());
        table.add(std::move(row));
    }
    return table;
}

Table calibrationTable(const Calibration& calibration) {
    using enum Table::Unit;
    Table table{{"Kernel",
                 {"Workgroups", Count},
                 {"Each takes", Time},
                 {"CU share", Figure},
                 {"Each moves", Figure},
                 {"Worst misfit", Share},
                 {"Beside a load", Share},
                 "Alone"}};
    for (const partition::Kernel& kernel : calibration.scenario.kernels) {
        const Calibration::Entry& entry = calibration.kernels[table.rows.size()];
        if (entry.timings.empty()) {
            table.add({kernel.name, kernel.workgroups, kernel.work, fmt::format("{:.3g}", kernel.share),
                       counted(std::llround(kernel.bytes), "byte"), "", "", "not measured: it names no code"});
            continue;
        }
        const auto at = [](const partition::Timing& timing) {
            return fmt::format("{} on {}", formatDuration(timing.time), counted(timing.units, "CU"));
        };
        table.add({kernel.name, kernel.workgroups, kernel.work, fmt::format("{:.3g}", kernel.share),
                   counted(std::llround(kernel.bytes), "byte"), entry.worstError,
                   entry.beside.empty() ? Table::Cell("") : Table::Cell(entry.worstErrorBeside),
                   at(entry.timings.back()) + (entry.timings.size() > 1 ? ", " + at(entry.timings.front()) : "")});
    }
    return table;
}

std::string headlineOf(const DeviceCheck& check) {
    std::vector<std::string> parts;
    parts.reserve(check.predicted.layout.domains.size());
    for (const partition::Domain& domain : check.predicted.layout.domains) {
        parts.push_back(fmt::format("{} {}", domain.name, counted(domain.count, "CU")));
    }
    return fmt::format("On {} ({}): {}{}{}", check.device, join(parts, ", "),
                       check.verified == true    ? "results " + Verification{true, check.against}.describe()
                       : check.verified == false ? check.complaint
                       : check.flaw.empty()      ? "no reference to verify against"
                                                 : unverifiedBecause(check.flaw),
                       check.handOvers > 0 ? fmt::format("; {} of cores", counted(check.handOvers, "hand-over")) : "",
                       check.standIns > 0
                           ? fmt::format("; stand-ins ran for {} with no code", counted(check.standIns, "kernel"))
                           : "");
}

Table checkTable(const DeviceCheck& check) {
    Table table{
        {"What", {"Predicted", Table::Unit::Time}, {"Measured", Table::Unit::Time}, {"Error", Table::Unit::Figure}}};
    const auto add = [&](const std::string& what, const auto& timeIn) {
        const Time measured = timeIn(check.measured);
        const auto& predicted = check.predicted.assessment;
        table.add({what, predicted ? Table::Cell(timeIn(*predicted)) : "deadlock", measured,
                   predicted ? errorText(timeIn(*predicted), measured) : ""});
    };
    add("Makespan", [](const Assessment& all) { return all.makespan; });
    for (std::size_t number = 0; const partition::Kernel& kernel : check.predicted.scenario.kernels) {
        add("End of " + kernel.name, [number](const Assessment& all) { return all.kernels[number].end; });
        if (isTimely(kernel)) {
            add("95% latency of " + kernel.name,
                [number](const Assessment& all) { return all.kernels[number].latency95; });
        }
        ++number;
    }
    return table;
}

std::string headlineOf(const NeighbourTuning& tuning) {
    const NeighbourTuning::Entry& best = tuning.entries.front();
    const auto figureOf = [&](const NeighbourTuning::Entry& entry) {
        const Assessment& measured = entry.check.measured;
        switch (tuning.goal.kind) {
        case partition::Goal::Kind::Makespan:
            return "a makespan of " + formatDuration(measured.makespan);
        case partition::Goal::Kind::Fairness:
            return "a fairness of " + fairnessText(measured);
        default:
            return "a 95% latency of " + formatDuration(measured.kernels[tuning.goal.kernel].latency95);
        }
    };
    const NeighbourTuning::Entry* plain = findBy(tuning.entries, &NeighbourTuning::Entry::isBaseline, true);
    return fmt::format(
        "Best: {} with {}, for {}{}. {}", toText(best.configuration), best.plan.describe(), figureOf(best),
        plain == nullptr || plain == &best ? "" : ", where the fastest alone on plain streams has " + figureOf(*plain),
        best.check.verified == true ? "Results " + Verification{true, best.check.against}.describe() + "."
        : best.check.flaw.empty()   ? "It is unverified: there is no reference."
                                    : unverifiedBecause(best.check.flaw));
}

std::string searchOf(const NeighbourTuning& tuning) {
    return fmt::format("{} tried on {}: {} failed, and {} ran beside the other kernels, in {}.",
                       counted(tuning.tried, "configuration"), tuning.entries.front().check.device, tuning.failed,
                       tuning.runTogether, counted(tuning.arrangements, "arrangement"));
}

Table tuningTable(const NeighbourTuning& tuning) {
    using enum Table::Unit;
    const bool timely = tuning.goal.kind == partition::Goal::Kind::Deadline;
    Table table{
        {"Configuration", "Plan", {"Alone", Time}, {"Predicted", Time}, {"Makespan", Time}, {"Fairness", Figure}}};
    if (timely) {
        table.addColumns({{"95% latency", Time}, {"Missed", Figure}});
    }
    table.columns.emplace_back("Note");
    for (const NeighbourTuning::Entry& entry : tuning.entries) {
        const Assessment& measured = entry.check.measured;
        Table::Row row{toText(entry.configuration),    entry.plan.describe(), entry.alone,
                       entry.plan.assessment.makespan, measured.makespan,     fairnessText(measured)};
        if (timely) {
            const KernelVerdict& verdict = measured.kernels[tuning.goal.kernel];
            append(row, {verdict.latency95, missedText(entry.plan.scenario.kernels[tuning.goal.kernel], verdict)});
        }
        row.emplace_back(entry.fastestAlone ? "fastest alone" : entry.asGiven ? "the scenario's own" : "");
        table.add(std::move(row));
    }
    return table;
}

} // namespace tutti
