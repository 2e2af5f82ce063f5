// How many blocks of a kernel fit on one compute unit at once, and what keeps more from fitting.
#pragma once

#include "core/fields.h"
#include "hardware/limits.h"

#include <optional>
#include <span>
#include <string>

namespace tutti {

/// What a compiled kernel uses, as far as its compiler tells.
struct KernelResources {
    std::optional<std::int64_t> registers; ///< For each thread.
    std::optional<std::int64_t> scalarRegisters;
    std::optional<std::int64_t> spillBytes;  ///< For each thread.
    std::optional<std::int64_t> sharedBytes; ///< For each block.
    std::optional<std::int64_t> lanes;       ///< In a wavefront. Only on AMD's RDNA does the compiler have a choice.

    TUTTI_FIELDS(registers, scalarRegisters, spillBytes, sharedBytes, lanes)
};

/// Of each resource, the most that any of the kernels uses.
KernelResources mostOf(std::span<const KernelResources> kernels);

/// A GPU's compute unit, with the steps in which it hands out what it has.
struct ComputeUnit {
    std::int64_t lanes = 0; ///< In a warp or wavefront.
    std::int64_t simds = 4;
    std::int64_t wavesPerSimd = 0;
    std::int64_t registersPerLane = 0;
    std::int64_t registerStep = 8;
    std::int64_t scalarRegisters = 0; ///< Of a SIMD; 0 where they never run out.
    std::int64_t scalarStep = 8;
    std::int64_t sharedBytes = 0;
    std::int64_t sharedStep = 0;
    std::int64_t sharedReserved = 0; ///< By the driver, for each block.
    std::int64_t blocks = 0;
    std::int64_t singleWaveBlocks = 0; ///< These need no barrier, so more may fit.

    /// `architecture` is like "sm_90" or "gfx90a:xnack-". Nothing for one that Tutti does not know.
    static std::optional<ComputeUnit> of(const std::string& architecture, const DeviceLimits& limits);

    /// On one SIMD, going by registers alone.
    std::int64_t wavesThatFit(const KernelResources& resources) const;
};

struct Occupancy {
    std::int64_t blocks = 0;
    double fraction = 0; ///< Of the unit's wave slots.
    const char* limitedBy = "";
};

Occupancy occupancyOf(const ComputeUnit& unit, const KernelResources& resources, std::int64_t threadsPerBlock);

} // namespace tutti
