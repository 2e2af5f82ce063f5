#include "store/formats/csv_numbers.h"

#include "store/formats/formats.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// The number with a point and no marks between thousands, if it is well formed with this decimal mark.
std::optional<std::string> plainNumber(std::string_view cell, char decimalMark) {
    const std::string_view groupMarks[] = {decimalMark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f"};
    std::string plain;
    if (cell.starts_with('-') || cell.starts_with('+')) {
        plain += cell[0];
        cell.remove_prefix(1);
    }
    const auto takeDigits = [&] {
        const std::size_t count = std::ranges::find_if_not(cell, isDigit) - cell.begin();
        plain += cell.substr(0, count);
        cell.remove_prefix(count);
        return count;
    };
    const bool fromZero = cell.starts_with('0');
    const std::size_t lead = takeDigits();
    for (const std::string_view mark : groupMarks) {
        while (cell.starts_with(mark)) {
            cell.remove_prefix(mark.size());
            if (fromZero || lead == 0 || lead > 3 || takeDigits() != 3) {
                return std::nullopt;
            }
        }
    }
    if (cell.starts_with(decimalMark)) {
        plain += '.';
        cell.remove_prefix(1);
    }
    plain += cell;
    return std::holds_alternative<std::string>(valueFromText(plain)) ? std::nullopt : std::optional(plain);
}

/// The mark that some cell needs, or 0.
char markNeededBy(const CsvColumn& column) {
    for (const std::string_view text : column.texts) {
        if (const std::string_view cell = withoutUnit(text); cell.find_first_of(".,") != cell.npos) {
            const bool point = plainNumber(cell, '.').has_value();
            if (point != plainNumber(cell, ',').has_value()) {
                return point ? '.' : ',';
            }
        }
    }
    return 0;
}

} // namespace

char findDecimalMark(const CsvTable& table, const CsvColumn& times) {
    char mark = markNeededBy(times);
    for (std::size_t column = 0; mark == 0 && column < table.columns.size(); ++column) {
        // Where commas part the cells, "16,16" may be a pair.
        if (const char needed = markNeededBy(table.columns[column]); needed != table.separator) {
            mark = needed;
        }
    }
    for (std::size_t code = 0; mark == 0 && code < times.texts.size(); ++code) {
        const std::string_view cell = withoutUnit(times.texts[code]);
        const auto asPoint = plainNumber(cell, '.');
        const auto asComma = plainNumber(cell, ',');
        // Where thousands have points, a small time has none, and the cells are parted by semicolons.
        const bool doubtful = cell.find(',') != cell.npos ||
                              (table.separator == ';' && std::ranges::any_of(times.texts, [](std::string_view other) {
                                   return !other.empty() && std::ranges::all_of(other, isDigit);
                               }));
        if (asPoint && asComma && *asPoint != *asComma) {
            if (!doubtful) {
                break;
            }
            throw Ambiguity(
                table.placeOfText(times, code),
                fmt::format("the time '{}' could be {} or {}; say which mark is decimal with --decimal point "
                            "or --decimal comma",
                            cell, *asPoint, *asComma),
                &ImportOptions::decimalMark, {"point", "comma"});
        }
    }
    return mark == 0 ? '.' : mark;
}

Value cellValue(std::string_view cell, char decimalMark) {
    if (cell.size() > 1 && cell[0] == '\'' && std::string_view("=+-@\t\r").find(cell[1]) != cell.npos) {
        return std::string(cell.substr(1));
    }
    if (decimalMark == '.') {
        if (Value value = valueFromText(cell); !std::holds_alternative<std::string>(value)) {
            return value;
        }
    }
    const auto plain = plainNumber(cell, decimalMark);
    return plain ? valueFromText(*plain) : cell.find('.') == cell.npos ? valueFromText(cell) : std::string(cell);
}

std::string_view withoutUnit(std::string_view cell) {
    const std::size_t last = cell.find_last_of("0123456789");
    return last == cell.npos || last + 1 == cell.size() || cell[last + 1] == '.' ? cell : cell.substr(0, last + 1);
}

} // namespace tutti
