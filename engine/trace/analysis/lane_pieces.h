// The slices in a range, dealt out so that several threads can each sum up a share.
#pragma once

#include "trace/analysis/ranges.h"
#include "trace/trace.h"

namespace tutti::trace {

struct LanePiece {
    LaneId lane;
    std::span<const Slice> slices;
};
using LanePieces = std::vector<LanePiece>;

/// Shares of about equal size, in the order of the lanes. They hold the slices that count in the range: those with a
/// part inside it, and those with no length that touch it. There is at least one share.
std::vector<LanePieces> sharesOf(const Trace& trace, std::span<const LaneId> lanes, Range range);

/// Without clipped()'s work, for a slice that is known to touch the range.
inline Time lengthWithin(const Slice& slice, Range range) {
    return std::min(slice.end, range.end) - std::max(slice.start, range.start);
}

} // namespace tutti::trace
