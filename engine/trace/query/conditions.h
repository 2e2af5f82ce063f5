// The conditions of a WHERE clause that SQLite passes to a table.
//
// SQLite tests each row again, so a table may deliver too many rows, but never too few. Where the outcome depends on
// SQLite's conversions between text and numbers, a table therefore does not narrow its search.
#pragma once

#include <cstdint>
#include <optional>
#include <sqlite3.h>
#include <string_view>

namespace tutti::trace::querying {

/// `column comparison value`.
struct Condition {
    int column = 0;
    int comparison = SQLITE_INDEX_CONSTRAINT_EQ;
    /// It lasts only while the cursor starts.
    sqlite3_value* value = nullptr;

    bool isEquality() const {
        return comparison == SQLITE_INDEX_CONSTRAINT_EQ || comparison == SQLITE_INDEX_CONSTRAINT_IS;
    }
    bool isFromBelow() const {
        return comparison == SQLITE_INDEX_CONSTRAINT_GT || comparison == SQLITE_INDEX_CONSTRAINT_GE;
    }
    bool isFromAbove() const {
        return comparison == SQLITE_INDEX_CONSTRAINT_LT || comparison == SQLITE_INDEX_CONSTRAINT_LE;
    }
    /// Whether it is `IS NULL`, in either spelling.
    bool wantsNull() const;
    /// Whether it compares with NULL, which no row passes.
    bool isNeverMet() const;
    /// The value, if it is text.
    std::optional<std::string_view> text() const;
};

/// The integers that may meet some conditions on a column of the type INTEGER.
struct Bounds {
    std::int64_t least = INT64_MIN;
    std::int64_t most = INT64_MAX;

    void narrow(const Condition& condition);

    bool isEmpty() const { return least > most; }
    bool isSingle() const { return least == most; }
    bool isNarrowed() const { return least != INT64_MIN || most != INT64_MAX; }
    bool holds(std::int64_t value) const { return value >= least && value <= most; }
};

/// The integer that the value equals, such as 7 for 7.0 or '7'.
std::optional<std::int64_t> integerIn(sqlite3_value* value);
std::string_view textIn(sqlite3_value* value);

} // namespace tutti::trace::querying
