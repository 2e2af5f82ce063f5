// What is said of results, as tables and sentences that the terminal, the window and the report all show.
#pragma once

#include "core/table.h"
#include "store/analysis/failures.h"
#include "store/analysis/importance.h"
#include "store/analysis/portability.h"

namespace tutti {

/// "43%", or "0.4%".
std::string formatShare(double share);
/// Only the parameters that vary.
std::string describeConfiguration(const ResultSet& set, Row row);
/// "1.234 ms, 12.3× faster than the default", and the objectives' values.
std::string describeResult(const ResultSet& set, Row row, const Goal& goal);

Table importanceTable(const Ranking& ranking, std::span<const Influence> influences);
/// Why it wins: for each parameter, the nearest stored result with another value. What matters most comes first.
Table winnerTable(const Ranking& ranking, const Selection& selection, Rank winner);
Table failureTable(const Ranking& ranking, const Failures& failures);
std::string describeFailures(const Failures& failures);
Table frontTable(const Ranking& ranking, const Selection& front, std::span<const Objective> others);
/// A row for the most portable configuration, and one for each set's winner. A column for each set.
Table portabilityTable(const Portability& portability);
std::string describePortability(const Portability& portability);

} // namespace tutti
