// Compiles Triton kernels in a Python helper that lasts from one variant to the next.
#pragma once

#include "device/compiler.h"
#include "device/device_info.h"

#include <memory>

namespace tutti {

/// Each step is a module of its own, so Binary::code has them one after another. Binary::launches has an object for
/// each, which tutti_helper/triton_launch.py describes, with its "start" and "size" in that code.
std::unique_ptr<Compiler> makeTritonCompiler(const DeviceInfo& device);

} // namespace tutti
