// Compiles, shows or runs chosen configurations, outside any search. Nothing is stored.
#pragma once

#include "core/run_control.h"
#include "tune/task.h"

namespace tutti {

/// Each is verified and timed as in a sweep. `folder` is where the task's relative paths start.
std::vector<FullResult> runTrials(const TuningTask& task, const std::string& device, const Path& folder,
                                  const std::vector<Configuration>& configurations, const RunControl& control);

/// A result with the compiler's log and the resources, but no samples. For CUDA and HIP the device may be a preset.
FullResult compileTrial(const TuningTask& task, const DeviceInfo& device, const Path& folder,
                        const Configuration& configuration, const RunControl& control);

/// PTX or assembly.
std::string assemblyOf(const TuningTask& task, const DeviceInfo& device, const Path& folder,
                       const Configuration& configuration, const std::stop_token& stop);

} // namespace tutti
