// Pause, resume and stop for a job on another thread.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <stop_token>

namespace tutti {

/// Unwinds a job that was asked to stop. It is not an Error: nothing went wrong.
struct Stopped {};

inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested()) {
        throw Stopped();
    }
}

/// Waits for a future, unless the job is stopped first.
template <typename Future>
decltype(auto) await(Future&& future, const std::stop_token& stop) {
    while (future.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
        throwIfStopped(stop);
    }
    return future.get();
}

class RunControl {
public:
    void stop() { stop_.request_stop(); }
    std::stop_token stopToken() const { return stop_.get_token(); }

    void setPaused(bool paused);
    bool paused() const;

    /// Waits out a pause, and throws Stopped after stop(). Jobs call this between their steps.
    void checkpoint() const;

private:
    std::stop_source stop_;
    mutable std::mutex mutex_;
    mutable std::condition_variable_any changed_;
    bool paused_ = false;
};

} // namespace tutti
