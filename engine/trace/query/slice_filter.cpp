#include "trace/query/slice_filter.h"

namespace tutti::trace::querying {
namespace {

/// Of slices that are in order of the time, those whose time is in the bounds.
std::span<const Slice> partWithin(std::span<const Slice> part, Time Slice::*time, const Bounds& bounds) {
    if (!bounds.isNarrowed()) {
        return part;
    }
    const auto first = std::ranges::lower_bound(part, bounds.least, {}, time);
    return {first, std::ranges::upper_bound(first, part.end(), bounds.most, {}, time)};
}

} // namespace

Bounds* SliceFilter::boundsOf(SliceColumn column) {
    switch (column) {
    case SliceColumn::Id:
    case SliceColumn::SliceId:
    case SliceColumn::ArgSetId:
        return &bounds_.id;
    case SliceColumn::Ts:
        return &bounds_.ts;
    case SliceColumn::TsEnd:
    case SliceColumn::TsPlusDur:
        return &bounds_.end;
    case SliceColumn::Dur:
        return &bounds_.dur;
    case SliceColumn::Track:
    case SliceColumn::Utid:
        return &bounds_.track;
    case SliceColumn::Depth:
        return &bounds_.depth;
    case SliceColumn::ParentId:
        return &bounds_.parent;
    case SliceColumn::Rank:
        return &bounds_.rank;
    case SliceColumn::Upid:
        return &bounds_.process;
    case SliceColumn::Relative:
        return &bounds_.relative;
    default:
        return nullptr;
    }
}

void SliceFilter::reset(const std::vector<Condition>& conditions) {
    bounds_ = {};
    texts_.clear();
    for (const Condition& condition : conditions) {
        const auto column = static_cast<SliceColumn>(condition.column);
        if (column == SliceColumn::ParentId && condition.wantsNull()) {
            bounds_.depth.most = std::min<std::int64_t>(bounds_.depth.most, 0);
        } else if (isLabelText(column)) {
            if (const std::optional<std::string_view> text = condition.text()) {
                texts_.push_back({column, std::string(*text)});
            }
        } else if (column != SliceColumn::TsPlusDur || !condition.text()) { // No text becomes a number for the sum.
            boundsOf(column)->narrow(condition);
        }
    }
}

void SliceFilter::findRuns(std::vector<SliceRun>& runs) const {
    runs.clear();
    const Trace& trace = source_.trace;
    if (bounds_.id.isEmpty() || bounds_.parent.isEmpty() || bounds_.track.isEmpty()) {
        return;
    }
    if (isOfRelatives(set_)) {
        addRelatives(runs);
    } else if (bounds_.id.isSingle()) {
        if (const SliceRef slice = source_.numbering.sliceWith(bounds_.id.least)) {
            addPart(runs, slice.lane, {&trace[slice], 1});
        }
    } else if (bounds_.parent.isSingle()) {
        if (const SliceRef parent = source_.numbering.sliceWith(bounds_.parent.least)) {
            addPart(runs, parent.lane + 1, trace.childrenOf(parent));
        }
    } else if (bounds_.track.isSingle()) {
        if (static_cast<std::uint64_t>(bounds_.track.least) < trace.tracks.size()) {
            for (const LaneId lane : trace.tracks[bounds_.track.least].lanes) {
                addLane(runs, lane);
            }
            std::ranges::sort(runs, {}, &SliceRun::lane);
        }
    } else {
        for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
            addLane(runs, lane);
        }
    }
}

void SliceFilter::addRelatives(std::vector<SliceRun>& runs) const {
    if (!bounds_.relative.isNarrowed()) {
        const char* table = set_ == SliceSet::Ancestors ? "ancestor_slice" : "descendant_slice";
        throw Error::badInput(fmt::format("{0} needs the id of a slice, as in {0}(42)", table), {queryFile});
    }
    const Trace& trace = source_.trace;
    const SliceRef start = bounds_.relative.isSingle() ? source_.numbering.sliceWith(relative()) : SliceRef();
    if (!start) {
        return;
    }
    if (set_ == SliceSet::Ancestors) {
        for (SliceRef above = trace.parentOf(start); above; above = trace.parentOf(above)) {
            addPart(runs, above.lane, {&trace[above], 1});
        }
        std::ranges::reverse(runs);
        return;
    }
    const Bounds starts{trace[start].start, trace[start].end - 1};
    for (LaneId lane = start.lane; const Lane* below = trace.laneBelow(lane); ++lane) {
        const std::span<const Slice> part = partWithin(below->slices, &Slice::start, starts);
        if (part.empty()) {
            break;
        }
        addPart(runs, lane + 1, part);
    }
}

void SliceFilter::addLane(std::vector<SliceRun>& runs, LaneId lane) const {
    addPart(runs, lane, source_.trace.lanes[lane].slices);
}

void SliceFilter::addPart(std::vector<SliceRun>& runs, LaneId lane, std::span<const Slice> part) const {
    if (part.empty()) {
        return;
    }
    const Trace& trace = source_.trace;
    const Lane& own = trace.lanes[lane];
    if (own.instants != (set_ == SliceSet::Instants) || !bounds_.track.holds(own.track) ||
        !bounds_.depth.holds(own.depth) ||
        (bounds_.process.isNarrowed() && !bounds_.process.holds(processOf(trace, own.track))) ||
        (bounds_.rank.isNarrowed() && !bounds_.rank.holds(rankNumberOf(trace, own.track).value_or(0)))) {
        return;
    }
    // A lane's slices never overlap, so their ends are in order too.
    part = partWithin(partWithin(part, &Slice::start, bounds_.ts), &Slice::end, bounds_.end);
    const std::int64_t laneId = source_.numbering.idOf({lane, 0});
    const std::int64_t partId = laneId + (part.data() - own.slices.begin());
    const std::int64_t first = std::max(partId, bounds_.id.least);
    const std::int64_t last = std::min(partId + std::ssize(part) - 1, bounds_.id.most);
    if (first <= last) {
        runs.push_back(
            {lane, static_cast<std::uint32_t>(first - laneId), static_cast<std::uint32_t>(last + 1 - laneId)});
    }
}

} // namespace tutti::trace::querying
