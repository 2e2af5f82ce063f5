// What each GPU architecture's compute unit has. ComputeUnit::of() reads the same tables.
#pragma once

#include "hardware/limits.h"

#include <string>

namespace tutti {

/// Gives a device the limits that follow from its architecture, so that it agrees with its preset. NVIDIA's drivers are
/// believed where they tell. AMD's are not: they mix a CU's figures with a pair's, and differ between releases.
void applyArchitecture(const std::string& architecture, DeviceLimits& limits);

/// Whether AMD's drivers count a pair of CUs as one compute unit. On RDNA they do, unless GPU_ENABLE_WGP_MODE is off.
bool countsPairsOfCus(const std::string& architecture);

} // namespace tutti
