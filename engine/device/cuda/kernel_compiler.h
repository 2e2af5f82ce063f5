// Compiles a kernel for an NVIDIA GPU in the quickest way that its source allows: by NVRTC, or else by nvcc.
#pragma once

#include "device/compiler.h"
#include "device/device_info.h"

#include <memory>

namespace tutti::cuda {

/// Throws if no NVRTC suits the device.
std::unique_ptr<Compiler> makeKernelCompiler(const DeviceInfo& device);

} // namespace tutti::cuda
