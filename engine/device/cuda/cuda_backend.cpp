// NVIDIA GPUs, through the driver and NVRTC.
#include "core/files.h"
#include "device/backends.h"
#include "device/cuda/cuda_driver.h"
#include "device/cuda/hip_on_nvidia.h"
#include "device/cuda/nvcc_compiler.h"
#include "device/cuda/toolkit.h"
#include "device/gpu/runtime_compiler.h"

namespace tutti {
namespace {

SharedLibrary loadNvrtc() {
    return {
        {cuda::toolkit() / "lib64/libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"},
        "Install the CUDA toolkit's NVRTC, and set CUDA_HOME if it is not in /usr/local/cuda"};
}

class CudaBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override { return cuda::driver().describeDevices(); }

    Capabilities capabilities(const DeviceInfo& /*device*/) const override {
        return {.hasCupti = true, .tellsOccupancy = true, .partsName = "green contexts"};
    }

    std::string compilerOf(const DeviceInfo& /*device*/) const override {
        const std::string nvcc = cuda::nvccVersion();
        return "NVRTC " + gpu::RuntimeCompiler::describeVersion(loadNvrtc(), "nvrtc") +
               (nvcc.empty() ? "" : "; nvcc " + nvcc);
    }

    std::unique_ptr<Device> open(std::size_t index) const override {
        cuda::driver().start();
        return gpu::makeDevice(cuda::driver(), static_cast<int>(index));
    }

    std::unique_ptr<Compiler> compiler(const DeviceInfo& device) const override {
        const SharedLibrary nvrtc = loadNvrtc();
        std::vector<std::string> options{"--gpu-architecture=" + device.architecture, "--ptxas-options=-v",
                                         "-I" + (Path(nvrtc.path()).parent_path() / "../include").string()};
        // NVRTC's own cache starts the driver in every compile job, which takes longer than most kernels to compile.
        if (gpu::RuntimeCompiler::version(nvrtc, "nvrtc") >= std::pair(12, 9)) {
            options.emplace_back("--no-cache");
        }
        auto quick = std::make_unique<gpu::RuntimeCompiler>(
            nvrtc, gpu::RuntimeCompiler::Dialect{
                       "nvrtc", "CUBIN", options, cuda::hipOnNvidia, {"--pre-include=hip/hip_runtime.h"}});
        return cuda::takingHip(cuda::backedByNvcc(std::move(quick), device.architecture));
    }
};

} // namespace

const Backend& cudaBackend() {
    static const CudaBackend backend;
    return backend;
}

} // namespace tutti
