// Times a kernel on a CUDA or HIP stream, without its launch.
//
// Two events round a launch also count the host's time to submit it, and the GPU's time to pass an event: 5 µs on an
// H100. So a gate kernel keeps the stream busy until all is submitted, and the gap between two events with nothing
// between them is taken off.
#pragma once

#include "device/gpu/gpu_driver.h"

#include <deque>

namespace tutti::gpu {

/// The name of the gate in Driver::gateCode(). It has no arguments, and spins for 100,000 cycles.
constexpr const char* gateKernel = "tutti_gate";

class LaunchTimer {
public:
    /// `waitFlags` are those of the event that the host waits for.
    LaunchTimer(const Driver& driver, int ordinal, Handle stream, unsigned waitFlags);

    /// `launch` puts the kernel on the stream.
    Nanoseconds time(const std::function<void()>& launch);

private:
    Nanoseconds between(const Owned& first, const Owned& second) const;

    const Driver& driver_;
    Handle stream_;
    Owned module_;
    Handle gate_ = nullptr;
    Owned before_;
    Owned start_;
    Owned end_;
    std::deque<Nanoseconds> emptyGaps_; ///< The latest, since they follow the GPU's clock.
};

} // namespace tutti::gpu
