// NVIDIA GPUs, through the driver and NVRTC.
#include "core/files.h"
#include "device/backends.h"
#include "device/cuda/cubin.h"
#include "device/cuda/cuda_constants.h"
#include "device/cuda/green_contexts.h"
#include "device/cuda/hip_on_nvidia.h"
#include "device/cuda/nvcc_compiler.h"
#include "device/gpu/runtime_compiler.h"

#include <fmt/format.h>
#include <mutex>

namespace tutti {
namespace {

class CudaDriver : public gpu::Driver {
public:
    explicit CudaDriver(const SharedLibrary& library) : Driver(library, Vendor::Nvidia), library_(library) {
        library.bind(retainContext_, "cuDevicePrimaryCtxRetain");
        library.bind(setContext_, "cuCtxSetCurrent");
        library.bind(errorName_, "cuGetErrorName");
        library.bind(errorString_, "cuGetErrorString");
        library.bind(setAttribute_, "cuFuncSetAttribute");
        library.bindOptional(parameterInfo_, "cuFuncGetParamInfo"); // Since CUDA 12.4.
    }

    void activate(int ordinal) const override {
        const std::scoped_lock lock(mutex_);
        gpu::Handle& context = contexts_[ordinal];
        if (context == nullptr) {
            check(retainContext_(&context, ordinal), "open the GPU");
        }
        check(setContext_(context), "open the GPU");
    }

    std::optional<std::vector<std::size_t>> parameterSizes(gpu::Handle function, const std::string& image,
                                                           const std::string& entry) const override {
        if (parameterInfo_ == nullptr) {
            return cuda::parameterSizes(image, entry);
        }
        std::vector<std::size_t> sizes;
        std::size_t offset = 0;
        std::size_t size = 0;
        int code = 0;
        while ((code = parameterInfo_(function, sizes.size(), &offset, &size)) == 0) {
            sizes.push_back(size);
        }
        return code == cuda::invalidValueError ? std::optional(sizes) : std::nullopt;
    }

    /// The driver compiles PTX itself, so this needs no toolkit.
    std::string timerCode(int /*ordinal*/) const override {
        return R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry tutti_empty() { ret; }
.visible .entry tutti_gate() {
    .reg .u64 %start, %now;
    .reg .pred %early;
    mov.u64 %start, %clock64;
spin:
    mov.u64 %now, %clock64;
    sub.u64 %now, %now, %start;
    setp.lt.u64 %early, %now, 100000;
    @%early bra spin;
    ret;
})";
    }

    std::unique_ptr<gpu::Parts> divide(int ordinal, std::span<const std::int64_t> counts) const override {
        return cuda::makeGreenContexts(*this, library_, ordinal, counts);
    }

    void allowSharedBytes(gpu::Handle function, std::size_t bytes) const override {
        check(setAttribute_(function, cuda::dynamicSharedBytesAttribute, static_cast<int>(bytes)),
              fmt::format("give the kernel {} bytes of dynamic shared memory", bytes));
    }

private:
    std::string errorText(int code) const override {
        const char* name = nullptr;
        const char* text = nullptr;
        if (errorName_(code, &name) != 0 || errorString_(code, &text) != 0) {
            return fmt::format("CUDA error {}", code);
        }
        return fmt::format("{} ({})", text, name);
    }

    std::span<const gpu::LimitAttribute> limitAttributes() const override { return cuda::limitAttributes; }

    void completeInfo(DeviceInfo& info, int ordinal) const override {
        info.architecture = fmt::format("sm_{}{}", attribute(cuda::capabilityMajorAttribute, ordinal),
                                        attribute(cuda::capabilityMinorAttribute, ordinal));
        info.limits.maxRegistersPerThread = 255;
    }

    SharedLibrary library_;
    mutable std::mutex mutex_;
    mutable std::map<int, gpu::Handle> contexts_; ///< The primary ones, which last as long as the process.
    int (*retainContext_)(gpu::Handle*, int) = nullptr;
    int (*setContext_)(gpu::Handle) = nullptr;
    int (*setAttribute_)(gpu::Handle, int, int) = nullptr;
    int (*errorName_)(int, const char**) = nullptr;
    int (*errorString_)(int, const char**) = nullptr;
    int (*parameterInfo_)(gpu::Handle, std::size_t, std::size_t*, std::size_t*) = nullptr;
};

const CudaDriver& driver() {
    static const CudaDriver loaded(SharedLibrary({"libcuda.so.1"}, "CUDA needs an NVIDIA GPU and its driver"));
    return loaded;
}

SharedLibrary loadNvrtc() {
    return {
        {cuda::toolkit() / "lib64/libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"},
        "Install the CUDA toolkit's NVRTC, and set CUDA_HOME if it is not in /usr/local/cuda"};
}

class CudaBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override { return driver().describeDevices(); }

    Capabilities capabilities(const DeviceInfo& /*device*/) const override {
        return {.hasCupti = true, .tellsOccupancy = true, .partsName = "green contexts"};
    }

    std::string compilerOf(const DeviceInfo& /*device*/) const override {
        const std::string nvcc = cuda::nvccVersion();
        return "NVRTC " + gpu::RuntimeCompiler::describeVersion(loadNvrtc(), "nvrtc") +
               (nvcc.empty() ? "" : "; nvcc " + nvcc);
    }

    std::unique_ptr<Device> open(std::size_t index) const override {
        driver().start();
        return gpu::makeDevice(driver(), static_cast<int>(index));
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
        return cuda::backedByNvcc(std::move(quick), device.architecture);
    }
};

} // namespace

const Backend& cudaBackend() {
    static const CudaBackend backend;
    return backend;
}

} // namespace tutti
