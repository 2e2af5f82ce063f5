// A load on one part of a GPU, beside which kernels on another part are timed.
#pragma once

#include "core/statistics.h"
#include "device/device.h"

#include <atomic>
#include <future>
#include <mutex>

namespace tutti {

/// Keeps a part busy with a probe, from a thread of its own, for as long as it lives.
class RunningProbe {
public:
    RunningProbe(Device& part, KernelCall call) : call_(std::move(call)) {
        thread_ = std::async(std::launch::async, [this, &part] {
            part.attach();
            // One launch waits behind the one that runs, so the load has no gaps.
            QueueEvent running = part.queue().launch({&call_, 1});
            while (!stopping_) {
                const Nanoseconds time = std::exchange(running, part.queue().launch({&call_, 1})).duration();
                const std::scoped_lock lock(mutex_);
                times_.push_back(time.count());
            }
            running.wait();
        });
    }
    RunningProbe(const RunningProbe&) = delete;
    RunningProbe& operator=(const RunningProbe&) = delete;
    ~RunningProbe() { stopping_ = true; }

    /// Calls `meanwhile` over and over until the probe has run a few times, and returns the probe's median time.
    template <typename Action>
    Time timeBeside(const Action& meanwhile) {
        constexpr std::size_t fewest = 4;
        const std::size_t first = count() + 1; // The launch before it began too early.
        const Stopwatch all;
        for (int calls = 0; count() < first + fewest || (calls < 3 && all.elapsed() < std::chrono::seconds(1));
             ++calls) {
            if (thread_.wait_for(Nanoseconds()) == std::future_status::ready) {
                thread_.get();
            }
            meanwhile();
        }
        const std::scoped_lock lock(mutex_);
        return percentile(std::vector(times_.begin() + static_cast<std::ptrdiff_t>(first), times_.end()), 50);
    }

private:
    std::size_t count() {
        const std::scoped_lock lock(mutex_);
        return times_.size();
    }

    KernelCall call_;
    std::atomic<bool> stopping_ = false;
    std::mutex mutex_;
    std::vector<Time> times_;
    std::future<void> thread_; ///< It comes last, since its destructor waits for the thread.
};

} // namespace tutti
