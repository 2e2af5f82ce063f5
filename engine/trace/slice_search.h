// Finds slices and events by name.
#pragma once

#include "trace/trace.h"

namespace tutti::trace {

class SliceSearch {
public:
    /// Matches the names and categories that hold the text, in any letter case, in those lanes.
    SliceSearch(const Trace& trace, const std::string& text, std::vector<LaneId> lanes);

    bool matches(LabelId label) const { return labels_[label] != 0; }
    std::size_t count() const { return count_; }

    enum class Direction { Forward, Backward };
    /// The match after or before `from` or, without that, `time`. It goes round at the ends.
    SliceRef next(SliceRef from, Time time, Direction direction) const;

private:
    using Position = std::pair<Time, SliceRef>;

    SliceRef nearest(const Position& position, bool forward) const;

    const Trace& trace_;
    std::vector<LaneId> lanes_;
    std::vector<char> labels_;
    std::size_t count_ = 0;
};

} // namespace tutti::trace
