// CSVs whose writers are known, so that no column's role has to be guessed: NVBench's, Optuna's and Nsight Compute's.
#pragma once

#include "store/formats/csv_table.h"

namespace tutti {

struct CsvDialect {
    /// The columns that may be the time, unless the user names another.
    std::vector<std::size_t> times;
    /// Whether those hold whatever a tuner optimised, which need not be a time.
    bool timesAreObjectives = false;
    std::vector<Warning> warnings;
};

/// Gives the columns their roles, and drops the rows that are no results. Nothing if the writer is not known.
std::optional<CsvDialect> applyCsvDialect(CsvTable& table);

/// Whether the text begins as one of them does.
bool opensWithCsvDialect(std::string_view start);

} // namespace tutti
