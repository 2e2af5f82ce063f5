// Compiles a launcher with nvcc or hipcc, into a shared library that exports a LauncherEntry.
#pragma once

#include "device/compiler.h"
#include "device/device_info.h"

namespace tutti::gpu {

std::unique_ptr<Compiler> makeLauncherCompiler(const DeviceInfo& device);

} // namespace tutti::gpu
