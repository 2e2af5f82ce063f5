#include "trace/formats/table_scanner.h"

#include "core/run_control.h"
#include "core/text.h"

namespace tutti::trace {
namespace {

std::string firstPresent(std::string_view names, const std::set<std::string>& present) {
    while (!names.empty()) {
        const std::string name(names.substr(0, names.find('|')));
        if (present.contains(lowerCase(name))) {
            return '"' + name + '"';
        }
        names.remove_prefix(std::min(names.size(), name.size() + 1));
    }
    return "NULL";
}

} // namespace

TableScanner::TableScanner(const Input& input, TraceBuilder& builder)
    : input_(input), builder_(builder), database_(input.path(), sql::Database::Mode::Read, {}, "events") {
    database_.tolerateCut();
    tables_ = database_.tables();
    bytes_ = database_.integer("PRAGMA page_count") * database_.integer("PRAGMA page_size");
    // A view can also work without end and give no row. Real ones take a few steps for each byte of the file.
    constexpr int stepsAtOnce = 1000;
    database_.supervise(stepsAtOnce, [this] { return ++work_ <= bytes_ && !input_.options().stop.stop_requested(); });
}

std::size_t TableScanner::scan(const std::string& table, const Columns& columns, const Take& take) {
    std::set<std::string> present;
    for (sql::Rows rows = database_.query("SELECT name FROM pragma_table_info(?)", {table}); rows.next();) {
        present.insert(lowerCase(std::string(rows.text(0))));
    }
    if (present.empty()) {
        return 0;
    }
    std::string list;
    for (const std::string& column : columns) {
        list.append(list.empty() ? "" : ", ").append(firstPresent(column, present));
    }
    sql::Rows rows = database_.query(fmt::format(R"(SELECT {} FROM "{}")", list, replaced(table, "\"", "\"\"")));
    table_ = table;
    for (row_ = 1; advance(rows); ++row_) {
        throwIfStopped(input_.options().stop);
        if (row_ > bytes_) { // A view can make rows up, without end.
            throw Error::badInput(fmt::format("its view {} gives more rows than the file has bytes", table));
        }
        take(rows);
    }
    return row_ - 1;
}

bool TableScanner::advance(sql::Rows& rows) {
    try {
        return rows.next();
    } catch (const Error&) {
        throwIfStopped(input_.options().stop);
        if (work_ > bytes_) {
            throw Error::badInput(fmt::format("its view {} takes more work than a file of its size can need", table_));
        }
        builder_.markTruncated(fmt::format("table {} breaks off at row {}", table_, row_));
        return false;
    }
}

} // namespace tutti::trace
