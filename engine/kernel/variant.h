// A variant is built code, with its steps and its buffers.
//
// Sweeps, graphs, scenarios and the runtime all load and launch one through this interface, whatever its kind.
#pragma once

#include "device/device.h"
#include "device/launcher.h"

namespace tutti {

struct Variant {
    KernelSpec spec;
    Binary binary;
    std::string name; ///< In profiling events.

    TUTTI_FIELDS(spec, binary, name)
};

/// A variant that is ready on a device. It must not outlive that device. Threads may share one only on the host.
class LoadedVariant {
public:
    /// One for each of the spec's arguments, by place. Those that no step takes are not looked at.
    using Arguments = std::span<const Argument>;

    virtual ~LoadedVariant() = default;

    /// Copies the arguments that are symbols into the code's globals, where they stay for later launches.
    virtual void setSymbols(Queue& /*queue*/, Arguments /*arguments*/) {}
    /// Enqueues all its steps. A `launch` replaces that of a variant's only step.
    virtual QueueEvent enqueue(Queue& queue, Arguments arguments, const std::optional<Launch>& launch) = 0;
    /// Runs all its steps for a sample. See Queue::measure().
    virtual Nanoseconds measure(Queue& queue, Arguments arguments, Batching /*batching*/) {
        return enqueue(queue, arguments, std::nullopt).duration();
    }
    /// The next sample is to start with cold caches. Only a variant that keeps copies of the buffers need act on it.
    virtual void expectColdCaches() {}
    /// What the latest sample was seen to do, if the spec does not tell its launches.
    virtual std::optional<LauncherCall> latestCall() const { return std::nullopt; }
    /// See Kernel::runWorkgroups().
    virtual bool runWorkgroups(Arguments /*arguments*/, const Kernel::NextWorkgroup& /*next*/) { return false; }
};

} // namespace tutti
