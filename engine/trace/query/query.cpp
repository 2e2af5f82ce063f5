#include "trace/query/query.h"

#include "core/text.h"
#include "trace/query/connection.h"

// SQLite can be built without these.
#pragma weak sqlite3_column_table_name
#pragma weak sqlite3_column_origin_name

namespace tutti::trace {
namespace querying {
namespace {

/// Whether the only difference is that a table of slices gives its sum in place of `ts` and `dur`.
bool readsSumInstead(const CompiledQuery& before, const CompiledQuery& after) {
    auto expected = after.reads;
    bool readsSum = false;
    for (const auto& [column, count] : after.reads) {
        const auto earlier = before.reads.find(column);
        const int more = count - (earlier == before.reads.end() ? 0 : earlier->second);
        if (column.second == sumColumn && more > 0) {
            readsSum = true;
            expected[column] -= more;
            expected[{column.first, "ts"}] += more;
            expected[{column.first, "dur"}] += more;
        }
    }
    std::erase_if(expected, [](const auto& read) { return read.second == 0; });
    return readsSum && expected == before.reads;
}

/// SQLite tells a table only of conditions on single columns, so `ts + dur > 5` would test every slice. This puts a
/// column in the place of each such sum, where SQLite confirms that `ts` and `dur` are those of a table of slices.
CompiledQuery withSearchableSums(QueryConnection& connection, const QueryText& text, CompiledQuery query) {
    constexpr std::size_t mostSums = 32; // Each costs a compilation.
    // Beside a column of text, SQLite would compare the sum as text, but a column as it is.
    std::vector<std::string> textual = connection.textColumns();
    textual.emplace_back("text");
    std::vector<QueryText::Sum> sums = text.comparedSums(textual);
    sums.resize(std::min(sums.size(), mostSums));
    std::string statement(text.statement());
    std::ranges::reverse(sums); // A replacement moves only the text after it.
    for (const QueryText::Sum& sum : sums) {
        std::string changed = statement;
        changed.replace(sum.offset, sum.length, std::string(sum.table) + sumColumn);
        if (CompiledQuery other = connection.compile(changed); other.statement && readsSumInstead(query, other)) {
            query = std::move(other);
            statement = std::move(changed);
        }
    }
    return query;
}

/// How surely a column of the result holds the id of the slice that its row is about.
enum class SliceIdEvidence { None, EndOfFlow, Name, Origin };

SliceIdEvidence evidenceFor(const QueryConnection& connection, const CompiledQuery& query, int column,
                            const std::string& title) {
    const std::string name = lowerCase(title);
    const bool isNamedSo = name == "id" || name == "slice_id";
    const bool knowsOrigins = &sqlite3_column_table_name != nullptr && &sqlite3_column_origin_name != nullptr;
    if (const char* table = knowsOrigins ? sqlite3_column_table_name(query.statement.get(), column) : nullptr) {
        const std::string_view origin = sqlite3_column_origin_name(query.statement.get(), column);
        const bool isOfSlice = connection.holdsSlices(table);
        if (isOfSlice && (origin == "id" || origin == "slice_id")) {
            return SliceIdEvidence::Origin;
        }
        if (origin == "slice_in" || origin == "slice_out") {
            return isNamedSo ? SliceIdEvidence::Name : SliceIdEvidence::EndOfFlow;
        }
        return isNamedSo && isOfSlice && origin == "parent_id" ? SliceIdEvidence::Name : SliceIdEvidence::None;
    }
    // The column is computed, as `max(id) AS id` is.
    const bool readsSliceIds = std::ranges::any_of(query.reads, [&](const auto& read) {
        const auto& [table, own] = read.first;
        return connection.holdsSlices(table) && (own == "id" || own == "slice_id");
    });
    return name == "slice_id" || (name == "id" && readsSliceIds) ? SliceIdEvidence::Name : SliceIdEvidence::None;
}

std::optional<int> sliceIdColumn(const QueryConnection& connection, const CompiledQuery& query,
                                 const std::vector<std::string>& titles) {
    std::optional<int> best;
    SliceIdEvidence strongest = SliceIdEvidence::None;
    for (int column = 0; column < std::ssize(titles); ++column) {
        if (const SliceIdEvidence evidence = evidenceFor(connection, query, column, titles[column]);
            evidence > strongest) {
            strongest = evidence;
            best = column;
        }
    }
    return best;
}

std::string blobLiteral(std::string_view bytes) {
    std::string literal = "x'";
    literal.reserve(2 * bytes.size() + 3);
    for (const unsigned char byte : bytes) {
        literal += "0123456789abcdef"[byte >> 4];
        literal += "0123456789abcdef"[byte & 15];
    }
    return literal += '\'';
}

sql::Parameter resultCell(sqlite3_stmt* statement, int column) {
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) {
        return nullptr;
    }
    if (type == SQLITE_INTEGER) {
        return static_cast<std::int64_t>(sqlite3_column_int64(statement, column));
    }
    if (type == SQLITE_FLOAT) {
        return sqlite3_column_double(statement, column);
    }
    const auto* start = static_cast<const char*>(sqlite3_column_blob(statement, column));
    const std::string_view bytes(start, start == nullptr ? 0 : sqlite3_column_bytes(statement, column));
    return type == SQLITE_BLOB ? blobLiteral(bytes) : std::string(bytes);
}

void addResultRow(QueryResult& result, QueryConnection& connection, sqlite3_stmt* statement,
                  std::optional<int> idColumn) {
    std::vector<sql::Parameter>& row = result.rows.emplace_back(result.columns.size());
    std::size_t bytes = sizeof(std::vector<sql::Parameter>) + sizeof(SliceRef) + row.size() * sizeof(sql::Parameter);
    for (int column = 0; column < std::ssize(row); ++column) {
        row[column] = resultCell(statement, column);
        if (const auto* text = std::get_if<std::string>(&row[column])) {
            bytes += text->size();
        }
    }
    connection.guard().take(bytes);
    const auto* id = idColumn ? std::get_if<std::int64_t>(&row[*idColumn]) : nullptr;
    result.slices.push_back(id == nullptr ? SliceRef() : connection.numbering().sliceWith(*id));
}

} // namespace
} // namespace querying

QueryResult runQuery(const Trace& trace, const std::string& text, const QueryOptions& options) {
    using namespace querying;
    throwIfStopped(options.stop);
    const QueryText parsed(text);
    if (parsed.isCommand()) {
        QueryConnection::refuseCommand(parsed);
    }
    QueryConnection connection(trace, options);
    CompiledQuery query = connection.compile(parsed.statement());
    if (!query.statement) {
        connection.fail(parsed);
    }
    if (sqlite3_stmt_readonly(query.statement.get()) == 0) {
        QueryConnection::refuseCommand(parsed);
    }
    if (sqlite3_bind_parameter_count(query.statement.get()) > 0) {
        throw Error::badInput("the query has a parameter, such as ? or $name. Write its value instead", {queryFile});
    }

    QueryResult result;
    result.columns.resize(sqlite3_column_count(query.statement.get()));
    for (int column = 0; column < std::ssize(result.columns); ++column) {
        const char* name = sqlite3_column_name(query.statement.get(), column);
        result.columns[column] = name == nullptr ? "" : name;
    }
    const std::optional<int> idColumn = sliceIdColumn(connection, query, result.columns);

    query = withSearchableSums(connection, parsed, std::move(query));
    for (int code = 0; (code = sqlite3_step(query.statement.get())) != SQLITE_DONE;) {
        if (code != SQLITE_ROW) {
            connection.fail(parsed);
        }
        if (result.rows.size() == options.mostRows) {
            result.isCut = true;
            break;
        }
        addResultRow(result, connection, query.statement.get(), idColumn);
    }
    connection.guard().rethrow();
    return result;
}

} // namespace tutti::trace
