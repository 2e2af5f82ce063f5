// The doors by which CUDA's driver and NVTX let the probe in.
#include "capture/probe/cuda_api.h"

#include "core/error.h"

#include <atomic>
#include <dlfcn.h>
#include <fmt/format.h>

namespace tutti::probe {
namespace {

/// Two copies of CUPTI cannot share a process, and PyTorch brings its own.
std::vector<std::string> cuptiFiles() {
    constexpr int oldest = 12;
    for (int major = oldest + 8; major >= oldest; --major) {
        if (const std::string name = fmt::format("libcupti.so.{}", major);
            dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
            return {name};
        }
    }
    if (order()->cupti.empty()) {
        throw Error::failure("CUDA's work cannot be seen: " + order()->whyNoCupti);
    }
    return {order()->cupti};
}

/// The driver and NVTX may each come first, and either may come again from within CUPTI.
void startOnCuda() {
    static std::atomic<bool> begun = false;
    static std::atomic<bool> works = false;
    if (!begun.exchange(true)) {
        const Cupti& api = lasting<Cupti>();
        Handle subscriber = nullptr;
        api.check(api.subscribe(&subscriber, onCudaCallback, nullptr));
        if (order()->job != Order::Job::Record) {
            watchCudaLaunches(subscriber);
        }
        startCudaActivity();
        works = true;
    } else if (works) {
        startCudaActivity();
    }
}

} // namespace

CudaDriver::CudaDriver() {
    const SharedLibrary library({"libcuda.so.1"}, "CUDA needs an NVIDIA GPU and its driver");
    library.bind(errorText, "cuGetErrorString");
    library.bind(deviceCount, "cuDeviceGetCount");
    library.bind(currentDevice, "cuCtxGetDevice");
    library.bind(deviceName, "cuDeviceGetName");
    library.bind(waitForContext, "cuCtxSynchronize");
    library.bind(waitForStream, "cuStreamSynchronize");
    library.bind(createStream, "cuStreamCreate");
    library.bind(destroyStream, "cuStreamDestroy_v2");
    library.bind(isCapturing, "cuStreamIsCapturing");
    library.bind(startCopy, "cuMemcpyAsync");
    library.bind(pointerAttributes, "cuPointerGetAttributes");
    library.bind(mappedRange, "cuMemGetAddressRange_v2");
    library.bind(moduleOfFunction, "cuFuncGetModule");
    library.bind(functionAttribute, "cuFuncGetAttribute");
    library.bind(setFunctionAttribute, "cuFuncSetAttribute");
    library.bind(loadModule, "cuModuleLoadData");
    library.bind(findFunction, "cuModuleGetFunction");
    library.bind(findVariable, "cuModuleGetGlobal_v2");
    library.bindOptional(functionOfKernel, "cuKernelGetFunction"); // Recording needs none of these three.
    library.bindOptional(parameterInfo, "cuFuncGetParamInfo");
    library.bindOptional(encodeMap, "cuTensorMapEncodeTiled");
}

void CudaDriver::check(int code, const char* action) const {
    if (const char* text = "an unknown error"; code != 0) {
        errorText(code, &text);
        throw Error::failure(fmt::format("cannot {}: {}", action, text != nullptr ? text : "an unknown error"));
    }
}

Cupti::Cupti() : library(cuptiFiles(), "Install the CUDA toolkit's CUPTI again") {
    library.bind(errorText, "cuptiGetResultString");
    library.bind(subscribe, "cuptiSubscribe");
    library.bind(enableCallback, "cuptiEnableCallback");
    library.bind(functionName, "cuptiGetCallbackName");
    library.bind(setClock, "cuptiActivityRegisterTimestampCallback");
    library.bind(setThreadIds, "cuptiSetThreadIdType");
    library.bind(setBuffers, "cuptiActivityRegisterCallbacks");
    library.bind(enableRecords, "cuptiActivityEnable");
    library.bindOptional(enableDriverCall, "cuptiActivityEnableDriverApi");
    library.bindOptional(enableRuntimeCall, "cuptiActivityEnableRuntimeApi");
    library.bind(nextRecord, "cuptiActivityGetNextRecord");
    library.bind(flush, "cuptiActivityFlushAll");
}

void Cupti::check(int code) const {
    if (code == cupti::severalSubscribersError) {
        throw Error::failure("another profiler has CUPTI, which serves one at a time; run the program without it");
    }
    if (const char* text = "an unknown error"; code != 0) {
        errorText(code, &text);
        throw Error::failure(fmt::format("CUPTI ({}) cannot watch the program: {}", library.path(), text));
    }
}

std::vector<std::string_view> Cupti::namesIn(cupti::Domain domain) const {
    constexpr std::uint32_t beyondAll = 2048;
    std::vector<std::string_view> names(beyondAll);
    for (std::uint32_t id = 1; id < beyondAll; ++id) {
        if (const char* name = nullptr; functionName(domain, id, &name) == 0 && name != nullptr) {
            names[id] = name;
        }
    }
    return names;
}

} // namespace tutti::probe

// NOLINTBEGIN(readability-identifier-naming): CUDA and NVTX fix these names.
extern "C" int InitializeInjection() {
    using namespace tutti::probe;
    if (order() != nullptr) {
        guarded(startOnCuda);
    }
    return 1;
}

/// A range may begin before the program's first call of CUDA, so CUPTI must record by the time that NVTX reaches it.
extern "C" int InitializeInjectionNvtx2(void* tables) {
    using namespace tutti::probe;
    int (*forward)(void*) = nullptr;
    if (order() != nullptr && !order()->cupti.empty()) {
        guarded([&] {
            startOnCuda();
            lasting<Cupti>().library.bind(forward, "InitializeInjectionNvtx2");
        });
    }
    return forward != nullptr ? forward(tables) : 0;
}
// NOLINTEND(readability-identifier-naming)
