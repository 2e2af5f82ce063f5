// A table whose rows are numbered, and whose columns are functions of that number.
#pragma once

#include "trace/query/virtual_table.h"

#include <functional>

namespace tutti::trace::querying {

struct ListColumn {
    using IntegerAt = std::function<std::optional<std::int64_t>(std::size_t row)>;
    /// The text must outlast the query.
    using TextAt = std::function<std::optional<std::string_view>(std::size_t row)>;

    /// Its values are never NULL and never fall from one row to the next, so it is searched by bisection.
    static ListColumn sorted(const char* name, IntegerAt value, double rowsPerValue = 1);
    /// It gets an index once a query has searched it a few times.
    static ListColumn indexed(const char* name, IntegerAt value, double rowsPerValue = 2);
    static ListColumn integer(const char* name, IntegerAt value);
    static ListColumn real(const char* name, std::function<double(std::size_t row)> value);
    static ListColumn text(const char* name, TextAt value);

    ColumnSpec spec;
    /// An integer column has the first of these, and any other the second.
    IntegerAt integerAt;
    std::function<void(std::size_t row, Answer)> read;
};

std::unique_ptr<VirtualTable> listTable(std::string name, std::size_t rows, std::vector<ListColumn> columns,
                                        const QueryGuard& guard);

} // namespace tutti::trace::querying
