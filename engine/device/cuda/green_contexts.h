// Parts of an NVIDIA GPU, as green contexts.
#pragma once

#include "device/gpu/gpu_driver.h"

namespace tutti::cuda {

/// CUdevResource, of which only an SM resource's count is read.
struct alignas(8) Resource {
    std::array<std::byte, 96> head;
    unsigned smCount;
    std::array<std::byte, 44> rest;
};

constexpr int smResource = 1;
constexpr unsigned ignoreCoscheduling = 1; ///< Without it, SMs come in steps of 8.
constexpr unsigned greenDefaultStream = 1;

/// The driver has been started, and `ordinal` is this thread's device.
std::unique_ptr<gpu::Parts> makeGreenContexts(const gpu::Driver& driver, const SharedLibrary& library, int ordinal,
                                              std::span<const std::int64_t> counts);

} // namespace tutti::cuda
