// Turns Ctrl-C and SIGTERM into a request to stop.
#pragma once

#include "core/run_control.h"

#include <atomic>
#include <thread>

namespace tutti::cli {

/// Make it before any other thread, so that they all inherit the blocked signals.
class InterruptHandler {
public:
    explicit InterruptHandler(RunControl& control);

    /// The signal that asked for the stop, or 0 if the terminal sent it, and so sent it to this process's children too.
    int signalToPassOn() const { return signal_; }

private:
    std::atomic<int> signal_ = 0;
    std::jthread thread_;
};

} // namespace tutti::cli
