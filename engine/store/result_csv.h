// Results as one CSV table.
#pragma once

#include "store/result_reader.h"

namespace tutti {

/// One row for each current result. Experiments with different parameters leave each other's columns empty.
void exportCsv(const ResultReader& reader, const Path& file);

} // namespace tutti
