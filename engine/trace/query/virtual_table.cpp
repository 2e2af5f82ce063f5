#include "trace/query/virtual_table.h"

#include "core/lists.h"
#include "core/text.h"

#include <cmath>
#include <span>

namespace tutti::trace::querying {
namespace {

struct AttachedTable : sqlite3_vtab {
    AttachedTable(VirtualTable& own, QueryGuard& ownGuard) : sqlite3_vtab{}, table(own), guard(ownGuard) {}

    static AttachedTable& of(sqlite3_vtab* table) { return *static_cast<AttachedTable*>(table); }

    VirtualTable& table;
    QueryGuard& guard;
    /// Each search that SQLite has considered, without its values. SQLite names the chosen one by its index.
    std::vector<RowRequest> plans;
};

struct AttachedCursor : sqlite3_vtab_cursor {
    explicit AttachedCursor(AttachedTable& own) : sqlite3_vtab_cursor{}, owner(own), rows(own.table.open()) {}

    static AttachedCursor& of(sqlite3_vtab_cursor* cursor) { return *static_cast<AttachedCursor*>(cursor); }

    void start(RowRequest& request, sqlite3_value** values) {
        for (Condition& condition : request.conditions) {
            condition.value = *values++;
        }
        isAtEnd = std::ranges::any_of(request.conditions, &Condition::isNeverMet);
        if (!isAtEnd) {
            rows->start(request);
            isAtEnd = !rows->next();
        }
    }

    AttachedTable& owner;
    std::unique_ptr<RowCursor> rows;
    bool isAtEnd = true;
};

bool canSearch(const ColumnSpec& column, const Condition& condition, const char* collation) {
    if (column.search == ColumnSpec::Search::None || sqlite3_stricmp(collation, "BINARY") != 0) {
        return false;
    }
    if (condition.isFromAbove() || condition.isFromBelow()) {
        return column.search == ColumnSpec::Search::Range;
    }
    return condition.isEquality() || condition.comparison == SQLITE_INDEX_CONSTRAINT_ISNULL;
}

/// How many of `all` rows meet the conditions. The one that narrows most counts in full, and each other halves that,
/// since they are seldom independent.
double estimateRows(const VirtualTable& table, const std::vector<Condition>& conditions) {
    // A table that is small now is searched like a large one, which costs nothing and keeps the plans alike.
    const double all = std::max<double>(table.estimatedRows(), 10'000);
    double byEquality = all;
    double byRange = all;
    for (const Condition& condition : conditions) {
        const double perValue = table.columns()[condition.column].rowsPerValue;
        if (condition.isEquality()) {
            byEquality = std::min(byEquality, perValue < 1 ? perValue * all : perValue);
        } else if (condition.comparison != SQLITE_INDEX_CONSTRAINT_ISNULL && perValue >= 1) {
            byRange /= 16;
        }
    }
    const double rows = std::min(byEquality, byRange);
    return rows <= 4 ? rows : std::max(4.0, std::ldexp(rows, -static_cast<int>(conditions.size())));
}

/// Returns false if the table's argument is not known at this place in a join.
bool planSearch(AttachedTable& attached, sqlite3_index_info& info) {
    const VirtualTable& table = attached.table;
    RowRequest plan;
    bool hasArgument = false;
    bool awaitsArgument = false;
    for (int i = 0; i < info.nConstraint; ++i) {
        const Condition condition{info.aConstraint[i].iColumn, info.aConstraint[i].op};
        if (condition.column < 0 ||
            !canSearch(table.columns()[condition.column], condition, sqlite3_vtab_collation(&info, i))) {
            continue;
        }
        const bool isArgument = table.columns()[condition.column].search == ColumnSpec::Search::Argument;
        if (info.aConstraint[i].usable == 0) {
            awaitsArgument |= isArgument;
            continue;
        }
        hasArgument |= isArgument;
        plan.conditions.push_back(condition);
        info.aConstraintUsage[i].argvIndex = static_cast<int>(plan.conditions.size());
    }
    if (awaitsArgument && !hasArgument) {
        return false;
    }

    double rows = estimateRows(table, plan.conditions);
    if (!hasArgument && contains(table.columns(), ColumnSpec::Search::Argument, &ColumnSpec::search)) {
        rows = 1e15; // SQLite also asks about each side of an OR alone, so only the cursor may refuse this.
    }
    info.estimatedRows = static_cast<sqlite3_int64>(rows);
    info.estimatedCost = rows + 1;

    plan.order = listOf(std::span(info.aOrderBy, info.nOrderBy), [](const auto& term) {
        return OrderTerm{term.iColumn, term.desc != 0};
    });
    // A search for a few rows is most often inside a join, where their order is of no use.
    info.orderByConsumed = !plan.order.empty() && rows > 1 && table.canOrder(plan.order);
    if (info.orderByConsumed == 0) {
        plan.order.clear();
    }
    info.idxNum = static_cast<int>(attached.plans.size());
    attached.plans.push_back(std::move(plan));
    return true;
}

std::string declarationOf(const VirtualTable& table) {
    const auto declare = [](const ColumnSpec& column) { return fmt::format("\"{}\" {}", column.name, column.type); };
    return "CREATE TABLE x(" + join(listOf(table.columns(), declare), ", ") + ")";
}

/// It has no xCreate, so each table exists under its module's name, and costs nothing until a query names it.
constexpr sqlite3_module virtualTableModule = [] {
    sqlite3_module module{};
    module.xConnect = [](sqlite3* connection, void* data, int, const char* const*, sqlite3_vtab** table, char**) {
        auto* attached = static_cast<AttachedTable*>(data);
        *table = attached;
        int code = SQLITE_ERROR;
        attached->guard.attempt(
            [&] { code = sqlite3_declare_vtab(connection, declarationOf(attached->table).c_str()); });
        return code;
    };
    module.xDisconnect = [](sqlite3_vtab*) { return SQLITE_OK; };
    module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* info) {
        AttachedTable& attached = AttachedTable::of(table);
        int code = SQLITE_ERROR;
        attached.guard.attempt([&] { code = planSearch(attached, *info) ? SQLITE_OK : SQLITE_CONSTRAINT; });
        return code;
    };
    module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
        AttachedTable& attached = AttachedTable::of(table);
        return attached.guard.attempt([&] { *cursor = new AttachedCursor(attached); });
    };
    module.xClose = [](sqlite3_vtab_cursor* cursor) {
        delete &AttachedCursor::of(cursor);
        return SQLITE_OK;
    };
    module.xFilter = [](sqlite3_vtab_cursor* cursor, int plan, const char*, int, sqlite3_value** values) {
        AttachedCursor& own = AttachedCursor::of(cursor);
        return own.owner.guard.attempt([&] { own.start(own.owner.plans[plan], values); });
    };
    module.xNext = [](sqlite3_vtab_cursor* cursor) {
        AttachedCursor& own = AttachedCursor::of(cursor);
        return own.owner.guard.attempt([&] { own.isAtEnd = !own.rows->next(); });
    };
    module.xEof = [](sqlite3_vtab_cursor* cursor) { return AttachedCursor::of(cursor).isAtEnd ? 1 : 0; };
    module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
        const AttachedCursor& own = AttachedCursor::of(cursor);
        return own.owner.guard.attempt([&] { own.rows->read(column, Answer(context)); });
    };
    module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
        *id = AttachedCursor::of(cursor).rows->rowId();
        return SQLITE_OK;
    };
    return module;
}();

} // namespace

void Answer::value(const sql::Parameter& value) const {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        integer(*whole);
    } else if (const auto* number = std::get_if<double>(&value)) {
        real(*number);
    } else if (const auto* words = std::get_if<std::string>(&value)) {
        text(*words);
    }
}

int attachTable(sqlite3* connection, VirtualTable& table, QueryGuard& guard) {
    return sqlite3_create_module_v2(connection, table.name().c_str(), &virtualTableModule,
                                    new AttachedTable(table, guard),
                                    [](void* attached) { delete static_cast<AttachedTable*>(attached); });
}

} // namespace tutti::trace::querying
