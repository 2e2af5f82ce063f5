#include "device/gpu/gpu_driver.h"

#include "core/error.h"
#include "core/files.h"
#include "device/hardware_names.h"
#include "hardware/architectures.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::gpu {

Driver::Driver(const SharedLibrary& library, Vendor vendor) : libraryName_(Path(library.path()).filename()) {
    const auto bind = [&](auto& function, const char* cuda, const char* hip) {
        library.bind(function, vendor == Vendor::Nvidia ? cuda : hip);
    };
    bind(initialize_, "cuInit", "hipInit");
    bind(version_, "cuDriverGetVersion", "hipRuntimeGetVersion");
    bind(deviceCount_, "cuDeviceGetCount", "hipGetDeviceCount");
    bind(deviceName_, "cuDeviceGetName", "hipDeviceGetName");
    bind(deviceAttribute_, "cuDeviceGetAttribute", "hipDeviceGetAttribute");
    bind(totalMemory_, "cuDeviceTotalMem_v2", "hipDeviceTotalMem");
    bind(busAddress_, "cuDeviceGetPCIBusId", "hipDeviceGetPCIBusId");
    bind(allocate, "cuMemAlloc_v2", "hipMalloc");
    bind(release, "cuMemFree_v2", "hipFree");
    bind(copyOnDevice, "cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync");
    bind(fill, "cuMemsetD8Async", "hipMemsetD8Async");
    bind(loadModule, "cuModuleLoadData", "hipModuleLoadData");
    bind(unloadModule, "cuModuleUnload", "hipModuleUnload");
    bind(findFunction, "cuModuleGetFunction", "hipModuleGetFunction");
    bind(findSymbol, "cuModuleGetGlobal_v2", "hipModuleGetGlobal");
    bind(functionAttribute, "cuFuncGetAttribute", "hipFuncGetAttribute");
    bind(residentBlocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor",
         "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor");
    bind(launch, "cuLaunchKernel", "hipModuleLaunchKernel");
    bind(createEvent, "cuEventCreate", "hipEventCreateWithFlags");
    bind(destroyEvent, "cuEventDestroy_v2", "hipEventDestroy");
    bind(recordEvent, "cuEventRecord", "hipEventRecord");
    bind(waitForEvent, "cuEventSynchronize", "hipEventSynchronize");
    bind(holdUntilEvent, "cuStreamWaitEvent", "hipStreamWaitEvent");
    bind(millisecondsBetween, "cuEventElapsedTime", "hipEventElapsedTime");
    bind(waitForDevice, "cuCtxSynchronize", "hipDeviceSynchronize");
    bind(createStream, "cuStreamCreate", "hipStreamCreateWithFlags");
    bind(createRankedStream, "cuStreamCreateWithPriority", "hipStreamCreateWithPriority");
    bind(priorityRange, "cuCtxGetStreamPriorityRange", "hipDeviceGetStreamPriorityRange");
    bind(waitForStream, "cuStreamSynchronize", "hipStreamSynchronize");
    bind(destroyStream, "cuStreamDestroy_v2", "hipStreamDestroy");
    bind(allocatePinned, "cuMemHostAlloc", "hipHostMalloc");
    bind(releasePinned, "cuMemFreeHost", "hipHostFree");
    bind(startCopyToDevice, "cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
    bind(startCopyToHost, "cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync");
    bind(beginCapture, "cuStreamBeginCapture_v2", "hipStreamBeginCapture");
    bind(endCapture, "cuStreamEndCapture", "hipStreamEndCapture");
    bind(destroyGraph, "cuGraphDestroy", "hipGraphDestroy");
    bind(instantiateGraph, "cuGraphInstantiate_v2", "hipGraphInstantiate");
    bind(launchGraph, "cuGraphLaunch", "hipGraphLaunch");
    bind(destroyGraphInstance, "cuGraphExecDestroy", "hipGraphExecDestroy");
    bind(createGraph, "cuGraphCreate", "hipGraphCreate");
    bind(queryEvent, "cuEventQuery", "hipEventQuery");
    bind(queryStream, "cuStreamQuery", "hipStreamQuery");
    bind(registerHostMemory, "cuMemHostRegister_v2", "hipHostRegister");
    bind(unregisterHostMemory, "cuMemHostUnregister", "hipHostUnregister");
    bind(canReachPeer_, "cuDeviceCanAccessPeer", "hipDeviceCanAccessPeer");
    bind(addKernelNode_, "cuGraphAddKernelNode", "hipGraphAddKernelNode");
}

void Driver::check(int code, std::string_view action) const {
    if (code != 0) {
        throw Error::failure(fmt::format("cannot {}: {}", action, errorText(code)));
    }
}

Owned Driver::makeEvent(unsigned flags) const {
    Handle event = nullptr;
    check(createEvent(&event, flags), "make a timer");
    return {event, destroyEvent};
}

Nanoseconds Driver::timeBetween(Handle start, Handle end) const {
    float milliseconds = 0;
    check(millisecondsBetween(&milliseconds, start, end), "read the timer");
    return fromSeconds(milliseconds / 1e3);
}

Owned Driver::load(const std::string& code) const {
    Handle module = nullptr;
    check(loadModule(&module, code.c_str()), "load the kernel");
    return {module, unloadModule};
}

int Driver::attribute(int which, int ordinal) const {
    int value = 0;
    return deviceAttribute_(&value, which, ordinal) == 0 ? value : 0;
}

Handle Driver::addNode(Handle graph, std::span<const Handle> after, const void* parameters) const {
    Handle node = nullptr;
    check(addKernelNode_(&node, graph, after.data(), after.size(), parameters), "add a launch to a graph");
    return node;
}

bool Driver::enablePeer(int ordinal, int other) const {
    constexpr int alreadyEnabled = 704;
    if (int can = 0; canReachPeer_(&can, ordinal, other) != 0 || can == 0) {
        return false;
    }
    const int code = askForPeerAccess(other);
    return code == 0 || code == alreadyEnabled;
}

int Driver::version() const {
    int number = 0;
    version_(&number);
    return number;
}

std::vector<DeviceInfo> Driver::describeDevices() const {
    int count = 0;
    start();
    check(deviceCount_(&count), "find a GPU");
    std::vector<DeviceInfo> devices;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        std::array<char, 256> name{};
        std::array<char, 64> bus{};
        std::size_t memory = 0;
        check(deviceName_(name.data(), name.size() - 1, ordinal), "read the GPU's name");
        check(busAddress_(bus.data(), bus.size() - 1, ordinal), "read the GPU's address");
        check(totalMemory_(&memory, ordinal), "read the GPU's memory size");
        std::ranges::transform(bus, bus.begin(), [](unsigned char letter) { return std::tolower(letter); });
        DeviceInfo info{.type = DeviceType::Gpu,
                        .name = name.data(),
                        .driver = fmt::format("{} (interface {})", libraryName_, version()),
                        .hardware = bus.data(),
                        .memoryBytes = memory};
        for (const auto& [which, limit] : limitAttributes()) {
            if (const int value = attribute(which, ordinal); value > 0) {
                info.limits.*limit = value;
            }
        }
        completeInfo(info, ordinal);
        applyArchitecture(info.architecture, info.limits);
        devices.push_back(info);
    }
    if (devices.empty()) {
        throw Error::failure("the driver found no GPU");
    }
    tellApart(devices);
    return devices;
}

} // namespace tutti::gpu
