#include "device/hip/hip_properties.h"

#include "core/error.h"

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

// ROCm 6 changed the structure, and made the function's name a macro for a new symbol.
#define TUTTI_QUOTED(name) #name
#define TUTTI_SYMBOL_OF(name) TUTTI_QUOTED(name)

namespace tutti::hip {

static_assert(gpu::Driver::blockingEvent == hipEventBlockingSync &&
              gpu::Driver::independentStream == hipStreamNonBlocking &&
              gpu::Driver::relaxedCapture == hipStreamCaptureModeRelaxed);

std::span<const gpu::LimitAttribute> limitAttributes() {
    static constexpr gpu::LimitAttribute attributes[] = {
        {hipDeviceAttributeMaxThreadsPerBlock, &DeviceLimits::maxThreadsPerBlock},
        {hipDeviceAttributeMaxBlockDimX, &DeviceLimits::maxThreadsDimX},
        {hipDeviceAttributeMaxBlockDimY, &DeviceLimits::maxThreadsDimY},
        {hipDeviceAttributeMaxBlockDimZ, &DeviceLimits::maxThreadsDimZ},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, &DeviceLimits::maxSharedBytesPerBlock},
        {hipDeviceAttributeWarpSize, &DeviceLimits::warpSize},
        {hipDeviceAttributeMaxRegistersPerBlock, &DeviceLimits::maxRegistersPerBlock},
        {hipDeviceAttributeMultiprocessorCount, &DeviceLimits::computeUnits},
        {hipDeviceAttributeMaxThreadsPerMultiProcessor, &DeviceLimits::maxThreadsPerUnit},
        {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, &DeviceLimits::maxSharedBytesPerUnit},
    };
    return attributes;
}

std::string architectureOf(const gpu::Driver& driver, const SharedLibrary& runtime, int ordinal) {
    decltype(&hipGetDeviceProperties) getProperties = nullptr;
    runtime.bind(getProperties, TUTTI_SYMBOL_OF(hipGetDeviceProperties));
    std::array<hipDeviceProp_t, 4> properties{}; // A later runtime may write a longer structure.
    driver.check(getProperties(properties.data(), ordinal), "read the GPU's properties");
    return properties.front().gcnArchName;
}

} // namespace tutti::hip

#else

namespace tutti::hip {

constexpr const char* noHeaders =
    "this Tutti was built without HIP's headers (Debian: libamdhip64-dev), so it cannot use AMD's GPUs";

std::span<const gpu::LimitAttribute> limitAttributes() {
    throw Error::failure(noHeaders);
}

std::string architectureOf(const gpu::Driver& /*driver*/, const SharedLibrary& /*runtime*/, int /*ordinal*/) {
    throw Error::failure(noHeaders);
}

} // namespace tutti::hip

#endif
