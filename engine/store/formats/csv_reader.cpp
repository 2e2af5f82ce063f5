// Reads a CSV of results, once its time column is known.
#include "core/lists.h"
#include "core/text.h"
#include "store/column_names.h"
#include "store/formats/csv_dialects.h"
#include "store/formats/csv_layout.h"
#include "store/formats/csv_numbers.h"
#include "store/formats/readers.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

std::size_t chooseTimeColumn(const CsvTable& table, const std::string& wanted,
                             const std::optional<CsvDialect>& dialect) {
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
    const std::vector<std::size_t>& chosen = dialect && wanted.empty() ? dialect->times
                                             : plain.empty()           ? likely
                                                                       : plain;
    if (chosen.size() == 1) {
        return chosen.front();
    }
    std::vector<std::string> choices = listOf(chosen, [&](std::size_t column) { return names[column]; });
    std::erase(names, "");
    const std::string trouble = !chosen.empty()  ? "several columns could be the time"
                                : wanted.empty() ? "no column is named as a time"
                                                 : fmt::format("it has no column '{}'", wanted);
    if (choices.empty()) {
        choices = names;
    }
    throw Ambiguity({table.file, table.headerLine},
                    fmt::format("{}; name one of {} with --time-column", trouble, abridged(join(choices, ", "), 600)),
                    &ImportOptions::timeColumn, choices);
}

class CsvImport {
public:
    CsvImport(std::string& text, const Path& file, const ImportOptions& options)
        : table_(CsvTable::parse(text, file, options.stop)), dialect_(applyCsvDialect(table_)),
          time_(chooseTimeColumn(table_, options.timeColumn, dialect_)),
          mark_(options.decimalMark.empty()      ? findDecimalMark(table_, table_.columns[time_])
                : options.decimalMark == "comma" ? ','
                                                 : '.'),
          layout_(table_, time_, mark_) {
        results_.warnings = dialect_ ? dialect_->warnings : std::vector<Warning>();
        readTimes(options.timeUnit);
        if (dialect_ && dialect_->timesAreObjectives && contains(dialect_->times, time_)) {
            takeObjective(options);
        }
        if (!dialect_ && !layout_.metrics.empty() && !layout_.parameters.empty() && layout_.parameters.back() > time_) {
            const std::vector<std::string> names =
                listOf(layout_.metrics, [this](std::size_t column) { return table_.columns[column].name; });
            results_.warnings.push_back({Location{table_.file, table_.headerLine},
                                         "these are read as measurements: " + abridged(join(names, ", "), 300) +
                                             ". If one is a parameter, put the parameters before the time"});
        }
    }

    ImportedResults read() {
        std::map<Subject, std::vector<std::uint32_t>> groups;
        std::vector<Subject> order;
        std::vector<std::uint32_t>* group = nullptr;
        for (std::uint32_t row = 0; row < table_.lines.size(); ++row) {
            const auto changes = [&](const auto& entry) {
                return codeAt(entry.first, row) != codeAt(entry.first, row - 1);
            };
            if (row == 0 || std::ranges::any_of(layout_.subjects, changes)) {
                Subject subject;
                for (const auto& [column, part] : layout_.subjects) {
                    addToSubject(subject.*part, column, row);
                }
                group = &groups[subject];
                if (group->empty()) {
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
        for (std::size_t set = 0; set < order.size(); ++set) {
            completeSet(results_.sets[set], groups.at(order[set]));
        }
        return std::move(results_);
    }

private:
    struct Timed {
        double milliseconds = NAN;
        Status status = Status::Ok;
    };

    bool isTextAt(std::size_t column, std::size_t row) const {
        return std::holds_alternative<std::string>(layout_.at(column, row));
    }
    std::uint32_t codeAt(std::size_t column, std::size_t row) const { return table_.columns[column].codes[row]; }

    /// A size may take several columns, which are then named in it.
    void addToSubject(std::string& part, std::size_t column, std::size_t row) const {
        const CsvColumn& own = table_.columns[column];
        const std::string text = toText(layout_.at(column, row));
        if (own.role != CsvColumn::Role::Size) {
            part = text;
        } else if (!text.empty()) {
            part = trimmed(fmt::format("{} {}={}", part, own.name, text));
        }
    }

    /// What a tuner optimised is the time, unless its name or its values say otherwise. It is a measurement as well.
    void takeObjective(const ImportOptions& options) {
        const CsvColumn& column = table_.columns[time_];
        const std::optional<bool> high = isBetterHigh(column.name);
        objective_ = {column.name, high.value_or(false)};
        for (const std::string_view text : column.texts) {
            objectiveValues_.push_back(toNumber(cellValue(text, mark_)).value_or(NAN));
        }
        isTimed_ = high != true && std::ranges::none_of(objectiveValues_, [](double value) { return value <= 0; });
        if (!isTimed_) {
            results_.warnings = dialect_.value().warnings;
        }
        if (!high && !options.hasObjective) {
            results_.warnings.push_back(
                {{table_.file},
                 fmt::format("the file does not say whether '{0}' was to be low or high, so the "
                             "lowest wins; for the highest, make max:{0} the objective",
                             column.name)});
        }
    }

    void readTimes(const std::string& unit) {
        const CsvColumn& column = table_.columns[time_];
        std::optional<double> usual;
        for (const std::string& word : wordsOfHeading(column.name + ' ' + column.unit)) {
            if (const auto named = unitsPerSecond(word)) {
                usual = named;
            }
        }
        if (!unit.empty()) {
            usual = unitsPerSecond(unit);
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
                throw Error::badInput(fmt::format("'{}' is not a time, with '{}' as the decimal mark. If '{}' is not "
                                                  "the column of times, name that with --time-column",
                                                  abridged(std::string(text), 60), mark_, abridged(column.name, 60)),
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

    /// True if any of the rows says so, and nothing if none says.
    std::optional<bool> verifiedIn(const std::vector<std::uint32_t>& rows) const {
        std::optional<bool> any;
        for (std::size_t i = 0; layout_.verified && i < rows.size() && any != true; ++i) {
            if (i == 0 || codeAt(*layout_.verified, rows[i]) != codeAt(*layout_.verified, rows[i - 1])) {
                any = std::max(any, CsvLayout::flagIn(layout_.at(*layout_.verified, rows[i])));
            }
        }
        return any;
    }

    /// Gives a set that was read from these rows its verification, its goal and its default.
    void completeSet(ResultSet& set, const std::vector<std::uint32_t>& rows) const {
        if (const std::optional<bool> verified = verifiedIn(rows)) {
            const std::string_view against = layout_.against ? table_.columns[*layout_.against][rows.front()] : "";
            set.verification = {*verified, againstNamed(against)};
        }
        if (objective_ && !isTimed_) {
            set.goal = set.applicable({{*objective_}});
        }
        for (Row row = 0; layout_.isDefault && !set.defaultRow && row < set.size(); ++row) {
            if (CsvLayout::flagIn(layout_.at(*layout_.isDefault, set.sourceRows[row])) == true) {
                set.defaultRow = row;
            }
        }
    }

    Status statusIn(std::size_t row, bool checked) {
        const std::string_view said = layout_.status ? table_.columns[*layout_.status][row] : "";
        const std::optional<Status> named = said.empty() || said == "ok" ? Status::Ok : statusCalled(said);
        if (!named && !std::exchange(toldOfStatus_, true)) {
            results_.warnings.push_back(
                {Location{table_.file, table_.lines[row]},
                 fmt::format("'{}' is no known status, so such rows count as failures; ok marks one that worked",
                             abridged(std::string(said), 60))});
        }
        const auto denies = [&](std::optional<std::size_t> column) {
            return column && CsvLayout::flagIn(layout_.at(*column, row)) == false;
        };
        return named == Status::Ok && (denies(layout_.correct) || (checked && denies(layout_.verified)))
                   ? Status::WrongResult
                   : named.value_or(Status::RuntimeError);
    }

    void readRows(SetCollector& sets, const Subject& subject, const std::vector<std::uint32_t>& rows) {
        std::vector<std::size_t> own;
        std::vector<std::string> names;
        for (const std::size_t column : layout_.parameters) { // Another experiment's are empty here.
            if (std::ranges::any_of(rows, [&](auto row) { return !table_.columns[column][row].empty(); })) {
                own.push_back(column);
                names.push_back(toText(cellValue(table_.columns[column].name, '.')));
            }
        }
        ResultSet::Builder& set = sets.builderFor(subject, names);
        std::vector<std::size_t> places;
        for (const std::size_t column : layout_.metrics) {
            const std::string name = toText(cellValue(table_.columns[column].name, '.'));
            places.push_back(set.metric(name == timeColumn ? "other " + name : name));
        }
        const auto numbersIn = [&](std::size_t row) {
            return std::ranges::count_if(own, [&](std::size_t column) { return !isTextAt(column, row); });
        };
        const bool checked = verifiedIn(rows) == true;
        const bool numeric = !dialect_ && 2 * numbersIn(rows.front()) > std::ssize(own) && own.size() > 1;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::size_t row = rows[i];
            for (std::size_t place = 0; place < own.size(); ++place) {
                if (i == 0 || codeAt(own[place], row) != codeAt(own[place], rows[i - 1])) {
                    set.set(place, layout_.at(own[place], row));
                }
            }
            if (numeric && isTextAt(own.back(), row) && numbersIn(row) == 0) {
                throw Error::badInput(
                    "this row has no values for the parameters; if it is a total or a note, remove it",
                    {table_.file, table_.lines[row]});
            }
            for (std::size_t metric = 0; metric < layout_.metrics.size(); ++metric) {
                set.measure(places[metric], toNumber(layout_.at(layout_.metrics[metric], row)).value_or(NAN));
            }
            const Timed& time = times_[codeAt(time_, row)];
            const Status status = statusIn(row, checked);
            set.measure(0, isTimed_ ? time.milliseconds : NAN);
            if (objective_) {
                set.measure(set.metric(objective_->column), objectiveValues_[codeAt(time_, row)]);
            }
            set.endRow(status == Status::Ok ||
                               (status == Status::WrongResult && time.status != Status::Ok && !layout_.status)
                           ? time.status
                           : status,
                       row, isTimed_);
        }
    }

    CsvTable table_;
    std::optional<CsvDialect> dialect_;
    std::size_t time_;
    char mark_;
    CsvLayout layout_;
    bool toldOfStatus_ = false;
    ImportedResults results_;
    std::vector<Timed> times_; ///< By code.
    std::optional<Objective> objective_;
    std::vector<double> objectiveValues_; ///< By code.
    bool isTimed_ = true;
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
