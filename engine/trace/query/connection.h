// A connection to SQLite that has a trace's tables, and can do nothing but read them.
#pragma once

#include "trace/query/memory_files.h"
#include "trace/query/query.h"
#include "trace/query/query_text.h"
#include "trace/query/tables.h"

#include <map>

namespace tutti::trace::querying {

struct CompiledQuery {
    /// It is null if the text was refused.
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement{nullptr, sqlite3_finalize};
    /// How often the text names each column, by table and column.
    std::map<std::pair<std::string, std::string>, int> reads;
};

class QueryConnection {
public:
    QueryConnection(const Trace& trace, const QueryOptions& options);

    QueryGuard& guard() { return guard_; }
    const Numbering& numbering() const { return source_.numbering; }
    /// Whether the table's rows are slices or instants.
    bool holdsSlices(std::string_view table) const;
    /// The names of all tables' columns of text.
    std::vector<std::string> textColumns() const;

    CompiledQuery compile(std::string_view statement);
    /// Throws the error of the last call that failed.
    [[noreturn]] void fail(const QueryText& text) const;
    [[noreturn]] static void refuseCommand(const QueryText& text);

private:
    struct Interrupter {
        sqlite3* handle;
        void operator()() const { sqlite3_interrupt(handle); }
    };

    void require(int code) const;
    void confine();
    void addFunctions();
    bool allows(int action, std::string_view first, std::string_view second);
    std::string hintFor(const std::string& message, const QueryText& text) const;

    QueryGuard guard_;
    QuerySource source_;
    MemoryFiles files_;
    VirtualTables tables_;
    CompiledQuery* compiling_ = nullptr;
    bool hasDenied_ = false;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
    std::optional<std::stop_callback<Interrupter>> interrupter_;
};

} // namespace tutti::trace::querying
