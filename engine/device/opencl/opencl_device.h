// An OpenCL device and its compiler.
#pragma once

#include "device/device.h"
#include "device/opencl/opencl_api.h"

namespace tutti::opencl {

std::unique_ptr<Device> makeDevice(std::size_t index);
std::unique_ptr<Compiler> makeCompiler(std::size_t index);

} // namespace tutti::opencl
