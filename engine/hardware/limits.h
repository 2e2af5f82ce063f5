// What a device allows a kernel, under the names that spaces use.
#pragma once

#include "core/fields.h"
#include <cstdint>
#include <limits>
#include <span>

namespace tutti {

struct DeviceLimits {
    /// Stands for a limit that the device does not have or does not tell, so that conditions on it remove nothing.
    static constexpr std::int64_t none = std::numeric_limits<std::int32_t>::max();

    std::int64_t computeUnits = 1;
    std::int64_t warpSize = 1;
    std::int64_t vectorBytes = 16;
    std::int64_t maxThreadsPerBlock = 1;
    std::int64_t maxThreadsDimX = 1;
    std::int64_t maxThreadsDimY = 1;
    std::int64_t maxThreadsDimZ = 1;
    std::int64_t maxSharedBytesPerBlock = none;
    std::int64_t maxDynamicSharedBytesPerBlock = none; ///< With the static part. NVIDIA allows more this way.
    std::int64_t maxRegistersPerBlock = none;
    std::int64_t maxRegistersPerThread = none;
    std::int64_t maxThreadsPerUnit = none;
    std::int64_t maxBlocksPerUnit = none;
    std::int64_t maxSharedBytesPerUnit = none;
    std::int64_t maxRegistersPerUnit = none;

    TUTTI_FIELDS(computeUnits, warpSize, vectorBytes, maxThreadsPerBlock, maxThreadsDimX, maxThreadsDimY,
                 maxThreadsDimZ, maxSharedBytesPerBlock, maxDynamicSharedBytesPerBlock, maxRegistersPerBlock,
                 maxRegistersPerThread, maxThreadsPerUnit, maxBlocksPerUnit, maxSharedBytesPerUnit, maxRegistersPerUnit)
};

struct NamedLimit {
    const char* name;
    std::int64_t DeviceLimits::*member;
};

/// Every limit with its name in LANAI and in JSON.
std::span<const NamedLimit> namedLimits();

} // namespace tutti
