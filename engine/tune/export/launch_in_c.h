// Translates a configuration's conditions, launches and lengths into C, for sizes that only a program will know.
#pragma once

#include "kernel/plan/task.h"
#include "tune/export/winners.h"

namespace tutti {

/// `axes` are the sizes in `tutti_sizes[]`. The steps are those that run at the task's own size. Throws an Error that
/// names the place, if a formula has no translation.
LaunchInC launchInC(const TuningTask& task, const Configuration& configuration, const std::vector<std::string>& axes,
                    const DeviceInfo& device);

} // namespace tutti
