// The devices of every OpenCL platform.
#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/opencl/opencl_device.h"
#include "hardware/presets.h"

#include <CL/cl_ext.h>
#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

using namespace opencl;

std::string text(cl_device_id device, cl_device_info name) {
    return trimmed(queryText(api().clGetDeviceInfo, device, name));
}

DeviceLimits limitsOf(cl_device_id device) {
    const auto sizes = fact<std::array<std::size_t, 8>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    DeviceLimits limits;
    limits.computeUnits = fact<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    limits.warpSize = std::max(
        {fact<cl_uint>(device, CL_DEVICE_WARP_SIZE_NV), fact<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD), 1U});
    limits.vectorBytes = std::max(16U, 4 * fact<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
    limits.maxThreadsPerBlock = fact<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    limits.maxThreadsDimX = sizes[0];
    limits.maxThreadsDimY = sizes[1];
    limits.maxThreadsDimZ = sizes[2];
    limits.maxSharedBytesPerBlock = fact<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
    limits.maxDynamicSharedBytesPerBlock = limits.maxSharedBytesPerBlock;
    if (const auto registers = fact<cl_uint>(device, CL_DEVICE_REGISTERS_PER_BLOCK_NV); registers != 0) {
        limits.maxRegistersPerBlock = registers;
        limits.maxRegistersPerThread = 255;
    }
    return limits;
}

/// OpenCL tells too little for occupancy, unless the GPU's architecture is that of a preset.
void learnArchitecture(cl_device_id device, DeviceInfo& info) {
    if (const auto major = fact<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV); major != 0) {
        info.architecture = fmt::format("sm_{}{}", major, fact<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    } else if (info.name.starts_with("gfx")) {
        info.architecture = info.name;
    }
    for (const GpuPreset& preset : gpuPresets()) {
        if (preset.architecture == info.architecture.substr(0, info.architecture.find(':'))) {
            info.limits.maxThreadsPerUnit = preset.limits.maxThreadsPerUnit;
            info.limits.maxBlocksPerUnit = preset.limits.maxBlocksPerUnit;
            info.limits.maxSharedBytesPerUnit = preset.limits.maxSharedBytesPerUnit;
            info.limits.maxRegistersPerUnit = preset.limits.maxRegistersPerUnit;
        }
    }
}

DeviceInfo describe(cl_device_id device) {
    const auto type = fact<cl_device_type>(device, CL_DEVICE_TYPE);
    DeviceInfo info{.type = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceType::Gpu
                            : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::Cpu
                                                               : DeviceType::Accelerator,
                    .name = text(device, CL_DEVICE_NAME),
                    .architecture = text(device, CL_DEVICE_VERSION),
                    .driver = platformName(device) + " " + text(device, CL_DRIVER_VERSION),
                    .compiler = text(device, CL_DEVICE_OPENCL_C_VERSION),
                    .memoryBytes = fact<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                    .limits = limitsOf(device)};
    learnArchitecture(device, info);
    cl_device_pci_bus_info_khr bus{};
    if (info.type == DeviceType::Cpu) {
        info.hardware = hostHardware;
    } else if (api().clGetDeviceInfo(device, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof bus, &bus, nullptr) == CL_SUCCESS) {
        info.hardware =
            fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function);
    } else {
        info.hardware = info.name;
    }
    return info;
}

class OpenClBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override {
        std::vector<DeviceInfo> devices = listOf(allDevices(), describe);
        if (devices.empty()) {
            throw Error::failure("no OpenCL platform has a device. Install your GPU's OpenCL driver, or PoCL for the "
                                 "CPU (Debian: pocl-opencl-icd)");
        }
        return devices;
    }

    Capabilities capabilities(const DeviceInfo& device) const override {
        const bool onCpu = device.type == DeviceType::Cpu;
        return {.codeFits = Capabilities::CodeFits::SameModel,
                .divisible = onCpu,
                .hasPriorities = false,
                .partsName = "sub-devices",
                .unitsVariable = "POCL_MAX_PTHREAD_COUNT",
                // OpenCL has no clock, and counts spins by the thousand.
                .pipeTicksPerMillisecond = onCpu ? 1500.0 : 2.0};
    }

    std::unique_ptr<Device> open(std::size_t index) const override { return makeDevice(index); }

    std::unique_ptr<Compiler> compiler(const DeviceInfo& device) const override {
        if (device.isPreset()) {
            throw Error::failure("OpenCL compiles only for a device that is present");
        }
        return opencl::makeCompiler(DeviceId::parse(device.id).index);
    }
};

} // namespace

const Backend& openClBackend() {
    static const OpenClBackend backend;
    return backend;
}

} // namespace tutti
