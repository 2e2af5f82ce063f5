#include "workflow/loop/graph_tuning.h"

#include "core/text.h"
#include "device/backends.h"
#include "project/plan.h"
#include "workflow/graph_kernels.h"

namespace tutti {
namespace {

/// One for each kernel that has parameters. The tasks of a whole device's parts use that device's winners.
std::vector<TuneRequest> requestsFor(const GraphPlan& plan, const TuneRequest& request, const std::stop_token& stop) {
    const Project& project = plan.project;
    Sites sites;
    const std::vector<DeviceInfo> devices = devicesForGraph(plan, join(request.sweep.devices, ","), {}, sites, stop);
    const std::vector<tasks::DeviceMask> wanted = wantedDevices(plan, devices);
    const ProjectKernel* only = request.kernel.empty() ? nullptr : &project.kernel(request.kernel);

    std::map<std::size_t, TuneRequest> requests;
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        const ProjectKernel& kernel = project.kernels[plan.uses[use].kernel];
        const NamedValues& size = plan.uses[use].size;
        for (const std::size_t place : tasks::devicesIn(only == nullptr || only == &kernel ? wanted[use] : 0)) {
            const DeviceInfo& device = devices[place];
            if (planImplementation(project, kernel, implementationOf(kernel, device), device, size)
                    .space.parameters()
                    .empty()) {
                continue;
            }
            const auto [entry, isNew] = requests.try_emplace(plan.uses[use].kernel, request);
            TuneRequest& own = entry->second;
            if (isNew) {
                own.kernel = kernel.name;
                own.settings = {};
                own.sweep.devices = {};
            }
            const std::string id = DeviceId::parse(device.id).whole();
            own.sweep.devices.insert(own.sweep.devices.end(), std::ranges::count(own.sweep.devices, id) == 0 ? 1 : 0,
                                     id);
            own.sizes.insert(own.sizes.end(), std::ranges::count(own.sizes, size) == 0 ? 1 : 0, size);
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

} // namespace

SweepOutcome tuneGraph(const GraphPlan& plan, const TuneRequest& request, RunControl& control,
                       const SweepObserver& observer) try {
    SweepOutcome all;
    for (const TuneRequest& own : requestsFor(plan, request, control.stopToken())) {
        SweepOutcome outcome = tuneProject(plan.project, own, control, observer);
        std::ranges::move(outcome.devices, std::back_inserter(all.devices));
        all.stopped = outcome.stopped;
        if (all.stopped) {
            break;
        }
    }
    return all;
} catch (const Stopped&) {
    return {.stopped = true};
}

} // namespace tutti
