// How long the slices of each family of names took.
#pragma once

#include "trace/trace.h"

#include <stop_token>

namespace tutti::trace {

struct NameStatistics {
    std::string name;
    Kind kind = Kind::Work;
    FamilyId family = 0;
    std::size_t count = 0;
    Time total = 0;
    /// Less the time in slices nested in them.
    Time self = 0;
    Time shortest = 0;
    Time median = 0;
    Time longest = 0;
    SliceRef longestSlice;
    /// Counts of lengths, in bins that are equal on a logarithmic scale.
    std::vector<std::size_t> histogram;

    Time mean() const { return total / static_cast<Time>(count); }
    /// Where a bin starts, in nanoseconds. The one past the last gives the end.
    double edge(std::size_t bin) const;
};

/// Largest total first. Slices count with the part of them that lies in the range.
std::vector<NameStatistics> statisticsOf(const Trace& trace, Range range = allTime, const std::stop_token& stop = {});

} // namespace tutti::trace
