// Times a kernel on an OpenCL queue.
#pragma once

#include "device/launch_cost.h"
#include "device/opencl/opencl_api.h"

namespace tutti::opencl {

/// From the start of one finished command to the end of another.
Nanoseconds timeBetween(cl_event first, cl_event last);

/// Leaves the launch out of a GPU's times: a gate kernel keeps the queue busy until the kernel is submitted, and the
/// LaunchCost is taken off. That cost is zero where the driver stamps the kernel itself.
class LaunchTimer {
public:
    explicit LaunchTimer(const Session& session);

    /// `run` makes that many launches, waits for them, and gives their events' time.
    Nanoseconds time(const std::function<Nanoseconds()>& run, int launches);

private:
    void closeGate(int launches) const;
    Nanoseconds timeEmpty(int count) const;

    const Session& session_;
    Owned<cl_program> program_;
    Owned<cl_kernel> gate_;
    Owned<cl_kernel> empty_;
    Owned<cl_mem> sink_;
    LaunchCost cost_;
};

} // namespace tutti::opencl
