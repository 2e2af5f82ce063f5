// What is said of results, as text that the terminal, the window and the report all show.
#pragma once

#include "store/analysis/failures.h"
#include "store/analysis/importance.h"
#include "store/analysis/portability.h"

namespace tutti {

/// The first row is the header.
using TextTable = std::vector<std::vector<std::string>>;

/// "43%", or "0.4%".
std::string formatShare(double share);
/// Only the parameters that vary.
std::string describeConfiguration(const ResultSet& set, Row row);
/// "1.234 ms, 12.3× faster than the default", and the objectives' values.
std::string describeResult(const ResultSet& set, Row row, const Goal& goal);

TextTable importanceTable(const Ranking& ranking, std::span<const Influence> influences);
/// Why it wins: for each parameter, the best that any result does with another value. What matters most comes first.
TextTable winnerTable(const Ranking& ranking, const Selection& selection, Rank winner);
TextTable failureTable(const Ranking& ranking, const Failures& failures);
std::string describeFailures(const Failures& failures);
TextTable frontTable(const Ranking& ranking, const Selection& front, std::span<const Objective> others);
/// A row for the most portable configuration, and one for each set's winner. A column for each set.
TextTable portabilityTable(const Portability& portability);
std::string describePortability(const Portability& portability);

} // namespace tutti
