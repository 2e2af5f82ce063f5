// The devices of every OpenCL platform.
#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/opencl/opencl_device.h"
#include "device/opencl/opencl_hardware.h"
#include "hardware/architectures.h"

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

/// Empty unless the device is a GPU of NVIDIA's or AMD's, with its vendor's driver.
std::string gpuArchitectureOf(cl_device_id device) {
    if (const auto major = fact<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV); major != 0) {
        return fmt::format("sm_{}{}", major, fact<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    }
    if (std::string name = text(device, CL_DEVICE_NAME); name.starts_with("gfx")) {
        return name;
    }
    // AMD's older GPUs go by names such as "Tahiti".
    const auto major = fact<cl_uint>(device, CL_DEVICE_GFXIP_MAJOR_AMD);
    return major != 0 ? fmt::format("gfx{}{}0", major, fact<cl_uint>(device, CL_DEVICE_GFXIP_MINOR_AMD)) : "";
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
    if (const std::string architecture = gpuArchitectureOf(device); !architecture.empty()) {
        info.architecture = architecture;
        applyArchitecture(architecture, info.limits);
    }
    return info;
}

class OpenClBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override {
        const std::vector<cl_device_id> handles = allDevices();
        std::vector<DeviceInfo> devices = listOf(handles, describe);
        nameHardware(handles, devices);
        if (devices.empty()) {
            throw Error::failure("no OpenCL platform has a device. Install your GPU's OpenCL driver, or PoCL for the "
                                 "CPU (Debian: pocl-opencl-icd)");
        }
        return devices;
    }

    Capabilities capabilities(const DeviceInfo& device) const override {
        const bool onCpu = device.type == DeviceType::Cpu;
        return {.compilesOnGpu = !onCpu,
                .codeFits = Capabilities::CodeFits::SameModel,
                .runsAhead = true,
                .divisible = onCpu,
                .hasPriorities = false,
                .partsName = "sub-devices",
                .unitsVariable = device.driver.starts_with(poclName) ? "POCL_MAX_PTHREAD_COUNT" : "",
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
