// Says which of a device's limits a launch passes, since drivers only say that it is invalid.
#pragma once

#include "device/device_info.h"
#include "device/kernel_spec.h"
#include "hardware/occupancy.h"

namespace tutti {

/// Such as "its blocks have 2,048 threads, and NVIDIA H100 allows 1,024". `used` is without the launch's dynamic shared
/// memory, and may tell nothing.
std::optional<std::string> limitPassedBy(const Launch& launch, const KernelResources& used, const DeviceInfo& device);

/// A sentence on the first step that the device cannot launch, or nothing. `resources` are those of the steps.
std::string whyUnlaunchable(const KernelSpec& spec, std::vector<KernelResources> resources, const DeviceInfo& device);

} // namespace tutti
