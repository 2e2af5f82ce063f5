#include "trace/building/state_log.h"

namespace tutti::trace {
namespace {

/// Whether each two slices are apart, or one holds the other. Sorts them.
bool nestProperly(Column<Slice>& slices) {
    std::ranges::stable_sort(slices, {}, [](const Slice& slice) { return std::pair(slice.start, -slice.end); });
    std::vector<Time> open;
    for (const Slice& slice : slices) {
        while (!open.empty() && open.back() <= slice.start) {
            open.pop_back();
        }
        if (slice.end < slice.start || (!open.empty() && slice.end > open.back())) {
            return false;
        }
        open.push_back(slice.end);
    }
    return true;
}

} // namespace

StateLog::Paired StateLog::pairInTurn(Column<Slice> records, Time endOfTrace, DetailsStore& details) {
    Paired paired;
    std::vector<std::size_t> open;
    std::size_t kept = 0; // Never ahead of the record being read, so the slices can take the records' place.
    for (const Slice record : records) {
        if (record.end == replaced || record.end == cleared) {
            for (; !open.empty(); open.pop_back()) {
                records[open.back()].end = record.start;
            }
        }
        if (record.end == popped && open.empty()) {
            paired.strayEnds.push_back(record.label);
        } else if (record.end == popped) {
            Slice& slice = records[open.back()];
            slice.end = record.start;
            slice.details = details.merge(slice.details, record.details);
            open.pop_back();
        } else if (record.end != cleared) {
            if (record.end == pushed || record.end == replaced) {
                open.push_back(kept);
            }
            records[kept++] = record;
        }
    }
    for (const std::size_t index : open) {
        paired.unended += records[index].end == pushed ? 1 : 0;
        records[index].end = endOfTrace;
    }
    records.truncate(kept);
    paired.slices = std::move(records);
    return paired;
}

Column<Slice> StateLog::eventsByTime() const {
    Column<Slice> events;
    for (const Slice& record : records_) {
        const bool whole = record.end > popped;
        events.add({record.start, whole ? pushed : record.end, record.label, record.details});
        if (whole) {
            events.add({record.end, popped, none, 0});
        }
    }
    std::ranges::stable_sort(events, {}, &Slice::start);
    return events;
}

StateLog::Paired StateLog::pair(Time endOfTrace, DetailsStore& details) && {
    if (inOrder_) {
        return pairInTurn(std::move(records_), endOfTrace, details);
    }
    // Many writers put each end beside its beginning, children first. Then the file's order settles ties in time,
    // which sorting cannot. If the slices nest, that is the only way in which the two orders' pairs differ.
    if (std::ranges::none_of(records_, [](const Slice& record) { return record.end == replaced; })) {
        Column<Slice> copy;
        copy.add(records_);
        Paired paired = pairInTurn(std::move(copy), endOfTrace, details);
        if (paired.strayEnds.empty() && nestProperly(paired.slices)) {
            return paired;
        }
    }
    return pairInTurn(eventsByTime(), endOfTrace, details);
}

} // namespace tutti::trace
