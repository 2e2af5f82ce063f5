#include "loop/graph_tuning.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "graph/graph_devices.h"
#include "graph/run_graph.h"
#include "project/plan/plan.h"

namespace tutti {
namespace {

/// One for each implementation that has parameters. The tasks of a whole device's parts use that device's winners.
std::vector<TuneRequest> requestsFor(const GraphPlan& plan, const TuneRequest& request, const SweepObserver& observer,
                                     const std::stop_token& stop) {
    const Project& project = plan.project;
    HostWorkspaces hosts;
    const std::vector<DeviceInfo> devices =
        devicesForGraph(plan, join(request.sweep.devices, ","), {}, hosts, observer.warning, stop);
    const std::vector<tasks::DeviceMask> wanted = wantedDevices(plan, devices);
    const ProjectKernel* only = request.kernel.empty() ? nullptr : &project.kernel(request.kernel);

    // The Results page shows what was tuned last, so a kernel's first implementation goes after its others.
    std::map<std::pair<std::size_t, std::ptrdiff_t>, TuneRequest> requests;
    for (const KernelUse& use : plan.uses) {
        const ProjectKernel& kernel = project.kernels[use.kernel];
        const tasks::DeviceMask mask = only == nullptr || only == &kernel ? wanted[&use - plan.uses.data()] : 0;
        for (const Implementation& implementation : kernel.implementations) {
            const std::ptrdiff_t number = &implementation - kernel.implementations.data();
            for (const std::size_t place : tasks::devicesIn(mask)) {
                const DeviceInfo& device = devices[place];
                if (!suits(implementation, device) ||
                    planImplementation(project, kernel, implementation, device, use.size).space.parameters().empty()) {
                    continue;
                }
                const auto [entry, isNew] = requests.try_emplace({use.kernel, -number}, request);
                TuneRequest& own = entry->second;
                if (isNew) {
                    own.kernel = kernel.name;
                    own.implementation = number;
                    own.settings = {};
                    own.sweep.devices = {};
                }
                addOnce(own.sweep.devices, DeviceId::parse(device.id).whole());
                addOnce(own.sizes, use.size);
            }
        }
    }
    if (requests.empty()) {
        throw Error::badInput((only != nullptr ? "the graph does not run '" + only->name + "' with"
                                               : std::string("none of the graph's kernels has")) +
                                  " a \"space\" on these devices, so there is nothing to tune",
                              only != nullptr ? only->where : Location{project.file});
    }
    std::vector<TuneRequest> all;
    for (auto& [kernel, own] : requests) {
        if (own.sweep.timeLimit) {
            *own.sweep.timeLimit /= std::ssize(requests);
        }
        all.push_back(std::move(own));
    }
    return all;
}

/// For when some kernel had no configuration that made the graph right. Several wrong defaults may have been the cause.
void checkWinnersTogether(const GraphPlan& plan, const std::string& devices, const RunControl& control) {
    const TemporaryFolder scratch;
    const GraphComparison runs = runGraph(
        plan,
        {.settings = plan.settings, .devices = devices, .policies = {"ftf"}, .history = scratch.path() / "history"},
        control);
    throwIfStopped(control.stopToken());
    if (!runs.succeeded()) {
        throw Error::failure("the graph goes wrong with every configuration that was tried, so it verifies no winner. "
                             "With the fastest: " +
                                 runs.policies.at(0).shown.complaint,
                             {plan.project.file});
    }
}

} // namespace

SweepOutcome tuneGraph(const GraphPlan& plan, const TuneRequest& request, RunControl& control,
                       const SweepObserver& observer) try {
    SweepOutcome all;
    for (TuneRequest& own : requestsFor(plan, request, observer, control.stopToken())) {
        if (plan.verifies()) {
            own.sweep.faultInGraph = [&](const Experiment& experiment, const Configuration& configuration) {
                return faultInGraph(
                    plan, join(request.sweep.devices, ","),
                    {own.kernel, own.implementation.value(), experiment.size, experiment.device.id, configuration},
                    control);
            };
        }
        SweepOutcome outcome = tuneProject(plan.project, own, control, observer);
        append(all.devices, std::move(outcome.devices));
        all.stopped = outcome.stopped;
        if (all.stopped) {
            return all;
        }
    }
    const auto isUnjudged = [](const DeviceOutcome& one) {
        return one.summary.best && !one.summary.best->graphChecked;
    };
    if (plan.verifies() && std::ranges::any_of(all.devices, isUnjudged)) {
        checkWinnersTogether(plan, join(request.sweep.devices, ","), control);
    }
    return all;
} catch (const Stopped&) {
    return {.stopped = true};
}

} // namespace tutti
