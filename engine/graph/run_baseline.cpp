#include "graph/run_baseline.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "project/graph/graph_spec.h"

namespace tutti {

std::optional<BaselineRuns> runBaseline(const GraphPlan& plan, const RunRequest& request, const GraphComparison& own,
                                        const RunControl& control, const RunListener& listener) {
    const GraphBaseline& baseline = *plan.project.graph->baseline;
    const std::vector<KernelChoice> built = thoseWhere(
        own.choices, [&](const KernelChoice& choice) { return contains(baseline.variants, choice.variant); });
    if (built.empty() || request.plan) {
        return std::nullopt;
    }
    const std::string device = own.devices[std::ranges::min(built, {}, &KernelChoice::device).device].id;
    const RunRequest whole{.settings = plan.baselineSettings(),
                           .devices = DeviceId::parse(device).whole(),
                           .policies = {"ftf"},
                           .variants = "first",
                           .repeats = std::max<std::size_t>(request.repeats, SpeedUp::fewestRounds),
                           .cpuWorkers = request.cpuWorkers,
                           .history = request.history,
                           .timeout = request.timeout,
                           .onlyVariants = baseline.variants};
    const RunListener quiet{[&](const RunProgress& progress) {
        listener.progress({"The baseline: " + lowerCase(progress.phase), progress.done, progress.total});
    }};
    std::string problem;
    try {
        const GraphPlan wholePlan = GraphPlan::of(plan.project, whole.settings, control.stopToken());
        const GraphComparison ran = runGraph(wholePlan, whole, control, quiet);
        const PolicyRuns& runs = ran.policies.front();
        if (ran.succeeded()) {
            std::vector<std::string> names;
            std::ranges::for_each(ran.choices, [&](const KernelChoice& choice) { addOnce(names, choice.variant); });
            return BaselineRuns{join(names, " and "), whole.devices, runs.shown.makespan, runs.makespans};
        }
        problem = runs.shown.complaint;
    } catch (const Stopped&) {
        return std::nullopt;
    } catch (const Error& error) {
        problem = error.cause();
    }
    if (!problem.empty()) {
        listener.warning({baseline.where, "the baseline has no time: " + problem});
    }
    return std::nullopt;
}

} // namespace tutti
