// The tables and functions that a query can use.
#pragma once

#include "trace/query/numbering.h"
#include "trace/query/virtual_table.h"

namespace tutti::trace::querying {

/// What all tables of one query share.
struct QuerySource {
    const Trace& trace;
    Numbering numbering;
    QueryGuard& guard;
};

/// A hidden column of the tables of slices, which equals `ts + dur` and, like that sum, has no type.
constexpr const char* sumColumn = "_ts_plus_dur";

/// slice, instant, thread_slice, ancestor_slice and descendant_slice.
void addSliceTables(VirtualTables& tables, const QuerySource& source);
/// track, thread, process, thread_track, counter_track, counter, flow and trace_bounds.
void addListTables(VirtualTables& tables, const QuerySource& source);
void addArgsTable(VirtualTables& tables, const QuerySource& source);

/// EXTRACT_ARG(). The id of a set of arguments is that of its slice.
sql::Parameter extractArgument(const QuerySource& source, std::int64_t set, std::string_view key);

} // namespace tutti::trace::querying
