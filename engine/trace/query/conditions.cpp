#include "trace/query/conditions.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>

namespace tutti::trace::querying {
namespace {

/// It is beyond every value in a trace, and leaves room to add 1.
constexpr std::int64_t beyondAllValues = 9'000'000'000'000'000'000;

/// The integers next to a value on each side, which are equal if it is one. Text and blobs sort after all numbers.
struct NearestIntegers {
    std::int64_t below = beyondAllValues;
    std::int64_t above = beyondAllValues;
};

NearestIntegers integersAround(sqlite3_value* value) {
    std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)> copy(nullptr, sqlite3_value_free);
    int type = sqlite3_value_type(value);
    if (type == SQLITE_TEXT) { // The conversion changes the value, which the statement may use again.
        copy.reset(sqlite3_value_dup(value));
        if (!copy) {
            throw std::bad_alloc();
        }
        value = copy.get();
        type = sqlite3_value_numeric_type(value);
    }
    if (type == SQLITE_INTEGER) {
        const auto integer = std::clamp<std::int64_t>(sqlite3_value_int64(value), -beyondAllValues, beyondAllValues);
        return {integer, integer};
    }
    if (type == SQLITE_FLOAT) {
        const double real = std::clamp<double>(sqlite3_value_double(value), -beyondAllValues, beyondAllValues);
        return {static_cast<std::int64_t>(std::floor(real)), static_cast<std::int64_t>(std::ceil(real))};
    }
    return {};
}

} // namespace

bool Condition::wantsNull() const {
    return comparison == SQLITE_INDEX_CONSTRAINT_ISNULL ||
           (comparison == SQLITE_INDEX_CONSTRAINT_IS && sqlite3_value_type(value) == SQLITE_NULL);
}

bool Condition::isNeverMet() const {
    return !wantsNull() && sqlite3_value_type(value) == SQLITE_NULL;
}

std::optional<std::string_view> Condition::text() const {
    return !wantsNull() && sqlite3_value_type(value) == SQLITE_TEXT ? std::optional(textIn(value)) : std::nullopt;
}

void Bounds::narrow(const Condition& condition) {
    if (condition.wantsNull()) {
        return;
    }
    const auto [below, above] = integersAround(condition.value);
    if (!condition.isFromAbove()) {
        least = std::max(least, condition.comparison == SQLITE_INDEX_CONSTRAINT_GT ? below + 1 : above);
    }
    if (!condition.isFromBelow()) {
        most = std::min(most, condition.comparison == SQLITE_INDEX_CONSTRAINT_LT ? above - 1 : below);
    }
}

std::optional<std::int64_t> integerIn(sqlite3_value* value) {
    const auto [below, above] = integersAround(value);
    return below == above && std::abs(below) != beyondAllValues ? std::optional(below) : std::nullopt;
}

std::string_view textIn(sqlite3_value* value) {
    const auto* bytes = reinterpret_cast<const char*>(sqlite3_value_text(value));
    return {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

} // namespace tutti::trace::querying
