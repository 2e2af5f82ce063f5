// tutti plan
#include "cli/scenario_options.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/division.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class PlanPartitions : public ScenarioCommand {
public:
    std::vector<Option> options() override {
        return {scenarioOption(),
                {"--goal", "GOAL",
                 "makespan, fairness or deadline. Default: deadline if --kernel is given, else makespan", &goal_},
                {"--kernel", "NAME", "Whose deadline or latency counts. Default: the first with a deadline", &kernel_},
                {"--device", "ID", "Only plans that it can run, or `any`. Default: the one that it was calibrated on",
                 &device_},
                {"--kind", "KIND", "Only plans of one kind: leftover, priority, fixed, adaptive or hybrid", &kind_},
                {"--tune", "NAME",
                 "Search this kernel's parameters with the split, by running the scenario on the device", &tuned_},
                {"--budget", "N", "With --tune, the configurations to try. Default: 64",
                 Option::whole(&budget_, 1, 100'000)},
                {"-o,--output", "OUT", "Write the best plan as a scenario", &output_}};
    }

    OutputKind outputKind() const override { return OutputKind::NewScenario; }

private:
    std::size_t kernelNamed(const std::string& name) const {
        const std::vector<std::string> names = listOf(scenario_.kernels, &partition::Kernel::name);
        if (!contains(names, name)) {
            throw Error::badInput("there is no kernel '" + name + "'" + suggestion(name, names), {scenario_.file});
        }
        return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    }

    partition::Goal goal() const {
        using enum partition::Goal::Kind;
        const std::string name = !goal_.empty() ? lowerCase(goal_) : kernel_.empty() ? "makespan" : "deadline";
        if (name == "makespan" || name == "fairness") {
            if (!kernel_.empty()) {
                throw Error::badInput("--kernel goes only with the goal deadline");
            }
            return {name == "makespan" ? Makespan : Fairness};
        }
        if (name != "deadline") {
            throw Error::badInput("--goal must be makespan, fairness or deadline, not '" + goal_ + "'");
        }
        if (!kernel_.empty()) {
            return {Deadline, kernelNamed(kernel_)};
        }
        const auto found = std::ranges::find_if(
            scenario_.kernels, [](const partition::Kernel& kernel) { return kernel.deadline.has_value(); });
        if (found == scenario_.kernels.end()) {
            throw Error::badInput(R"(no kernel has a "deadline_us"; name one with --kernel)", {scenario_.file});
        }
        return {Deadline, static_cast<std::size_t>(found - scenario_.kernels.begin())};
    }

    int perform(bool json) override {
        if (const std::array kinds{"", "leftover", "priority", "fixed", "adaptive", "hybrid"};
            !contains(kinds, lowerCase(kind_))) {
            throw Error::badInput("--kind must be leftover, priority, fixed, adaptive or hybrid, not '" + kind_ + "'");
        }
        if (!tuned_.empty()) {
            return tune(json);
        }
        if (budget_) {
            throw Error::badInput("--budget goes only with --tune");
        }
        const std::string named = device_.empty() ? scenario_.gpu.calibratedOn : device_;
        const std::string backend = named.empty() || lowerCase(named) == "any" ? "" : DeviceId::parse(named).backend;
        std::vector<partition::Plan> plans =
            planPartitions(scenario_, goal(),
                           {partition::Abilities::of(backend, scenario_.gpu.plainFunctions), control_.stopToken(),
                            request().progress});
        std::erase_if(plans,
                      [&](const partition::Plan& plan) { return !kind_.empty() && plan.kind != lowerCase(kind_); });
        if (plans.empty()) {
            throw Error::badInput(fmt::format("no plan of the kind '{}' can run", kind_), {scenario_.file});
        }
        if (!output_.empty()) {
            save(plans[0].scenario, output_);
        }
        if (json) {
            Json list = Json::array();
            for (const partition::Plan& plan : plans) {
                list.push_back({{"kind", plan.kind}, {"plan", plan.describe()}});
                list.back().update(jsonOf(plan.scenario, plan.assessment));
            }
            bar_.clear();
            printJson({{"plans", list}});
            return done;
        }
        print(planTable(plans, goal()));
        printLine(fmt::format(
            "\n{}{}", plans[0].recommendation(goal()),
            backend.empty() ? "" : fmt::format("\nThese are for {}. {}", named, describeParts({.backend = backend}))));
        return done;
    }

    int tune(bool json) {
        NeighbourRequest request{.kernel = kernelNamed(tuned_), .goal = goal(), .kind = lowerCase(kind_)};
        request.budget = budget_.value_or(request.budget);
        if (!output_.empty()) {
            const AtomicFile writable(output_); // Better known now than after the search.
        }
        const NeighbourTuning tuning =
            tuneForNeighbours(scenario_, DeviceSession::deviceFor(scenario_, device_, control_.stopToken()), request,
                              control_, sessionOptions());
        bar_.clear();
        if (!output_.empty()) {
            save(tuning.entries.front().plan.scenario, output_);
        }
        if (!tuning.firstFailure.empty()) {
            printNote("The first configuration that failed was " + abridged(tuning.firstFailure, 2000));
        }
        if (!json) {
            print(tuningTable(tuning));
            printLine("\n" + searchOf(tuning) + "\n" + headlineOf(tuning));
            return done;
        }
        Json list = Json::array();
        for (const NeighbourTuning::Entry& entry : tuning.entries) {
            const partition::Plan& plan = entry.plan;
            list.push_back({{"kind", plan.kind},
                            {"plan", plan.describe()},
                            {"config", toJson(entry.configuration)},
                            {"alone_us", microseconds(entry.alone)},
                            {"fastest_alone", entry.fastestAlone},
                            {"predicted", jsonOf(plan.scenario, plan.assessment)},
                            {"measured", jsonOf(plan.scenario, entry.check.measured)}});
            list.back().update(Verification{entry.check.verified == true, entry.check.against}.json());
        }
        printJson({{"device", tuning.entries.front().check.device},
                   {"tried", tuning.tried},
                   {"failed", tuning.failed},
                   {"run_together", tuning.runTogether},
                   {"arrangements", tuning.arrangements},
                   {"plans", list}});
        return done;
    }

    std::string tuned_;
    std::optional<std::size_t> budget_;
    std::string goal_;
    std::string kernel_;
    std::string kind_;
    std::string output_;
};

} // namespace

std::unique_ptr<Subcommand> makePlanCommand() {
    return std::make_unique<PlanPartitions>();
}

} // namespace tutti::cli
