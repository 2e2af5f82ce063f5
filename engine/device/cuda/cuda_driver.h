// NVIDIA's driver.
#pragma once

#include "device/gpu/gpu_driver.h"

namespace tutti::cuda {

/// The first call loads it, or throws.
const gpu::Driver& driver();

} // namespace tutti::cuda
