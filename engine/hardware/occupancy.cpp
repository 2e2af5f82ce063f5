#include "hardware/occupancy.h"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

namespace tutti {
namespace {

std::int64_t roundedUp(std::int64_t amount, std::int64_t step) {
    return (amount + step - 1) / step * step;
}

std::optional<ComputeUnit> nvidiaUnit(long capability, const DeviceLimits& limits) {
    if (capability < 70 || limits.maxThreadsPerUnit == DeviceLimits::none) {
        return std::nullopt;
    }
    return ComputeUnit{.lanes = 32,
                       .wavesPerSimd = limits.maxThreadsPerUnit / 32 / 4,
                       .registersPerLane = limits.maxRegistersPerUnit / 32 / 4,
                       .sharedBytes = limits.maxSharedBytesPerUnit,
                       .sharedStep = capability >= 80 ? 128 : 256,
                       .sharedReserved = capability >= 80 ? 1024 : 0,
                       .blocks = limits.maxBlocksPerUnit,
                       .singleWaveBlocks = limits.maxBlocksPerUnit};
}

std::optional<ComputeUnit> amdUnit(const std::string& name) {
    const auto among = [&](std::initializer_list<const char*> starts) {
        return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
    };
    // The first GCN generation, from which the others are described.
    ComputeUnit unit{.lanes = 64,
                     .wavesPerSimd = 10,
                     .registersPerLane = 256,
                     .registerStep = 4,
                     .scalarRegisters = 512,
                     .sharedBytes = 65'536,
                     .sharedStep = 256,
                     .blocks = 16,
                     .singleWaveBlocks = 40};
    if (among({"gfx60"})) {
        return unit;
    }
    unit.sharedStep = 512;
    unit.scalarRegisters = 800;
    unit.scalarStep = 1;
    if (among({"gfx8", "gfx900", "gfx906"})) {
        return unit;
    }
    unit.registerStep = 8;
    unit.registersPerLane = 512;
    unit.wavesPerSimd = 8;
    if (among({"gfx90a", "gfx94"})) {
        return unit;
    }
    // RDNA's unit is a pair of CUs, as its drivers count them.
    const bool moreRegisters = among({"gfx1100", "gfx1101"});
    unit = {.lanes = 32,
            .wavesPerSimd = 16,
            .registersPerLane = moreRegisters ? 1536 : 1024,
            .registerStep = moreRegisters ? 24 : 16,
            .sharedBytes = 131'072,
            .sharedStep = 512,
            .blocks = 32,
            .singleWaveBlocks = 64};
    return among({"gfx103", "gfx110"}) ? std::optional(unit) : std::nullopt;
}

} // namespace

std::optional<ComputeUnit> ComputeUnit::of(const std::string& architecture, const DeviceLimits& limits) {
    return architecture.starts_with("sm_") ? nvidiaUnit(std::strtol(architecture.c_str() + 3, nullptr, 10), limits)
                                           : amdUnit(architecture);
}

std::int64_t ComputeUnit::wavesThatFit(const KernelResources& resources) const {
    const auto used = [](const std::optional<std::int64_t>& count) {
        return std::max<std::int64_t>(count.value_or(1), 1);
    };
    const std::int64_t byScalars =
        scalarRegisters > 0 ? scalarRegisters / roundedUp(used(resources.scalarRegisters), scalarStep) : wavesPerSimd;
    return std::min({wavesPerSimd, byScalars, registersPerLane / roundedUp(used(resources.registers), registerStep)});
}

Occupancy occupancyOf(const ComputeUnit& unit, const KernelResources& resources, std::int64_t threadsPerBlock) {
    const std::int64_t waves = roundedUp(std::max<std::int64_t>(threadsPerBlock, 1), unit.lanes) / unit.lanes;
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
        for (const auto amount : {&KernelResources::registers, &KernelResources::scalarRegisters,
                                  &KernelResources::spillBytes, &KernelResources::sharedBytes}) {
            most.*amount = std::max(most.*amount, kernel.*amount);
        }
    }
    return most;
}

} // namespace tutti
