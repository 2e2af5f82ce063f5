#include "trace/query/numbering.h"

namespace tutti::trace::querying {

Numbering::Numbering(const Trace& trace) : firstIds_(trace.lanes.size()), sliceCount_(trace.sliceCount()) {
    lanesById_.reserve(trace.lanes.size());
    for (const bool instants : {false, true}) {
        for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
            if (trace.lanes[lane].instants == instants) {
                lanesById_.push_back(lane);
                firstIds_[lane] = static_cast<std::int64_t>(idCount_);
                idCount_ += trace.lanes[lane].slices.size();
            }
        }
    }
}

SliceRef Numbering::sliceWith(std::int64_t id) const {
    if (id < 0 || static_cast<std::size_t>(id) >= idCount_) {
        return {};
    }
    const LaneId lane =
        *(std::ranges::upper_bound(lanesById_, id, {}, [this](LaneId own) { return firstIds_[own]; }) - 1);
    return {lane, static_cast<std::uint32_t>(id - firstIds_[lane])};
}

TrackId processOf(const Trace& trace, TrackId thread) {
    const Track& own = trace.tracks[thread];
    const bool isAtTop = thread == Trace::root || own.parent == Trace::root ||
                         (own.rank != none && own.parent == trace.ranks[own.rank].track);
    return isAtTop ? thread : own.parent;
}

std::optional<std::int64_t> rankNumberOf(const Trace& trace, TrackId track) {
    if (const std::uint32_t rank = trace.tracks[track].rank; rank != none) {
        return trace.ranks[rank].number;
    }
    return trace.origin.rank;
}

} // namespace tutti::trace::querying
