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

    HostThreads(const Trace& trace, const Topology& topology);

    /// Whether any arrow leads from a call to a device's work.
    bool launchesAny() const { return launchesAny_; }
    /// The latest up to `time` on any of them.
    Moment latest(Time time) const;
    /// Likewise, on the other threads of this one's process, if this one is among them.
    Moment latestBeside(TrackId thread, Time time) const;
    /// Where another thread of the process ended a burst of launches for which this one seems to have waited.
    Moment endOfBurstWithin(TrackId thread, Range quiet) const;

private:
    struct Thread {
        TrackId track;
        std::vector<Time> launches;
        mutable std::vector<Time> moments; ///< Found when they are first wanted.
    };

    const std::vector<Time>& momentsOf(const Thread& thread) const;
    void preferLatest(Moment& best, const Thread& thread, Time time) const;
    std::span<const Thread> fellowsOf(TrackId thread) const;

    const Trace& trace_;
    std::map<TrackId, std::vector<Thread>> processes_;
    std::vector<bool> isMember_;
    bool launchesAny_ = false;
};

} // namespace tutti::trace
