#include "store/formats/csv_table.h"

#include "core/csv_records.h"
#include "core/run_control.h"
#include "core/text.h"
#include "store/column_names.h"
#include "store/formats/readers.h"
#include "trace/simdjson.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

using Cells = CsvRecords::Cells;

bool looksNumeric(std::string_view cell) {
    return cell.find_first_not_of("0123456789+-.,eE ") == cell.npos && cell.find_first_of("0123456789") != cell.npos;
}

/// Whether a row under a header gives its columns' units, as "-, KB, [ms]" does.
bool isRowOfUnits(const Cells& cells, const Cells& above) {
    const auto isUnit = [](std::string_view cell) {
        const std::vector<std::string> words = wordsOfHeading(std::string(cell));
        return words.size() == 1 && unitsPerSecond(words[0]);
    };
    for (std::size_t column = 0; column < std::min(cells.size(), above.size()); ++column) {
        if (isUnit(cells[column]) && TimeHeading::of(std::string(above[column]))) {
            return std::ranges::none_of(cells, looksNumeric);
        }
    }
    return false;
}

struct HeaderGuess {
    char separator = 0;
    int line = 0;
    /// Whether it is over numbers, whether it names a time, and how many names it has.
    std::tuple<bool, bool, std::ptrdiff_t> merit;
    std::string names;
};

/// The header is the widest row of words near the top that stands over a row of about its width.
HeaderGuess findHeader(std::string_view text) {
    constexpr std::size_t mostRows = 100;
    HeaderGuess best;
    for (const char separator : {'\t', ';', ',', '|'}) {
        std::string start(text.substr(0, mebibyte));
        CsvRecords records(start, separator);
        std::vector<std::pair<int, Cells>> rows;
        for (Cells cells; rows.size() < mostRows && records.next(cells);) {
            if (cells.size() > 1) {
                rows.emplace_back(records.line(), cells);
            }
        }
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const Cells& cells = rows[row].second;
            const auto names = std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty(); });
            if (names < 2 || std::ranges::any_of(cells, looksNumeric) ||
                (row > 0 && isRowOfUnits(cells, rows[row - 1].second))) {
                continue;
            }
            const auto isData = [&](const auto& later) {
                return 4 * std::ssize(later.second) >= 3 * names && std::ranges::any_of(later.second, looksNumeric);
            };
            const auto isTime = [](std::string_view cell) { return TimeHeading::of(std::string(cell)).has_value(); };
            const std::tuple merit(std::ranges::any_of(std::span(rows).subspan(row + 1), isData),
                                   std::ranges::any_of(cells, isTime), names);
            // A title may be as wide as the header below it, but then it is not straight over the numbers.
            const bool nearer = merit == best.merit && separator == best.separator && row > 0 &&
                                rows[row - 1].first == best.line && std::get<1>(merit);
            if (merit > best.merit || nearer) {
                best = {separator, rows[row].first, merit, fmt::format("{}", fmt::join(cells, ","))};
            }
        }
    }
    return best;
}

} // namespace

void CsvColumn::add(std::string_view text) {
    constexpr std::size_t mostShared = 8192;
    if (!codes.empty() && texts[codes.back()] == text) {
        codes.push_back(codes.back());
        return;
    }
    const auto bucketOf = [this](std::string_view wanted) -> std::uint32_t& {
        for (std::size_t hash = std::hash<std::string_view>()(wanted);; ++hash) {
            std::uint32_t& bucket = buckets_[hash & (buckets_.size() - 1)];
            if (bucket == 0 || texts[bucket - 1] == wanted) {
                return bucket;
            }
        }
    };
    std::uint32_t& bucket = bucketOf(text);
    codes.push_back(bucket != 0 ? bucket - 1 : texts.size());
    if (bucket != 0) {
        return;
    }
    texts.push_back(text);
    if (texts.size() > mostShared) {
        return;
    }
    bucket = texts.size();
    if (4 * texts.size() > buckets_.size()) {
        buckets_.assign(2 * buckets_.size(), 0);
        for (std::uint32_t code = 0; code < texts.size(); ++code) {
            bucketOf(texts[code]) = code + 1;
        }
    }
}

CsvTable CsvTable::parse(std::string& text, const std::string& file, const std::stop_token& stop) {
    const HeaderGuess guess = findHeader(text);
    if (guess.separator == 0) {
        throw Error::badInput(trimmed(text.substr(0, 4096)).empty()
                                  ? "it is empty"
                                  : "it is not a database of results, nor JSON, and as a CSV it lacks a header: a row "
                                    "of names for the parameters and the time, parted by commas, semicolons or tabs",
                              {file});
    }
    CsvTable table{file, guess.separator, guess.line};
    CsvRecords records(text, guess.separator);
    Cells header;
    while (records.next(header) && records.line() < guess.line) {
    }
    if (header.size() > CsvRecords::mostCells) {
        throw Error::badInput(fmt::format("it has more than the limit of {}", counted(CsvRecords::mostCells, "column")),
                              {file, guess.line});
    }
    for (const std::string_view name : header) {
        if (!simdjson::validate_utf8(name)) {
            throw Error::badInput("this line is not in UTF-8; save the file as UTF-8", {file, guess.line});
        }
        table.columns.emplace_back(std::string(name));
    }
    for (Cells cells; records.next(cells);) {
        while (cells.size() > header.size() && cells.back().empty()) {
            cells.pop_back();
        }
        const bool marked = cells[0].starts_with('#') && !header[0].starts_with('#');
        if (cells == header || (marked && (cells.size() < header.size() || cells[0].starts_with("# ") ||
                                           looksNumeric(cells[0].substr(1))))) {
            continue; // Files that were joined, or a comment.
        }
        if (cells.size() > header.size()) {
            throw Error::badInput(
                fmt::format("this row has {} cells, and the header on line {} has {}{}", cells.size(), guess.line,
                            header.size(),
                            guess.separator == ',' ? ". A decimal comma needs quotes, or another separator" : ""),
                {file, records.line()});
        }
        if (table.lines.empty() && isRowOfUnits(cells, header)) {
            for (std::size_t column = 0; column < cells.size(); ++column) {
                table.columns[column].unit = cells[column];
            }
            continue;
        }
        if (cells.size() < table.shortestWidth) {
            table.shortestWidth = cells.size();
            table.shortestRow = table.lines.size();
        }
        if (table.lines.size() % 65536 == 0) {
            throwIfStopped(stop);
        }
        if (table.lines.size() * header.size() > 2 * ResultSet::maxMeasurements) {
            throw Error::badInput(
                fmt::format("it has more than the limit of {} cells", withThousands(2 * ResultSet::maxMeasurements)),
                {file});
        }
        cells.resize(header.size());
        for (std::size_t column = 0; column < cells.size(); ++column) {
            table.columns[column].add(cells[column]);
        }
        table.lines.push_back(records.line());
    }
    if (records.unclosed()) {
        throw Error::badInput("a quote in this row is never closed", {file, records.line()});
    }
    return table;
}

std::optional<std::size_t> CsvTable::find(std::string_view name) const {
    const std::string wanted = lowerCase(std::string(name));
    const auto found = std::ranges::find(columns, wanted, [](const CsvColumn& one) { return lowerCase(one.name); });
    return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

void CsvTable::keepRows(const std::vector<std::size_t>& rows) {
    for (CsvColumn& column : columns) {
        CsvColumn fewer(column.name, column.role);
        fewer.unit = column.unit;
        std::ranges::for_each(rows, [&](std::size_t row) { fewer.add(column[row]); });
        column = std::move(fewer);
    }
    std::ranges::transform(rows, lines.begin(), [this](std::size_t row) { return lines[row]; });
    lines.resize(rows.size());
    shortestRow = std::ranges::find(rows, shortestRow) - rows.begin();
    if (shortestRow >= rows.size()) {
        shortestWidth = SIZE_MAX;
    }
}

Location CsvTable::placeOfText(const CsvColumn& column, std::size_t code) const {
    return {file, lines[std::ranges::find(column.codes, code) - column.codes.begin()]};
}

std::optional<TimeHeading> TimeHeading::of(const std::string& name) {
    const std::vector<std::string> words = wordsOfHeading(name);
    TimeHeading heading{true};
    bool saysTime = false;
    for (const std::string& word : words) {
        if (isAnyOf(word, {"compile", "compilation", "build", "verification", "benchmark", "strategy", "framework",
                           "tuning", "stamp", "date", "std", "stddev", "stdev", "per"})) {
            return std::nullopt;
        }
        if (isAnyOf(word, {"time", "runtime", "duration", "elapsed", "latency", "walltime"})) {
            saysTime = true;
        } else if (const auto unit = unitsPerSecond(word)) {
            heading.perSecond = unit;
        } else if (word != "in") {
            heading.plain = false;
        }
    }
    // Without the word, "GB/s" is a rate, and a lone "S" a parameter.
    const bool byUnit = heading.perSecond && unitsPerSecond(words.back()) && words.back() != "s";
    heading.plain = heading.plain && saysTime;
    return saysTime || byUnit ? std::optional(heading) : std::nullopt;
}

std::string headerLineOf(std::string_view start) {
    HeaderGuess guess = findHeader(start);
    return std::get<0>(guess.merit) ? std::move(guess.names) : std::string();
}

bool hasTableOfTimes(std::string_view start) {
    const auto [overNumbers, namesTime, names] = findHeader(start).merit;
    return overNumbers && namesTime && start.substr(0, 4096).find(" = ") == start.npos;
}

} // namespace tutti
