#include "core/table.h"

#include "core/csv.h"
#include "core/lists.h"
#include "core/sizes.h"
#include "core/text.h"

#include <algorithm>

namespace tutti {
namespace {

using Lines = std::vector<std::vector<std::string>>;

std::string aligned(const Lines& lines, std::size_t indent) {
    std::vector<std::size_t> widths(lines.empty() ? 0 : lines.front().size());
    for (const std::vector<std::string>& cells : lines) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            widths[i] = std::max(widths[i], cells[i].size());
        }
    }
    std::vector<std::string> texts;
    for (const std::vector<std::string>& cells : lines) {
        std::string& text = texts.emplace_back(indent, ' ');
        for (std::size_t i = 0; i < cells.size(); ++i) {
            text += i + 1 < cells.size() ? fmt::format("{:{}}  ", cells[i], widths[i]) : cells[i];
        }
    }
    return join(texts, "\n");
}

const std::string& keyOf(const Table::Column& column) {
    return column.key.empty() ? column.title : column.key;
}

/// The cell's value as a Json or a Value.
template <typename Result>
Result converted(const Table::Cell& cell, const Result& unknown) {
    return std::visit(
        [&]<typename Held>(const Held& held) -> Result {
            if constexpr (std::is_same_v<Held, std::monostate>) {
                return unknown;
            } else {
                return held;
            }
        },
        cell.value);
}

} // namespace

void Table::add(Row row) {
    row.resize(columns.size(), "");
    rows.push_back(std::move(row));
}

std::string Table::text(std::size_t row, std::size_t column) const {
    const Value value = converted<Value>(rows[row][column], std::string("–"));
    const std::optional<double> number = std::holds_alternative<std::string>(value) ? std::nullopt : toNumber(value);
    switch (number ? columns[column].unit : Unit::Text) {
    case Unit::Count:
        return withThousands(std::get<std::int64_t>(value));
    case Unit::Time:
        return formatDuration(std::get<std::int64_t>(value));
    case Unit::Change:
        return (*number > 0 ? "+" : "") + formatDuration(std::get<std::int64_t>(value));
    case Unit::Share:
        return fmt::format("{:.1f}%", 100 * *number);
    case Unit::Percent:
        return fmt::format("{:.0f}%", 100 * *number);
    case Unit::Bytes:
        return formatBytes(*number);
    case Unit::Rate:
        return fmt::format("{:.4g} GB/s", *number);
    case Unit::Ratio:
        return fmt::format("{:.2f}×", *number);
    default:
        return number ? toText(value) : std::get<std::string>(value);
    }
}

Table Table::withColumns(const std::vector<std::size_t>& places) const {
    Table part{{}, std::vector<Row>(rows.size())};
    for (const std::size_t place : places) {
        part.columns.push_back(columns.at(place));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            part.rows[row].push_back(rows[row][place]);
        }
    }
    return part;
}

std::string formatTable(const Table& table, std::size_t indent) {
    Lines lines(table.rows.size() + 1);
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        lines[0].push_back(table.columns[column].title);
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            lines[row + 1].push_back(table.text(row, column));
        }
    }
    return aligned(lines, indent);
}

std::string formatFacts(const std::vector<Fact>& facts, std::size_t indent) {
    Lines lines;
    for (const Fact& fact : facts) {
        lines.push_back({fact.name, fact.value});
    }
    return aligned(lines, indent);
}

Json toJson(const Table& table) {
    Json list = Json::array();
    for (const Table::Row& row : table.rows) {
        Json& object = list.emplace_back();
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            object[keyOf(table.columns[column])] = converted(row[column], Json());
        }
    }
    return list;
}

std::string csvOf(const Table& table) {
    std::vector<Value> cells = listOf<Value>(table.columns, keyOf);
    std::string text = csvRow(cells);
    for (const Table::Row& row : table.rows) {
        std::ranges::transform(row, cells.begin(),
                               [](const Table::Cell& cell) { return converted<Value>(cell, std::string()); });
        text += csvRow(cells);
    }
    return text;
}

} // namespace tutti
