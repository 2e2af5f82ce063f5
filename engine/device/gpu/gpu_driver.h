// The driver calls that CUDA and HIP have in common. They differ in name only, so one Device serves both.
// The vendors' headers are not needed to build Tutti; a test checks these numbers against them where they exist.
#pragma once

#include "core/shared_library.h"
#include "device/device.h"

namespace tutti::gpu {

using Address = std::uintptr_t;
using Handle = void*;
using Owned = std::unique_ptr<void, int (*)(Handle)>;

/// The driver's number for an attribute, and the limit that it gives.
struct LimitAttribute {
    int attribute;
    std::int64_t DeviceLimits::*limit;
};

/// Sets of a GPU's compute units, to which streams can be confined.
class Parts {
public:
    virtual ~Parts() = default;
    /// `priority` is the driver's number.
    virtual Handle makeStream(std::size_t part, int priority) = 0;

    std::vector<std::int64_t> granted;
};

class ActivityLog;

class Driver {
public:
    /// An event with this flag lets the waiting thread sleep, which leaves its core to the compilers.
    static constexpr unsigned blockingEvent = 1;
    static constexpr unsigned untimedEvent = 2;
    /// What a query gives while the work has not ended.
    static constexpr int notReady = 600;
    /// Flags of pinned memory: every device may copy it, and the device may address it.
    static constexpr unsigned portableMemory = 1;
    static constexpr unsigned mappedMemory = 2;
    /// A stream with this flag does not wait for the default one.
    static constexpr unsigned independentStream = 1;
    /// A capture in this mode forbids no call in any thread.
    static constexpr int relaxedCapture = 2;
    /// The attribute of a function that gives the most threads in a block of it.
    static constexpr int mostThreadsAttribute = 0;

    virtual ~Driver() = default;

    /// The sizes of a launch as the driver takes them. They are known to fit.
    static std::array<unsigned, 3> narrowed(const std::array<std::size_t, 3>& sizes) {
        return {static_cast<unsigned>(sizes[0]), static_cast<unsigned>(sizes[1]), static_cast<unsigned>(sizes[2])};
    }

    /// Throws unless `code` is 0. `action` completes "cannot ...".
    void check(int code, std::string_view action) const;
    void start() const { check(initialize_(0), "start the driver"); }
    int version() const;
    /// All but the compiler's version.
    std::vector<DeviceInfo> describeDevices() const;

    Owned makeEvent(unsigned flags) const;
    /// Both events have passed.
    Nanoseconds timeBetween(Handle start, Handle end) const;
    Owned load(const std::string& code) const;

    /// A module with the kernels of LaunchTimer.
    virtual std::string timerCode(int ordinal) const = 0;
    /// Makes the device this thread's current one.
    virtual void activate(int ordinal) const = 0;
    /// The size of each of the kernel's parameters, if it can be known.
    virtual std::optional<std::vector<std::size_t>> parameterSizes(Handle function, const std::string& code,
                                                                   const std::string& entry) const = 0;

    virtual std::unique_ptr<Parts> divide(int ordinal, std::span<const std::int64_t> counts) const = 0;

    /// Whether the streams of parts and the default stream wait for each other.
    virtual bool partsWaitForDefaultStream() const { return false; }

    /// Lets the kernel be launched with this much dynamic shared memory, where that must be asked for.
    virtual void allowSharedBytes(Handle /*function*/, std::size_t /*bytes*/) const {}
    /// Lets the kernel be launched in clusters of more than 8 blocks, by its launch or by its own attribute.
    virtual void allowLargeClusters(Handle /*function*/) const {}
    /// Launches a kernel in clusters, or cooperatively.
    virtual void launchTogether(Handle function, const Launch& shape, Handle stream, void** arguments) const = 0;
    /// Adds a plain launch to a graph. The driver copies the arguments.
    virtual Handle addKernelNode(Handle graph, std::span<const Handle> after, Handle function, const Launch& shape,
                                 void** arguments) const = 0;
    /// Lets the current device, which is `ordinal`, address the other's memory. False if no link allows it.
    bool enablePeer(int ordinal, int other) const;
    virtual int copyFromPeer(Address to, int toOrdinal, Address from, int fromOrdinal, std::size_t bytes,
                             Handle stream) const = 0;
    /// Nothing if this vendor has no tensor maps.
    virtual std::optional<Bytes> encode(const TensorMap& /*map*/, Address /*address*/) const { return std::nullopt; }
    /// Holds back later work on every stream until the event has passed, if the driver can.
    virtual void holdAllUntil(Handle /*event*/) const {}
    /// Throws if the device's work cannot be watched, and says why.
    virtual ActivityLog& activityLog() const = 0;

    int (*allocate)(Address*, std::size_t) = nullptr;
    int (*release)(Address) = nullptr;
    int (*copyOnDevice)(Address, Address, std::size_t, Handle stream) = nullptr;
    int (*fill)(Address, unsigned char, std::size_t, Handle stream) = nullptr;
    int (*loadModule)(Handle*, const void* image) = nullptr;
    int (*unloadModule)(Handle) = nullptr;
    int (*findFunction)(Handle*, Handle module, const char* name) = nullptr;
    int (*findSymbol)(Address*, std::size_t*, Handle module, const char* name) = nullptr;
    int (*functionAttribute)(int*, int which, Handle function) = nullptr;
    int (*residentBlocks)(int*, Handle function, int threads, std::size_t sharedBytes) = nullptr;
    /// HIP's header warns that `arguments` is not implemented, but its runtime takes either that or `extra`.
    int (*launch)(Handle function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned sharedBytes,
                  Handle stream, void** arguments, void** extra) = nullptr;
    int (*createEvent)(Handle*, unsigned flags) = nullptr;
    int (*destroyEvent)(Handle) = nullptr;
    int (*recordEvent)(Handle, Handle stream) = nullptr;
    int (*waitForEvent)(Handle) = nullptr;
    int (*holdUntilEvent)(Handle stream, Handle event, unsigned flags) = nullptr;
    int (*millisecondsBetween)(float*, Handle, Handle) = nullptr;
    int (*waitForDevice)() = nullptr;
    int (*createStream)(Handle*, unsigned flags) = nullptr;
    int (*createRankedStream)(Handle*, unsigned flags, int priority) = nullptr;
    /// The most urgent has the lowest number.
    int (*priorityRange)(int* least, int* greatest) = nullptr;
    int (*waitForStream)(Handle) = nullptr;
    int (*destroyStream)(Handle) = nullptr;
    int (*allocatePinned)(Handle*, std::size_t, unsigned flags) = nullptr;
    int (*releasePinned)(Handle) = nullptr;
    int (*startCopyToDevice)(Address, const void*, std::size_t, Handle stream) = nullptr;
    int (*startCopyToHost)(void*, Address, std::size_t, Handle stream) = nullptr;
    int (*beginCapture)(Handle stream, int mode) = nullptr;
    int (*endCapture)(Handle stream, Handle* graph) = nullptr;
    int (*destroyGraph)(Handle) = nullptr;
    int (*instantiateGraph)(Handle* instance, Handle graph, Handle* faultyNode, char* log, std::size_t room) = nullptr;
    int (*launchGraph)(Handle instance, Handle stream) = nullptr;
    int (*destroyGraphInstance)(Handle) = nullptr;
    int (*createGraph)(Handle*, unsigned flags) = nullptr;
    int (*queryEvent)(Handle) = nullptr;
    int (*queryStream)(Handle) = nullptr;
    int (*registerHostMemory)(void*, std::size_t, unsigned flags) = nullptr;
    int (*unregisterHostMemory)(Handle) = nullptr;
    /// Writes a number once the stream's earlier work has ended. It may be null.
    int (*writeValue)(Handle stream, Address, std::uint32_t value, unsigned flags) = nullptr;

protected:
    enum class Vendor { Nvidia, Amd };

    Driver(const SharedLibrary& library, Vendor vendor);

    int attribute(int which, int ordinal) const;
    /// `parameters` is the vendor's own description of a launch.
    Handle addNode(Handle graph, std::span<const Handle> after, const void* parameters) const;
    /// Returns the driver's code.
    virtual int askForPeerAccess(int other) const = 0;
    virtual std::string errorText(int code) const = 0;
    virtual std::span<const LimitAttribute> limitAttributes() const = 0;
    /// Adds the architecture, and limits that no attribute gives.
    virtual void completeInfo(DeviceInfo& info, int ordinal) const = 0;

private:
    std::string libraryName_;
    int (*initialize_)(unsigned) = nullptr;
    int (*version_)(int*) = nullptr;
    int (*deviceCount_)(int*) = nullptr;
    int (*deviceName_)(char*, int, int) = nullptr;
    int (*deviceAttribute_)(int*, int, int) = nullptr;
    int (*totalMemory_)(std::size_t*, int) = nullptr;
    int (*busAddress_)(char*, int, int) = nullptr;
    int (*canReachPeer_)(int*, int, int) = nullptr;
    int (*addKernelNode_)(Handle*, Handle graph, const Handle* after, std::size_t count, const void*) = nullptr;
};

std::unique_ptr<Device> makeDevice(const Driver& driver, int ordinal);

} // namespace tutti::gpu
