// Turns Ctrl-C and SIGTERM into a request to stop.
#pragma once

#include "core/run_control.h"

#include <thread>

namespace tutti::cli {

/// Make it before any other thread, so that they all inherit the blocked signals.
class InterruptHandler {
public:
    explicit InterruptHandler(RunControl& control);

private:
    std::jthread thread_;
};

} // namespace tutti::cli
