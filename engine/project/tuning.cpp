#include "project/tuning.h"

#include "project/plan.h"
#include "tune/discovery.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

std::vector<std::string> suitableDevices(const ProjectKernel& kernel, const std::stop_token& stop) {
    const Discovery found = discoverDevices(stop);
    std::vector<std::string> ids;
    for (const DeviceInfo& device : found.devices) {
        if (kernel.implementationFor(device) != nullptr) {
            ids.push_back(device.id);
        }
    }
    if (ids.empty()) {
        std::string cause = fmt::format("no device here can run kernel '{}'", kernel.name);
        for (const MissingBackend& missing : found.missing) {
            cause += fmt::format("\n  {}: {}", missing.backend, missing.reason);
        }
        throw Error::failure(cause, kernel.where);
    }
    return ids;
}

std::vector<TuningTask> planTasks(const Project& project, const TuneRequest& request,
                                  const std::vector<DeviceInfo>& devices) {
    std::vector<TuningTask> tasks;
    std::vector<std::string> settable;
    for (const DeviceInfo& device : devices) {
        TuningTask task = planTask(project, project.kernel(request.kernel), device, request.settings);
        task.runLimit = request.runLimit.value_or(task.runLimit);
        task.compileLimit = request.compileLimit.value_or(task.compileLimit);
        task.samples = request.samples.value_or(task.samples);
        std::ranges::move(task.space.settableNames(), std::back_inserter(settable));
        tasks.push_back(std::move(task));
    }
    checkSettings(request.settings, settable, {project.file});
    return tasks;
}

} // namespace

SweepOutcome tuneProject(const Project& project, const TuneRequest& request, RunControl& control,
                         const SweepObserver& observer) {
    const ProjectKernel& kernel = project.kernel(request.kernel);
    SweepOptions options = request.sweep;
    options.folder = project.folder();
    if (options.database.empty()) {
        options.database = project.database();
    }
    const bool all = std::ranges::count(options.devices, "all") > 0;
    if (all || options.devices.empty()) {
        try {
            options.devices = suitableDevices(kernel, control.stopToken());
        } catch (const Stopped&) {
            return {.stopped = true};
        }
        options.devices.resize(all ? options.devices.size() : 1);
    }
    return sweep(
        options, [&](const auto& devices) { return planTasks(project, request, devices); }, control, observer);
}

} // namespace tutti
