#include "trace/analysis/statistics.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "trace/analysis/lane_pieces.h"

#include <array>
#include <cmath>

namespace tutti::trace {
namespace {

double lowestEdge(const NameStatistics& statistics) {
    return std::max(1.0, static_cast<double>(statistics.shortest));
}

double highestEdge(const NameStatistics& statistics) {
    return std::max(1.0, static_cast<double>(statistics.longest)) * 1.001;
}

/// Of one family's slices in one share.
struct FamilySums {
    std::size_t count = 0;
    Time total = 0;
    Time self = 0;
    Time shortest = INT64_MAX;
    Time longest = -1;
    SliceRef longestSlice;
};

std::vector<FamilySums> sumUp(const Trace& trace, const std::vector<FamilyId>& families, const LanePieces& share,
                              Range range) {
    std::vector<FamilySums> sums(trace.families.size());
    for (const auto& [lane, slices] : share) {
        std::span<const Slice> children;
        if (const Lane* below = trace.laneBelow(lane)) {
            children = below->touching(clipped({slices.front().start, slices.back().end}, range));
            children = {std::ranges::lower_bound(children, slices.front().start, {}, &Slice::start), children.end()};
        }
        const Slice* child = children.data();
        const Slice* const lastChild = child + children.size();
        for (const Slice& slice : slices) {
            FamilySums& own = sums[families[slice.label]];
            Time length = lengthWithin(slice, range);
            ++own.count;
            addTo(own.total, length);
            own.shortest = std::min(own.shortest, length);
            if (length > own.longest) {
                own.longest = length;
                own.longestSlice = trace.refOf(lane, slice);
            }
            for (; child < lastChild && child->start < slice.end; ++child) {
                length -= lengthWithin(*child, range);
            }
            addTo(own.self, length);
        }
    }
    return sums;
}

template <typename Length>
void describe(NameStatistics& statistics, std::span<Length> lengths) {
    const auto bins = std::clamp<std::size_t>(2 * std::sqrt(lengths.size()), 1, 40);
    statistics.histogram.resize(statistics.shortest == statistics.longest ? 1 : bins);
    constexpr std::size_t slots = 64;
    std::array<Time, slots> starts{};
    for (std::size_t bin = 1; bin < slots; ++bin) {
        starts[bin] =
            bin < statistics.histogram.size() ? static_cast<Time>(std::ceil(statistics.edge(bin))) : INT64_MAX;
    }
    std::array<std::size_t, slots> counts{};
    for (const Time length : lengths) {
        std::size_t bin = 0;
#pragma GCC unroll 6
        for (std::size_t step = slots / 2; step > 0; step /= 2) { // A search with no branches.
            bin += starts[bin + step] <= length ? step : 0;
        }
        ++counts[bin];
    }
    std::copy_n(counts.begin(), statistics.histogram.size(), statistics.histogram.begin());

    // Only the bins that hold the two middle lengths need be put in order.
    std::size_t first = 0;
    std::size_t before = 0;
    for (; before + counts[first] <= (lengths.size() - 1) / 2; ++first) {
        before += counts[first];
    }
    std::size_t last = first;
    for (std::size_t upTo = before + counts[first]; upTo <= lengths.size() / 2; upTo += counts[last]) {
        ++last;
    }
    std::size_t kept = 0;
    for (const Length length : lengths) {
        lengths[kept] = length;
        kept += static_cast<std::size_t>(length >= starts[first]) & static_cast<std::size_t>(length < starts[last + 1]);
    }
    const auto end = lengths.begin() + kept;
    const auto lower = lengths.begin() + ((lengths.size() - 1) / 2 - before);
    std::nth_element(lengths.begin(), lower, end);
    const Time upper = lengths.size() % 2 == 1 ? *lower : *std::min_element(lower + 1, end);
    statistics.median = *lower + (upper - *lower) / 2;
}

/// What is known once the slices have been summed up.
struct Summed {
    Range range;
    std::vector<LanePieces> shares;
    std::vector<FamilyId> families;            ///< By label.
    std::vector<std::vector<FamilySums>> sums; ///< By share and family.
};

/// Lays the lengths of each of some families side by side, and finds their median and their histogram.
template <typename Length>
void describeBatch(std::span<NameStatistics* const> batch, const Summed& summed, const std::stop_token& stop) {
    constexpr std::size_t unwanted = SIZE_MAX;
    // By share and family: where its next length goes.
    std::vector next(summed.shares.size(), std::vector<std::size_t>(summed.sums[0].size(), unwanted));
    std::size_t size = 0;
    for (const NameStatistics* own : batch) {
        for (std::size_t share = 0; share < next.size(); ++share) {
            next[share][own->family] = std::exchange(size, size + summed.sums[share][own->family].count);
        }
    }
    Column<Length> lengths;
    lengths.extend(size);
    forEachInParallel(next.size(), [&](std::size_t share) {
        for (const LanePiece& piece : summed.shares[share]) {
            for (const Slice& slice : piece.slices) {
                if (std::size_t& place = next[share][summed.families[slice.label]]; place != unwanted) {
                    lengths[place++] = lengthWithin(slice, summed.range);
                }
            }
        }
    });
    forEachInParallel(batch.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        NameStatistics& own = *batch[index];
        describe(own, std::span(&lengths[next.back()[own.family] - own.count], own.count));
    });
}

/// In batches and, where they fit, in 32 bits, so that the lengths take little memory beside the trace.
void describeAll(std::vector<NameStatistics>& all, const Summed& summed, const std::stop_token& stop) {
    constexpr std::size_t mostAtOnce = 16'000'000;
    std::vector<NameStatistics*> narrow;
    std::vector<NameStatistics*> wide;
    std::size_t size = 0;
    for (NameStatistics& own : all) {
        if (own.longest > UINT32_MAX) {
            wide.push_back(&own);
            continue;
        }
        if (size > 0 && size + own.count > mostAtOnce) {
            describeBatch<std::uint32_t>(std::exchange(narrow, {}), summed, stop);
            size = 0;
        }
        narrow.push_back(&own);
        size += own.count;
    }
    if (!narrow.empty()) {
        describeBatch<std::uint32_t>(narrow, summed, stop);
    }
    if (!wide.empty()) {
        describeBatch<Time>(wide, summed, stop);
    }
}

} // namespace

double NameStatistics::edge(std::size_t bin) const {
    const double share = static_cast<double>(bin) / static_cast<double>(histogram.size());
    return lowestEdge(*this) * std::pow(highestEdge(*this) / lowestEdge(*this), share);
}

std::vector<NameStatistics> statisticsOf(const Trace& trace, Range range, const std::stop_token& stop) {
    std::vector<LaneId> lanes;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (!trace.lanes[lane].instants) {
            lanes.push_back(lane);
        }
    }
    Summed summed{range, sharesOf(trace, lanes, range), listOf(trace.labels, &Label::family)};
    summed.sums.resize(summed.shares.size());
    forEachInParallel(summed.shares.size(), [&](std::size_t share) {
        summed.sums[share] = sumUp(trace, summed.families, summed.shares[share], range);
    });
    throwIfStopped(stop);

    std::vector<NameStatistics> all(trace.families.size());
    for (FamilyId family = 0; family < all.size(); ++family) {
        NameStatistics& own = all[family];
        for (const std::vector<FamilySums>& share : summed.sums) {
            const FamilySums& part = share[family];
            if (part.count > 0 && own.count == 0) {
                own = {trace.families[family].name, trace.families[family].kind, family};
                own.shortest = part.shortest;
            }
            if (part.count > 0 && (own.count == 0 || part.longest > own.longest)) {
                own.longest = part.longest;
                own.longestSlice = part.longestSlice;
            }
            own.count += part.count;
            own.shortest = std::min(own.shortest, part.shortest);
            addTo(own.total, part.total);
            addTo(own.self, part.self);
        }
    }
    std::erase_if(all, [](const NameStatistics& own) { return own.count == 0; });
    describeAll(all, summed, stop);
    std::ranges::sort(all, [](const NameStatistics& left, const NameStatistics& right) {
        return std::tie(right.total, left.longestSlice) < std::tie(left.total, right.longestSlice);
    });
    return all;
}

} // namespace tutti::trace
