// Reads the rows of a profiler's database, whose tables and columns depend on the profiler's version and options.
#pragma once

#include "core/sqlite.h"
#include "trace/building/builder.h"
#include "trace/formats/streams.h"

namespace tutti::trace {

class TableScanner {
public:
    /// Each is a name, or several between '|', of which the first that the table has is taken.
    using Columns = std::vector<std::string>;
    using Take = std::function<void(sql::Rows&)>;

    /// The builder is told if a table breaks off.
    TableScanner(const Input& input, TraceBuilder& builder);

    /// Without the views.
    const std::set<std::string, std::less<>>& tables() const { return tables_; }

    /// Of a table or a view, which may be absent. A column that it lacks is null. Returns the number of rows.
    std::size_t scan(const std::string& table, const Columns& columns, const Take& take);

    const std::string& table() const { return table_; }
    /// Such as "row 7 of kernels".
    std::string place() const { return fmt::format("row {} of {}", row_, table_); }

private:
    bool advance(sql::Rows& rows);

    const Input& input_;
    TraceBuilder& builder_;
    sql::Database database_;
    std::set<std::string, std::less<>> tables_;
    std::uint64_t bytes_ = 0;
    std::uint64_t work_ = 0; ///< In thousands of SQLite's steps.
    std::string table_;
    std::size_t row_ = 0;
};

} // namespace tutti::trace
