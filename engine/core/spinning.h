// Waiting for what will come sooner than a sleep would end.
#pragma once

#include "core/duration.h"

#include <mutex>

namespace tutti {

inline void relaxCore() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

/// GCC's own asks only to read, unless the whole build is for newer processors.
inline void prefetchToWrite(const void* address) {
#if defined(__x86_64__)
    asm volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/// Asks `done` every `interval`, and gives up after `limit`.
template <typename Done>
bool spinUntil(Done done, Nanoseconds interval, Nanoseconds limit) {
    const Stopwatch stopwatch;
    for (Nanoseconds next = interval; next <= limit; next += interval) {
        while (stopwatch.elapsed() < next) {
            relaxCore();
        }
        if (done()) {
            return true;
        }
    }
    return false;
}

/// A thread that finds the lock taken stays away for a whole `interval`. The holder meanwhile takes it many times with
/// its data in its own cache, which costs both far less than taking turns.
inline void lockSpinning(std::unique_lock<std::mutex>& lock, Nanoseconds interval, Nanoseconds limit) {
    if (!lock.try_lock() && !spinUntil([&] { return lock.try_lock(); }, interval, limit)) {
        lock.lock();
    }
}

} // namespace tutti
