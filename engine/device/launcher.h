// A host function that launches its own work on a GPU, on any streams.
#pragma once

#include "device/queue.h"
#include "hardware/occupancy.h"

namespace tutti {

/// A kernel that a launcher was seen to run.
struct SeenKernel {
    std::string name;
    Launch launch;
    KernelResources resources; ///< Without the launch's dynamic shared memory.
    Nanoseconds time{};

    TUTTI_FIELDS(name, launch, resources, time)
};

/// What one call of a launcher did.
struct LauncherCall {
    Nanoseconds time{};
    std::vector<SeenKernel> kernels; ///< Empty if nothing could watch the device.
    std::string note;                ///< On how far to trust the time.
};

/// It must not outlive its device. A run or a sample begins and ends with the whole device idle, and throws if any work
/// fails.
class Launcher {
public:
    virtual ~Launcher() = default;

    /// Copies the bytes to the globals of KernelSpec::symbols(), in that order.
    virtual void setSymbols(std::vector<Bytes> values) = 0;
    /// The time is the host's, from the call until the device is idle.
    virtual Nanoseconds run(std::span<const Argument> arguments) = 0;
    /// Only calls it, for one that takes a stream. It waits for nothing.
    virtual void enqueue(std::span<const Argument> arguments) = 0;
    /// For a sample. The time is the device's, from the start of its first work to the end of its last.
    virtual LauncherCall measure(std::span<const Argument> arguments) = 0;
};

} // namespace tutti
