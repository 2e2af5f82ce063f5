// The functions of CUDA's driver and of CUPTI that the probe calls.
#pragma once

#include "capture/probe/cuda_declarations.h"
#include "capture/probe/probe.h"

namespace tutti::probe {

using gpu::Handle;

struct CudaDriver {
    CudaDriver();

    /// Throws unless `code` is 0. `action` completes "cannot ...".
    void check(int code, const char* action) const;

    int (*errorText)(int, const char**) = nullptr;
    int (*deviceCount)(int*) = nullptr;
    int (*currentDevice)(int*) = nullptr;
    int (*deviceName)(char*, int, int) = nullptr;
    int (*waitForContext)() = nullptr;
    int (*waitForStream)(Handle) = nullptr;
    int (*createStream)(Handle*, unsigned flags) = nullptr;
    int (*destroyStream)(Handle) = nullptr;
    int (*isCapturing)(Handle stream, int* status) = nullptr;
    int (*startCopy)(Address to, Address from, std::size_t, Handle stream) = nullptr;
    int (*pointerAttributes)(unsigned count, const cupti::PointerAttribute*, void** answers, Address) = nullptr;
    int (*mappedRange)(Address* start, std::size_t*, Address) = nullptr;
    int (*functionOfKernel)(Handle*, Handle kernel) = nullptr;
    int (*moduleOfFunction)(Handle*, Handle function) = nullptr;
    int (*parameterInfo)(Handle function, std::size_t number, std::size_t* offset, std::size_t* bytes) = nullptr;
    int (*functionAttribute)(int*, int which, Handle function) = nullptr;
    int (*setFunctionAttribute)(Handle function, int which, int value) = nullptr;
    int (*loadModule)(Handle*, const void* image) = nullptr;
    int (*findFunction)(Handle*, Handle module, const char* name) = nullptr;
    int (*findVariable)(Address*, std::size_t*, Handle module, const char* name) = nullptr;
    int (*encodeMap)(void* map, int type, std::uint32_t rank, Address, const std::uint64_t* shape,
                     const std::uint64_t* strides, const std::uint32_t* box, const std::uint32_t* steps, int interleave,
                     int swizzle, int promotion, int fill) = nullptr;
};

struct Cupti {
    using Callback = void (*)(void* own, cupti::Domain, std::uint32_t id, const void* data);
    using Lend = void (*)(std::uint64_t** buffer, std::size_t* bytes, std::size_t* mostRecords);
    using Take = void (*)(void* context, std::uint32_t stream, std::uint64_t* buffer, std::size_t, std::size_t used);

    /// It is the copy that the program has loaded, if there is one.
    Cupti();

    void check(int code) const;
    /// Each function of the driver or of the runtime, by its number.
    std::vector<std::string_view> namesIn(cupti::Domain domain) const;

    SharedLibrary library;
    int (*errorText)(int, const char**) = nullptr;
    int (*subscribe)(Handle*, Callback, void* own) = nullptr;
    int (*enableCallback)(std::uint32_t enable, Handle subscriber, cupti::Domain, std::uint32_t id) = nullptr;
    int (*functionName)(cupti::Domain, std::uint32_t id, const char**) = nullptr;
    int (*setClock)(std::uint64_t (*)()) = nullptr;
    int (*setThreadIds)(int) = nullptr;
    int (*setBuffers)(Lend, Take) = nullptr;
    int (*enableRecords)(cupti::RecordKind) = nullptr;
    int (*enableDriverCall)(std::uint32_t id, std::uint8_t enable) = nullptr; ///< These two may be null.
    int (*enableRuntimeCall)(std::uint32_t id, std::uint8_t enable) = nullptr;
    int (*nextRecord)(void* buffer, std::size_t used, const cupti::RecordKind** record) = nullptr;
    int (*flush)(int flags) = nullptr;
};

/// cuda_activity.cpp: logs kernels or, in a recording, everything. It is called again in a forked child.
void startCudaActivity();
/// cuda_launches.cpp: sees each launch that matters.
void watchCudaLaunches(Handle subscriber);
void onCudaCallback(void* own, cupti::Domain domain, std::uint32_t id, const void* data);

} // namespace tutti::probe
