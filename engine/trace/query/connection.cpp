#include "trace/query/connection.h"

#include "core/lists.h"
#include "core/text.h"

namespace tutti::trace::querying {
namespace {

/// Memory is checked only between rows, so these bound what one row can take.
constexpr int longestSqlValue = 10'000'000;
constexpr int mostSqlColumns = 200;

void callExtractArg(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    const auto& source = *static_cast<const QuerySource*>(sqlite3_user_data(context));
    const int code = source.guard.attempt([&] {
        const std::optional<std::int64_t> set = integerIn(values[0]);
        if (set && sqlite3_value_type(values[1]) != SQLITE_NULL) {
            Answer(context).value(extractArgument(source, *set, textIn(values[1])));
        }
    });
    if (code != SQLITE_OK) {
        sqlite3_result_error_code(context, code);
    }
}

Range extentFor(sqlite3_context* context) {
    return static_cast<const QuerySource*>(sqlite3_user_data(context))->trace.extent;
}

std::vector<std::string> visibleColumnsOf(const VirtualTable& table) {
    return listOf<std::string>(thoseWhere(table.columns(), std::not_fn(&ColumnSpec::isHidden)), &ColumnSpec::name);
}

} // namespace

QueryConnection::QueryConnection(const Trace& trace, const QueryOptions& options)
    : guard_(options.stop, options.mostBytes), source_{trace, Numbering(trace), guard_}, files_(guard_) {
    sqlite3* handle = nullptr;
    const int code = sqlite3_open_v2(":memory:", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, files_.name());
    handle_.reset(handle);
    require(code);
    // The files are those of `files_`. Only this thread may use them, since they share the guard.
    require(sqlite3_exec(handle, "PRAGMA temp_store = FILE; PRAGMA threads = 0", nullptr, nullptr, nullptr));
    const char* keptModules[] = {"json_each", "json_tree", nullptr};
    require(sqlite3_drop_modules(handle, keptModules));

    addSliceTables(tables_, source_);
    addListTables(tables_, source_);
    addArgsTable(tables_, source_);
    for (const std::unique_ptr<VirtualTable>& table : tables_) {
        require(attachTable(handle, *table, guard_));
    }
    addFunctions();
    confine();
}

void QueryConnection::require(int code) const {
    if (code != SQLITE_OK) {
        throw Error::failure(fmt::format("cannot start SQLite: {}", sqlite3_errstr(code)));
    }
}

void QueryConnection::addFunctions() {
    const auto add = [this](const char* name, int arguments, void (*call)(sqlite3_context*, int, sqlite3_value**)) {
        require(sqlite3_create_function(handle_.get(), name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC, &source_,
                                        call, nullptr, nullptr));
    };
    add("extract_arg", 2, callExtractArg);
    add("trace_start", 0,
        [](sqlite3_context* call, int, sqlite3_value**) { Answer(call).integer(extentFor(call).start); });
    add("trace_end", 0, [](sqlite3_context* call, int, sqlite3_value**) { Answer(call).integer(extentFor(call).end); });
    add("trace_dur", 0,
        [](sqlite3_context* call, int, sqlite3_value**) { Answer(call).integer(extentFor(call).length()); });
}

void QueryConnection::confine() {
    sqlite3* const handle = handle_.get();
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, longestSqlValue);
    sqlite3_limit(handle, SQLITE_LIMIT_COLUMN, mostSqlColumns);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    require(sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));

    const auto authorize = [](void* self, int action, const char* first, const char* second, const char*, const char*) {
        auto& connection = *static_cast<QueryConnection*>(self);
        bool isAllowed = false;
        connection.guard_.attempt([&] {
            isAllowed = connection.allows(action, first == nullptr ? "" : first, second == nullptr ? "" : second);
        });
        connection.hasDenied_ |= !isAllowed;
        return isAllowed ? SQLITE_OK : SQLITE_DENY;
    };
    require(sqlite3_set_authorizer(handle, authorize, this));

    // SQLite notices an interrupt at the next row, but forgets one that comes before the statement starts.
    constexpr int stepsPerCheck = 2000;
    const auto check = [](void* own) {
        auto& guard = *static_cast<QueryGuard*>(own);
        return guard.attempt([&guard] { guard.check(); });
    };
    sqlite3_progress_handler(handle, stepsPerCheck, check, &guard_);
    interrupter_.emplace(guard_.stop(), Interrupter{handle});
}

bool QueryConnection::allows(int action, std::string_view first, std::string_view second) {
    switch (action) {
    case SQLITE_READ:
        if (compiling_ != nullptr && first != "sqlite_master") {
            ++compiling_->reads[{std::string(first), std::string(second)}];
        }
        return true;
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return !isAnyOf(second, {"load_extension", "fts3_tokenizer", "fts5", "sqlite_log"});
    case SQLITE_PRAGMA:
        return isAnyOf(lowerCase(std::string(first)), {"table_info", "table_xinfo"});
    case SQLITE_UPDATE: // SQLite asks this as it declares a virtual table. It never lets a statement do so.
        return first == "sqlite_master";
    default:
        return false;
    }
}

bool QueryConnection::holdsSlices(std::string_view table) const {
    return std::ranges::any_of(tables_, [table](const std::unique_ptr<VirtualTable>& own) {
        return own->name() == table && contains(own->columns(), std::string_view(sumColumn), &ColumnSpec::name);
    });
}

std::vector<std::string> QueryConnection::textColumns() const {
    std::vector<std::string> names;
    for (const std::unique_ptr<VirtualTable>& table : tables_) {
        for (const ColumnSpec& column : table->columns()) {
            if (column.type == std::string_view("TEXT")) {
                addOnce(names, column.name);
            }
        }
    }
    return names;
}

CompiledQuery QueryConnection::compile(std::string_view statement) {
    CompiledQuery query;
    sqlite3_stmt* compiled = nullptr;
    const std::string text(statement);
    compiling_ = &query;
    sqlite3_prepare_v2(handle_.get(), text.c_str(), -1, &compiled, nullptr);
    compiling_ = nullptr;
    query.statement.reset(compiled);
    return query;
}

void QueryConnection::refuseCommand(const QueryText& text) {
    throw Error::badInput("a query can only read the trace, with SELECT. Use WITH in place of a view or a table",
                          text.placeOf(0));
}

void QueryConnection::fail(const QueryText& text) const {
    guard_.rethrow();
    throwIfStopped(guard_.stop());
    const std::string message = sqlite3_errmsg(handle_.get());
#if SQLITE_VERSION_NUMBER >= 3038000
    const Location place = text.placeOf(sqlite3_error_offset(handle_.get()));
#else
    const Location place = text.placeOf(-1);
#endif
    if ((hasDenied_ && !message.starts_with("not authorized to use function")) ||
        message.ends_with("may not be modified")) {
        refuseCommand(text);
    }
    switch (sqlite3_errcode(handle_.get())) {
    case SQLITE_NOMEM:
        throw Error::failure("there is not enough memory for the query", place);
    case SQLITE_TOOBIG:
        throw Error::badInput("a value or a row is larger than the limit of " + formatBytes(longestSqlValue), place);
    default:
        throw Error::badInput(message + hintFor(message, text), place);
    }
}

std::string QueryConnection::hintFor(const std::string& message, const QueryText& text) const {
    if (message.starts_with("no such table: ")) {
        return "; the tables are " + join(listOf(tables_, [](const auto& table) { return table->name(); }), ", ");
    }
    if (message.starts_with("too many columns")) {
        return fmt::format("; the limit is {}", mostSqlColumns);
    }
    std::string hint;
    if (message.starts_with("no such column: ") || message.starts_with("cannot join using column ")) {
        for (const std::unique_ptr<VirtualTable>& table : tables_) {
            if (text.mentions(table->name())) {
                hint += fmt::format("; {} has {}", table->name(), join(visibleColumnsOf(*table), ", "));
            }
        }
    }
    return hint;
}

} // namespace tutti::trace::querying
