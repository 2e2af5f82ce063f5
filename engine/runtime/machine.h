// The devices of one runtime, and what it shares with the memory and kernels that may outlive it.
#pragma once

#include "core/fork_watch.h"
#include "device/capabilities.h"
#include "device/division.h"
#include "runtime/history.h"
#include "runtime/memory/device_memory.h"
#include "runtime/memory/host_pins.h"

#include <bit>
#include <set>
#include <tutti/runtime.hpp>

namespace tutti::tasks {

/// A bit for each device, by its number.
using DeviceMask = std::uint64_t;
constexpr DeviceMask anyDevice = ~DeviceMask{0};
constexpr std::size_t maxDevices = 63;

constexpr DeviceMask maskOf(std::size_t device) {
    return DeviceMask{1} << device;
}
constexpr std::size_t firstOf(DeviceMask mask) {
    return static_cast<std::size_t>(std::countr_zero(mask));
}
std::vector<std::size_t> devicesIn(DeviceMask mask);

class DeviceStreams;

/// The most streams of one device on which tasks are enqueued.
constexpr std::size_t mostStreams = 8;
/// The variable that sets how many are used.
constexpr const char* queuesVariable = "TUTTI_QUEUES";

/// It is in the error of each of several tasks that were on a device when it faulted.
constexpr const char* sharedFaultPhrase = "tasks that were on the device together";

/// What lies behind runtime::Settings.
struct RuntimeSettings {
    std::optional<std::size_t> queues;
    bool replays = true;
    bool pinsHostMemory = true;
    /// The last event of a task with a record has no details, since whoever listens reads the record.
    bool recordsTellDetails = false;
};

/// In profiling events, a device's executors are its first queues, and its streams are numbered from here.
constexpr std::uint32_t firstStreamQueue = 1 << 16;
std::string nameOfQueue(std::uint32_t queue);

/// The OpenMP device computes in the host's memory, and its executors compute at once.
inline bool computesOnHost(const DeviceInfo& device) {
    return capabilitiesOf(device).callsHostFunctions && !device.isRemote();
}

/// What the parts of one device share. It is divided once, when the first of them is needed.
class DividedDevice {
public:
    std::unique_ptr<Device> open(const DeviceInfo& part);

private:
    std::mutex mutex_;
    std::unique_ptr<Device> whole_;
    std::unique_ptr<Division> division_;
};

/// A device or a part of one, which is opened when it is first needed.
class DeviceContext {
public:
    /// The next of the machine's contexts. The parts of a device come in their order.
    DeviceContext(Machine& machine, DeviceInfo info, std::size_t executors, std::uint64_t memoryLimit);
    DeviceContext(const DeviceContext&) = delete;
    DeviceContext& operator=(const DeviceContext&) = delete;
    ~DeviceContext();

    /// Ready for use on this thread.
    Device& device();
    /// A remote device is opened by whoever knows how to reach it, before it is used.
    void adopt(std::unique_ptr<Device> device);
    bool isHost() const { return isHost_; }
    /// Whether it can copy straight from the other's memory.
    bool reaches(DeviceContext& other);

    void noteCopy(Direction direction, std::size_t bytes, Nanoseconds time);
    Nanoseconds estimateCopy(Direction direction, std::size_t bytes);

    Machine& machine;
    const DeviceInfo info;
    const std::size_t index;
    /// Its threads. A GPU has two, so that one can bring a task's inputs while the other's kernel runs.
    const std::size_t executors;
    const std::string identity; ///< In the history.
    const profiling::DeviceId profiled;
    /// Held while a task is enqueued, and while a kernel runs alone. The host does without it.
    std::mutex computing;
    /// Whose `memory` it computes in: its own, but the parts of a device all use the first one's.
    DeviceContext& keeper;
    /// Null unless it is a part.
    const std::shared_ptr<DividedDevice> parent;

private:
    Timing& copiesOf(std::size_t sizeClass);

    const bool isHost_ = computesOnHost(info);
    std::once_flag opening_;
    std::unique_ptr<Device> device_;
    std::array<std::atomic<Timing*>, 64> copies_{}; ///< By the power of two below their size.
    std::atomic<DeviceMask> peersAsked_ = 0;
    std::atomic<DeviceMask> peers_ = 0;

public:
    DeviceMemory memory;                    ///< These two come after the device, so that they are freed first.
    std::unique_ptr<DeviceStreams> streams; ///< Null if the device has none.
};

class Machine {
public:
    Machine(const std::vector<DeviceInfo>& devices, const runtime::Options& options, const RuntimeSettings& settings);

    /// Refuses a name that is no device, back end or type. One that is, but is not present, adds nothing.
    DeviceMask select(const std::string& names) const;
    /// "cuda:0, openmp:0".
    std::string idsOf(DeviceMask mask) const;
    DeviceMask all() const { return maskOf(contexts.size()) - 1; }
    /// Frees all device memory, since a profiler that is not the machine's may be about to go.
    void close();

    /// Whether this is a forked child's copy of its parent's. Its threads are gone, and its locks and drivers unusable.
    bool isInherited() const { return forks_.inChild(); }
    /// A number for a memory or a kernel, which unlike its address is never used again.
    std::uint64_t newSerial() { return ++serials_; }

private:
    std::atomic<std::uint64_t> serials_ = 0;
    ForkWatch forks_;
    std::unique_ptr<profiling::Profiler> ownProfiler_;

public:
    profiling::Profiler& profiler;
    const RuntimeSettings settings; ///< Its number of queues is known.
    History history;
    std::vector<std::unique_ptr<DeviceContext>> contexts;
    std::vector<policy::Device> facts;
    HostPins hostPins;
};

/// Whether one of the names, which commas divide, is the device's id, back end or type. A part also has
/// its whole device's id.
bool isNamedBy(const DeviceInfo& device, const std::string& names);
/// Those that `names` asks for, GPUs first. With no names, all but a second way to a CUDA device through HIP. A
/// device that it divides gives way to its parts.
std::vector<DeviceInfo> chooseDevices(std::vector<DeviceInfo> present, const std::string& names);
/// The other machines that the names mention.
std::set<std::string> hostsIn(const std::string& names);

/// Loads the drivers into this process.
std::vector<DeviceInfo> presentDevices();

} // namespace tutti::tasks
