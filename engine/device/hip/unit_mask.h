// The CU mask of a stream on an AMD GPU.
#pragma once

#include "device/device_info.h"
#include "hardware/architectures.h"

namespace tutti::hip {

/// The hardware has a bit for each CU, and on RDNA a pair must not be split. Since ROCm 5.7 the runtime takes a bit for
/// each unit that it counts, and doubles those of pairs itself. Before that, it passed the mask on as it was.
inline std::vector<std::uint32_t> unitMask(const DeviceInfo& device, int runtimeVersion, std::int64_t first,
                                           std::int64_t count) {
    constexpr int firstThatDoubles = 50'700'000;
    const std::int64_t bits = runtimeVersion < firstThatDoubles && countsPairsOfCus(device.architecture) ? 2 : 1;
    std::vector<std::uint32_t> mask((device.limits.computeUnits * bits + 31) / 32);
    for (std::int64_t bit = first * bits; bit < (first + count) * bits; ++bit) {
        mask.at(bit / 32) |= std::uint32_t{1} << bit % 32;
    }
    return mask;
}

} // namespace tutti::hip
