#include "trace/query/slice_walk.h"

#include <compare>
#include <functional>

namespace tutti::trace::querying {
namespace {

SliceColumn sliceColumnOf(OrderTerm term) {
    return static_cast<SliceColumn>(term.column);
}

bool isTermOfLane(OrderTerm term) {
    const SliceColumn column = sliceColumnOf(term);
    return column == SliceColumn::Track || column == SliceColumn::Utid || column == SliceColumn::Upid ||
           column == SliceColumn::Depth || column == SliceColumn::Rank;
}

/// Nothing sorts first, as NULL does.
std::optional<std::int64_t> valueOfLane(const Trace& trace, const Lane& lane, SliceColumn column) {
    switch (column) {
    case SliceColumn::Upid:
        return processOf(trace, lane.track);
    case SliceColumn::Depth:
        return lane.depth;
    case SliceColumn::Rank:
        return rankNumberOf(trace, lane.track);
    default:
        return lane.track;
    }
}

} // namespace

bool SliceWalk::canOrder(std::span<const OrderTerm> order) {
    const std::span rest(std::ranges::find_if_not(order, isTermOfLane), order.end());
    return std::ranges::all_of(rest, isLabelText, sliceColumnOf) ||
           (rest.size() == 1 && sliceColumnOf(rest[0]) == SliceColumn::Ts) ||
           (sliceColumnOf(rest[0]) == SliceColumn::Id && !rest[0].isDescending);
}

void SliceWalk::start(std::span<SliceRun> runs, std::span<const OrderTerm> order) {
    const auto rest = std::ranges::find_if_not(order, isTermOfLane);
    ofLanes_.assign(order.begin(), rest);
    withinGroup_.assign(rest, order.end());
    isByTime_ = rest != order.end() && sliceColumnOf(*rest) == SliceColumn::Ts;
    if (!ofLanes_.empty()) {
        std::ranges::stable_sort(runs, std::bind_front(&SliceWalk::laneComesFirst, this));
    }
    group_ = {};
    later_ = runs;
}

bool SliceWalk::laneComesFirst(const SliceRun& left, const SliceRun& right) const {
    for (const OrderTerm term : ofLanes_) {
        const auto sign = valueOfLane(trace_, trace_.lanes[left.lane], sliceColumnOf(term)) <=>
                          valueOfLane(trace_, trace_.lanes[right.lane], sliceColumnOf(term));
        if (std::is_neq(sign)) {
            return std::is_lt(sign) != term.isDescending;
        }
    }
    return false;
}

bool SliceWalk::startsLater(const SliceRun& left, const SliceRun& right) const {
    // Of two slices that start together, the parent has the lower lane.
    const auto key = [this](SliceRef slice) { return std::pair(trace_[slice].start, slice); };
    return withinGroup_[0].isDescending ? key({left.lane, left.last - 1}) < key({right.lane, right.last - 1})
                                        : key({left.lane, left.first}) > key({right.lane, right.first});
}

void SliceWalk::startGroup() {
    const auto end =
        std::ranges::upper_bound(later_, later_.front(), std::bind_front(&SliceWalk::laneComesFirst, this));
    group_ = {later_.begin(), end};
    later_ = {end, later_.end()};
    if (isByTime_) {
        std::ranges::make_heap(group_, std::bind_front(&SliceWalk::startsLater, this));
    } else if (!withinGroup_.empty() && isLabelText(sliceColumnOf(withinGroup_[0]))) {
        byLabel_ = sorter_.sorted(group_, filter_, withinGroup_);
        group_ = byLabel_;
    }
}

SliceRef SliceWalk::nextByTime() {
    const auto isLater = [this](const SliceRun& left, const SliceRun& right) { return startsLater(left, right); };
    std::ranges::pop_heap(group_, isLater);
    SliceRun& run = group_.back();
    const SliceRef slice{run.lane, withinGroup_[0].isDescending ? --run.last : run.first++};
    if (run.first == run.last) {
        group_ = group_.first(group_.size() - 1);
    } else {
        std::ranges::push_heap(group_, isLater);
    }
    return slice;
}

} // namespace tutti::trace::querying
