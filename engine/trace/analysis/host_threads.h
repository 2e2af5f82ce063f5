// The host's threads that call a driver, and how they hand over to each other. A trace has no arrows for that:
// PyTorch's main thread just goes quiet while another runs the backward pass.
#pragma once

#include "trace/analysis/topology.h"

#include <map>

namespace tutti::trace {

class HostThreads {
public:
    /// A time at which a slice on a thread starts or ends.
    struct Moment {
        TrackId thread = none;
        Time time = INT64_MIN;
    };

    /// It heeds only the launches in the range.
    HostThreads(const Trace& trace, const Topology& topology, Range range);

    /// Whether any arrow leads from a call to a device's work.
    bool launchesAny() const { return launchesAny_; }
    /// The latest on any of a rank's threads that lies after the range's start, and not after its end.
    Moment latest(std::uint32_t rank, Range range) const;
    /// Likewise, on the other threads of this one's process, if this one is among them.
    Moment latestBeside(TrackId thread, Range range) const;
    /// Where another thread of the process ended a burst of launches for which this one seems to have waited.
    Moment endOfBurstWithin(TrackId thread, Range quiet) const;

private:
    struct Thread {
        TrackId track;
        std::vector<Time> launches;
    };

    /// The first and the last moment within the range, if there is any.
    std::optional<Range> momentsWithin(TrackId thread, Range range) const;
    void preferLatest(Moment& best, TrackId thread, Range range) const;
    std::span<const Thread> fellowsOf(TrackId thread) const;

    const Trace& trace_;
    const Topology& topology_;
    std::map<TrackId, std::vector<Thread>> processes_;
    std::vector<bool> isMember_;
    bool launchesAny_ = false;
};

} // namespace tutti::trace
