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

/// Blank where there is no whole.
Table::Cell shareOf(Time part, Time whole);

/// Rows are in the order of `names`. Shares are of their self time together.
EvidenceTable statisticsTable(const Trace& trace, const std::vector<NameStatistics>& names, bool withKinds);
EvidenceTable deviceTable(const Analysis& analysis);
EvidenceTable copyTable(const Trace& trace, const Analysis& analysis);
EvidenceTable pathTable(const Trace& trace, const Analysis& analysis);
/// Computation, communication and waiting, with a row for each device.
EvidenceTable rankTable(const Trace& trace, const Analysis& analysis);
EvidenceTable collectiveTable(const Trace& trace, const Analysis& analysis);
/// Of the operators, the ranges or the frames of `analysis.gpuTime`.
EvidenceTable launcherTable(const Trace& trace, const Analysis& analysis, Role role);
EvidenceTable stepTable(const Analysis& analysis);
/// Its evidence lies in `after`.
EvidenceTable comparisonTable(const Trace& after, const Comparison& comparison);

struct Section {
    std::string title;
    std::string sentence;
    EvidenceTable table;
};

/// The tables that the analysis has rows for, in the order in which a printed page gives them. The kernels come first,
/// and the critical path last.
std::vector<Section> sectionsOf(const Trace& trace, const Analysis& analysis);

/// The first rows of one of those, with each name on one line of at most about `nameLength` bytes.
Table shortened(const Table& table, std::size_t rows, std::size_t nameLength = usualNameLength);

std::string describePath(const CriticalPath& path);
/// Over all devices: how much of the time spent copying is hidden behind kernels.
std::string describeOverlap(const Analysis& analysis);
/// Each of these goes above its table, and says why that is empty if it is.
std::string describeRanks(const Analysis& analysis);
std::string describeCollectives(const Analysis& analysis);
std::string describeLaunchers(const Analysis& analysis, Role role);
std::string describeSteps(const Analysis& analysis);
/// What the findings leave out as start-up. Empty if they are about all that was analysed.
std::string describeStartUp(const Analysis& analysis);

} // namespace tutti::trace
