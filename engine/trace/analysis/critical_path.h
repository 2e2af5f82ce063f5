// The chain of work that decides when a trace ends.
#pragma once

#include "trace/analysis/communication.h"
#include "trace/analysis/ranges.h"

#include <map>
#include <stop_token>

namespace tutti::trace {

struct CriticalPath {
    static constexpr std::size_t mostSteps = 10'000;

    /// A slice's own time on the path, outside those nested in it.
    struct Step {
        SliceRef slice;
        Range range;
    };
    struct Share {
        std::string name;
        Kind kind = Kind::Work;
        Time time = 0;
        Step longest;
    };

    /// Without arrows, the path is only a guess.
    bool knowsDependencies = false;
    Range span;
    /// The time in steps. The rest of the span is gaps between them.
    Time working = 0;
    /// In order of time, and empty if there are more than `mostSteps`.
    std::vector<Step> steps;
    /// By name, largest first.
    std::vector<Share> shares;
    /// When it runs along each stack of lanes, by the stack's first lane.
    std::map<LaneId, Ranges> stretches;
    /// Where it changes track, in order of time.
    std::vector<Link> jumps;
};

/// Walks back from the range's last activity. What comes before a slice is whichever ended last: the slice before it on
/// its track, or one with an arrow to it. docs/traces.md gives the rules for streams and ranks, which have no arrows.
CriticalPath criticalPathOf(const Trace& trace, const Topology& topology, const Collectives& collectives, Range range,
                            const std::stop_token& stop);

} // namespace tutti::trace
