// Compiles the HIP files that hiprtc cannot: those with host code or the host's headers, as applications have.
#pragma once

#include "device/compiler.h"
#include "device/device_info.h"

#include <memory>

namespace tutti::hip {

/// Each source goes to `hiprtc` first, which is several times faster.
std::unique_ptr<Compiler> backedByHipcc(std::unique_ptr<Compiler> hiprtc, const DeviceInfo& device);

} // namespace tutti::hip
