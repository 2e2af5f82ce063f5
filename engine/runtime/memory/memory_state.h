// One buffer's copies on the host and the devices, and which parts of each are current.
//
// The scheduler never runs a writer of some bytes beside another user of them. So a part can be marked as soon as its
// writer begins, and only eviction, which is no task, must be kept from moving it meanwhile.
#pragma once

#include "kernel/verify/guards.h"
#include "runtime/machine.h"
#include "runtime/memory/hazards.h"
#include "runtime/memory/spill.h"

namespace tutti::tasks {

/// The bytes that a device lacks: all must go to it, and some must first come to the host.
struct Lack {
    std::size_t bytes = 0;
    Nanoseconds time{};
};

class MemoryState {
public:
    /// With no `home`, the host's copy is allocated when it is first needed.
    MemoryState(std::shared_ptr<Machine> machine, std::size_t size, void* home);
    MemoryState(const MemoryState&) = delete;
    MemoryState& operator=(const MemoryState&) = delete;
    ~MemoryState();

    std::size_t size() const { return size_; }
    const Machine& machine() const { return *machine_; }

    /// Makes what is read current on the host, and what is written current nowhere else. Returns the part's address.
    std::byte* acquireOnHost(const Touch& touch, Mover& mover);
    /// Likewise on a device, where it must be pinned.
    BufferRange acquire(DeviceContext& context, const Touch& touch, Mover& mover);
    /// Where the part lies on a device that has acquired it.
    BufferRange rangeOn(const DeviceContext& context, const Touch& touch) const;
    /// Copies a part out from wherever it is current.
    void readInto(std::size_t offset, std::span<std::byte> to, Mover& mover);
    /// The program has written a part of the host's copy.
    void changedOnHost(std::size_t offset, std::size_t size);
    /// The contents are now those at `origin`, which are read when they are needed and never computed in. That is
    /// IRIS's data memory. With null, the origin stays where it is.
    void takeFrom(void* origin);
    std::byte* origin() const;

    Lack lackOn(const DeviceContext& context, std::size_t offset, std::size_t size) const;

    /// For a DeviceMemory. vacate() saves what only that device has, and leaves the home alone.
    void adopt(const DeviceContext& context, const BufferRange& data);
    void vacate(DeviceContext& context, Mover& mover);

    const std::uint64_t serial;
    Hazards hazards; ///< The scheduler's, under its lock.
    /// If they are set before its first use, each device's copy lies between these guards and starts as poison.
    std::optional<Guards> guards;

private:
    /// The devices' bits, and one for the host. With none, the bytes were never written.
    using Holders = DeviceMask;
    static constexpr Holders onHost = maskOf(maxDevices);

    struct Part {
        std::size_t offset;
        std::size_t size;
        Holders holders;
    };

    /// What a survey of a range found, for as long as nothing is marked. Many tasks may read one buffer of many runs.
    struct Survey {
        std::size_t offset = 0;
        std::size_t size = 0;
        std::uint64_t marks = 0;
        Lack lack;
        bool anyStale = false;
    };

    /// With no `context`, the times are left out.
    Survey survey(Holders place, const DeviceContext* context, std::size_t offset, std::size_t size) const;
    template <typename Wanted>
    std::vector<Part> partsWhere(std::size_t offset, std::size_t size, Wanted wanted) const;
    void bring(Holders place, const Touch& touch, Mover& mover);
    void bringHome(const Part& part, Mover& mover);
    /// False if the device reaches none of those that hold the part.
    bool bringFromPeer(DeviceContext& context, const Part& part, Mover& mover);
    /// How the device is to copy these bytes. It pins the home, if they lie there and that is worth it.
    HostBytes kindOf(std::span<const std::byte> bytes, DeviceContext& context);
    void mark(std::size_t offset, std::size_t size, Holders add, Holders remove);
    std::byte* home();
    /// Calls `take(offset, bytes)` for each stretch of what the host holds, wherever that lies. It needs `moving_`.
    template <typename Take>
    void readOnHost(std::size_t offset, std::size_t size, Take take);

    std::shared_ptr<Machine> machine_;
    std::size_t size_;
    std::mutex moving_;        ///< Held during copies, so that two readers bring a part once.
    Spill spill_;              ///< Under that lock. It has some of the bytes that are marked as on the host.
    mutable std::mutex mutex_; ///< Held briefly, for the members below. Policies take it under the scheduler's lock.
    IntervalMap<Holders> holders_;
    std::uint64_t marks_ = 0;
    mutable std::map<std::pair<Holders, const DeviceContext*>, Survey> surveys_;
    std::byte* home_;
    std::byte* origin_ = nullptr;
    bool onlyAtOrigin_ = false;
    std::unique_ptr<void, void (*)(void*)> owned_{nullptr, std::free};
    std::vector<BufferRange> buffers_; ///< By device.
};

/// Runs `transfer` as a copy that tools hear of, and returns how long it took.
Nanoseconds timedCopy(profiling::Profiler& profiler, const profiling::Copy& copy, const Mover& mover,
                      const std::function<void()>& transfer);

} // namespace tutti::tasks
