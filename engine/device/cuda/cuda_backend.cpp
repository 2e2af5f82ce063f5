// NVIDIA GPUs, through the driver and NVRTC.
#include "core/error.h"
#include "device/backends.h"
#include "device/cuda/cuda_driver.h"
#include "device/cuda/hip_on_nvidia.h"
#include "device/cuda/kernel_compiler.h"
#include "device/cuda/toolkit.h"
#include "device/gpu/runtime_compiler.h"

namespace tutti {
namespace {

class CudaBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override { return cuda::driver().describeDevices(); }

    Capabilities capabilities(const DeviceInfo& /*device*/) const override {
        return {.runsAhead = true,
                .hasLaunchGraphs = true,
                .hasCupti = true,
                .tellsOccupancy = true,
                .partsName = "green contexts"};
    }

    std::string compilerOf(const DeviceInfo& device) const override {
        const cuda::Nvrtc nvrtc = cuda::findNvrtc(device);
        std::string text = "NVRTC " + gpu::RuntimeCompiler::describeVersion(nvrtc.library, "nvrtc");
        text += nvrtc.remark.empty() ? "" : ", since " + nvrtc.remark;
        try {
            return text + "; nvcc " + cuda::findNvcc(device).release;
        } catch (const Error&) {
            return text; // Only host code needs it.
        }
    }

    std::unique_ptr<Device> open(std::size_t index) const override {
        cuda::driver().start();
        return gpu::makeDevice(cuda::driver(), static_cast<int>(index));
    }

    std::unique_ptr<Compiler> compiler(const DeviceInfo& device) const override {
        return cuda::takingHip(cuda::makeKernelCompiler(device));
    }
};

} // namespace

const Backend& cudaBackend() {
    static const CudaBackend backend;
    return backend;
}

} // namespace tutti
