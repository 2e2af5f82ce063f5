// Runs steps that mostly wait, such as for devices or other machines, on threads of their own.
#pragma once

#include "core/run_control.h"

#include <atomic>
#include <vector>

namespace tutti {

/// Enough to hide a network's delay, and few enough for what they send to fit in memory.
constexpr std::size_t mostConversations = 64;

/// Runs `step` for 0 to count - 1, on at most `most` threads. An error stops the others through `control`, and the
/// first is thrown when they have ended. Otherwise it throws Stopped if any step did.
template <typename Step>
void atOnce(std::size_t count, std::size_t most, RunControl& control, Step step) {
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> stopped = false;
    std::vector<std::future<void>> threads(std::min(count, most));
    for (std::future<void>& thread : threads) {
        thread = std::async(std::launch::async, [&] {
            try {
                for (std::size_t i = 0; (i = next++) < count;) {
                    step(i);
                }
            } catch (const Stopped&) {
                stopped = true;
            } catch (...) {
                control.stop();
                throw;
            }
        });
    }
    for (std::future<void>& thread : threads) {
        thread.get();
    }
    if (stopped) {
        throw Stopped();
    }
}

} // namespace tutti
