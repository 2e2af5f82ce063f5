// An analysis as tables and sentences.
#pragma once

#include "core/table.h"
#include "trace/analysis/analysis.h"

namespace tutti::trace {

/// The first column holds the rows' names.
struct EvidenceTable : Table {
    void add(Row row, const std::optional<Evidence>& place) {
        Table::add(std::move(row));
        evidence.push_back(place);
    }

    /// For each row, where it can be seen in the trace.
    std::vector<std::optional<Evidence>> evidence;
};

/// Rows are in the order of `names`. Shares are of their self time together.
EvidenceTable statisticsTable(const Trace& trace, const std::vector<NameStatistics>& names, bool withKinds);
EvidenceTable deviceTable(const Analysis& analysis);
EvidenceTable copyTable(const Trace& trace, const Analysis& analysis);
EvidenceTable pathTable(const Trace& trace, const Analysis& analysis);
/// Its evidence lies in `after`.
EvidenceTable comparisonTable(const Trace& after, const Comparison& comparison);

/// The first rows of one of those, each with its name on one line of at most about `nameLength` bytes.
Table shortened(const Table& table, std::size_t rows, std::size_t nameLength = usualNameLength);

std::string describePath(const CriticalPath& path);
/// Over all devices: how much of the time spent copying is hidden behind kernels.
std::string describeOverlap(const Analysis& analysis);

} // namespace tutti::trace
