// Stands in for AMD's HIP runtime, with the real header's declarations. It takes only real gfx90a code objects.
//
// It works out its limits and its CU masks as ROCm's rocdevice.cpp does, for the architecture in $DOUBLE_GPU and the
// release in $DOUBLE_ROCM. It counts the work on the null stream for which a stream with a mask would wait.
#include "engine/device/double_streams.h"

#include <hip/hip_runtime_api.h>

#include <atomic>
#include <set>

using namespace gpu_double;

namespace {

struct Chip {
    int cus;
    int lanes;
    int simdsPerCu;
    int wavesPerCu;
    int addressableRegisters;
};

std::string architecture() {
    return setting("DOUBLE_GPU", "gfx90a:sramecc+:xnack-");
}

Chip chip() {
    const std::map<std::string, Chip> chips{
        {"gfx90a", {110, 64, 4, 32, 512}}, {"gfx942", {304, 64, 4, 32, 512}}, {"gfx1030", {80, 32, 2, 32, 256}}};
    return chips.at(architecture().substr(0, architecture().find(':')));
}

int cusPerUnit() {
    return chip().lanes == 32 && setting("GPU_ENABLE_WGP_MODE", "1") != "0" ? 2 : 1;
}

int release() {
    return std::stoi(setting("DOUBLE_ROCM", std::to_string(HIP_VERSION)));
}

std::atomic<int> maskedStreams = 0;
std::atomic<int> stalls = 0;
std::set<int> enabledCus;

thread_local int current = 0;

hipError_t enqueueOn(hipStream_t stream, int code = status()) {
    stalls += stream == nullptr && maskedStreams > 0 ? 1 : 0;
    return static_cast<hipError_t>(code);
}

Event& eventOf(hipEvent_t event) {
    return *reinterpret_cast<Event*>(event);
}

} // namespace

extern "C" int stallsOfParts() {
    return stalls;
}

/// By the latest stream with a mask.
extern "C" bool usesCu(int cu) {
    return enabledCus.contains(cu);
}

hipError_t hipInit(unsigned flags) {
    return flags == 0 ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipRuntimeGetVersion(int* version) {
    *version = release();
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int* count) {
    *count = gpuCount();
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    current = device;
    return device == 0 || device < gpuCount() ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hipDeviceCanAccessPeer(int* can, int, int) {
    *can = setting("DOUBLE_UNLINKED").empty() ? 1 : 0;
    return hipSuccess;
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    return peer != current && flags == 0 ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t size, hipStream_t) {
    counts.add("peer bytes", static_cast<long>(size));
    std::memcpy(onHost(to), onHost(from), size);
    return toDevice == current && fromDevice != current ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipHostRegister(void* address, size_t size, unsigned flags) {
    return flags == hipHostRegisterPortable && pinned.add(address, size) ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipHostUnregister(void* address) {
    return pinned.remove(address) ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t) {
    std::strncpy(name, "Test double", length);
    return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char* address, int length, int device) {
    std::strncpy(address, device == 0 ? "0000:C1:00.0" : "0000:C4:00.0", length);
    return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t) {
    *bytes = std::size_t{1} << 30;
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int) {
    const std::map<hipDeviceAttribute_t, int> values{
        {hipDeviceAttributeWarpSize, chip().lanes},
        {hipDeviceAttributeMultiprocessorCount, chip().cus / cusPerUnit()},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, 64 << 10},
        {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 64 << 10},
        {hipDeviceAttributeMaxThreadsPerMultiProcessor, chip().lanes * chip().wavesPerCu * cusPerUnit()},
        {hipDeviceAttributeMaxRegistersPerBlock,
         release() < 60'000'000 ? 65'536 : chip().addressableRegisters * chip().simdsPerCu * cusPerUnit() * 64}};
    *value = values.contains(attribute) ? values.at(attribute) : 1024;
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
    std::memset(properties, 'x', sizeof *properties);
    *std::ranges::copy(architecture(), properties->gcnArchName).out = '\0';
    return hipSuccess;
}

const char* hipGetErrorName(hipError_t) {
    return "refused by the double";
}

hipError_t hipMalloc(void** address, size_t size) {
    counts.add("allocations");
    *address = onHost(std::calloc(size, 1));
    return hipSuccess;
}

hipError_t hipFree(void* address) {
    std::free(onHost(address));
    return hipSuccess;
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
    std::memcpy(onHost(to), onHost(from), size);
    return enqueueOn(stream);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t size, hipStream_t stream) {
    std::memset(onHost(to), value, size);
    return enqueueOn(stream);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
    constexpr unsigned gfx90a = 0x3f; // EF_AMDGPU_MACH_AMDGCN_GFX90A.
    Elf64_Ehdr header;
    std::memcpy(&header, image, sizeof header);
    if (header.e_machine != EM_AMDGPU || (header.e_flags & 0xff) != gfx90a) {
        return hipErrorNoBinaryForGpu;
    }
    *module = reinterpret_cast<hipModule_t>(new std::string(static_cast<const char*>(image), header.e_shoff));
    return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
    delete reinterpret_cast<std::string*>(module);
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
    if (reinterpret_cast<std::string*>(module)->find(name + std::string(".kd")) == std::string::npos) {
        return hipErrorNotFound;
    }
    *function = reinterpret_cast<hipFunction_t>(twinOf(name));
    return hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module, const char* name) {
    if (name != std::string("table") || reinterpret_cast<std::string*>(module)->find(name) == std::string::npos) {
        return hipErrorNotFound;
    }
    *address = onHost(table);
    *bytes = sizeof table;
    return hipSuccess;
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute which, hipFunction_t) {
    *value = 1024;
    return which == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int*, hipFunction_t, int, size_t) {
    return hipErrorNotSupported;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                                 hipStream_t stream, void** arguments, void** extra) {
    if (blockX * blockY * blockZ > 1024 || extra != nullptr) {
        return hipErrorInvalidValue;
    }
    return enqueueOn(
        stream, launch(function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, arguments, sharedBytes}, stream));
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) {
    *event = reinterpret_cast<hipEvent_t>(new Event);
    return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
    delete &eventOf(event);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return enqueueOn(stream, eventOf(event).record(stream));
}

hipError_t hipEventQuery(hipEvent_t event) {
    return static_cast<hipError_t>(eventOf(event).query());
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    return static_cast<hipError_t>(eventOf(event).wait());
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
    return static_cast<hipError_t>(eventOf(end).millisecondsSince(eventOf(start), milliseconds));
}

hipError_t hipDeviceSynchronize() {
    return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
    *stream = reinterpret_cast<hipStream_t>(new Stream);
    return flags <= hipStreamNonBlocking ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
    *stream = reinterpret_cast<hipStream_t>(new Stream(true));
    return flags <= hipStreamNonBlocking && std::abs(priority) <= 1 ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
    *least = 1;
    *greatest = -1;
    return hipSuccess;
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask) {
    const int cusPerBit = release() >= 50'700'000 ? cusPerUnit() : 1;
    enabledCus.clear();
    for (int cu = 0; cu < static_cast<int>(words) * 32 * cusPerBit; ++cu) {
        if ((mask[cu / cusPerBit / 32] >> cu / cusPerBit % 32 & 1) != 0) {
            enabledCus.insert(cu);
        }
    }
    if (enabledCus.empty() || *enabledCus.rbegin() >= chip().cus) {
        return hipErrorInvalidValue;
    }
    *stream = reinterpret_cast<hipStream_t>(new Stream);
    reinterpret_cast<Stream*>(*stream)->masked = true;
    ++maskedStreams;
    return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    return flags == 0 ? enqueueOn(stream, eventOf(event).hold(stream)) : hipErrorInvalidValue;
}

hipError_t hipStreamQuery(hipStream_t stream) {
    return static_cast<hipError_t>(queryStream(stream));
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    return enqueueOn(stream, finishStream(stream));
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    maskedStreams -= reinterpret_cast<Stream*>(stream)->masked ? 1 : 0;
    delete reinterpret_cast<Stream*>(stream);
    return hipSuccess;
}

hipError_t hipHostMalloc(void** address, size_t size, unsigned) {
    *address = std::malloc(size);
    return hipSuccess;
}

hipError_t hipHostFree(void* address) {
    std::free(address);
    return hipSuccess;
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void* from, size_t size, hipStream_t stream) {
    pinned.noteCopy(from, size);
    std::memcpy(onHost(to), from, size);
    return enqueueOn(stream);
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
    pinned.noteCopy(to, size);
    std::memcpy(to, onHost(from), size);
    return enqueueOn(stream);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    const bool begun = stream != nullptr && mode == hipStreamCaptureModeRelaxed && captures.try_emplace(stream).second;
    return begun ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
    *graph = reinterpret_cast<hipGraph_t>(new Graph(captures.extract(stream).mapped()));
    return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    delete reinterpret_cast<Graph*>(graph);
    return hipSuccess;
}

hipError_t hipGraphInstantiate(hipGraphExec_t* instance, hipGraph_t graph, hipGraphNode_t*, char*, size_t) {
    *instance = reinterpret_cast<hipGraphExec_t>(new Graph(*reinterpret_cast<Graph*>(graph)));
    return hipSuccess;
}

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
    if (flags != 0 || !setting("DOUBLE_NO_GRAPHS").empty()) {
        return hipErrorNotSupported;
    }
    *graph = reinterpret_cast<hipGraph_t>(new Graph);
    return hipSuccess;
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipKernelNodeParams* own) {
    const Call call{{own->gridDim.x, own->gridDim.y, own->gridDim.z},
                    {own->blockDim.x, own->blockDim.y, own->blockDim.z},
                    own->kernelParams,
                    own->sharedMemBytes};
    *node = static_cast<hipGraphNode_t>(
        reinterpret_cast<Graph*>(graph)->add(launchOf(own->func, call), reinterpret_cast<void* const*>(after), count));
    return own->extra == nullptr ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
    return enqueueOn(stream, reinterpret_cast<Graph*>(instance)->launch(stream));
}

hipError_t hipGraphExecDestroy(hipGraphExec_t instance) {
    delete reinterpret_cast<Graph*>(instance);
    return hipSuccess;
}
