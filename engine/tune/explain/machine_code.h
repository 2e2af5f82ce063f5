// The machine code of a task's configurations, with the source line of each instruction. Nothing is run.
#pragma once

#include "core/run_control.h"
#include "device/listing.h"
#include "kernel/plan/task.h"

namespace tutti {

struct MachineCode {
    Listing listing;
    std::string note; ///< Why it is empty, or why it is PTX and not SASS.
};

/// One for each configuration. CUDA, HIP and Triton also compile for a device that is not here.
std::vector<MachineCode> machineCodeOf(const TuningTask& task, const DeviceInfo& device,
                                       const std::vector<Configuration>& configurations, const RunControl& control);

} // namespace tutti
