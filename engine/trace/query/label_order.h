// Sorts and finds slices by the texts of their labels. A trace has few labels, so this compares few texts.
#pragma once

#include "trace/query/slice_filter.h"

#include <unordered_map>

namespace tutti::trace::querying {

/// Delivers slices in the order of GROUP BY or ORDER BY, which spares SQLite from copying and sorting a name for each.
class LabelSorter {
public:
    explicit LabelSorter(const QuerySource& source) : source_(source) {}

    /// Returns the slices of the runs that pass the filter, each as a run. The order's columns are texts of labels.
    std::vector<SliceRun> sorted(std::span<const SliceRun> runs, const SliceFilter& filter,
                                 const std::vector<OrderTerm>& order);

private:
    const QuerySource& source_;
    /// For each label. They are all 0 between calls, so that a call costs nothing for labels that it does not meet.
    std::vector<std::size_t> counts_;
};

/// The slices with each text of one column. It is made only once scanning has cost more than making it would, which
/// happens in a join on that column.
class LabelIndex {
public:
    LabelIndex(const QuerySource& source, SliceColumn column) : source_(source), column_(column) {}

    /// May leave out slices that do not have the text.
    void narrow(std::vector<SliceRun>& runs, std::string_view text);

private:
    void build();

    const QuerySource& source_;
    SliceColumn column_;
    std::size_t scanned_ = 0;
    /// Each list is in order of lanes, and then of time.
    std::unordered_map<std::string_view, std::vector<SliceRef>> slices_;
};

} // namespace tutti::trace::querying
