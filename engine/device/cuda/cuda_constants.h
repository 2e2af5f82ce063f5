// The numbers that Tutti takes from cuda.h.
#pragma once

#include "device/gpu/gpu_driver.h"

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
constexpr int invalidValueError = 1;

} // namespace tutti::cuda
