#include "partition/tables.h"

#include "core/text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using partition::Assessment;
using partition::KernelVerdict;

/// More kernels than this share one column of slowdowns.
constexpr std::size_t mostSlowdownColumns = 8;

std::string timeText(partition::Time time) {
    return formatDuration(Nanoseconds(time));
}

std::string percentText(double share) {
    return fmt::format("{:.0f}%", 100 * share);
}

std::string factorText(double factor) {
    return fmt::format("{:.2f}×", factor);
}

std::string errorText(partition::Time predicted, partition::Time measured) {
    return fmt::format("{:+.1f}%", 100 * (static_cast<double>(predicted) / static_cast<double>(measured) - 1));
}

bool isTimely(const partition::Kernel& kernel) {
    return kernel.repeats > 1 || kernel.deadline;
}

std::string missedText(const partition::Kernel& kernel, const KernelVerdict& verdict) {
    return kernel.deadline ? fmt::format("{} of {}", verdict.missedDeadlines, kernel.repeats) : "";
}

void extend(std::vector<std::string>& row, const std::vector<std::string>& more) {
    row.insert(row.end(), more.begin(), more.end());
}

std::vector<std::string> figuresOf(const Assessment& assessment) {
    return {timeText(assessment.makespan), percentText(assessment.utilization),
            fmt::format("{:.2f}", assessment.fairness)};
}

} // namespace

std::string headlineOf(const Simulation& simulation) {
    const partition::Outcome& outcome = simulation.outcome;
    if (!simulation.assessment) {
        return outcome.deadlock;
    }
    return fmt::format("Makespan {}, utilization {}, fairness {:.2f}{}", timeText(outcome.makespan),
                       percentText(outcome.utilization), simulation.assessment->fairness,
                       outcome.handOvers == 0
                           ? ""
                           : fmt::format("; {}, for which CUs were blocked {} in all",
                                         counted(outcome.handOvers, "hand-over"), timeText(outcome.blocked)));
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

TextTable kernelTable(const Simulation& simulation) {
    const partition::Scenario& scenario = simulation.scenario;
    const bool timely = simulation.assessment && std::ranges::any_of(scenario.kernels, isTimely);
    TextTable table{{"Kernel", "Start", "End", "Slowdown", "Per CU", "Occupancy", "Limited by"}};
    extend(table[0], timely ? std::vector<std::string>{"95% latency", "Missed"} : std::vector<std::string>());
    for (const partition::Kernel& kernel : scenario.kernels) {
        const partition::Footprint footprint = kernel.footprint(scenario.gpu);
        std::vector<std::string> row{
            kernel.name,        "", "", "", std::to_string(footprint.perUnit), percentText(footprint.occupancy),
            footprint.limitedBy};
        if (simulation.assessment) {
            const KernelVerdict& verdict = simulation.assessment->kernels[table.size() - 1];
            std::ranges::copy(std::array{timeText(verdict.start), timeText(verdict.end), factorText(verdict.slowdown)},
                              &row[1]);
            extend(row, {timeText(verdict.latency95), missedText(kernel, verdict)});
        }
        row.resize(table[0].size());
        table.push_back(std::move(row));
    }
    return table;
}

TextTable pipeTable(const Simulation& simulation) {
    TextTable table{
        {"Pipe", "From", "To", "Capacity", "Mean fill", "Highest fill", "Writers stalled", "Readers stalled"}};
    for (const partition::Pipe& pipe : simulation.scenario.pipes) {
        const partition::PipeOutcome& outcome = simulation.outcome.pipes[table.size() - 1];
        table.push_back({pipe.name, simulation.scenario.kernels[pipe.from].name,
                         simulation.scenario.kernels[pipe.to].name, withThousands(pipe.capacity),
                         fmt::format("{:.1f}", outcome.meanFill), withThousands(outcome.highestFill),
                         timeText(outcome.writersStalled), timeText(outcome.readersStalled)});
    }
    return table;
}

TextTable comparisonTable(const partition::Scenario& scenario, const std::vector<PolicyOutcome>& outcomes) {
    const bool apart = scenario.kernels.size() <= mostSlowdownColumns;
    TextTable table{{"Policy", "Scheduling", "Makespan", "Utilization", "Fairness"}};
    for (std::size_t kernel = 0; kernel < (apart ? scenario.kernels.size() : 1); ++kernel) {
        table[0].push_back(apart ? scenario.kernels[kernel].name : "Worst slowdown");
    }
    for (const PolicyOutcome& outcome : outcomes) {
        std::vector<std::string> row{outcome.policy, nameOf(outcome.scheduling)};
        if (const auto& assessment = outcome.assessment) {
            extend(row, figuresOf(*assessment));
            for (const KernelVerdict& verdict :
                 apart ? assessment->kernels
                       : std::vector{std::ranges::max(assessment->kernels, {}, &KernelVerdict::slowdown)}) {
                row.push_back(factorText(verdict.slowdown));
            }
        } else {
            row.emplace_back(outcome.problem.starts_with("deadlock") ? "deadlock" : "refused");
        }
        row.resize(table[0].size());
        table.push_back(std::move(row));
    }
    return table;
}

TextTable planTable(const std::vector<partition::Plan>& plans, const partition::Goal& goal) {
    const bool timely = goal.kind == partition::Goal::Kind::Deadline;
    TextTable table{{"Kind", "Makespan", "Utilization", "Fairness"}};
    extend(table[0], timely ? std::vector<std::string>{"95% latency", "Missed", "Others end", "Plan"}
                            : std::vector<std::string>{"Plan"});
    for (const partition::Plan& plan : plans) {
        std::vector<std::string>& row = table.emplace_back(1, plan.kind);
        extend(row, figuresOf(plan.assessment));
        if (timely) {
            const KernelVerdict& verdict = plan.assessment.kernels[goal.kernel];
            extend(row, {timeText(verdict.latency95), missedText(plan.scenario.kernels[goal.kernel], verdict),
                         timeText(plan.assessment.endWithout(goal.kernel))});
        }
        row.push_back(plan.describe());
    }
    return table;
}

TextTable calibrationTable(const Calibration& calibration) {
    TextTable table{{"Kernel", "Workgroups", "Each takes", "CU share", "Each moves", "Worst misfit", "Alone"}};
    for (const partition::Kernel& kernel : calibration.scenario.kernels) {
        const Calibration::Entry& entry = calibration.kernels[table.size() - 1];
        const auto at = [](const partition::Timing& timing) {
            return fmt::format("{} on {}", timeText(timing.time), counted(timing.units, "CU"));
        };
        table.push_back(
            {kernel.name, withThousands(kernel.workgroups), timeText(kernel.work), fmt::format("{:.3g}", kernel.share),
             counted(std::llround(kernel.bytes), "byte"), fmt::format("{:.1f}%", 100 * entry.worstError),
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
    return fmt::format("On {} ({}): {}{}", check.device, join(parts, ", "),
                       check.verified == true    ? "results " + Verification{true, check.against}.describe()
                       : check.verified == false ? check.complaint
                       : check.flaw.empty()      ? "no reference to verify against"
                                                 : unverifiedBecause(check.flaw),
                       check.handOvers > 0 ? fmt::format("; {} of cores", counted(check.handOvers, "hand-over")) : "");
}

TextTable checkTable(const DeviceCheck& check) {
    TextTable table{{"What", "Predicted", "Measured", "Error"}};
    const auto add = [&](const std::string& what, const auto& timeIn) {
        const partition::Time measured = timeIn(check.measured);
        const auto& predicted = check.predicted.assessment;
        table.push_back({what, predicted ? timeText(timeIn(*predicted)) : "deadlock", timeText(measured),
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

} // namespace tutti
