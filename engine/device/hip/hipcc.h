// Finds ROCm and its hipcc.
#pragma once

#include "core/files.h"
#include "device/device_info.h"

namespace tutti::hip {

/// $ROCM_PATH, or else /opt/rocm. It need not exist, since Debian's ROCm is in the system's own folders.
Path rocmFolder();

/// hipcc, with what it needs to compile for the device, and then the user's options. Throws if there is no hipcc, and
/// says how to get it.
std::vector<std::string> hipccCommand(const DeviceInfo& device, const std::vector<std::string>& options);

/// Enough to tell one hipcc from another, or nothing if there is none. Asking for its version would take half a second.
std::string describeHipcc();

} // namespace tutti::hip
