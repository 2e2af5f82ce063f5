// Tells which piece of hardware each OpenCL device is.
#pragma once

#include "device/device_info.h"
#include "device/opencl/opencl_api.h"

#include <span>

namespace tutti::opencl {

/// Sets each device's `hardware`, to what CUDA or HIP gives for the same GPU. The handles are as allDevices() has them.
void nameHardware(std::span<const cl_device_id> handles, std::span<DeviceInfo> devices,
                  const Path& pciFolder = "/sys/bus/pci/devices");

} // namespace tutti::opencl
