#include "trace/analysis/ranges.h"

namespace tutti::trace {

Ranges unite(Ranges ranges) {
    if (!std::ranges::is_sorted(ranges, {}, &Range::start)) {
        std::ranges::stable_sort(ranges, {}, &Range::start);
    }
    std::size_t kept = 0;
    for (const Range range : ranges) {
        if (kept > 0 && range.start <= ranges[kept - 1].end) {
            ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
        } else if (range.length() > 0) {
            ranges[kept++] = range;
        }
    }
    ranges.resize(kept);
    return ranges;
}

Ranges subtract(const Ranges& from, const Ranges& removed) {
    Ranges left;
    for (Range range : from) {
        for (const Range& hole : overlapping(removed, range)) {
            if (hole.start > range.start) {
                left.push_back({range.start, hole.start});
            }
            range.start = hole.end;
        }
        if (range.length() > 0) {
            left.push_back(range);
        }
    }
    return left;
}

Time lengthOf(std::span<const Range> set) {
    Time length = 0;
    for (const Range& range : set) {
        length += range.length();
    }
    return length;
}

std::span<const Range> overlapping(const Ranges& set, Range range) {
    const auto first = std::ranges::upper_bound(set, range.start, {}, &Range::end);
    return {first, std::ranges::lower_bound(first, set.end(), range.end, {}, &Range::start)};
}

Time overlapOf(const Ranges& set, Range range) {
    Time length = 0;
    for (const Range& member : overlapping(set, range)) {
        length += clipped(member, range).length();
    }
    return length;
}

} // namespace tutti::trace
