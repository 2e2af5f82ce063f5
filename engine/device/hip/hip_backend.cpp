// HIP source on AMD GPUs, through the HIP runtime and hiprtc, and on NVIDIA GPUs, through the CUDA back end.
// AMD's devices are numbered first.
#include "core/error.h"
#include "core/files.h"
#include "core/lists.h"
#include "device/backends.h"
#include "device/built_in.h"
#include "device/gpu/launch_timer.h"
#include "device/gpu/runtime_compiler.h"
#include "device/hip/code_object.h"
#include "device/hip/hip_properties.h"
#include "device/hip/hipcc.h"
#include "device/hip/hipcc_compiler.h"
#include "device/hip/hiprtc_compiler.h"
#include "device/hip/unit_mask.h"

namespace tutti {
namespace {

/// The names to try for one of ROCm's libraries.
std::vector<std::string> rocmLibrary(const std::string& name) {
    return {hip::rocmFolder() / "lib" / name, name + ".7", name + ".6", name + ".5", name};
}

SharedLibrary loadRuntime() {
    const auto chosen = environmentVariable("TUTTI_HIP_RUNTIME");
    return {chosen ? std::vector{*chosen} : rocmLibrary("libamdhip64.so"), "Install ROCm (Debian: libamdhip64-dev)"};
}

class MaskedParts : public gpu::Parts {
public:
    MaskedParts(const gpu::Driver& driver, const SharedLibrary& library, const DeviceInfo& device,
                std::span<const std::int64_t> counts)
        : driver_(driver) {
        library.bind(createStream_, "hipExtStreamCreateWithCUMask");
        std::int64_t first = 0;
        for (const std::int64_t count : counts) {
            masks_.push_back(hip::unitMask(device, driver.version(), first, count));
            first += granted.emplace_back(count);
        }
    }

    /// A stream has a mask or a priority, and not both.
    gpu::Handle makeStream(std::size_t part, int /*priority*/) override {
        gpu::Handle stream = nullptr;
        driver_.check(createStream_(&stream, masks_.at(part).size(), masks_[part].data()), "make a masked stream");
        return stream;
    }

private:
    const gpu::Driver& driver_;
    std::vector<std::vector<std::uint32_t>> masks_;
    int (*createStream_)(gpu::Handle*, std::uint32_t words, const std::uint32_t* mask) = nullptr;
};

class HipDriver : public gpu::Driver {
public:
    explicit HipDriver(const SharedLibrary& library) : Driver(library, Vendor::Amd), library_(library) {
        library.bind(setDevice_, "hipSetDevice");
        library.bind(errorName_, "hipGetErrorName");
        library.bindOptional(launchCooperatively_, "hipModuleLaunchCooperativeKernel"); // Since ROCm 5.5.
        library.bind(enablePeer_, "hipDeviceEnablePeerAccess");
        library.bind(copyFromPeer_, "hipMemcpyPeerAsync");
    }

    void activate(int ordinal) const override { check(setDevice_(ordinal), "open the GPU"); }

    std::optional<std::vector<std::size_t>> parameterSizes(gpu::Handle /*function*/, const std::string& code,
                                                           const std::string& entry) const override {
        return hip::parameterSizes(code, entry);
    }

    std::string timerCode(int ordinal) const override {
        const CompileResult gate = compileBuiltIn(
            *hipBackend().compiler(describeDevices().at(ordinal)),
            KernelSpec{.language = Language::Hip}.addStep(gpu::gateKernel),
            "KERNEL void tutti_empty() {}\n"
            "KERNEL void tutti_gate() { for (const long start = clock64(); clock64() - start < 100000;) {} }");
        return gate.binary ? gate.binary->code : throw Error::failure("cannot compile the timer's kernel: " + gate.log);
    }

    std::unique_ptr<gpu::Parts> divide(int ordinal, std::span<const std::int64_t> counts) const override {
        return std::make_unique<MaskedParts>(*this, library_, describeDevices().at(ordinal), counts);
    }

    /// hipExtStreamCreateWithCUMask() takes no flags, and its streams are of the kind that waits.
    bool partsWaitForDefaultStream() const override { return true; }

    void launchTogether(gpu::Handle function, const Launch& shape, gpu::Handle stream,
                        void** arguments) const override {
        if (shape.blocksPerCluster() > 1) {
            throw Error::failure("AMD's GPUs have no clusters");
        }
        if (launchCooperatively_ == nullptr) {
            throw Error::failure("a cooperative launch needs ROCm 5.5 or later");
        }
        check(launchCooperatively_(function, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0],
                                   shape.block[1], shape.block[2], shape.sharedBytes, stream, arguments),
              "launch the kernel with " + shape.describe());
    }

    gpu::Handle addKernelNode(gpu::Handle graph, std::span<const gpu::Handle> after, gpu::Handle function,
                              const Launch& shape, void** arguments) const override {
        const KernelNode parameters{.block = narrowed(shape.block),
                                    .function = function,
                                    .grid = narrowed(shape.grid),
                                    .arguments = arguments,
                                    .sharedBytes = static_cast<unsigned>(shape.sharedBytes)};
        return addNode(graph, after, &parameters);
    }

    int askForPeerAccess(int other) const override { return enablePeer_(other, 0); }

    int copyFromPeer(gpu::Address to, int toOrdinal, gpu::Address from, int fromOrdinal, std::size_t bytes,
                     gpu::Handle stream) const override {
        return copyFromPeer_(to, toOrdinal, from, fromOrdinal, bytes, stream);
    }

    gpu::ActivityLog& activityLog() const override { throw Error::failure("Tutti cannot watch an AMD GPU's streams"); }

private:
    /// hipKernelNodeParams.
    struct KernelNode {
        std::array<unsigned, 3> block;
        void** extra = nullptr;
        gpu::Handle function;
        std::array<unsigned, 3> grid;
        void** arguments;
        unsigned sharedBytes;
    };

    std::string errorText(int code) const override { return errorName_(code); }
    std::span<const gpu::LimitAttribute> limitAttributes() const override { return hip::limitAttributes(); }

    void completeInfo(DeviceInfo& info, int ordinal) const override {
        info.architecture = hip::architectureOf(*this, library_, ordinal);
        info.limits.maxRegistersPerThread = 256;
        info.limits.maxDynamicSharedBytesPerBlock = info.limits.maxSharedBytesPerBlock;
    }

    SharedLibrary library_;
    int (*setDevice_)(int) = nullptr;
    int (*enablePeer_)(int ordinal, unsigned flags) = nullptr;
    int (*copyFromPeer_)(gpu::Address to, int toOrdinal, gpu::Address from, int fromOrdinal, std::size_t,
                         gpu::Handle stream) = nullptr;
    const char* (*errorName_)(int) = nullptr;
    int (*launchCooperatively_)(gpu::Handle function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                unsigned sharedBytes, gpu::Handle stream, void** arguments) = nullptr;
};

const HipDriver& hipDriver() {
    static const HipDriver loaded(loadRuntime());
    return loaded;
}

SharedLibrary loadHiprtc() {
    std::vector<std::string> names = rocmLibrary("libhiprtc.so");
    // Older releases keep it in the runtime's library.
    append(names, rocmLibrary("libamdhip64.so"));
    return {names, "Install ROCm's hiprtc (Debian: libamdhip64-dev and rocm-device-libs)"};
}

template <typename List>
std::vector<DeviceInfo> devicesOrNone(List list, std::string& reason) {
    try {
        return list();
    } catch (const Error& error) {
        reason = error.what();
        return {};
    }
}

std::vector<DeviceInfo> amdDevices() {
    return hipDriver().describeDevices();
}

class HipBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override {
        std::string amdReason;
        std::string nvidiaReason;
        std::vector<DeviceInfo> devices = devicesOrNone(amdDevices, amdReason);
        append(devices, devicesOrNone([] { return cudaBackend().list(); }, nvidiaReason));
        if (devices.empty()) {
            throw Error::failure(amdReason + ". HIP needs an AMD GPU with ROCm, or an NVIDIA GPU with CUDA");
        }
        return devices;
    }

    Capabilities capabilities(const DeviceInfo& device) const override {
        const bool onNvidia = device.isNvidiaGpu();
        return {.isSecondWay = onNvidia,
                .compilesApart = !onNvidia, // hiprtc aborts a process in which PoCL also compiles.
                .runsAhead = true,
                .hasLaunchGraphs = true,
                .hasCupti = onNvidia,
                .partsName = onNvidia ? "green contexts" : "CU masks"};
    }

    std::string compilerOf(const DeviceInfo& device) const override {
        if (device.isNvidiaGpu()) {
            return cudaBackend().compilerOf(device);
        }
        const std::string hiprtc = "hiprtc " + gpu::RuntimeCompiler::describeVersion(loadHiprtc(), "hiprtc");
        const std::string hipcc = hip::describeHipcc();
        return hipcc.empty() ? hiprtc : hiprtc + "; " + hipcc;
    }

    std::unique_ptr<Device> open(std::size_t index) const override {
        std::string reason;
        const std::size_t amdCount = devicesOrNone(amdDevices, reason).size();
        return index < amdCount ? gpu::makeDevice(hipDriver(), static_cast<int>(index))
                                : cudaBackend().open(index - amdCount);
    }

    std::unique_ptr<Compiler> compiler(const DeviceInfo& device) const override {
        if (device.isNvidiaGpu()) {
            return cudaBackend().compiler(device);
        }
        return hip::backedByHipcc(hip::makeHiprtcCompiler(loadHiprtc(), device), device);
    }
};

} // namespace

const Backend& hipBackend() {
    static const HipBackend backend;
    return backend;
}

} // namespace tutti
