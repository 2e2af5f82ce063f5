// Rows of comma-separated values that spreadsheets open safely.
#pragma once

#include "core/value.h"

namespace tutti {

/// One line, with its newline. Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string csvRow(const std::vector<Value>& cells);

} // namespace tutti
