// Watches an NVIDIA GPU through CUPTI's activity records, which need no right to read counters.
#pragma once

#include "device/gpu/activity_log.h"

namespace tutti::cuda {

/// The fields with which the record of a kernel begins, in every version from CUDA 9 on. The records of a copy and a
/// fill have their `kind`, `start` and `end` in the same places. A test checks this against CUPTI's headers.
struct KernelActivity {
    static constexpr int copyKind = 1;
    static constexpr int fillKind = 2;
    static constexpr int kernelKind = 10;

    std::int32_t kind;
    std::uint16_t configuration;
    std::uint16_t registers;
    std::uint64_t caching;
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t completed;
    std::array<std::uint32_t, 3> deviceContextAndStream;
    std::array<std::uint32_t, 3> grid;
    std::array<std::uint32_t, 3> block;
    std::int32_t staticSharedBytes;
    std::int32_t dynamicSharedBytes;
    std::array<std::uint32_t, 3> localMemoryAndCorrelation;
    std::int64_t gridId;
    const char* name;
};

/// A process has one. It throws if CUPTI is missing, or if another profiler has it.
gpu::ActivityLog& cuptiLog();

} // namespace tutti::cuda
