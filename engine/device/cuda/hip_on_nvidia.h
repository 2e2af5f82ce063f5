// The text of <hip/hip_runtime.h> for NVIDIA's compilers.
#pragma once

namespace tutti::cuda {

constexpr const char* hipOnNvidia =
#include "hip_on_nvidia.text"
    ;

} // namespace tutti::cuda
