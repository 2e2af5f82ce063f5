#include "trace/trace.h"

#include <numeric>
#include <tuple>

namespace tutti::trace {
namespace {

/// Of each of the track's first stacks, the deepest lanes that have a slice at the time.
std::vector<LaneId> lanesWorthTrying(const Trace& trace, TrackId track, Time time) {
    constexpr std::size_t mostStacks = 256;
    constexpr LaneId mostOfStack = 32;
    const std::vector<LaneId>& own = trace.tracks[track].lanes;
    if (own.size() <= mostOfStack) {
        return own;
    }
    std::vector<LaneId> chosen;
    for (std::size_t place = 0, stacks = 0; place < own.size() && stacks < mostStacks; ++stacks) {
        const LaneId top = own[place];
        place += trace.endOfStack(top) - top;
        const auto hasSlice = [time](const Lane& lane) { return !lane.touching({time, time}).empty(); };
        const LaneId end =
            std::partition_point(trace.lanes.begin() + top, trace.lanes.begin() + trace.endOfStack(top), hasSlice) -
            trace.lanes.begin();
        for (LaneId lane = end - std::min(end - top, mostOfStack); lane < end; ++lane) {
            chosen.push_back(lane);
        }
    }
    return chosen;
}

} // namespace

void Trace::orderLinksByEnd() {
    linksByEnd.resize(links.size());
    std::iota(linksByEnd.begin(), linksByEnd.end(), 0);
    std::ranges::stable_sort(linksByEnd, {}, [this](std::uint32_t link) { return links[link].to.time; });
}

std::size_t Trace::sliceCount() const {
    std::size_t count = 0;
    for (const Lane& lane : lanes) {
        count += lane.instants ? 0 : lane.slices.size();
    }
    return count;
}

std::size_t Trace::trackCount() const {
    return std::ranges::count_if(tracks, [this](const Track& track) {
        return std::ranges::any_of(track.lanes, [this](LaneId lane) { return !lanes[lane].instants; });
    });
}

std::string Trace::pathOf(TrackId track) const {
    const Track& own = tracks[track];
    return track == root || own.parent == root ? own.name : nameOf(own.parent) + " / " + own.name;
}

std::string Trace::nameOf(TrackId track) const {
    const Track& own = tracks[track];
    const TrackId top = own.rank == none ? track : ranks[own.rank].track;
    return top == track ? own.name : tracks[top].name + " / " + own.name;
}

SliceRef Trace::parentOf(SliceRef slice) const {
    if (lanes[slice.lane].depth == 0) {
        return {};
    }
    const LaneId above = slice.lane - 1;
    return {above, static_cast<std::uint32_t>(lanes[above].firstFrom((*this)[slice].start + 1) - 1)};
}

const Lane* Trace::laneBelow(LaneId lane) const {
    return lane + 1 < lanes.size() && lanes[lane + 1].depth > 0 ? &lanes[lane + 1] : nullptr;
}

LaneId Trace::endOfStack(LaneId top) const {
    const auto inStack = [&](const Lane& lane) { return &lane - &lanes[top] == lane.depth; };
    return std::partition_point(lanes.begin() + top, lanes.end(), inStack) - lanes.begin();
}

std::span<const Slice> Trace::childrenOf(SliceRef slice) const {
    const Lane* below = laneBelow(slice.lane);
    if (below == nullptr) {
        return {};
    }
    return {below->slices.begin() + below->firstFrom((*this)[slice].start),
            below->slices.begin() + below->firstFrom((*this)[slice].end)};
}

Time Trace::selfTime(SliceRef slice) const {
    Time self = (*this)[slice].length();
    for (const Slice& child : childrenOf(slice)) {
        self -= child.length();
    }
    return self;
}

SliceRef Trace::sliceAt(TrackId track, Time time, AtBorder border) const {
    SliceRef best;
    std::tuple<bool, bool, int, bool, std::uint32_t> bestRank;
    for (const LaneId id : lanesWorthTrying(*this, track, time)) {
        const Lane& lane = lanes[id];
        const std::size_t after = lane.instants ? 0 : lane.firstFrom(time + 1);
        // Three can meet at a time: one that ends, one with no length, and one that starts.
        for (std::size_t i = after - std::min<std::size_t>(after, 3); i < after; ++i) {
            const Slice& slice = lane.slices[i];
            const Kind kind = labels[slice.label].kind;
            // A launch's arrow leaves from the start of its call, in every format.
            const int place = slice.start == time ? (border == AtBorder::Starting || isCall(kind) ? 3 : 1)
                              : slice.end == time ? (border == AtBorder::Ending ? 2 : 0)
                                                  : 1;
            const bool onThread = isDeviceWork(kind) || lane.group != asyncGroup;
            const std::tuple rank(isActivity(kind), onThread, place, isDeviceWork(kind), lane.depth);
            if (slice.end >= time && (!best || rank >= bestRank)) {
                best = refOf(id, slice);
                bestRank = rank;
            }
        }
    }
    return best;
}

std::vector<std::uint32_t> Trace::linksOf(SliceRef slice) const {
    const Range range = (*this)[slice].range();
    std::vector<std::uint32_t> found;
    for (auto link = std::ranges::lower_bound(links, range.start, {}, [](const Link& l) { return l.from.time; });
         link != links.end() && link->from.time <= range.end; ++link) {
        if (link->from.slice == slice && link->to.slice != slice) {
            found.push_back(link - links.begin());
        }
    }
    const auto endOf = [this](std::uint32_t link) { return links[link].to.time; };
    for (auto link = std::ranges::lower_bound(linksByEnd, range.start, {}, endOf);
         link != linksByEnd.end() && endOf(*link) <= range.end; ++link) {
        if (links[*link].to.slice == slice) {
            found.push_back(*link);
        }
    }
    return found;
}

} // namespace tutti::trace
