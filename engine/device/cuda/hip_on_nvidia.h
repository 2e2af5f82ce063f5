// HIP's headers for NVIDIA's compilers. ROCm's own need ROCm, and work with only some releases of CUDA.
#pragma once

#include "core/files.h"
#include "device/compiler.h"

#include <memory>

namespace tutti::cuda {

/// The text of <hip/hip_runtime.h>.
constexpr const char* hipOnNvidia =
#include "hip_on_nvidia.text"
    ;

/// Writes that header and the others into `folder`/hip.
void writeHipHeaders(const Path& folder);

/// Gives a HIP source to `compiler` as a CUDA source with those headers, and a CUDA source as it is.
std::unique_ptr<Compiler> takingHip(std::unique_ptr<Compiler> compiler);

} // namespace tutti::cuda
