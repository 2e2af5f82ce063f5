// The command with which a user can compile a variant outside Tutti.
#pragma once

#include "core/files.h"
#include "device/device_info.h"
#include "device/kernel_spec.h"

namespace tutti {

/// To be run in the project's `folder`. If the source as it is would not give the variant, as when it has a #define of
/// a parameter, the command names a prepared copy in the cache. For OpenCL it is Clang's, with the driver's options.
std::vector<std::string> compileCommand(const DeviceInfo& device, const KernelSpec& spec, const Path& folder);

} // namespace tutti
