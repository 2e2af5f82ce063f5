// What the HIP runtime tells of a GPU. Only this part of the back end needs HIP's headers, and only to be built.
#pragma once

#include "core/shared_library.h"
#include "device/gpu/gpu_driver.h"

namespace tutti::hip {

/// Both throw in a build that lacked the headers.
std::span<const gpu::LimitAttribute> limitAttributes();
std::string architectureOf(const gpu::Driver& driver, const SharedLibrary& runtime, int ordinal);

} // namespace tutti::hip
