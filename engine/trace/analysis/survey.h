// How one device spent one stretch of time.
#pragma once

#include "trace/analysis/ranges.h"
#include "trace/analysis/topology.h"

#include <array>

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
    int rank = 0;
    std::size_t kernels = 0;
    /// The union of its kernels. With the idle times it makes up the range that was analysed.
    Time busy = 0;
    /// The unions of its kernels other than collectives, and of the collectives.
    Time computing = 0;
    Time communicating = 0;
    std::array<Idle, std::size(idleCauses)> idle;
    /// The union of its copies, and the part of that during kernels.
    Time copying = 0;
    Time overlapped = 0;

    const Idle& idleFor(IdleCause cause) const { return idle[static_cast<int>(cause)]; }
    /// Adds that of another stretch of time.
    void add(const DeviceUse& more);
    /// The communication that has no computation beside it.
    Time exposed() const { return busy - computing; }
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
    Time mostExposedTime = -1;

    void add(const CopyUse& more);
    std::optional<double> gigabytesPerSecond() const;
};

/// The tracks that are surveyed together.
struct SurveyedTracks {
    /// Those of its kernels.
    std::vector<TrackId> working;
    /// Those whose copies and waits are its own.
    std::vector<TrackId> own;
    /// Those whose copies belong to no device, and hold it up too.
    std::vector<TrackId> shared;
    /// When its last kernel ends.
    Time lastBusy = INT64_MIN;
};

/// Slices count with their part inside the range. So that neighbouring ranges add up, a slice is counted in the one in
/// which it starts, unless that is before the first.
struct SurveyedRange {
    Range range;
    bool isFirst = false;
    bool isLast = false;
};

struct Survey {
    DeviceUse use;
    std::map<FamilyId, CopyUse> copies;
};

Survey survey(const Trace& trace, const Topology& topology, const SurveyedTracks& tracks, const SurveyedRange& part);
/// The union of its kernels within the range.
Ranges busyTimeOf(const Trace& trace, const Topology& topology, const SurveyedTracks& tracks, Range range);

} // namespace tutti::trace
