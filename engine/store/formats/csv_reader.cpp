// Works out what each column of a CSV is: the time, the status, a parameter, a metric, or the name of the experiment.
#include "core/text.h"
#include "store/formats/csv_numbers.h"
#include "store/formats/readers.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

bool isAnyOf(const std::string& word, std::initializer_list<std::string_view> list) {
    return std::ranges::count(list, word) > 0;
}

std::size_t chooseTimeColumn(const CsvTable& table, const std::string& wanted) {
    std::vector<std::string> names;
    std::vector<std::size_t> likely;
    std::vector<std::size_t> plain;
    for (const CsvColumn& column : table.columns) {
        const auto heading = TimeHeading::of(column.name);
        if (wanted.empty() ? heading.has_value() : lowerCase(column.name) == lowerCase(trimmed(wanted))) {
            likely.push_back(names.size());
        }
        if (wanted.empty() ? heading && heading->plain : column.name == wanted) {
            plain.push_back(names.size());
        }
        names.push_back(column.name);
    }
    // "NS" or "time_steps" may well be a parameter, so only a name that says "time" and a unit stands by itself.
    const auto isCertain = [&](std::size_t column) {
        const auto heading = TimeHeading::of(names[column]);
        const auto isFraction = [](std::string_view text) { return text.find_first_of(".,") != text.npos; };
        return !wanted.empty() || (heading->perSecond && wordsOfHeading(names[column]).size() > 1) ||
               std::ranges::any_of(table.columns[column].texts, isFraction);
    };
    std::erase_if(likely, std::not_fn(isCertain));
    const std::vector<std::size_t>& chosen = plain.empty() ? likely : plain;
    if (chosen.size() == 1) {
        return chosen.front();
    }
    std::vector<std::string> choices;
    std::ranges::transform(chosen, std::back_inserter(choices), [&](std::size_t column) { return names[column]; });
    std::erase(names, "");
    const std::string trouble = !chosen.empty()  ? "several columns could be the time"
                                : wanted.empty() ? "no column is named as a time"
                                                 : fmt::format("it has no column '{}'", wanted);
    choices = choices.empty() ? names : choices;
    throw Ambiguity({table.file, table.headerLine},
                    fmt::format("{}; name one of {} with --time-column", trouble, abridged(join(choices, ", "), 600)),
                    &ImportOptions::timeColumn, choices);
}

class CsvImport {
public:
    CsvImport(std::string& text, const Path& file, const ImportOptions& options)
        : table_(CsvTable::parse(text, file, options.stop)), time_(chooseTimeColumn(table_, options.timeColumn)),
          mark_(options.decimalMark.empty()      ? findDecimalMark(table_, table_.columns[time_])
                : options.decimalMark == "comma" ? ','
                                                 : '.'),
          values_(table_.columns.size()) {
        readTimes(options.timeUnit);
        classify();
    }

    ImportedResults read() {
        std::map<Subject, std::vector<std::uint32_t>> groups;
        std::vector<Subject> order;
        std::vector<std::uint32_t>* group = nullptr;
        for (std::uint32_t row = 0; row < table_.lines.size(); ++row) {
            const auto changes = [&](const auto& entry) {
                return codeAt(entry.first, row) != codeAt(entry.first, row - 1);
            };
            if (row == 0 || std::ranges::any_of(subjects_, changes)) {
                Subject subject;
                for (const auto& [column, part] : subjects_) {
                    subject.*part = toText(valueAt(column, row));
                }
                if ((group = &groups[subject])->empty()) {
                    order.push_back(subject);
                }
            }
            group->push_back(row);
        }
        SetCollector sets(table_.file);
        for (const Subject& subject : order) {
            readRows(sets, subject, groups.at(subject));
        }
        sets.finishInto(results_);
        for (std::size_t set = 0; verified_ && set < order.size(); ++set) {
            results_.sets[set].verified = valueAt(*verified_, groups.at(order[set]).front()) == Value(true);
        }
        for (std::size_t set = 0; default_ && set < order.size(); ++set) {
            const auto& rows = results_.sets[set].sourceRows;
            const auto found =
                std::ranges::find_if(rows, [this](auto row) { return valueAt(*default_, row) == Value(true); });
            results_.sets[set].defaultRow =
                found == rows.end() ? std::nullopt : std::optional<Row>(found - rows.begin());
        }
        return std::move(results_);
    }

private:
    struct Timed {
        double milliseconds = NAN;
        Status status = Status::Ok;
    };

    std::uint32_t codeAt(std::size_t column, std::size_t row) const { return table_.columns[column].codes[row]; }
    const Value& valueAt(std::size_t column, std::size_t row) const { return values_[column][codeAt(column, row)]; }

    void readTimes(const std::string& unit) {
        const CsvColumn& column = table_.columns[time_];
        const std::vector<std::string> words = wordsOfHeading(column.name + ' ' + column.unit);
        std::optional<double> usual = unit.empty() ? std::nullopt : unitsPerSecond(unit);
        for (const std::string& word : unit.empty() ? words : std::vector<std::string>()) {
            usual = unitsPerSecond(word) ? unitsPerSecond(word) : usual;
        }
        bool assumed = false;
        bool strange = false;
        for (const std::string_view text : column.texts) {
            const std::string_view digits = withoutUnit(text);
            const std::optional<double> own = digits.size() == text.size()
                                                  ? usual.value_or(1e3)
                                                  : unitsPerSecond(trimmed(text.substr(digits.size())));
            const Value value = cellValue(digits, mark_);
            if (own && toNumber(value) && !std::holds_alternative<bool>(value)) {
                assumed = assumed || (!usual && digits.size() == text.size());
                times_.push_back({inMilliseconds(*toNumber(value), *own)});
            } else if (text.find_first_of("0123456789") >= 2 || text.starts_with('#')) { // "n/a", "#DIV/0!" and so on.
                const Status named = statusCalled(text).value_or(Status::Ok);
                if (named == Status::Ok && text.size() > 4 && !std::exchange(strange, true)) {
                    results_.warnings.push_back({table_.placeOfText(column, times_.size()),
                                                 fmt::format("'{}' is not a time, so such rows count as failures",
                                                             abridged(std::string(text), 60))});
                }
                times_.push_back({NAN, named == Status::Ok ? Status::RuntimeError : named});
            } else {
                throw Error::badInput(fmt::format("'{}' is not a time, with '{}' as the decimal mark",
                                                  abridged(std::string(text), 60), mark_),
                                      table_.placeOfText(column, times_.size()));
            }
        }
        if (assumed) {
            results_.warnings.push_back({{table_.file, table_.headerLine},
                                         fmt::format("'{}' gives no unit, so it is read as milliseconds; --time-unit "
                                                     "says otherwise",
                                                     column.name)});
        }
    }

    /// Whether every cell that is not empty passes.
    template <typename Test>
    bool holdsOnly(std::size_t column, Test test) const {
        return std::ranges::all_of(values_[column],
                                   [&](const Value& value) { return value == Value("") || test(value); });
    }

    static bool isText(const Value& value) { return std::holds_alternative<std::string>(value); }
    static bool isFlag(const Value& value) { return std::holds_alternative<bool>(value); }

    /// True if the column's name and cells give it a part other than a parameter's.
    bool takeByName(std::size_t column) {
        const std::string name = join(wordsOfHeading(table_.columns[column].name), "_");
        const bool after = column > time_;
        const bool constant = values_[column].size() == 1;
        const auto isStatus = [](const Value& value) { return statusCalled(toText(value)).has_value(); };
        if (!status_ && isAnyOf(name, {"status", "invalidity", "state", "result"}) &&
            (holdsOnly(column, isStatus) || (name == "status" && std::ranges::any_of(values_[column], isStatus)))) {
            status_ = column;
        } else if (after && isAnyOf(name, {"verified", "default"}) && holdsOnly(column, isFlag)) {
            (name == "default" ? default_ : verified_) = column;
        } else if (isAnyOf(name, {"device", "device_name", "gpu"}) && holdsOnly(column, isText)) {
            subjects_.emplace_back(column, name == "device" ? &Subject::device : &Subject::deviceName);
        } else if (isAnyOf(name, {"kernel", "kernel_name"}) && holdsOnly(column, isText) && (after || constant)) {
            subjects_.emplace_back(column, &Subject::kernel);
        } else if (name == "size" && after && holdsOnly(column, isText)) {
            subjects_.emplace_back(column, &Subject::size);
        } else if (isAnyOf(name, {"compile_time", "verification_time", "benchmark_time", tuningColumn}) ||
                   (after && isAnyOf(name, {"samples", "throttled", "registers", "spill_bytes", "shared_bytes",
                                            "occupancy", "error"}))) {
            metrics_.push_back(column);
        } else {
            const bool counts = column == 0 && isAnyOf(name, {"id", "index", "row", "unnamed_0"}) &&
                                values_[column].size() == table_.lines.size() && table_.columns.size() > 2;
            return counts || name.empty() ||
                   isAnyOf(name, {"times", "timestamp", "date", "strategy_time", "framework_time"});
        }
        return true;
    }

    bool tellsRowsApart(std::vector<std::size_t> columns) const {
        for (const auto& entry : subjects_) {
            columns.push_back(entry.first);
        }
        std::vector<std::uint64_t> hashes(table_.lines.size());
        for (const std::size_t column : columns) {
            std::vector<std::uint64_t> byCode;
            std::ranges::transform(table_.columns[column].texts, std::back_inserter(byCode),
                                   std::hash<std::string_view>());
            std::ranges::transform(hashes, table_.columns[column].codes, hashes.begin(), [&](auto hash, auto code) {
                return (hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15 + byCode[code];
            });
        }
        std::ranges::sort(hashes);
        return std::ranges::adjacent_find(hashes) == hashes.end();
    }

    /// A parameter comes before the time, or is needed to tell the rows apart. Fractions that seldom repeat are
    /// measurements wherever they stand, unless they are needed too.
    void classify() {
        std::vector<std::size_t> before;
        std::vector<std::size_t> after;
        std::vector<std::size_t> fractions;
        for (std::size_t column = 0; column < values_.size(); ++column) {
            if (column == time_) {
                continue;
            }
            for (const std::string_view text : table_.columns[column].texts) {
                values_[column].push_back(cellValue(text, mark_));
            }
            // Spreadsheets and data frames write 12 as 12.0.
            const auto isWhole = [](const Value& value) {
                const double* number = std::get_if<double>(&value);
                return number == nullptr || (*number == std::floor(*number) && std::abs(*number) < 1e15);
            };
            for (Value& value :
                 std::ranges::all_of(values_[column], isWhole) ? std::span(values_[column]) : std::span<Value>()) {
                value = std::holds_alternative<double>(value)
                            ? Value(static_cast<std::int64_t>(std::get<double>(value)))
                            : value;
            }
            // Nobody tunes over values such as 0.31972.
            const auto isFraction = [&](const Value& value) {
                return std::holds_alternative<double>(value) &&
                       (column > time_ || TimeHeading::of(table_.columns[column].name) ||
                        toText(value) != fmt::format("{:.3g}", std::get<double>(value)));
            };
            const bool measured =
                2 * values_[column].size() > table_.lines.size() && std::ranges::any_of(values_[column], isFraction);
            if (!takeByName(column)) {
                (measured         ? (column < time_ ? fractions : metrics_)
                 : column < time_ ? before
                                  : after)
                    .push_back(column);
            }
        }
        if (status_ == time_ + 1 && verified_ == time_ + 2) { // Tutti's own, which has only parameters before the time.
            std::ranges::move(std::exchange(fractions, {}), std::back_inserter(before));
        }
        parameters_ = before;
        const auto others = [](std::vector<std::size_t> some, const std::vector<std::size_t>& more) {
            some.insert(some.end(), more.begin(), more.end());
            return some;
        };
        if (!fractions.empty() || !after.empty()) {
            const bool enough = !before.empty() && tellsRowsApart(before);
            const bool withAfter = !enough && !after.empty() && tellsRowsApart(others(before, after));
            parameters_ = enough      ? before
                          : withAfter ? others(before, after)
                                      : others(others(before, fractions), after);
            metrics_ = enough      ? others(others(metrics_, fractions), after)
                       : withAfter ? others(metrics_, fractions)
                                   : metrics_;
        }
        std::ranges::sort(parameters_);
        std::ranges::sort(metrics_);
        if (parameters_.empty() && subjects_.empty() && !metrics_.empty()) {
            parameters_ = {metrics_.front()};
            metrics_.erase(metrics_.begin());
        }
        checkShape();
    }

    void checkShape() const {
        std::set<std::string> names;
        for (const std::size_t column : parameters_) {
            if (!names.insert(table_.columns[column].name).second) {
                throw Error::badInput(fmt::format("two columns are named '{}'", table_.columns[column].name),
                                      {table_.file, table_.headerLine});
            }
        }
        // A failure's row may end before its time, but it needs every parameter.
        if (!parameters_.empty() && table_.shortestWidth <= parameters_.back()) {
            throw Error::badInput(fmt::format("this row has {}, and the header on line {} has {}",
                                              counted(table_.shortestWidth, "cell"), table_.headerLine,
                                              table_.columns.size()),
                                  {table_.file, table_.lines[table_.shortestRow]});
        }
    }

    void readRows(SetCollector& sets, const Subject& subject, const std::vector<std::uint32_t>& rows) {
        std::vector<std::size_t> own;
        std::vector<std::string> names;
        for (const std::size_t column : parameters_) { // Another experiment's are empty here.
            if (std::ranges::any_of(rows, [&](auto row) { return !table_.columns[column][row].empty(); })) {
                own.push_back(column);
                names.push_back(toText(cellValue(table_.columns[column].name, '.')));
            }
        }
        ResultSet::Builder& set = sets.builderFor(subject, [&] { return names; });
        std::vector<std::size_t> places;
        for (const std::size_t column : metrics_) {
            const std::string name = toText(cellValue(table_.columns[column].name, '.'));
            places.push_back(set.metric(name == timeColumn ? "other " + name : name));
        }
        const auto numbersIn = [&](std::size_t row) {
            return std::ranges::count_if(own, [&](std::size_t column) { return !isText(valueAt(column, row)); });
        };
        const bool numeric = 2 * numbersIn(rows.front()) > std::ssize(own) && own.size() > 1;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::size_t row = rows[i];
            for (std::size_t place = 0; place < own.size(); ++place) {
                if (i == 0 || codeAt(own[place], row) != codeAt(own[place], rows[i - 1])) {
                    set.set(place, valueAt(own[place], row));
                }
            }
            if (numeric && isText(valueAt(own.back(), row)) && numbersIn(row) == 0) {
                throw Error::badInput(
                    "this row has no values for the parameters; if it is a total or a note, remove it",
                    {table_.file, table_.lines[row]});
            }
            for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
                set.measure(places[metric], toNumber(valueAt(metrics_[metric], row)).value_or(NAN));
            }
            const Timed& time = times_[codeAt(time_, row)];
            const std::string_view said = status_ ? table_.columns[*status_][row] : "";
            const Status status =
                said.empty() || said == "ok" ? Status::Ok : statusCalled(said).value_or(Status::RuntimeError);
            set.measure(0, time.milliseconds);
            set.endRow(status == Status::Ok ? time.status : status, row);
        }
    }

    CsvTable table_;
    std::size_t time_;
    char mark_;
    ImportedResults results_;
    std::vector<Timed> times_;               ///< By code.
    std::vector<std::vector<Value>> values_; ///< By column and code.
    std::optional<std::size_t> status_;
    std::optional<std::size_t> verified_;
    std::optional<std::size_t> default_;
    std::vector<std::pair<std::size_t, std::string Subject::*>> subjects_;
    std::vector<std::size_t> parameters_;
    std::vector<std::size_t> metrics_;
};

} // namespace

ImportedResults readCsvResults(std::string& text, const Path& file, const ImportOptions& options) {
    if (!options.timeUnit.empty() && !unitsPerSecond(options.timeUnit)) {
        throw Error::badInput(fmt::format("--time-unit must be s, ms, us or ns, not '{}'", options.timeUnit));
    }
    if (!isAnyOf(options.decimalMark, {"", "point", "comma"})) {
        throw Error::badInput(fmt::format("--decimal must be point or comma, not '{}'", options.decimalMark));
    }
    return CsvImport(text, file, options).read();
}

} // namespace tutti
