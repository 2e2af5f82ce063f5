// Finds ROCm's hipcc.
#pragma once

#include "device/device_info.h"

namespace tutti::hip {

/// hipcc, with what it needs to compile for the device, and then the user's options. Throws if there is no hipcc, and
/// says how to get it.
std::vector<std::string> hipccCommand(const DeviceInfo& device, const std::vector<std::string>& options);

} // namespace tutti::hip
