// Sets of time, as sorted ranges that neither overlap nor touch.
#pragma once

#include "trace/time.h"

#include <algorithm>
#include <span>
#include <vector>

namespace tutti::trace {

using Ranges = std::vector<Range>;

/// From ranges in any order.
Ranges unite(Ranges ranges);
Ranges subtract(const Ranges& from, const Ranges& removed);
Time lengthOf(std::span<const Range> set);
/// The members that overlap the range, whole.
std::span<const Range> overlapping(const Ranges& set, Range range);
/// How much of the range lies in the set.
Time overlapOf(const Ranges& set, Range range);

inline Range clipped(Range range, Range bounds) {
    return {std::clamp(range.start, bounds.start, bounds.end), std::clamp(range.end, bounds.start, bounds.end)};
}

} // namespace tutti::trace
