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
    using Start = std::function<void(Handle stream)>; ///< Puts kernels, or a graph, on the stream.

    /// `waitFlags` are those of the event that the host waits for.
    LaunchTimer(const Driver& driver, int ordinal, Handle stream, unsigned waitFlags);

    /// `launches` is how many the work submits.
    Nanoseconds time(const Start& work, std::size_t launches = 1) {
        return cost_.takeOff(timeBehindGate(work, launches));
    }
    /// The mean of LaunchCost::batchSize launches in a graph. The end of a lone kernel is seen in steps of 0.2 µs.
    Nanoseconds timeInBatch(const Start& kernel);

private:
    Start builtIn(const char* name) const;
    /// A graph of that many launches, which run with less between them than on a stream.
    Start batchOf(const Start& kernel) const;
    Nanoseconds timeBehindGate(const Start& work, std::size_t launches = 1) const;

    const Driver& driver_;
    Handle stream_;
    Owned module_;
    Start gate_;
    Start empty_;
    Start emptyBatch_;
    Owned start_;
    Owned end_;
    LaunchCost cost_;
};

} // namespace tutti::gpu
