// hiprtc, with the headers that kernels often include and that it cannot take from the system.
#pragma once

#include "core/shared_library.h"
#include "device/compiler.h"
#include "device/device_info.h"

#include <memory>

namespace tutti::hip {

std::unique_ptr<Compiler> makeHiprtcCompiler(const SharedLibrary& hiprtc, const DeviceInfo& device);

} // namespace tutti::hip
