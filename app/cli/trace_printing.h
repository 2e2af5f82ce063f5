// The analysis of a trace, for a terminal.
#pragma once

#include "trace/analysis/tables.h"

namespace tutti::cli {

/// At most `rows` of it, under a heading.
void printTraceTable(const std::string& heading, const Table& table, std::size_t rows);
void printAnalysis(const trace::Trace& trace, const trace::Analysis& analysis, std::size_t rows);

} // namespace tutti::cli
