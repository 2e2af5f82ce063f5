// A table whose rows are worked out as SQLite reads them, and the planning of searches that all such tables share.
#pragma once

#include "core/sqlite.h"
#include "trace/query/conditions.h"
#include "trace/query/guard.h"

#include <memory>
#include <string>
#include <vector>

namespace tutti::trace::querying {

struct ColumnSpec {
    /// The conditions on it that the table can use.
    enum class Search {
        None,
        Equality,
        Range,    ///< Equality too.
        Argument, ///< It is hidden, and takes the argument in `table(argument)`.
    };

    const char* name;
    const char* type;
    Search search = Search::None;
    /// About how many rows have one value, for choosing the order of joins. Below 1 it is their share of all rows.
    double rowsPerValue = 1;

    bool isHidden() const { return std::string_view(type).ends_with("HIDDEN"); }
};

struct OrderTerm {
    int column = 0;
    bool isDescending = false;
};

/// The rows that SQLite asks a cursor for.
struct RowRequest {
    std::vector<Condition> conditions;
    /// It is empty, or one for which VirtualTable::canOrder() is true.
    std::vector<OrderTerm> order;
};

/// Takes the value of a cell or a function, which is NULL unless it is set.
class Answer {
public:
    explicit Answer(sqlite3_context* context) : context_(context) {}

    void integer(std::int64_t value) const { sqlite3_result_int64(context_, value); }
    void integer(std::optional<std::int64_t> value) const {
        if (value) {
            integer(*value);
        }
    }
    void real(double value) const { sqlite3_result_double(context_, value); }
    /// The text is not copied, so it must outlast the query.
    void lastingText(std::string_view text) const { setText(text, SQLITE_STATIC); }
    void text(std::string_view text) const { setText(text, SQLITE_TRANSIENT); }
    void value(const sql::Parameter& value) const;

private:
    void setText(std::string_view text, sqlite3_destructor_type keeping) const {
        sqlite3_result_text64(context_, text.empty() ? "" : text.data(), text.size(), keeping, SQLITE_UTF8);
    }

    sqlite3_context* context_;
};

class RowCursor {
public:
    virtual ~RowCursor() = default;

    /// Goes to before the first row. A join calls this again for each row of the table outside it.
    virtual void start(const RowRequest& request) = 0;
    /// Moves to the next row, if there is one.
    virtual bool next() = 0;
    virtual void read(int column, Answer answer) const = 0;
    /// It tells the row from all others of the table.
    virtual std::int64_t rowId() const = 0;
};

class VirtualTable {
public:
    VirtualTable(std::string name, std::vector<ColumnSpec> columns)
        : name_(std::move(name)), columns_(std::move(columns)) {}
    virtual ~VirtualTable() = default;

    const std::string& name() const { return name_; }
    const std::vector<ColumnSpec>& columns() const { return columns_; }

    /// About how many rows it has. It must not walk them.
    virtual std::size_t estimatedRows() const = 0;
    virtual bool canOrder(const std::vector<OrderTerm>& /*order*/) const { return false; }
    virtual std::unique_ptr<RowCursor> open() = 0;

private:
    std::string name_;
    std::vector<ColumnSpec> columns_;
};

using VirtualTables = std::vector<std::unique_ptr<VirtualTable>>;

/// Makes the table known by its name. It and the guard must outlast the connection. Returns SQLite's code.
int attachTable(sqlite3* connection, VirtualTable& table, QueryGuard& guard);

} // namespace tutti::trace::querying
