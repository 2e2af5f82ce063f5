// The numbers in a CSV, which may have a decimal comma and marks between thousands.
#pragma once

#include "core/value.h"
#include "store/formats/csv_table.h"

namespace tutti {

/// '.' or ',', from the cells that can be read in one way only: first the times', then the other columns'. Throws an
/// Ambiguity if a time such as 1,234 is left in doubt.
char findDecimalMark(const CsvTable& table, const CsvColumn& times);

/// A number or a boolean if the cell is one, and else its text, without an apostrophe that guards it from spreadsheets.
Value cellValue(std::string_view cell, char decimalMark);

/// The part of "1.5 ms" before its unit.
std::string_view withoutUnit(std::string_view cell);

} // namespace tutti
