#include "trace/query/label_order.h"

namespace tutti::trace::querying {
namespace {

template <typename Visit>
void forEachPassing(const QuerySource& source, std::span<const SliceRun> runs, const SliceFilter& filter, Visit visit) {
    for (const SliceRun& run : runs) {
        throwIfStopped(source.guard.stop());
        const Slice* slices = source.trace.lanes[run.lane].slices.begin();
        for (std::uint32_t index = run.first; index < run.last; ++index) {
            if (filter.passes(slices[index])) {
                visit(SliceRun{run.lane, index, index + 1}, slices[index].label);
            }
        }
    }
}

} // namespace

std::vector<SliceRun> LabelSorter::sorted(std::span<const SliceRun> runs, const SliceFilter& filter,
                                          const std::vector<OrderTerm>& order) {
    counts_.resize(source_.trace.labels.size());
    std::vector<LabelId> labels;
    forEachPassing(source_, runs, filter, [&](SliceRun, LabelId label) {
        if (counts_[label]++ == 0) {
            labels.push_back(label);
        }
    });

    std::ranges::sort(labels, [&](LabelId left, LabelId right) {
        throwIfStopped(source_.guard.stop());
        for (const OrderTerm& term : order) {
            const auto column = static_cast<SliceColumn>(term.column);
            const int sign = labelText(source_.trace, left, column).compare(labelText(source_.trace, right, column));
            if (sign != 0) {
                return (sign < 0) != term.isDescending;
            }
        }
        return left < right;
    });

    // Each count becomes the place of its label's next slice.
    std::size_t total = 0;
    for (const LabelId label : labels) {
        total += std::exchange(counts_[label], total);
    }
    std::vector<SliceRun> singles(total);
    forEachPassing(source_, runs, filter, [&](SliceRun single, LabelId label) { singles[counts_[label]++] = single; });
    for (const LabelId label : labels) {
        counts_[label] = 0;
    }
    return singles;
}

void LabelIndex::build() {
    const Trace& trace = source_.trace;
    std::vector<std::vector<SliceRef>*> listOfLabel(trace.labels.size());
    for (LabelId label = 0; label < trace.labels.size(); ++label) {
        throwIfStopped(source_.guard.stop());
        listOfLabel[label] = &slices_[labelText(trace, label, column_)];
    }
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        throwIfStopped(source_.guard.stop());
        for (const Slice& slice : trace.lanes[lane].slices) {
            listOfLabel[slice.label]->push_back(trace.refOf(lane, slice));
        }
    }
}

void LabelIndex::narrow(std::vector<SliceRun>& runs, std::string_view text) {
    std::size_t candidates = 0;
    for (const SliceRun& run : runs) {
        candidates += run.last - run.first;
    }
    constexpr std::size_t fewSlices = 16;
    if (candidates <= fewSlices) {
        return;
    }
    if (slices_.empty()) {
        constexpr std::size_t scansPerBuild = 3;
        scanned_ += candidates;
        if (scanned_ <= scansPerBuild * source_.numbering.idCount()) {
            return;
        }
        build();
    }
    const auto found = slices_.find(text);
    if (found == slices_.end()) {
        runs.clear();
        return;
    }
    const std::vector<SliceRef>& list = found->second;
    // A scan finds a common text sooner, above all if the query wants only the first row.
    if (list.size() > source_.numbering.idCount() / fewSlices) {
        return;
    }
    std::vector<SliceRun> singles;
    for (const SliceRun& run : runs) {
        for (auto slice = std::ranges::lower_bound(list, SliceRef{run.lane, run.first});
             slice != list.end() && *slice < SliceRef{run.lane, run.last}; ++slice) {
            singles.push_back({run.lane, slice->index, slice->index + 1});
        }
    }
    runs = std::move(singles);
}

} // namespace tutti::trace::querying
