#include "trace/analysis/statistics.h"

#include "core/parallel.h"
#include "core/run_control.h"
#include "core/statistics.h"
#include "trace/analysis/ranges.h"

#include <cmath>
#include <map>

namespace tutti::trace {
namespace {

double lowestEdge(const NameStatistics& statistics) {
    return std::max(1.0, static_cast<double>(statistics.shortest));
}

double highestEdge(const NameStatistics& statistics) {
    return std::max(1.0, static_cast<double>(statistics.longest)) * 1.001;
}

void describe(NameStatistics& statistics, std::vector<Time> lengths) {
    statistics.shortest = std::ranges::min(lengths);

    const auto bins = std::clamp<std::size_t>(2 * std::sqrt(lengths.size()), 1, 40);
    statistics.histogram.resize(statistics.shortest == statistics.longest ? 1 : bins);
    const double lowest = lowestEdge(statistics);
    const double scale = static_cast<double>(statistics.histogram.size()) / std::log(highestEdge(statistics) / lowest);
    for (const Time length : lengths) {
        const double bin = std::log(std::max(1.0, static_cast<double>(length) / lowest)) * scale;
        ++statistics.histogram[std::min<std::size_t>(bin, statistics.histogram.size() - 1)];
    }
    statistics.median = median(std::move(lengths));
}

/// Calls `take` with each slice that counts in the range, and its length there.
template <typename Take>
void forEachSlice(const Trace& trace, Range range, const std::stop_token& stop, Take take) {
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        throwIfStopped(stop);
        const Lane& lane = trace.lanes[id];
        for (const Slice& slice : lane.instants ? std::span<const Slice>() : lane.touching(range)) {
            if (const Time length = clipped(slice.range(), range).length(); length > 0 || slice.length() == 0) {
                take(id, slice, length);
            }
        }
    }
}

} // namespace

double NameStatistics::edge(std::size_t bin) const {
    const double share = static_cast<double>(bin) / static_cast<double>(histogram.size());
    return lowestEdge(*this) * std::pow(highestEdge(*this) / lowestEdge(*this), share);
}

std::vector<NameStatistics> statisticsOf(const Trace& trace, Range range, const std::stop_token& stop) {
    std::vector<NameStatistics> all;
    std::vector<std::uint32_t> rowOfLabel(trace.labels.size(), none);
    std::map<std::pair<std::string_view, Kind>, std::uint32_t> rows;
    LaneId laneOfChild = none;
    std::span<const Slice> children;
    forEachSlice(trace, range, stop, [&](LaneId lane, const Slice& slice, Time length) {
        std::uint32_t& row = rowOfLabel[slice.label];
        if (row == none) {
            const Label& label = trace.labels[slice.label];
            row = rows.try_emplace({label.name, label.kind}, all.size()).first->second;
            if (row == all.size()) {
                all.push_back({label.name, label.kind});
            }
        }
        NameStatistics& own = all[row];
        if (own.count++ == 0 || length > own.longest) {
            own.longest = length;
            own.longestSlice = trace.refOf(lane, slice);
        }
        addTo(own.total, length);
        if (std::exchange(laneOfChild, lane) != lane) {
            const Lane* below = trace.laneBelow(lane);
            children = below != nullptr ? below->touching(range) : std::span<const Slice>();
        }
        for (; !children.empty() && children[0].start < slice.end; children = children.subspan(1)) {
            length -= clipped(children[0].range(), range).length();
        }
        addTo(own.self, length);
    });

    std::vector<std::vector<Time>> lengths(all.size());
    for (std::size_t row = 0; row < all.size(); ++row) {
        lengths[row].reserve(all[row].count);
    }
    forEachSlice(trace, range, stop,
                 [&](LaneId, const Slice& slice, Time length) { lengths[rowOfLabel[slice.label]].push_back(length); });
    forEachInParallel(all.size(), [&](std::size_t row) {
        throwIfStopped(stop);
        describe(all[row], std::move(lengths[row]));
    });
    std::ranges::stable_sort(all, std::greater(), &NameStatistics::total);
    return all;
}

} // namespace tutti::trace
