// When each device computes, why it does not, and how well copies hide behind it.
#pragma once

#include "trace/analysis/topology.h"

#include <array>
#include <stop_token>

namespace tutti::trace {

enum class IdleCause {
    Host,       ///< Its next kernel had not been launched or compiled, or nothing else is known.
    Copy,       ///< It was copying, or its next kernel waited for a copy.
    Dependency, ///< Its next kernel waited for another device, or it waited for other workers.
    Latency,    ///< Its next kernel had all that it waited for.
    NoWork,     ///< It had run its last kernel.
};
constexpr IdleCause idleCauses[] = {IdleCause::Host, IdleCause::Copy, IdleCause::Dependency, IdleCause::Latency,
                                    IdleCause::NoWork};

struct DeviceUse {
    struct Idle {
        Time total = 0;
        Range longest;
    };

    TrackId track = 0;
    std::string name;
    std::size_t kernels = 0;
    /// The union of its kernels. With the idle times it makes up the trace's span.
    Time busy = 0;
    std::array<Idle, std::size(idleCauses)> idle;
    /// The union of its copies, and the part of that during kernels.
    Time copying = 0;
    Time overlapped = 0;

    const Idle& idleFor(IdleCause cause) const { return idle[static_cast<int>(cause)]; }
};

struct CopyUse {
    std::string name;
    std::size_t count = 0;
    Time total = 0;
    /// The part of `total` during kernels of the same device.
    Time overlapped = 0;
    /// Of the copies that state their size.
    double bytes = 0;
    Time timeOfBytes = 0;
    /// The one with the most time outside kernels.
    SliceRef mostExposed;

    std::optional<double> gigabytesPerSecond() const;
};

struct Utilisation {
    std::vector<DeviceUse> devices;
    /// Largest total first.
    std::vector<CopyUse> copies;
};

/// Copies that belong to no device, as in rocprof's traces, count for all of them.
Utilisation utilisationOf(const Trace& trace, const Topology& topology, const std::stop_token& stop);

} // namespace tutti::trace
