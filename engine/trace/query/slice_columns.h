// The columns that the tables of slices share.
#pragma once

#include "trace/trace.h"

#include <string_view>

namespace tutti::trace::querying {

/// In the order of the table. Those from TrackName on belong to thread_slice alone.
enum class SliceColumn {
    Id,
    Ts,
    Dur,
    Name,
    Category,
    Track,
    Depth,
    ParentId,
    ArgSetId,
    TsEnd,
    SelfDur,
    Kind,
    Family,
    IsCollective,
    Rank,
    Cat,
    SliceId,
    /// The argument of ancestor_slice() and descendant_slice(), which SQLite gives to the first hidden column.
    Relative,
    TsPlusDur,
    TrackName,
    ThreadName,
    Utid,
    ProcessName,
    Upid,
};

/// Whether it is text that follows from the slice's label.
inline bool isLabelText(SliceColumn column) {
    return column == SliceColumn::Name || column == SliceColumn::Category || column == SliceColumn::Cat ||
           column == SliceColumn::Kind || column == SliceColumn::Family;
}

/// The value of such a column. A category that is empty here is NULL in the table, and both sort first.
inline std::string_view labelText(const Trace& trace, LabelId id, SliceColumn column) {
    const Label& label = trace.labels[id];
    switch (column) {
    case SliceColumn::Name:
        return label.name;
    case SliceColumn::Kind:
        return nameOf(label.kind);
    case SliceColumn::Family:
        return trace.families[label.family].name;
    default:
        return label.category;
    }
}

} // namespace tutti::trace::querying
