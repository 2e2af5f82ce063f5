// The numbers that Tutti takes from hip_runtime_api.h.
#pragma once

#include "device/gpu/gpu_driver.h"

namespace tutti::hip {

constexpr gpu::LimitAttribute limitAttributes[] = {
    {56, &DeviceLimits::maxThreadsPerBlock},     {26, &DeviceLimits::maxThreadsDimX},
    {27, &DeviceLimits::maxThreadsDimY},         {28, &DeviceLimits::maxThreadsDimZ},
    {74, &DeviceLimits::maxSharedBytesPerBlock}, {87, &DeviceLimits::warpSize},
    {71, &DeviceLimits::maxRegistersPerBlock},   {63, &DeviceLimits::computeUnits},
    {57, &DeviceLimits::maxThreadsPerUnit},      {10002, &DeviceLimits::maxSharedBytesPerUnit},
};

/// Where hipGetDeviceProperties puts gcnArchName. ROCm 6 changed the structure under a new symbol, and kept this one.
constexpr std::size_t architectureOffset = 396;
constexpr std::size_t propertiesRoom = 4096;

} // namespace tutti::hip
