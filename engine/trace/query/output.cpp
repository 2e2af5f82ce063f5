// A query's result as JSON and as a table.
#include "trace/query/query.h"

#include "core/lists.h"

#include <cmath>

namespace tutti::trace {
namespace {

/// Bytes that are not UTF-8 become U+FFFD.
std::string asValidText(const std::string& text) {
    const bool isAscii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    return isAscii ? text : Json::parse(dumpJson(text)).get<std::string>();
}

/// The value as a Json or a Table::Cell.
template <typename Shown>
Shown shownAs(const sql::Parameter& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return *integer;
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return std::isinf(*real) ? Shown(*real > 0 ? "Inf" : "-Inf") : Shown(*real);
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return asValidText(*text);
    }
    return Shown();
}

} // namespace

Json toJson(const QueryResult& result) {
    Json json;
    json["columns"] = listOf(result.columns, asValidText);
    Json& rows = json["rows"] = Json::array();
    for (const std::vector<sql::Parameter>& row : result.rows) {
        rows.emplace_back(listOf(row, shownAs<Json>));
    }
    return json;
}

Table tableOf(const QueryResult& result) {
    Table table;
    table.columns.reserve(result.columns.size());
    for (std::size_t column = 0; column < result.columns.size(); ++column) {
        const bool hasText = std::ranges::any_of(
            result.rows, [column](const auto& row) { return std::holds_alternative<std::string>(row[column]); });
        table.columns.emplace_back(asValidText(result.columns[column]),
                                   hasText ? Table::Unit::Text : Table::Unit::Figure);
    }
    table.rows = listOf(result.rows, [](const auto& row) { return listOf(row, shownAs<Table::Cell>); });
    return table;
}

} // namespace tutti::trace
