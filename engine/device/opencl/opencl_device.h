// An OpenCL device and its compiler.
#pragma once

#include "device/device.h"
#include "device/opencl/opencl_api.h"

namespace tutti::opencl {

std::unique_ptr<Device> makeDevice(std::size_t index);
std::unique_ptr<Compiler> makeCompiler(std::size_t index);

/// Starts a kernel whose arguments are set, and does not wait for it.
Owned<cl_event> enqueue(const Session& session, cl_kernel kernel, const Launch& launch);

} // namespace tutti::opencl
