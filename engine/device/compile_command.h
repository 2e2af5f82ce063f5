// The command with which a user can compile a variant outside Tutti.
#pragma once

#include "device/device_info.h"
#include "device/kernel_spec.h"

namespace tutti {

/// To be run in the project's folder. For OpenCL it is Clang's, with the options that the driver is given.
std::vector<std::string> compileCommand(const DeviceInfo& device, const KernelSpec& spec);

} // namespace tutti
