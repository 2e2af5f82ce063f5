// The ids that a query sees. They follow from the sizes of the lanes, so no slice is visited to give them.
#pragma once

#include "trace/trace.h"

#include <optional>
#include <vector>

namespace tutti::trace::querying {

/// Slices count from 0, lane after lane, and instants follow them.
class Numbering {
public:
    explicit Numbering(const Trace& trace);

    std::int64_t idOf(SliceRef slice) const { return firstIds_[slice.lane] + slice.index; }
    std::optional<std::int64_t> idIfAny(SliceRef slice) const {
        return slice ? std::optional(idOf(slice)) : std::nullopt;
    }
    /// None if no slice or instant has the id.
    SliceRef sliceWith(std::int64_t id) const;

    std::size_t sliceCount() const { return sliceCount_; }
    std::size_t idCount() const { return idCount_; }

private:
    std::vector<std::int64_t> firstIds_;
    std::vector<LaneId> lanesById_;
    std::size_t sliceCount_ = 0;
    std::size_t idCount_ = 0;
};

/// The track that stands for a thread's process: its parent, or itself if it is at the top of its recording.
TrackId processOf(const Trace& trace, TrackId thread);
std::optional<std::int64_t> rankNumberOf(const Trace& trace, TrackId track);

} // namespace tutti::trace::querying
