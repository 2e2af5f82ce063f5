// The CU mask of a stream on an AMD GPU.
#pragma once

#include "device/device_info.h"

namespace tutti::hip {

/// RDNA counts a pair of CUs as one unit, but masks them singly, and a pair must not be split.
inline std::vector<std::uint32_t> unitMask(const DeviceInfo& device, std::int64_t first, std::int64_t count) {
    const std::int64_t bits = device.architecture.starts_with("gfx1") ? 2 : 1;
    std::vector<std::uint32_t> mask((device.limits.computeUnits * bits + 31) / 32);
    for (std::int64_t bit = first * bits; bit < (first + count) * bits; ++bit) {
        mask.at(bit / 32) |= std::uint32_t{1} << bit % 32;
    }
    return mask;
}

} // namespace tutti::hip
