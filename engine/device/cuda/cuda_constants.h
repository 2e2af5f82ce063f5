// The numbers and structs that Tutti takes from cuda.h.
#pragma once

#include "device/gpu/gpu_driver.h"

#include <bit>

namespace tutti::cuda {

constexpr gpu::LimitAttribute limitAttributes[] = {
    {1, &DeviceLimits::maxThreadsPerBlock},
    {2, &DeviceLimits::maxThreadsDimX},
    {3, &DeviceLimits::maxThreadsDimY},
    {4, &DeviceLimits::maxThreadsDimZ},
    {8, &DeviceLimits::maxSharedBytesPerBlock},
    {10, &DeviceLimits::warpSize},
    {12, &DeviceLimits::maxRegistersPerBlock},
    {16, &DeviceLimits::computeUnits},
    {39, &DeviceLimits::maxThreadsPerUnit},
    {81, &DeviceLimits::maxSharedBytesPerUnit},
    {82, &DeviceLimits::maxRegistersPerUnit},
    {106, &DeviceLimits::maxBlocksPerUnit},
    {97, &DeviceLimits::maxDynamicSharedBytesPerBlock},
};

constexpr int capabilityMajorAttribute = 75;
constexpr int capabilityMinorAttribute = 76;
constexpr int dynamicSharedBytesAttribute = 8; ///< Of a function.
constexpr int largeClustersAttribute = 14;     ///< Likewise.
constexpr int cooperativeAttribute = 2;        ///< Of a launch.
constexpr int clusterAttribute = 4;            ///< Likewise.
constexpr int invalidValueError = 1;

struct LaunchAttribute {
    int which = 0;
    alignas(8) std::array<unsigned, 3> value{};
    std::array<char, 52> unused{};
};

struct LaunchConfiguration {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned sharedBytes;
    gpu::Handle stream;
    const LaunchAttribute* attributes;
    unsigned attributeCount;
};

/// A tensor map moves the types that it does not know as unsigned integers of their size.
constexpr int tensorTypeOf(ElementType type) {
    switch (type) {
    case ElementType::Int16:
    case ElementType::UInt16:
        return 1;
    case ElementType::UInt32:
        return 2;
    case ElementType::Int32:
        return 3;
    case ElementType::UInt64:
        return 4;
    case ElementType::Int64:
        return 5;
    case ElementType::Float16:
        return 6;
    case ElementType::Float32:
        return 7;
    case ElementType::Float64:
        return 8;
    case ElementType::BFloat16:
        return 9;
    default:
        return 0;
    }
}

/// Of 0, 32, 64 or 128 bytes.
constexpr int swizzleOf(std::size_t bytes) {
    return static_cast<int>(std::bit_width(bytes / 32));
}

/// Of 0, 64, 128 or 256 bytes.
constexpr int promotionOf(std::size_t bytes) {
    return static_cast<int>(std::bit_width(bytes / 64));
}

/// CUDA_KERNEL_NODE_PARAMS_v1, which every driver with graphs takes.
struct KernelNode {
    void* function;
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned sharedBytes;
    void** arguments;
    void** extra = nullptr;
};

} // namespace tutti::cuda
