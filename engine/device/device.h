// The interface that every back end gives to a device. Failures throw Error.
#pragma once

#include "device/compiler.h"
#include "device/device_info.h"
#include "device/queue.h"

#include <functional>

namespace tutti {

/// One function of a module. A queue launches it.
class Kernel {
public:
    virtual ~Kernel() = default;

    /// How many of its blocks a compute unit holds, if the driver tells.
    virtual std::optional<std::int64_t> residentBlocks(const Launch& /*launch*/) { return std::nullopt; }

    /// Told how many workgroups there are, it gives the one to run next, or -1 to return.
    using NextWorkgroup = std::function<std::int64_t(std::int64_t count)>;
    /// Runs workgroups on this thread alone, beside any others that do so. False unless it is a host function that
    /// includes <tutti/workgroups.h>.
    virtual bool runWorkgroups(std::span<const Argument> /*arguments*/, const NextWorkgroup& /*next*/) { return false; }
};

/// A Binary that is loaded on a device. Its kernels share its globals.
class Module {
public:
    virtual ~Module() = default;

    /// The kernel of one of Binary::entries.
    virtual Kernel& kernel(std::size_t entry) = 0;
    /// Copies to the start of one of Binary::symbols, at once. Refuses more bytes than the symbol has.
    virtual void setSymbol(const std::string& name, std::span<const std::byte> bytes);
};

class Division;
class Launcher;
class LaunchGraph;
class Stream;

/// Buffers, modules and queues must not outlive their device.
class Device {
public:
    virtual ~Device() = default;

    virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
    virtual std::unique_ptr<Module> load(const Binary& binary) = 0;
    /// The queue that it was opened with. On a part of a device, that queue alone keeps kernels to the part.
    virtual Queue& queue() = 0;
    /// A further queue, such as one for copies beside the kernels.
    virtual std::unique_ptr<Queue> openQueue() = 0;
    /// It throws unless Capabilities::runsAhead. A part of a device has only one stream, so it is
    /// asked for one at most. The work of an `urgent` stream goes first, where the driver has priorities.
    virtual std::unique_ptr<Stream> openStream(bool urgent);
    /// It throws unless Capabilities::hasLaunchGraphs.
    virtual std::unique_ptr<LaunchGraph> makeLaunchGraph();
    /// Page-locks the bytes for all of this driver's devices, until the result is dropped. Null if it cannot.
    virtual std::shared_ptr<void> pinHostMemory(std::span<std::byte> /*bytes*/) { return nullptr; }
    /// Whether its queues can copy straight from the other's buffers.
    virtual bool reaches(Device& /*other*/) { return false; }
    /// After a failure, whether the device still works. A memory fault spoils a GPU context; a refused launch does not.
    virtual bool usable() = 0;

    /// What a kernel sees of the range. Like the next two, it throws on a device that has no such thing.
    virtual std::uintptr_t addressOf(const BufferRange& range);
    /// `address` is that of the map's target.
    virtual Bytes encode(const TensorMap& map, std::uintptr_t address);
    virtual std::unique_ptr<Launcher> loadLauncher(const Binary& binary);

    /// Its number in CUDA or HIP, by which another process of this machine can open it.
    virtual std::optional<int> gpuNumber() const { return std::nullopt; }

    /// Lets this thread use the device, as the one that opened it can.
    virtual void attach() {}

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
