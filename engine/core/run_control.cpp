#include "core/run_control.h"

namespace tutti {

void RunControl::setPaused(bool paused) {
    const std::scoped_lock lock(mutex_);
    paused_ = paused;
    changed_.notify_all();
}

bool RunControl::paused() const {
    const std::scoped_lock lock(mutex_);
    return paused_;
}

void RunControl::checkpoint() const {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stopToken(), [this] { return !paused_; });
    throwIfStopped(stopToken());
}

} // namespace tutti
