// The interface that every back end gives to a device. Failures throw Error.
#pragma once

#include "core/duration.h"
#include "device/compiler.h"
#include "device/device_info.h"

#include <functional>
#include <memory>
#include <span>

namespace tutti {

/// Device memory. Operations on one device take effect in the order that they are called.
class Buffer {
public:
    virtual ~Buffer() = default;

    virtual void write(std::size_t offset, std::span<const std::byte> bytes) = 0;
    virtual void read(std::size_t offset, std::span<std::byte> bytes) const = 0;
    virtual void fill(std::size_t offset, std::size_t size, std::byte value) = 0;
    /// `source` is on the same device.
    virtual void copy(std::size_t offset, const Buffer& source, std::size_t sourceOffset, std::size_t size) = 0;
    /// Takes its first bytes out of the device's caches, if there is a direct way.
    virtual bool leaveCaches(std::size_t /*size*/) { return false; }
};

/// Moves bytes between the host and a device's buffers, beside its kernels and other copiers, and in no order with
/// them. Each call returns when its bytes have arrived. For one thread at a time.
class Copier {
public:
    virtual ~Copier() = default;

    virtual void write(Buffer& buffer, std::size_t offset, std::span<const std::byte> bytes) {
        buffer.write(offset, bytes);
    }
    virtual void read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes) {
        buffer.read(offset, bytes);
    }
    /// The pinned host memory through which it copies.
    virtual std::size_t stagingBytes() const { return 0; }
};

/// Part of a buffer, which a kernel sees as a pointer.
struct BufferRange {
    /// An offset that is not a multiple of this may cost OpenCL a copy.
    static constexpr std::size_t alignment = 4096;

    Buffer* buffer = nullptr;
    std::size_t offset = 0;
    std::size_t size = 0;
    bool onlyRead = false;
};

struct LocalMemory {
    std::size_t size = 0;
};

/// A buffer, the bytes of a scalar, or an amount of OpenCL's local memory.
using Argument = std::variant<BufferRange, Bytes, LocalMemory>;

inline Argument argumentOf(const PassedValue& value) {
    return value.localBytes > 0 ? Argument(LocalMemory{value.localBytes}) : Argument(value.bytes);
}

template <typename T>
Argument scalarArgument(T value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return std::vector<std::byte>(bytes.begin(), bytes.end());
}

class Kernel {
public:
    virtual ~Kernel() = default;

    /// Runs it to its end, and returns the time that it took by the device's own clock. Arguments that do not match
    /// the kernel's in number or size are refused, as far as the driver tells them.
    virtual Nanoseconds run(const Launch& launch, std::span<const Argument> arguments) = 0;
    /// The same, for a sample: the time leaves out the launch, which run() includes on a GPU. That takes some
    /// microseconds more.
    virtual Nanoseconds measure(const Launch& launch, std::span<const Argument> arguments) {
        return run(launch, arguments);
    }
    /// The same, but it may run the kernel many times in a row and give the mean, which resolves a short one better.
    virtual Nanoseconds measureInBatch(const Launch& launch, std::span<const Argument> arguments) {
        return measure(launch, arguments);
    }

    /// Copies to the start of one of Binary::symbols. Refuses more bytes than it has.
    virtual void setSymbol(const std::string& name, std::span<const std::byte> bytes);
    /// How many of its blocks a compute unit holds, if the driver tells.
    virtual std::optional<std::int64_t> residentBlocks(const Launch& /*launch*/) { return std::nullopt; }

    /// Told how many workgroups there are, it gives the one to run next, or -1 to return.
    using NextWorkgroup = std::function<std::int64_t(std::int64_t count)>;
    /// Runs workgroups on this thread alone, beside any others that do so. False unless it is a host function that
    /// includes <tutti/workgroups.h>.
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    virtual bool runWorkgroups(std::span<const Argument> /*arguments*/, NextWorkgroup /*next*/) { return false; }
};

class Division;

/// Buffers, kernels and copiers must not outlive their device. Its kernels run one at a time.
class Device {
public:
    virtual ~Device() = default;

    virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
    virtual std::unique_ptr<Kernel> load(const Binary& binary) = 0;
    /// After a failure, whether the device still works. A memory fault spoils a GPU context; a refused launch does not.
    virtual bool usable() = 0;

    /// Lets this thread use the device, as the one that opened it can.
    virtual void attach() {}
    virtual std::unique_ptr<Copier> copier() { return std::make_unique<Copier>(); }
    /// Kernels loaded from now on are waited for by spinning, which ends sooner than a sleep and costs a core.
    virtual void waitBusily() {}

    /// Parts of these many compute units, which do not overlap. With no counts, the whole device is part 0.
    virtual std::unique_ptr<Division> divide(std::span<const std::int64_t> counts) = 0;
    /// On a part of the host, binds this thread to the part's cores for good.
    virtual void confine() {}
};

/// Throws unless the kernel takes as many arguments as it is given.
void checkArgumentCount(std::size_t wanted, std::size_t given);
/// Throws unless a symbol has room for what it is given.
void checkSymbolSize(const std::string& name, std::size_t room, std::size_t given);

} // namespace tutti
