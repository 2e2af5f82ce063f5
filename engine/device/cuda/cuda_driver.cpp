#include "device/cuda/cuda_driver.h"

#include "core/error.h"
#include "device/cuda/cubin.h"
#include "device/cuda/cuda_constants.h"
#include "device/cuda/cupti_log.h"
#include "device/cuda/green_contexts.h"
#include "device/hardware_names.h"

#include <fmt/format.h>
#include <mutex>

namespace tutti::cuda {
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
        library.bind(launchCooperatively_, "cuLaunchCooperativeKernel");
        library.bindOptional(launchWithAttributes_, "cuLaunchKernelEx"); // Since CUDA 11.8.
        library.bindOptional(encodeTiled_, "cuTensorMapEncodeTiled");    // Since CUDA 12.0.
        library.bindOptional(holdContext_, "cuCtxWaitEvent");            // Since CUDA 12.5.
        library.bindOptional(currentContext_, "cuCtxGetCurrent");
        library.bindOptional(uuid_, "cuDeviceGetUuid_v2");           // Since CUDA 11.4. It gives a MIG instance's own.
        library.bindOptional(writeValue, "cuStreamWriteValue32_v2"); // Since CUDA 11.7.
        library.bind(enablePeer_, "cuCtxEnablePeerAccess");
        library.bind(copyFromPeer_, "cuMemcpyPeerAsync");
    }

    void activate(int ordinal) const override { check(setContext_(contextOf(ordinal)), "open the GPU"); }

    gpu::Handle addKernelNode(gpu::Handle graph, std::span<const gpu::Handle> after, gpu::Handle function,
                              const Launch& shape, void** arguments) const override {
        const KernelNode parameters{function, narrowed(shape.grid), narrowed(shape.block),
                                    static_cast<unsigned>(shape.sharedBytes), arguments};
        return addNode(graph, after, &parameters);
    }

    int askForPeerAccess(int other) const override { return enablePeer_(contextOf(other), 0); }

    int copyFromPeer(gpu::Address to, int toOrdinal, gpu::Address from, int fromOrdinal, std::size_t bytes,
                     gpu::Handle stream) const override {
        return copyFromPeer_(to, contextOf(toOrdinal), from, contextOf(fromOrdinal), bytes, stream);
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
        return code == invalidValueError ? std::optional(sizes) : std::nullopt;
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
        return makeGreenContexts(*this, library_, ordinal, counts);
    }

    void allowSharedBytes(gpu::Handle function, std::size_t bytes) const override {
        check(setAttribute_(function, dynamicSharedBytesAttribute, static_cast<int>(bytes)),
              fmt::format("give the kernel {} bytes of dynamic shared memory", bytes));
    }

    void launchTogether(gpu::Handle function, const Launch& shape, gpu::Handle stream,
                        void** arguments) const override {
        const int code =
            shape.blocksPerCluster() > 1
                ? launchInClusters(function, shape, stream, arguments)
                : launchCooperatively_(function, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0],
                                       shape.block[1], shape.block[2], shape.sharedBytes, stream, arguments);
        if (code != 0) {
            check(code, "launch the kernel with " + shape.describe());
        }
    }

    void allowLargeClusters(gpu::Handle function) const override {
        setAttribute_(function, largeClustersAttribute, 1); // A GPU with no clusters refuses it.
    }

    std::optional<Bytes> encode(const TensorMap& map, gpu::Address address) const override {
        if (encodeTiled_ == nullptr) {
            throw Error::failure("tensor maps need a driver for CUDA 12 or later");
        }
        // The driver takes the innermost dimension first. It reads the strides even if there are none.
        const std::vector<std::uint64_t> shape(map.shape.rbegin(), map.shape.rend());
        std::vector<std::uint64_t> strides(map.strides.rbegin(), map.strides.rend());
        strides.push_back(0);
        const std::vector<std::uint32_t> box(map.box.rbegin(), map.box.rend());
        const std::vector<std::uint32_t> steps(box.size(), 1);
        alignas(TensorMap::bytes) std::array<std::byte, TensorMap::bytes> encoded{};
        check(encodeTiled_(encoded.data(), tensorTypeOf(map.type), shape.size(), address, shape.data(), strides.data(),
                           box.data(), steps.data(), /*interleave=*/0, swizzleOf(map.swizzle),
                           promotionOf(map.l2Promotion), /*fillsWithNan=*/0),
              "make a tensor map, which only GPUs from sm_90 on have");
        return Bytes(encoded.begin(), encoded.end());
    }

    void holdAllUntil(gpu::Handle event) const override {
        if (gpu::Handle context = nullptr; holdContext_ != nullptr && currentContext_(&context) == 0) {
            check(holdContext_(context, event), "start the timer");
        }
    }

    gpu::ActivityLog& activityLog() const override { return cuptiLog(); }

private:
    gpu::Handle contextOf(int ordinal) const {
        const std::scoped_lock lock(mutex_);
        gpu::Handle& context = contexts_[ordinal];
        if (context == nullptr) {
            check(retainContext_(&context, ordinal), "open the GPU");
        }
        return context;
    }

    int launchInClusters(gpu::Handle function, const Launch& shape, gpu::Handle stream, void** arguments) const {
        if (launchWithAttributes_ == nullptr) {
            throw Error::failure("clusters need a driver for CUDA 11.8 or later");
        }
        const std::array attributes{LaunchAttribute{clusterAttribute, narrowed(shape.cluster)},
                                    LaunchAttribute{cooperativeAttribute, {1}}};
        const LaunchConfiguration configuration{
            narrowed(shape.grid), narrowed(shape.block),      static_cast<unsigned>(shape.sharedBytes), stream,
            attributes.data(),    shape.cooperative ? 2U : 1U};
        return launchWithAttributes_(&configuration, function, arguments, nullptr);
    }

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
        info.architecture = fmt::format("sm_{}{}", attribute(capabilityMajorAttribute, ordinal),
                                        attribute(capabilityMinorAttribute, ordinal));
        info.limits.maxRegistersPerThread = 255;
        if (Uuid uuid{}; uuid_ != nullptr && uuid_(uuid.data(), ordinal) == 0) {
            nameMigInstance(info, uuid);
        }
    }

    SharedLibrary library_;
    mutable std::mutex mutex_;
    mutable std::map<int, gpu::Handle> contexts_; ///< The primary ones, which last as long as the process.
    int (*retainContext_)(gpu::Handle*, int) = nullptr;
    int (*enablePeer_)(gpu::Handle context, unsigned flags) = nullptr;
    int (*copyFromPeer_)(gpu::Address to, gpu::Handle toContext, gpu::Address from, gpu::Handle fromContext,
                         std::size_t, gpu::Handle stream) = nullptr;
    int (*uuid_)(void*, int) = nullptr;
    int (*setContext_)(gpu::Handle) = nullptr;
    int (*currentContext_)(gpu::Handle*) = nullptr;
    int (*holdContext_)(gpu::Handle context, gpu::Handle event) = nullptr;
    int (*setAttribute_)(gpu::Handle, int, int) = nullptr;
    int (*errorName_)(int, const char**) = nullptr;
    int (*errorString_)(int, const char**) = nullptr;
    int (*parameterInfo_)(gpu::Handle, std::size_t, std::size_t*, std::size_t*) = nullptr;
    int (*launchCooperatively_)(gpu::Handle function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                unsigned sharedBytes, gpu::Handle stream, void** arguments) = nullptr;
    int (*launchWithAttributes_)(const LaunchConfiguration*, gpu::Handle function, void** arguments,
                                 void** extra) = nullptr;
    int (*encodeTiled_)(void* map, int type, std::uint32_t rank, gpu::Address, const std::uint64_t* shape,
                        const std::uint64_t* strides, const std::uint32_t* box, const std::uint32_t* steps,
                        int interleave, int swizzle, int promotion, int fill) = nullptr;
};

} // namespace

const gpu::Driver& driver() {
    static const CudaDriver loaded(SharedLibrary({"libcuda.so.1"}, "CUDA needs an NVIDIA GPU and its driver"));
    return loaded;
}

} // namespace tutti::cuda
