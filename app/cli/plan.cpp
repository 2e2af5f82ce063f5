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
                {"-o,--output", "OUT", "Write the best plan as a scenario", &output_}};
    }

    OutputKind outputKind() const override { return OutputKind::NewScenario; }

private:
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
        const auto found = std::ranges::find_if(scenario_.kernels, [&](const partition::Kernel& kernel) {
            return kernel_.empty() ? kernel.deadline.has_value() : kernel.name == kernel_;
        });
        if (found == scenario_.kernels.end()) {
            throw Error::badInput(kernel_.empty() ? "no kernel has a \"deadline_us\"; name one with --kernel"
                                                  : "there is no kernel '" + kernel_ + "'",
                                  {scenario_.file});
        }
        return {Deadline, static_cast<std::size_t>(found - scenario_.kernels.begin())};
    }

    int perform(bool json) override {
        if (const std::array kinds{"", "leftover", "priority", "fixed", "adaptive", "hybrid"};
            !contains(kinds, lowerCase(kind_))) {
            throw Error::badInput("--kind must be leftover, priority, fixed, adaptive or hybrid, not '" + kind_ + "'");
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
