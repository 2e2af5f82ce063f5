// Goes through runs of slices in the order that a query wants, so that SQLite need not sort them.
#pragma once

#include "trace/query/label_order.h"

namespace tutti::trace::querying {

/// An order may begin with columns that are the same throughout a lane, such as `track_id`. Those divide the runs into
/// groups. Within a group it goes by id, by time, or by the texts of labels.
class SliceWalk {
public:
    SliceWalk(const Trace& trace, const SliceFilter& filter, LabelSorter& sorter)
        : trace_(trace), filter_(filter), sorter_(sorter) {}

    static bool canOrder(std::span<const OrderTerm> order);

    /// The runs are in order of their ids. It rearranges them and uses them up.
    void start(std::span<SliceRun> runs, std::span<const OrderTerm> order);

    /// None at the end. It may leave out slices that do not pass the filter.
    SliceRef next() {
        while (group_.empty()) {
            if (later_.empty()) {
                return {};
            }
            startGroup();
        }
        return isByTime_ ? nextByTime() : nextInOrder();
    }

private:
    bool laneComesFirst(const SliceRun& left, const SliceRun& right) const;
    /// Compares the slices that the runs would deliver next.
    bool startsLater(const SliceRun& left, const SliceRun& right) const;
    void startGroup();
    SliceRef nextByTime();

    SliceRef nextInOrder() {
        SliceRun& run = group_.front();
        const SliceRef slice{run.lane, run.first++};
        if (run.first == run.last) {
            group_ = group_.subspan(1);
            // Slices in the order of their labels lie far apart.
            if (constexpr std::size_t ahead = 4; ahead < group_.size()) {
                __builtin_prefetch(&trace_[{group_[ahead].lane, group_[ahead].first}]);
            }
        }
        return slice;
    }

    const Trace& trace_;
    const SliceFilter& filter_;
    LabelSorter& sorter_;
    std::vector<OrderTerm> ofLanes_;
    std::vector<OrderTerm> withinGroup_;
    bool isByTime_ = false;
    /// What is left of the present group, which is a heap if it goes by time.
    std::span<SliceRun> group_;
    std::span<SliceRun> later_;
    std::vector<SliceRun> byLabel_;
};

} // namespace tutti::trace::querying
