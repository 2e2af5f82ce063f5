// Memory and loaded code on a CUDA or HIP device.
#include "device/gpu/gpu_device.h"

#include "core/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace tutti::gpu {
namespace {

class GpuBuffer : public Buffer {
public:
    GpuBuffer(const Driver& driver, int ordinal, std::size_t size) : driver_(driver), ordinal_(ordinal) {
        driver_.check(driver_.allocate(&address_, size), fmt::format("allocate {} bytes", size));
    }
    GpuBuffer(const GpuBuffer&) = delete;
    GpuBuffer& operator=(const GpuBuffer&) = delete;
    ~GpuBuffer() override { driver_.release(address_); }

    Address address() const { return address_; }
    int ordinal() const { return ordinal_; }

private:
    const Driver& driver_;
    int ordinal_;
    Address address_ = 0;
};

/// What the driver is passed for a launch. It points into the call's arguments.
struct EncodedArguments {
    std::vector<Address> addresses;
    std::vector<void*> pointers;
};

class GpuKernel : public Kernel {
public:
    GpuKernel(const Driver& driver, Handle module, const std::string& code, const std::string& entry)
        : driver_(driver) {
        driver_.check(driver_.findFunction(&function_, module, entry.c_str()), "find kernel '" + entry + "'");
        parameterSizes_ = driver_.parameterSizes(function_, code, entry);
        driver_.allowLargeClusters(function_);
        driver_.functionAttribute(&mostThreads_, Driver::mostThreadsAttribute, function_);
    }

    std::optional<std::int64_t> residentBlocks(const Launch& launch) override {
        allow(launch);
        int blocks = 0;
        const int code =
            driver_.residentBlocks(&blocks, function_, static_cast<int>(launch.threadsPerBlock()), launch.sharedBytes);
        return code == 0 ? std::optional(blocks) : std::nullopt;
    }

    /// Refuses a launch that the driver's call cannot express, and asks for its dynamic shared memory.
    void allow(const Launch& launch) {
        if (std::max({std::ranges::max(launch.grid), std::ranges::max(launch.block), std::ranges::max(launch.cluster),
                      launch.sharedBytes}) > INT32_MAX) {
            throw Error::failure("cannot launch the kernel with " + launch.describe() +
                                 ": a size does not fit in 32 bits");
        }
        if (launch.sharedBytes > allowedSharedBytes_) {
            driver_.allowSharedBytes(function_, launch.sharedBytes);
            allowedSharedBytes_ = launch.sharedBytes;
        }
    }

    void checkThreads(const Launch& launch) const {
        if (mostThreads_ > 0 && std::cmp_greater(launch.threadsPerBlock(), mostThreads_)) {
            throw Error::failure(fmt::format("cannot launch the kernel with {}: a block of it may have {} threads, by "
                                             "the device's limit, its registers or its __launch_bounds__",
                                             launch.describe(), mostThreads_));
        }
    }

    /// The driver copies as many bytes as the kernel declares, whatever it is given, so sizes are checked here.
    void prepare(const KernelCall& call, EncodedArguments& encoded) {
        allow(call.launch);
        checkThreads(call.launch);
        const std::size_t count = call.arguments.size();
        checkArgumentCount(parameterSizes_ ? parameterSizes_->size() : count, count);
        encoded.addresses.resize(count);
        encoded.pointers.resize(count);
        for (std::size_t place = 0; place < count; ++place) {
            std::size_t size = sizeof(Address);
            if (const auto* range = std::get_if<BufferRange>(&call.arguments[place])) {
                encoded.addresses[place] = addressOf(*range);
                encoded.pointers[place] = &encoded.addresses[place];
            } else {
                const auto& bytes = std::get<Bytes>(call.arguments[place]);
                encoded.pointers[place] = const_cast<std::byte*>(bytes.data());
                size = bytes.size();
            }
            if (parameterSizes_ && (*parameterSizes_)[place] != size) {
                throw Error::badInput(fmt::format("the kernel's argument {} has {} bytes, but the project gives it {}",
                                                  place + 1, (*parameterSizes_)[place], size));
            }
        }
    }

    /// False if the driver has yet to accept a launch of this shape, or if the arguments take too much room.
    bool copyLaunch(const KernelCall& call, const EncodedArguments& encoded, PlainLaunch& plain) const {
        if (accepted_ != call.launch || call.arguments.size() > plain.offsets.size()) {
            return false;
        }
        std::size_t offset = 0;
        for (std::size_t place = 0; place < call.arguments.size(); ++place) {
            const auto* bytes = std::get_if<Bytes>(&call.arguments[place]);
            const std::size_t size = bytes != nullptr ? bytes->size() : sizeof(Address);
            if (offset + size >= plain.bytes.size()) {
                return false;
            }
            plain.offsets[place] = static_cast<std::uint8_t>(offset);
            std::memcpy(&plain.bytes[offset], encoded.pointers[place], size);
            offset += (size + 7) / 8 * 8;
        }
        plain.function = function_;
        plain.grid = Driver::narrowed(call.launch.grid);
        plain.block = Driver::narrowed(call.launch.block);
        plain.sharedBytes = static_cast<unsigned>(call.launch.sharedBytes);
        plain.count = static_cast<std::uint8_t>(call.arguments.size());
        return true;
    }

    void noteAccepted(const Launch& launch) {
        if (!launch.cooperative && launch.blocksPerCluster() == 1) {
            accepted_ = launch;
        }
    }

    Handle addNode(const Launch& launch, void** arguments, Handle graph, std::span<const Handle> after) const {
        if (launch.cooperative || launch.blocksPerCluster() > 1) {
            throw Error::failure("a launch in clusters, or a cooperative one, cannot be part of a graph");
        }
        return driver_.addKernelNode(graph, after, function_, launch, arguments);
    }

    void start(const Launch& launch, void** arguments, Handle stream) const {
        if (launch.cooperative || launch.blocksPerCluster() > 1) {
            driver_.launchTogether(function_, launch, stream, arguments);
            return;
        }
        const int code =
            driver_.launch(function_, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
                           launch.block[2], launch.sharedBytes, stream, arguments, nullptr);
        if (code != 0) {
            driver_.check(code, "launch the kernel with " + launch.describe());
        }
    }

private:
    const Driver& driver_;
    Handle function_ = nullptr;
    std::optional<Launch> accepted_; ///< The latest plain launch on a stream.
    int mostThreads_ = 0;
    std::size_t allowedSharedBytes_ = 0;
    std::optional<std::vector<std::size_t>> parameterSizes_;
};

class GpuModule : public Module {
public:
    GpuModule(const Driver& driver, const Binary& binary, Handle stream)
        : driver_(driver), stream_(stream), module_(driver.load(binary.code)), entries_(binary.entries) {
        for (const std::string& entry : entries_) { // Steps of one function share its limit on shared memory.
            kernels_.try_emplace(entry, driver, module_.get(), binary.code, entry);
        }
    }

    Kernel& kernel(std::size_t entry) override { return kernels_.at(entries_.at(entry)); }

    void setSymbol(const std::string& name, std::span<const std::byte> bytes) override {
        Address address = 0;
        std::size_t room = 0;
        driver_.check(driver_.findSymbol(&address, &room, module_.get(), name.c_str()), "find the symbol " + name);
        checkSymbolSize(name, room, bytes.size());
        driver_.check(driver_.startCopyToDevice(address, bytes.data(), bytes.size(), stream_),
                      "write to the symbol " + name);
        driver_.check(driver_.waitForStream(stream_), "write to the symbol " + name);
    }

private:
    const Driver& driver_;
    Handle stream_;
    Owned module_;
    std::vector<std::string> entries_;
    std::map<std::string, GpuKernel> kernels_;
};

} // namespace

std::unique_ptr<Buffer> allocateBuffer(const Driver& driver, int ordinal, std::size_t bytes) {
    return std::make_unique<GpuBuffer>(driver, ordinal, bytes);
}

int ordinalOf(const BufferRange& range) {
    return static_cast<const GpuBuffer*>(range.buffer)->ordinal();
}

Address addressOf(const BufferRange& range) {
    return static_cast<const GpuBuffer*>(range.buffer)->address() + range.offset;
}

std::unique_ptr<Module> loadModule(const Driver& driver, const Binary& binary, Handle stream) {
    return std::make_unique<GpuModule>(driver, binary, stream);
}

LaunchTimer::Start prepareLaunches(std::span<const KernelCall> calls) {
    const auto encoded = std::make_shared<std::vector<EncodedArguments>>(calls.size());
    for (std::size_t i = 0; i < calls.size(); ++i) {
        static_cast<GpuKernel&>(*calls[i].kernel).prepare(calls[i], (*encoded)[i]);
    }
    return [calls, encoded](Handle stream) {
        for (std::size_t i = 0; i < calls.size(); ++i) {
            static_cast<GpuKernel&>(*calls[i].kernel).start(calls[i].launch, (*encoded)[i].pointers.data(), stream);
        }
    };
}

void startLaunch(const KernelCall& call, Handle stream, LaunchThread& thread) {
    thread_local EncodedArguments encoded; // Keeping its room spares each launch two allocations.
    auto& kernel = static_cast<GpuKernel&>(*call.kernel);
    kernel.prepare(call, encoded);
    if (thread.wantsLaunch()) {
        if (LaunchThread::Call& next = thread.next(); kernel.copyLaunch(call, encoded, next.launch)) {
            next.kind = LaunchThread::Call::Kind::Launch;
            next.stream = stream;
            thread.send();
            return;
        }
    }
    thread.finish();
    kernel.start(call.launch, encoded.pointers.data(), stream);
    kernel.noteAccepted(call.launch);
}

Handle addLaunchNode(const KernelCall& call, Handle graph, std::span<const Handle> after) {
    EncodedArguments encoded;
    auto& kernel = static_cast<GpuKernel&>(*call.kernel);
    kernel.prepare(call, encoded);
    return kernel.addNode(call.launch, encoded.pointers.data(), graph, after);
}

} // namespace tutti::gpu
