// Times a kernel on a CUDA or HIP stream, without its launch.
//
// Two events round a launch also count the host's time to submit it, and the GPU's time to pass an event: 5 µs on an
// H100. So a gate kernel keeps the stream busy until all is submitted, and the LaunchCost is taken off.
#pragma once

#include "device/gpu/gpu_driver.h"
#include "device/launch_cost.h"

namespace tutti::gpu {

/// The kernels in Driver::timerCode(). Neither has arguments, and the gate spins for 100,000 cycles.
constexpr const char* gateKernel = "tutti_gate";
constexpr const char* emptyKernel = "tutti_empty";

class LaunchTimer {
public:
    /// `waitFlags` are those of the event that the host waits for.
    LaunchTimer(const Driver& driver, int ordinal, Handle stream, unsigned waitFlags);

    /// `launch` puts the kernel on the stream.
    Nanoseconds time(const std::function<void()>& launch) { return cost_.takeOff(timeBehindGate(launch)); }

private:
    Handle find(const char* kernel) const;
    void start(Handle kernel, Handle stream) const;
    Owned makeBatch() const;
    Nanoseconds timeBehindGate(const std::function<void()>& launch) const;

    const Driver& driver_;
    Handle stream_;
    Owned module_;
    Handle gate_;
    Handle empty_;
    Owned batch_; ///< A graph of empty kernels, which run with less between them than on a stream.
    Owned start_;
    Owned end_;
    LaunchCost cost_;
};

} // namespace tutti::gpu
