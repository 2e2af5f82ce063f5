// GPUs described without being present.
#pragma once

#include "hardware/limits.h"

#include <string>
#include <vector>

namespace tutti {

struct GpuPreset {
    std::string id; ///< "h100".
    std::string name;
    std::string backend;
    std::string architecture;
    std::uint64_t memoryBytes = 0;
    DeviceLimits limits;
};

const std::vector<GpuPreset>& gpuPresets();
/// Ignores letter case, spaces and hyphens. Refuses an unknown name, and lists the known ones.
const GpuPreset& findPreset(const std::string& name);

} // namespace tutti
