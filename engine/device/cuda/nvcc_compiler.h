// Compiles the CUDA files that NVRTC cannot: those with host code or the host's headers, as applications have.
#pragma once

#include "core/files.h"
#include "device/compiler.h"

#include <memory>

namespace tutti::cuda {

inline Path toolkit() {
    return environmentVariable("CUDA_HOME").value_or(environmentVariable("CUDA_PATH").value_or("/usr/local/cuda"));
}

/// Each source goes to `nvrtc` first, which is about ten times faster.
std::unique_ptr<Compiler> backedByNvcc(std::unique_ptr<Compiler> nvrtc, std::string architecture);

/// Such as "13.0.88", or nothing if there is no nvcc.
std::string nvccVersion();

} // namespace tutti::cuda
