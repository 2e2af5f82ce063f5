#include "project/tuning.h"

#include "project/plan.h"
#include "tune/discovery.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

std::vector<std::vector<TuningTask>> planAll(const Project& project, const ProjectKernel& kernel,
                                             const TuneRequest& request, const std::vector<DeviceInfo>& devices) {
    std::vector<std::vector<TuningTask>> all;
    std::vector<std::string> settable;
    for (const DeviceInfo& device : devices) {
        for (TuningTask& task : all.emplace_back(planTasks(project, kernel, device, request.settings))) {
            task.runLimit = request.runLimit.value_or(task.runLimit);
            task.compileLimit = request.compileLimit.value_or(task.compileLimit);
            task.samples = request.samples.value_or(task.samples);
            task.flushCache = request.flushCache || task.flushCache;
            std::ranges::move(task.space.settableNames(), std::back_inserter(settable));
        }
    }
    checkSettings(request.settings, settable, {project.file});
    return all;
}

} // namespace

std::vector<DeviceInfo> suitableDevices(const ProjectKernel& kernel, const std::stop_token& stop) {
    if (kernel.obstacle) {
        throw Error(*kernel.obstacle);
    }
    Discovery found = discoverDevices(stop);
    std::erase_if(found.devices, [&](const DeviceInfo& device) { return kernel.implementationFor(device) == nullptr; });
    if (found.devices.empty()) {
        std::string cause = fmt::format("no device here can run kernel '{}'", kernel.name);
        for (const MissingBackend& missing : found.missing) {
            cause += fmt::format("\n  {}: {}", missing.backend, missing.reason);
        }
        throw Error::failure(cause, kernel.where);
    }
    return found.devices;
}

SweepOutcome tuneProject(const Project& project, const TuneRequest& request, RunControl& control,
                         const SweepObserver& observer) {
    ProjectKernel kernel = project.kernel(request.kernel);
    const Goal asked = Goal::parse(request.objectives, request.limits);
    kernel.goal.objectives = request.objectives.empty() ? kernel.goal.objectives : asked.objectives;
    kernel.goal.limits.insert(kernel.goal.limits.end(), asked.limits.begin(), asked.limits.end());
    SweepOptions options = request.sweep;
    options.folder = project.folder();
    options.recorded = project.recorded;
    options.timeLimit = options.timeLimit ? options.timeLimit : kernel.timeLimit;
    if (options.database.empty()) {
        options.database = project.database();
    }
    const bool all = std::ranges::count(options.devices, "all") > 0;
    if (all || options.devices.empty()) {
        options.devices.clear();
        try {
            std::ranges::transform(suitableDevices(kernel, control.stopToken()), std::back_inserter(options.devices),
                                   &DeviceInfo::id);
        } catch (const Stopped&) {
            return {.stopped = true};
        }
        options.devices.resize(all ? options.devices.size() : 1);
    }
    return sweep(
        options, [&](const auto& devices) { return planAll(project, kernel, request, devices); }, control, observer);
}

} // namespace tutti
