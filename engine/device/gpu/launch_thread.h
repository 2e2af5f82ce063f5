// A thread that makes one device's calls of the driver while tasks come faster than the driver takes them.
//
// A launch costs the driver about 3 µs, and scheduling a task about as much. With this thread the two overlap. Its
// calls are made in the order given, whatever their streams.
#pragma once

#include "device/gpu/gpu_driver.h"

#include <atomic>
#include <condition_variable>
#include <thread>

namespace tutti::gpu {

/// A launch that the driver has accepted before in the same shape, with a copy of its arguments.
struct PlainLaunch {
    Handle function = nullptr;
    std::array<unsigned, 3> grid{};
    std::array<unsigned, 3> block{};
    unsigned sharedBytes = 0;
    std::uint8_t count = 0;
    std::array<std::uint8_t, 27> offsets{}; ///< Of each argument in `bytes`.
    std::array<std::byte, 240> bytes{};
};

/// One thread at a time gives it calls.
class LaunchThread {
public:
    struct alignas(64) Call {
        enum class Kind : std::uint8_t { Launch, RecordEvent, WaitForEvent, WriteValue };

        Kind kind = Kind::Launch;
        std::uint32_t value = 0;
        Handle stream = nullptr;
        Handle target = nullptr; ///< The event, or where the value goes.
        PlainLaunch launch;
    };

    LaunchThread(const Driver& driver, int ordinal) : driver_(driver), ordinal_(ordinal) {}
    LaunchThread(const LaunchThread&) = delete;
    LaunchThread& operator=(const LaunchThread&) = delete;
    ~LaunchThread();

    /// Whether a launch is to go to the thread. A lone one does not, since waking the thread takes longer.
    bool wantsLaunch();
    /// The call that send() gives to the thread.
    Call& next();
    void send();
    /// Makes a call that is no launch at once, unless earlier ones are still waiting.
    void make(Call::Kind kind, Handle stream, Handle target, std::uint32_t value = 0);
    /// Waits until the driver has had every call, so that this thread may make its own. Throws after a failure.
    void finish();

    /// How many calls it has been sent.
    std::uint64_t sent() const { return sent_.load(std::memory_order_relaxed); }
    /// Any thread may call these three. After a call has failed, no later one is made.
    bool hasMade(std::uint64_t calls) const { return made_.load(std::memory_order_acquire) >= calls; }
    bool hasFailed() const { return failure_ != 0; }
    void check() const { driver_.check(failure_, "run the kernel"); }

private:
    int perform(Call& call) const;
    void serve();

    const Driver& driver_;
    int ordinal_;
    std::vector<Call> calls_; ///< A ring.
    std::uint64_t knownMade_ = 0;
    int quickLaunches_ = 0; ///< How many in a row have come soon after the one before.
    Stopwatch sinceLaunch_;
    std::thread thread_;
    std::mutex mutex_;
    std::condition_variable woken_;

    alignas(64) std::atomic<std::uint64_t> sent_ = 0;
    alignas(64) std::atomic<std::uint64_t> made_ = 0;
    alignas(64) std::atomic<int> failure_ = 0;
    std::atomic<bool> asleep_ = false;
    std::atomic<bool> closing_ = false;
};

} // namespace tutti::gpu
