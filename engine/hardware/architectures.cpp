#include "hardware/architectures.h"

#include "core/files.h"
#include "hardware/occupancy.h"

#include <algorithm>
#include <cstdlib>

namespace tutti {
namespace {

constexpr std::int64_t kibibyte = 1024;

/// The 90 of "sm_90a".
long capabilityOf(const std::string& architecture) {
    return std::strtol(architecture.c_str() + 3, nullptr, 10);
}

bool startsWithAny(const std::string& name, std::initializer_list<const char*> starts) {
    return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

void applyNvidia(long capability, DeviceLimits& limits) {
    struct Multiprocessor {
        long capability;
        std::int64_t threads;
        std::int64_t blocks;
        std::int64_t sharedKibibytes;
    };
    static constexpr Multiprocessor known[] = {{70, 2048, 32, 96},   {75, 1024, 16, 64},   {80, 2048, 32, 164},
                                               {86, 1536, 16, 100},  {87, 1536, 16, 164},  {89, 1536, 24, 100},
                                               {90, 2048, 32, 228},  {100, 2048, 32, 228}, {103, 2048, 32, 228},
                                               {120, 1536, 24, 100}, {121, 1536, 24, 100}};
    const auto* found = std::ranges::find(known, capability, &Multiprocessor::capability);
    if (found == std::end(known)) {
        return;
    }
    for (const auto& [limit, value] : {std::pair(&limits.maxThreadsPerUnit, found->threads),
                                       {&limits.maxBlocksPerUnit, found->blocks},
                                       {&limits.maxSharedBytesPerUnit, found->sharedKibibytes * kibibyte},
                                       {&limits.maxRegistersPerUnit, 64 * kibibyte}}) {
        if (*limit == DeviceLimits::none) {
            *limit = value;
        }
    }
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

/// GCN and CDNA. Each generation is described by how it differs from the one before.
std::optional<ComputeUnit> gcnUnit(const std::string& name) {
    ComputeUnit unit{.lanes = 64,
                     .wavesPerSimd = 10,
                     .registersPerLane = 256,
                     .registerStep = 4,
                     .scalarRegisters = 512,
                     .sharedBytes = 64 * kibibyte,
                     .sharedStep = 256,
                     .blocks = 16,
                     .singleWaveBlocks = 40};
    if (name.starts_with("gfx6")) {
        return unit;
    }
    unit.sharedStep = 512;
    if (name.starts_with("gfx7")) {
        return unit;
    }
    unit.scalarRegisters = 800;
    unit.scalarStep = 1;
    // On gfx908 the matrix registers are a second file of this size, and a kernel's count is the larger of its two.
    if (startsWithAny(name, {"gfx8", "gfx90"}) && !name.starts_with("gfx90a")) {
        return unit;
    }
    unit.registerStep = 8;
    unit.registersPerLane = 512;
    unit.wavesPerSimd = 8;
    if (startsWithAny(name, {"gfx90a", "gfx94"})) {
        return unit;
    }
    unit.sharedBytes = 160 * kibibyte;
    unit.sharedStep = 1280;
    return name.starts_with("gfx950") ? std::optional(unit) : std::nullopt;
}

bool isRdna(const std::string& name) {
    return startsWithAny(name, {"gfx101", "gfx103", "gfx110", "gfx115", "gfx120"});
}

/// A pair of CUs, or else one, with wavefronts of 32 lanes.
ComputeUnit rdnaUnit(const std::string& name, bool pair) {
    const std::int64_t cus = pair ? 2 : 1;
    ComputeUnit unit{.lanes = 32,
                     .simds = 2 * cus,
                     .wavesPerSimd = 16,
                     .registersPerLane = 1024,
                     .registerStep = 16,
                     .sharedBytes = 64 * kibibyte * cus,
                     .sharedStep = 512,
                     .blocks = 16 * cus};
    if (name.starts_with("gfx101")) {
        unit.wavesPerSimd = 20;
        unit.registerStep = 8;
    } else if (startsWithAny(name, {"gfx1100", "gfx1101", "gfx1151", "gfx120"})) {
        unit.registersPerLane = 1536;
        unit.registerStep = 24;
    }
    unit.singleWaveBlocks = unit.simds * unit.wavesPerSimd;
    return unit;
}

std::optional<ComputeUnit> amdUnit(const std::string& name, bool pair) {
    return isRdna(name) ? rdnaUnit(name, pair) : gcnUnit(name);
}

} // namespace

bool countsPairsOfCus(const std::string& architecture) {
    const std::string mode = environmentVariable("GPU_ENABLE_WGP_MODE").value_or("true");
    return isRdna(architecture) && (mode == "true" || std::strtol(mode.c_str(), nullptr, 10) != 0);
}

void applyArchitecture(const std::string& architecture, DeviceLimits& limits) {
    if (architecture.starts_with("sm_")) {
        applyNvidia(capabilityOf(architecture), limits);
    } else if (const auto unit = amdUnit(architecture, countsPairsOfCus(architecture))) {
        limits.maxRegistersPerThread = isRdna(architecture) ? 256 : unit->registersPerLane;
        limits.maxRegistersPerUnit = unit->simds * unit->lanes * unit->registersPerLane;
        limits.maxRegistersPerBlock = limits.maxRegistersPerUnit;
        limits.maxThreadsPerUnit = unit->simds * unit->lanes * unit->wavesPerSimd;
        limits.maxBlocksPerUnit = unit->blocks;
        limits.maxSharedBytesPerUnit = unit->sharedBytes;
    }
}

std::optional<ComputeUnit> ComputeUnit::of(const std::string& architecture, const DeviceLimits& limits) {
    if (architecture.starts_with("sm_")) {
        return nvidiaUnit(capabilityOf(architecture), limits);
    }
    // The device may be another machine's, so its limits tell how its driver counts, and this environment does not.
    return amdUnit(architecture, limits.maxBlocksPerUnit != rdnaUnit(architecture, false).blocks);
}

} // namespace tutti
