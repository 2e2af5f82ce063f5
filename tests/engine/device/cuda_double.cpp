// Stands in for NVIDIA's driver, with the real header's declarations. It takes only real sm_90 cubins, and PTX.
//
// Like the driver, it refuses work from a thread that has no context, and more than 48 KiB of dynamic shared memory
// unless that was asked for. It lacks cuFuncGetParamInfo, as drivers before CUDA 12.4 do.
#include "engine/device/double_streams.h"

#include <cuda.h>

using namespace gpu_double;

namespace {

constexpr unsigned allSms = 132;
thread_local CUcontext current = nullptr;
std::map<CUfunction, unsigned> allowedSharedBytes;

CUresult validIf(bool valid) {
    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult inContext(int code = 0) {
    return current != nullptr ? static_cast<CUresult>(code) : CUDA_ERROR_INVALID_CONTEXT;
}

Event& eventOf(CUevent event) {
    return *reinterpret_cast<Event*>(event);
}

const std::string& imageOf(CUmodule module) {
    return *reinterpret_cast<std::string*>(module);
}

} // namespace

CUresult cuInit(unsigned flags) {
    return validIf(flags == 0);
}

CUresult cuDriverGetVersion(int* version) {
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
    *count = gpuCount();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
    std::strncpy(name, setting("DOUBLE_MIG").empty() ? "Test double" : "Test double MIG 1g.10gb", length);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) {
    std::ranges::fill(uuid->bytes, setting("DOUBLE_MIG", "whole").front());
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* address, int length, CUdevice device) {
    std::strncpy(address, device == 0 ? "0000:C2:00.0" : "0000:C3:00.0", length);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
    *bytes = std::size_t{1} << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    const char* generation = secure_getenv("CUDA_DOUBLE_GENERATION"); // It can pass for an older GPU.
    const int major = generation != nullptr ? std::stoi(generation) : 9;
    const std::map<CUdevice_attribute, int> values{{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, major},
                                                   {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
                                                   {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
                                                   {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, allSms},
                                                   {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
                                                   {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 << 10}};
    *value = values.contains(attribute) ? values.at(attribute) : 1024;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult, const char** name) {
    *name = "CUDA_ERROR";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult, const char** text) {
    *text = "refused by the double";
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    *context = reinterpret_cast<CUcontext>(std::uintptr_t{1} + device);
    return validIf(device < gpuCount());
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) {
    *can = setting("DOUBLE_UNLINKED").empty() ? 1 : 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    return validIf(peer != current && flags == 0);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext, size_t size,
                           CUstream) {
    counts.add("peer bytes", static_cast<long>(size));
    std::memcpy(onHost(to), onHost(from), size);
    return validIf(toContext == current && fromContext != current);
}

CUresult cuMemHostRegister(void* address, size_t size, unsigned flags) {
    return pinned.add(address, size) ? validIf(flags == CU_MEMHOSTREGISTER_PORTABLE)
                                     : CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
}

CUresult cuMemHostUnregister(void* address) {
    return validIf(current != nullptr && pinned.remove(address));
}

CUresult cuCtxSetCurrent(CUcontext context) {
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
    return inContext();
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
    counts.add("allocations");
    *address = reinterpret_cast<CUdeviceptr>(onHost(std::calloc(size, 1)));
    return size == 0 ? CUDA_ERROR_INVALID_VALUE : inContext();
}

CUresult cuMemFree(CUdeviceptr address) {
    std::free(onHost(address));
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** address, size_t size, unsigned) {
    *address = std::malloc(size);
    return inContext();
}

CUresult cuMemFreeHost(void* address) {
    std::free(address);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
    pinned.noteCopy(from, size);
    std::memcpy(onHost(to), from, size);
    return inContext(status());
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream) {
    return cuMemcpyHtoD(to, from, size);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream) {
    pinned.noteCopy(to, size);
    std::memcpy(to, onHost(from), size);
    return inContext(status());
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream) {
    std::memcpy(onHost(to), onHost(from), size);
    return inContext();
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream) {
    std::memset(onHost(to), value, size);
    return inContext();
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    const auto* bytes = static_cast<const char*>(image);
    if (std::strncmp(bytes, ".version", 8) == 0) {
        *module = reinterpret_cast<CUmodule>(new std::string(bytes));
        return inContext();
    }
    Elf64_Ehdr header;
    std::memcpy(&header, image, sizeof header);
    if (header.e_machine != EM_CUDA) {
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    *module = reinterpret_cast<CUmodule>(new std::string(bytes, header.e_shoff));
    return inContext();
}

CUresult cuModuleUnload(CUmodule module) {
    delete &imageOf(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    if (imageOf(module).find(name) == std::string::npos) {
        return CUDA_ERROR_NOT_FOUND;
    }
    *function = reinterpret_cast<CUfunction>(twinOf(name));
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
    *address = reinterpret_cast<CUdeviceptr>(onHost(table));
    *bytes = sizeof table;
    return name == std::string("table") && imageOf(module).find(name) != std::string::npos ? CUDA_SUCCESS
                                                                                           : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    allowedSharedBytes[function] = value;
    return validIf(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) {
    *value = 1024;
    return which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                   unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                                   void** arguments) {
    return cuLaunchKernel(function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, arguments,
                          nullptr);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int*, CUfunction, int, size_t) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** arguments,
                        void** extra) {
    if (blockX * blockY * blockZ > 1024 || extra != nullptr ||
        (sharedBytes > 48U << 10 && sharedBytes > allowedSharedBytes[function])) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return inContext(
        launch(function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, arguments, sharedBytes}, stream));
}

CUresult cuEventCreate(CUevent* event, unsigned) {
    *event = reinterpret_cast<CUevent>(new Event);
    return inContext();
}

CUresult cuEventDestroy(CUevent event) {
    delete &eventOf(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return static_cast<CUresult>(eventOf(event).record(stream));
}

CUresult cuEventQuery(CUevent event) {
    return static_cast<CUresult>(eventOf(event).query());
}

CUresult cuEventSynchronize(CUevent event) {
    return static_cast<CUresult>(eventOf(event).wait());
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
    *stream = reinterpret_cast<CUstream>(new Stream);
    return validIf(flags == CU_STREAM_NON_BLOCKING);
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
    *stream = reinterpret_cast<CUstream>(new Stream(true));
    return validIf(flags == CU_STREAM_NON_BLOCKING && priority <= 0 && priority >= -5);
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
    *least = 0;
    *greatest = -5;
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    eventOf(event).hold(stream);
    return validIf(flags == 0);
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
    counts.add("values");
    enqueue(stream, [=] { std::atomic_ref(*reinterpret_cast<cuuint32_t*>(address)).store(value); });
    return flags == CU_STREAM_WRITE_VALUE_DEFAULT ? inContext(status()) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamQuery(CUstream stream) {
    return inContext(queryStream(stream));
}

CUresult cuStreamSynchronize(CUstream stream) {
    return inContext(finishStream(stream));
}

CUresult cuStreamDestroy(CUstream stream) {
    delete reinterpret_cast<Stream*>(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    return validIf(stream != nullptr && mode == CU_STREAM_CAPTURE_MODE_RELAXED && captures.try_emplace(stream).second);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
    *graph = reinterpret_cast<CUgraph>(new Graph(captures.extract(stream).mapped()));
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    delete reinterpret_cast<Graph*>(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
    if (!setting("DOUBLE_NO_GRAPHS").empty()) {
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    *graph = reinterpret_cast<CUgraph>(new Graph);
    return validIf(flags == 0);
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
    return static_cast<CUresult>(reinterpret_cast<Graph*>(instance)->launch(stream));
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
    delete reinterpret_cast<Graph*>(instance);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetDevResource(CUdevice, CUdevResource* resource, CUdevResourceType type) {
    resource->sm.smCount = allSms;
    return validIf(type == CU_DEV_RESOURCE_TYPE_SM);
}

CUresult cuDevSmResourceSplitByCount(CUdevResource* groups, unsigned* count, const CUdevResource* whole, CUdevResource*,
                                     unsigned flags, unsigned least) {
    const unsigned size = flags == CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING ? least : std::max(least, 8U);
    *count = whole->sm.smCount / size;
    for (unsigned group = 0; groups != nullptr && group < *count; ++group) {
        groups[group].sm.smCount = size;
    }
    return CUDA_SUCCESS;
}

// A description, and the context that is made from it, are just their number of SMs.
CUresult cuDevResourceGenerateDesc(CUdevResourceDesc* description, CUdevResource* groups, unsigned count) {
    *description = reinterpret_cast<CUdevResourceDesc>(std::uintptr_t{groups->sm.smCount} * count);
    return CUDA_SUCCESS;
}

CUresult cuGreenCtxCreate(CUgreenCtx* context, CUdevResourceDesc description, CUdevice, unsigned flags) {
    *context = reinterpret_cast<CUgreenCtx>(description);
    return validIf(flags == CU_GREEN_CTX_DEFAULT_STREAM);
}

CUresult cuGreenCtxGetDevResource(CUgreenCtx context, CUdevResource* resource, CUdevResourceType) {
    resource->sm.smCount = reinterpret_cast<std::uintptr_t>(context);
    return CUDA_SUCCESS;
}

CUresult cuGreenCtxStreamCreate(CUstream* stream, CUgreenCtx, unsigned flags, int priority) {
    return cuStreamCreateWithPriority(stream, flags, priority);
}

CUresult cuGreenCtxDestroy(CUgreenCtx) {
    return CUDA_SUCCESS;
}

// The driver keeps these earlier forms, which the header no longer declares under their own names.
#undef cuEventElapsedTime
#undef cuGraphAddKernelNode
extern "C" {

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    return static_cast<CUresult>(eventOf(end).millisecondsSince(eventOf(start), milliseconds));
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS_v1* own) {
    const Call call{{own->gridDimX, own->gridDimY, own->gridDimZ},
                    {own->blockDimX, own->blockDimY, own->blockDimZ},
                    own->kernelParams,
                    own->sharedMemBytes};
    *node = static_cast<CUgraphNode>(
        reinterpret_cast<Graph*>(graph)->add(launchOf(own->func, call), reinterpret_cast<void* const*>(after), count));
    return validIf(own->extra == nullptr);
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name.
CUresult cuGraphInstantiate_v2(CUgraphExec* instance, CUgraph graph, CUgraphNode*, char*, size_t) {
    *instance = reinterpret_cast<CUgraphExec>(new Graph(*reinterpret_cast<Graph*>(graph)));
    return CUDA_SUCCESS;
}
}
