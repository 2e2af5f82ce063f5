// Times SQL queries on a trace: trace_queries TRACE [QUERY...]
#include "trace/formats/formats.h"
#include "trace/query/query.h"

#include <chrono>
#include <fmt/format.h>

using namespace tutti;
using namespace tutti::trace;

namespace {

/// The time range is a millisecond in the middle of the trace, and the groupings take at most a million slices.
std::vector<QueryExample> usualQueries(const Trace& trace) {
    const Time from = trace.span.start + trace.span.length() / 2;
    const Time to = from + 1'000'000;
    std::vector<QueryExample> queries{
        {"Set-up alone", "SELECT 1"},
        {"Starts in a range", fmt::format("SELECT * FROM slice WHERE ts BETWEEN {} AND {}", from, to)},
        {"Overlaps a range", fmt::format("SELECT * FROM slice WHERE ts < {} AND ts + dur > {}", to, from)},
        {"First by time", "SELECT * FROM slice ORDER BY ts LIMIT 100"},
        {"Count", "SELECT count(*) FROM slice"},
        {"A million by name", "SELECT name, count(*), sum(dur) FROM slice WHERE id < 1e6 GROUP BY name"},
        {"A million by track", "SELECT track_id, count(*), sum(dur) FROM slice WHERE id < 1e6 GROUP BY track_id"},
        {"A million by track and name",
         "SELECT track_id, name, count(*), sum(dur) FROM slice WHERE id < 1e6 GROUP BY track_id, name"},
        {"A million with their parents",
         "SELECT sum(p.dur) FROM slice s JOIN slice p ON p.id = s.parent_id WHERE s.id < 1e6"},
        {"An argument of a million", "SELECT max(EXTRACT_ARG(arg_set_id, 'correlation')) FROM slice WHERE id < 1e6"},
        {"All by name", "SELECT name, count(*), sum(dur) FROM slice GROUP BY name"},
    };
    std::ranges::move(queryExamples(), std::back_inserter(queries));
    return queries;
}

} // namespace

int main(int count, char** arguments) try {
    if (count < 2) {
        fmt::print(stderr, "usage: trace_queries TRACE [QUERY...]\n");
        return 2;
    }
    const Trace trace = readTrace(arguments[1]);
    fmt::print("{} slices, {} lanes, {} labels, {} flows\n", trace.sliceCount(), trace.lanes.size(),
               trace.labels.size(), trace.links.size());
    std::vector<QueryExample> queries = count == 2 ? usualQueries(trace) : std::vector<QueryExample>(count - 2);
    for (int i = 2; i < count; ++i) {
        queries[i - 2] = {arguments[i], arguments[i]};
    }
    for (const QueryExample& query : queries) {
        const auto start = std::chrono::steady_clock::now();
        const QueryResult result = runQuery(trace, query.text);
        const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
        fmt::print("{:10.2f} ms {:8} rows  {}\n", time.count(), result.rows.size(), query.title);
    }
    return 0;
} catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.diagnostic());
    return error.exitStatus();
}
