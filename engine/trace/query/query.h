// SQL over a trace, with the tables and columns of Perfetto's trace processor. docs/trace-sql.md lists them.
#pragma once

#include "core/json.h"
#include "core/sqlite.h"
#include "core/table.h"
#include "trace/trace.h"

#include <stop_token>
#include <string>
#include <vector>

namespace tutti::trace {

struct QueryResult {
    std::vector<std::string> columns;
    /// A blob is given as the text of its literal, such as x'00ff'.
    std::vector<std::vector<sql::Parameter>> rows;
    /// For each row, the slice or instant that it stands for, or none.
    std::vector<SliceRef> slices;
    /// The query has more rows than QueryOptions::mostRows.
    bool isCut = false;
};

struct QueryOptions {
    std::size_t mostRows = 1'000'000;
    std::stop_token stop;
    /// For sorting, intermediate tables and the result together. A query that needs more is refused.
    std::size_t mostBytes = 2'000'000'000;
};

/// Runs one statement, which can only read the trace. Any number of threads may query one trace at once.
/// Throws Stopped, or an Error whose place is in the file "query".
QueryResult runQuery(const Trace& trace, const std::string& text, const QueryOptions& options = {});

struct QueryExample {
    std::string title;
    std::string text;
};

std::vector<QueryExample> queryExamples();

/// {"columns": [...], "rows": [[...]]}. JSON has no infinities, so those are the texts "Inf" and "-Inf".
Json toJson(const QueryResult& result);
/// Its numbers have all their digits and no separators, so that they can be pasted into another query.
Table tableOf(const QueryResult& result);

} // namespace tutti::trace
