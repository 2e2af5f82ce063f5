#include "store/formats/csv_layout.h"

#include "core/lists.h"
#include "core/text.h"
#include "store/column_names.h"
#include "store/formats/csv_numbers.h"
#include "store/formats/readers.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

bool isText(const Value& value) {
    return std::holds_alternative<std::string>(value);
}

} // namespace

CsvLayout::CsvLayout(const CsvTable& table, std::size_t time, char decimalMark)
    : table_(table), time_(time), values_(table.columns.size()) {
    std::vector<std::size_t> others;
    for (std::size_t column = 0; column < values_.size(); ++column) {
        const CsvColumn::Role role = table.columns[column].role;
        if (column == time || role == CsvColumn::Role::Ignored) {
            continue;
        }
        readValues(column, decimalMark);
        if (role != CsvColumn::Role::Unknown) {
            takeByRole(column);
        } else if (!takeByName(column)) {
            others.push_back(column);
        }
    }
    classify(others);
    checkShape();
}

std::optional<bool> CsvLayout::flagIn(const Value& value) {
    const std::string word = lowerCase(toText(value));
    return isAnyOf(word, {"true", "1", "yes", "y"})   ? std::optional(true)
           : isAnyOf(word, {"false", "0", "no", "n"}) ? std::optional(false)
                                                      : std::nullopt;
}

/// Whether every cell that is not empty passes.
template <typename Test>
bool CsvLayout::holdsOnly(std::size_t column, Test test) const {
    return std::ranges::all_of(values_[column], [&](const Value& value) { return value == Value("") || test(value); });
}

void CsvLayout::readValues(std::size_t column, char decimalMark) {
    std::vector<Value>& values = values_[column];
    std::ranges::transform(table_.columns[column].texts, std::back_inserter(values),
                           [decimalMark](std::string_view text) { return cellValue(text, decimalMark); });
    // Spreadsheets and data frames write 12 as 12.0.
    const bool whole = holdsOnly(column, [](const Value& value) {
        const double* number = std::get_if<double>(&value);
        return number == nullptr || (*number == std::floor(*number) && std::abs(*number) < 1e15);
    });
    for (Value& value : values) {
        if (const double* number = std::get_if<double>(&value); number != nullptr && whole) {
            value = static_cast<std::int64_t>(*number);
        }
    }
}

bool CsvLayout::takeOutcome(std::size_t column, const std::string& name) {
    const auto isStatus = [](const Value& value) { return statusCalled(toText(value)).has_value(); };
    const auto holdsFlags = [&] {
        return holdsOnly(column, [&](const Value& value) {
            return flagIn(value) && (column > time_ || !std::holds_alternative<std::int64_t>(value));
        });
    };
    if (!status && isAnyOf(name, {"status", "invalidity", "state", "result"}) &&
        (holdsOnly(column, isStatus) || (name == "status" && std::ranges::any_of(values_[column], isStatus)))) {
        status = column;
    } else if (name == "status" && column > time_ && values_[column].size() > 1) {
        throw Error::badInput(
            "the column 'status' does not say which rows worked; write ok or failed there, or rename it",
            {table_.file, table_.headerLine});
    } else if (column > time_ && isAnyOf(name, {"verified", "default"}) && holdsFlags()) {
        (name == "default" ? isDefault : verified) = column;
    } else if (name == "verified_against") {
        against = column;
    } else if (!correct && isAnyOf(name, {"correct", "correctness", "valid", "passed", "success", "ok"}) &&
               holdsFlags()) {
        correct = column;
    } else {
        return false;
    }
    return true;
}

void CsvLayout::takeByRole(std::size_t column) {
    using enum CsvColumn::Role;
    const std::map<CsvColumn::Role, std::string Subject::*> parts{{Kernel, &Subject::kernel},
                                                                  {Device, &Subject::device},
                                                                  {DeviceName, &Subject::deviceName},
                                                                  {Size, &Subject::size}};
    const CsvColumn::Role role = table_.columns[column].role;
    if (parts.contains(role)) {
        subjects.emplace_back(column, parts.at(role));
    } else if (role == Status) {
        status = column;
    } else {
        (role == Parameter ? parameters : metrics).push_back(column);
    }
}

/// True if the column's name and cells give it a part other than a parameter's.
bool CsvLayout::takeByName(std::size_t column) {
    const std::string name = join(wordsOfHeading(table_.columns[column].name), "_");
    const bool after = column > time_;
    const bool constant = values_[column].size() == 1;
    if (takeOutcome(column, name)) {
        return true;
    }
    if (isAnyOf(name, {"device", "device_name", "gpu"}) && holdsOnly(column, isText)) {
        subjects.emplace_back(column, name == "device" ? &Subject::device : &Subject::deviceName);
    } else if (isAnyOf(name, {"kernel", "kernel_name"}) && holdsOnly(column, isText) && (after || constant)) {
        subjects.emplace_back(column, &Subject::kernel);
    } else if (name == "size" && after && holdsOnly(column, isText)) {
        subjects.emplace_back(column, &Subject::size);
    } else if (isAnyOf(name, {"compile_time", "verification_time", "benchmark_time", tuningColumn}) ||
               (after && isAnyOf(name, {"samples", "throttled", "registers", "spill_bytes", "shared_bytes", "occupancy",
                                        "error", passedOverColumn, disturbedColumn, graphCheckedColumn,
                                        coldCachesColumn, coldTimeColumn, warmTimeColumn}))) {
        metrics.push_back(column);
    } else {
        const bool isRemark =
            !isExport() && isAnyOf(name, {"note", "notes", "remark", "remarks", "comment", "comments"});
        return name.empty() || isRemark ||
               isAnyOf(name, {"times", "timestamp", "date", "strategy_time", "framework_time", "unnamed_0"});
    }
    return true;
}

/// Whether it holds numbers that seldom repeat. Before the time, they must also be such as 0.31972, which nobody tunes
/// over.
bool CsvLayout::looksMeasured(std::size_t column) const {
    const auto isTelling = [&, expected =
                                   column > time_ || TimeHeading::of(table_.columns[column].name)](const Value& value) {
        const double* number = std::get_if<double>(&value);
        return expected ? !isText(value)
                        : !isExport() && number != nullptr && toText(value) != fmt::format("{:.3g}", *number);
    };
    return 2 * values_[column].size() > table_.lines.size() && std::ranges::any_of(values_[column], isTelling);
}

/// Whether it goes 0, 1, 2… or 1, 2, 3… down the rows.
bool CsvLayout::countsFromStart(std::size_t column) const {
    const auto* first = table_.lines.size() > 2 ? std::get_if<std::int64_t>(&at(column, 0)) : nullptr;
    if (first == nullptr || *first < 0 || *first > 1) {
        return false;
    }
    for (std::size_t row = 0; row < table_.lines.size(); ++row) {
        if (at(column, row) != Value(*first + static_cast<std::int64_t>(row))) {
            return false;
        }
    }
    return true;
}

/// Whether it numbers the rows, or the repeats of each configuration.
bool CsvLayout::numbersTheRuns(std::size_t column, const std::vector<std::size_t>& others) const {
    std::vector<std::string> words = wordsOfHeading(table_.columns[column].name);
    if (words.size() == 2 && isAnyOf(words[1], {"id", "no", "nr", "number", "index", "idx"})) {
        words.pop_back();
    }
    const std::string name = join(words, "_");
    const bool distinct = values_[column].size() == table_.lines.size();
    const auto isWhole = [](const Value& value) { return std::holds_alternative<std::int64_t>(value); };
    if (2 * std::ranges::count_if(values_[column], isWhole) <= std::ssize(values_[column])) {
        return false;
    }
    std::set<std::int64_t> numbers;
    for (const Value& value : values_[column]) {
        if (isWhole(value)) {
            numbers.insert(std::get<std::int64_t>(value));
        }
    }
    // Repeats are numbered without gaps. A "rep" of 1 or 4 is a parameter.
    const auto isGap = [](std::int64_t lower, std::int64_t higher) { return lower + 1 != higher; };
    const bool counts = distinct || std::ranges::adjacent_find(numbers, isGap) == numbers.end();
    if ((counts && isAnyOf(name, {"run", "trial", "rep", "repetition", "replicate", "sample", "attempt"})) ||
        (distinct &&
         isAnyOf(name, {"id", "index", "idx", "row", "no", "nr", "number", "iteration", "eval", "evaluation"}))) {
        return true;
    }
    // Under any other name, 1, 2, 3… may be a parameter's values. It is not, if the other columns make a space without
    // it. In a few rows, with other parameters before the time, that can be chance.
    constexpr std::size_t fewRows = 8;
    const auto isOtherBeforeTime = [&](std::size_t other) { return other != column && other < time_; };
    if (table_.lines.size() <= fewRows && std::ranges::any_of(others, isOtherBeforeTime)) {
        return false;
    }
    const std::vector<std::size_t> space = thoseWhere(others, [&](std::size_t other) {
        return values_[other].size() < table_.lines.size() && !namesMeasurement(table_.columns[other].name);
    });
    return countsFromStart(column) && space.size() > 1 && tellRowsApart(space);
}

bool CsvLayout::tellRowsApart(std::vector<std::size_t> columns) const {
    for (const auto& entry : subjects) {
        columns.push_back(entry.first);
    }
    std::vector<std::uint64_t> hashes(table_.lines.size());
    for (const std::size_t column : columns) {
        std::vector<std::uint64_t> byCode = listOf(table_.columns[column].texts, std::hash<std::string_view>());
        std::ranges::transform(hashes, table_.columns[column].codes, hashes.begin(), [&](auto hash, auto code) {
            return (hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15 + byCode[code];
        });
    }
    std::ranges::sort(hashes);
    return std::ranges::adjacent_find(hashes) == hashes.end();
}

/// A parameter comes before the time, or is needed to tell the rows apart.
void CsvLayout::classify(std::vector<std::size_t> columns) {
    std::erase_if(columns,
                  [this, all = columns](std::size_t column) { return !isExport() && numbersTheRuns(column, all); });
    std::vector<std::size_t> later;
    std::vector<std::size_t> measured;
    std::vector<std::size_t> namedAsMeasured;
    for (const std::size_t column : columns) {
        if (!isExport() && namesMeasurement(table_.columns[column].name)) {
            namedAsMeasured.push_back(column);
        } else {
            (looksMeasured(column) ? measured : column < time_ ? parameters : later).push_back(column);
        }
    }
    const bool noneBefore = parameters.empty();
    append(!later.empty() && (noneBefore || !tellRowsApart(parameters)) ? parameters : metrics, later);
    std::ranges::stable_partition(measured, [this](std::size_t column) { return column > time_; });
    // Beside parameters in their usual place, rows that differ only in what looks measured are repeats.
    for (const std::size_t column : measured) {
        const bool needed = (parameters.empty() && subjects.empty()) || !tellRowsApart(parameters);
        (noneBefore && needed ? parameters : metrics).push_back(column);
    }
    // A limit on registers or on power is set, and not measured, if each of its few values was tried with the others.
    for (const std::size_t column : namedAsMeasured) {
        std::vector<std::size_t> with = parameters;
        with.push_back(column);
        const bool isSet = column < time_ && !parameters.empty() && 2 * values_[column].size() <= table_.lines.size() &&
                           !tellRowsApart(parameters) && tellRowsApart(with);
        (isSet ? parameters : metrics).push_back(column);
    }
    std::ranges::sort(parameters);
    std::ranges::sort(metrics);
}

void CsvLayout::checkShape() const {
    std::set<std::string> names;
    for (const std::size_t column : parameters) {
        if (!names.insert(table_.columns[column].name).second) {
            throw Error::badInput(fmt::format("two columns are named '{}'", table_.columns[column].name),
                                  {table_.file, table_.headerLine});
        }
    }
    // A failure's row may end before its time, but it needs every parameter.
    if (!parameters.empty() && table_.shortestWidth <= parameters.back()) {
        throw Error::badInput(fmt::format("this row has {}, and the header on line {} has {}",
                                          counted(table_.shortestWidth, "cell"), table_.headerLine,
                                          table_.columns.size()),
                              {table_.file, table_.lines[table_.shortestRow]});
    }
}

} // namespace tutti
