// The one type of table. Its cells hold values and its columns say their units, so that each printer lays it out in its
// own way: text, JSON and CSV here, Html::table() in reports, and TableView in the window.
#pragma once

#include "core/duration.h"
#include "core/json.h"

#include <optional>
#include <variant>

namespace tutti {

struct Table {
    /// How a column's numbers are shown. Text in any column, such as "deadlock" among times, is shown as it is.
    enum class Unit {
        Text,
        Figure,  ///< Text that is aligned like a number.
        Count,   ///< "1,200"
        Time,    ///< Of nanoseconds: "1.200 µs"
        Change,  ///< The same, with a sign.
        Share,   ///< Of a fraction: "12.5%"
        Percent, ///< The same, in whole percent.
        Bytes,
        Rate,  ///< Of GB/s.
        Ratio, ///< "1.25×"
    };

    struct Column {
        Column(const char* text, Unit of = Unit::Text, std::string name = {})
            : Column(std::string(text), of, std::move(name)) {}
        Column(std::string text, Unit of = Unit::Text, std::string name = {})
            : title(std::move(text)), unit(of), key(std::move(name)) {}
        bool operator==(const Column&) const = default;

        std::string title;
        Unit unit;
        std::string key; ///< Its name in JSON and CSV. If it is empty, the title serves.
    };

    /// A cell that is made from nothing stands for a value that is unknown.
    struct Cell {
        Cell() = default;
        Cell(const char* text) : value(std::string(text)) {}
        Cell(std::string text) : value(std::move(text)) {}
        Cell(double number) : value(number) {}
        Cell(std::integral auto number) : value(static_cast<std::int64_t>(number)) {}
        Cell(Nanoseconds time) : Cell(time.count()) {}

        std::variant<std::monostate, std::int64_t, double, std::string> value;
    };
    using Row = std::vector<Cell>;

    /// A row that is too short gets blank cells, and one that is too long is cut.
    void add(Row row);
    void addColumns(const std::vector<Column>& more) { columns.insert(columns.end(), more.begin(), more.end()); }

    std::string text(std::size_t row, std::size_t column) const;
    /// The columns at those places, in that order.
    Table withColumns(const std::vector<std::size_t>& places) const;

    std::vector<Column> columns;
    std::vector<Row> rows;
};

/// One line of a list such as "winner: tile=16".
struct Fact {
    std::string name;
    std::string value;
};

/// For a terminal: columns that are aligned on their left edges, with `indent` spaces before each line.
std::string formatTable(const Table& table, std::size_t indent = 0);
std::string formatFacts(const std::vector<Fact>& facts, std::size_t indent = 0);
/// A list with an object for each row. Numbers are in their columns' units.
Json toJson(const Table& table);
std::string csvOf(const Table& table);

} // namespace tutti
