#include "tune/tune_project.h"

#include "core/lists.h"
#include "project/plan/plan.h"
#include "project/result_files.h"
#include "tune/staging/staged_folder.h"
#include "worker/discovery.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

std::vector<DeviceInfo> devicesFor(const ProjectKernel& kernel, Discovery found, const std::string& purpose) {
    std::erase_if(found.devices, [&](const DeviceInfo& device) { return kernel.implementationFor(device) == nullptr; });
    if (found.devices.empty()) {
        std::string cause = fmt::format("no device here can run kernel '{}'{}", kernel.name, purpose);
        for (const MissingBackend& missing : found.missing) {
            cause += fmt::format("\n  {}: {}", missing.backend, missing.reason);
        }
        throw Error(purpose.empty() ? Error::Kind::Failure : Error::Kind::BadInput, kernel.where, cause);
    }
    return found.devices;
}

/// Triton brings its own.
CompilerIs compilerFor(const ProjectKernel& kernel) {
    const auto isTriton = [](const Implementation& one) { return one.function.language == Language::Triton; };
    return std::ranges::all_of(kernel.implementations, isTriton) ? CompilerIs::Optional : CompilerIs::Needed;
}

class Tuning {
public:
    Tuning(const Project& project, const TuneRequest& request, RunControl& control)
        : project_(project), request_(request), control_(control), settings_(request.settings) {
        if (const auto folder = request.staged.empty() ? StagedFolder::holding(project) : request.staged) {
            const StageManifest& manifest = staged_.emplace(*folder, project).manifest();
            std::ranges::copy_if(manifest.settings, std::back_inserter(settings_), [&](const Setting& setting) {
                return !contains(request.settings, setting.name, &Setting::name);
            });
            if (!request.kernel.empty() && request.kernel != manifest.kernel) {
                throw Error::badInput(
                    fmt::format("it was staged for kernel '{}', not '{}'", manifest.kernel, request.kernel), {*folder});
            }
        }
        kernel_ = project.kernel(staged_ ? staged_->manifest().kernel : request.kernel);
        if (kernel_.obstacle) {
            throw Error(*kernel_.obstacle);
        }
        if (request.implementation) {
            kernel_.implementations = {kernel_.implementations.at(*request.implementation)};
        }
        for (Implementation& implementation : kernel_.implementations) {
            if (!request.sizes.empty()) {
                implementation.sizes = request.sizes;
            }
        }
        const Goal asked = Goal::parse(request.objectives, request.limits);
        if (!request.objectives.empty()) {
            kernel_.goal.objectives = asked.objectives;
        }
        append(kernel_.goal.limits, asked.limits);
        std::ranges::for_each(request.counters, [this](const std::string& counter) { kernel_.count(counter); });
        kernel_.countForGoal();
    }

    SweepOptions options() const {
        SweepOptions options = request_.sweep;
        options.folder = project_.folder();
        options.recorded = project_.recorded;
        options.spaces = termsOf(project_).spaces;
        for (const Setting& setting : settings_) {
            options.settings.push_back(setting.name + "=" + setting.value);
        }
        if (!options.timeLimit) {
            options.timeLimit = kernel_.timeLimit;
        }
        if (options.database.empty()) {
            options.database = project_.database();
        }
        options.stage = staged_ ? &staged_->stage() : nullptr;
        options.compiler = staged_ ? CompilerIs::Optional : compilerFor(kernel_);
        options.suits = [this](const DeviceInfo& device) {
            return kernel_.implementationFor(device) != nullptr &&
                   (!staged_ || device.backend == staged_->manifest().target.backend);
        };
        const bool all = contains(options.devices, "all");
        if (options.mpiJob == nullptr && (all || options.devices.empty())) {
            std::erase_if(options.devices, [](const std::string& id) { return id.find('@') == id.npos; });
            const std::vector<DeviceInfo> here = localDevices();
            std::transform(here.begin(), all ? here.end() : here.begin() + 1,
                           std::inserter(options.devices, options.devices.begin()), std::mem_fn(&DeviceInfo::id));
        }
        return options;
    }

    std::vector<std::vector<TuningTask>> plan(const std::vector<DeviceInfo>& devices) const {
        std::vector<std::vector<TuningTask>> all;
        std::vector<std::string> settable;
        for (const DeviceInfo& device : devices) {
            if (staged_) {
                staged_->checkDevice(device);
            }
            for (TuningTask& task : all.emplace_back(planTasks(project_, kernel_, device, settings_))) {
                task.runLimit = request_.runLimit.value_or(task.runLimit);
                task.compileLimit = request_.compileLimit.value_or(task.compileLimit);
                task.samples = request_.samples.value_or(task.samples);
                task.flushCache = request_.flushCache.value_or(task.flushCache);
                append(settable, task.space.settableNames());
                if (staged_) {
                    staged_->fit(task, device, control_.stopToken());
                }
            }
        }
        checkSettings(settings_, settable, {project_.file});
        return all;
    }

private:
    std::vector<DeviceInfo> localDevices() const {
        if (!staged_) {
            return suitableDevices(kernel_, control_.stopToken());
        }
        const DeviceInfo& target = staged_->manifest().target;
        std::vector<DeviceInfo> devices =
            devicesFor(kernel_, discoverDevices(control_.stopToken(), {target.backend}, CompilerIs::Optional),
                       fmt::format(" as it was staged, for {} ({})", target.name, target.architecture));
        const DeviceInfo first = devices.front();
        std::erase_if(devices, [this](const DeviceInfo& device) { return !staged_->suits(device); });
        staged_->checkDevice(devices.empty() ? first : devices.front());
        return devices;
    }

    const Project& project_;
    const TuneRequest& request_;
    const RunControl& control_;
    std::vector<Setting> settings_;
    std::optional<StagedFolder> staged_;
    ProjectKernel kernel_;
};

} // namespace

std::vector<DeviceInfo> suitableDevices(const ProjectKernel& kernel, const std::stop_token& stop) {
    if (kernel.obstacle) {
        throw Error(*kernel.obstacle);
    }
    return devicesFor(kernel, discoverDevices(stop, {}, compilerFor(kernel)), "");
}

DeviceInfo chosenDevice(const ProjectKernel& kernel, const std::string& preset, const std::string& id,
                        const std::stop_token& stop) {
    if (!preset.empty()) {
        return presetDevice(preset);
    }
    return id.empty() ? suitableDevices(kernel, stop).front() : findDevice(id, stop);
}

SweepOutcome tuneProject(const Project& project, const TuneRequest& request, RunControl& control,
                         const SweepObserver& observer) try {
    const Tuning tuning(project, request, control);
    return sweep(
        tuning.options(), [&](const auto& devices) { return tuning.plan(devices); }, control, observer);
} catch (const Stopped&) {
    return {.stopped = true};
}

} // namespace tutti
