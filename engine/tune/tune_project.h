// Tunes a project: the one call behind both `tutti tune` and the window's Run.
#pragma once

#include "project/project.h"
#include "tune/sweep.h"

namespace tutti {

struct TuneRequest {
    std::string kernel; ///< Empty for the project's first.
    std::vector<Setting> settings;
    std::optional<Nanoseconds> runLimit;
    std::optional<Nanoseconds> compileLimit;
    std::optional<std::size_t> samples;
    std::vector<std::string> objectives; ///< In place of the project's, if there are any.
    std::vector<std::string> limits;     ///< Beside the project's.
    std::vector<std::string> counters;   ///< Likewise.
    std::optional<bool> flushCache;
    Path staged;                               ///< A folder from `tutti stage`. A project that lies in one uses that.
    std::optional<std::size_t> implementation; ///< In place of the first that suits each device.
    std::vector<NamedValues> sizes;            ///< In place of the project's, if there are any.
    /// No devices means the best one that can run the kernel, and "all" each that can. An empty database is the
    /// project's own. The folder is always the project's.
    SweepOptions sweep;
};

/// The devices that can run the kernel, best first. With none, it says why.
std::vector<DeviceInfo> suitableDevices(const ProjectKernel& kernel, const std::stop_token& stop);

/// The preset if one is named, else the device with that id, else the best one for the kernel.
DeviceInfo chosenDevice(const ProjectKernel& kernel, const std::string& preset, const std::string& id,
                        const std::stop_token& stop);

SweepOutcome tuneProject(const Project& project, const TuneRequest& request, RunControl& control,
                         const SweepObserver& observer = {});

} // namespace tutti
