#include "hardware/occupancy.h"

#include <algorithm>
#include <initializer_list>

namespace tutti {
namespace {

std::int64_t roundedUp(std::int64_t amount, std::int64_t step) {
    return (amount + step - 1) / step * step;
}

/// A wavefront that is wider than the SIMD takes each of its registers several times.
std::int64_t widthOf(const ComputeUnit& unit, const KernelResources& resources) {
    return std::max<std::int64_t>(resources.lanes.value_or(unit.lanes) / unit.lanes, 1);
}

} // namespace

std::int64_t ComputeUnit::wavesThatFit(const KernelResources& resources) const {
    const auto used = [](const std::optional<std::int64_t>& count) {
        return std::max<std::int64_t>(count.value_or(1), 1);
    };
    const std::int64_t byScalars =
        scalarRegisters > 0 ? scalarRegisters / roundedUp(used(resources.scalarRegisters), scalarStep) : wavesPerSimd;
    const std::int64_t registers = roundedUp(used(resources.registers) * widthOf(*this, resources), registerStep);
    return std::min({wavesPerSimd, byScalars, registersPerLane / registers});
}

Occupancy occupancyOf(const ComputeUnit& unit, const KernelResources& resources, std::int64_t threadsPerBlock) {
    const std::int64_t lanes = unit.lanes * widthOf(unit, resources);
    const std::int64_t waves = roundedUp(std::max<std::int64_t>(threadsPerBlock, 1), lanes) / lanes;
    const std::int64_t slots = unit.simds * unit.wavesPerSimd;
    Occupancy occupancy{slots / waves, 0, "threads"};
    const auto limit = [&](std::int64_t blocks, const char* cause) {
        if (blocks < occupancy.blocks) {
            occupancy = {blocks, 0, cause};
        }
    };
    limit(waves == 1 ? unit.singleWaveBlocks : unit.blocks, "blocks");
    limit(unit.simds * unit.wavesThatFit(resources) / waves, "registers");
    if (const std::int64_t shared = resources.sharedBytes.value_or(0) + unit.sharedReserved; shared > 0) {
        limit(unit.sharedBytes / roundedUp(shared, unit.sharedStep), "shared memory");
    }
    occupancy.fraction = static_cast<double>(occupancy.blocks * waves) / static_cast<double>(slots);
    return occupancy;
}

KernelResources mostOf(std::span<const KernelResources> kernels) {
    KernelResources most;
    for (const KernelResources& kernel : kernels) {
        for (const auto amount :
             {&KernelResources::registers, &KernelResources::scalarRegisters, &KernelResources::spillBytes,
              &KernelResources::sharedBytes, &KernelResources::lanes}) {
            most.*amount = std::max(most.*amount, kernel.*amount);
        }
    }
    return most;
}

} // namespace tutti
