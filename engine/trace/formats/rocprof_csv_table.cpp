#include "trace/formats/rocprof_csv_table.h"

#include "core/csv_records.h"
#include "core/text.h"

#include <cctype>
#include <charconv>

namespace tutti::trace {
namespace {

/// In lower case, and with letters only. Of two for one column, the first counts.
constexpr std::pair<std::string_view, RocprofColumn> rocprofColumnNames[] = {
    {"guid", RocprofColumn::Guid},
    {"starttimestamp", RocprofColumn::Start},
    {"endtimestamp", RocprofColumn::End},
    {"kernelname", RocprofColumn::KernelName},
    {"function", RocprofColumn::Function},
    {"direction", RocprofColumn::Direction},
    {"domain", RocprofColumn::Domain},
    {"processid", RocprofColumn::Process},
    {"pid", RocprofColumn::Process},
    {"threadid", RocprofColumn::Thread},
    {"tid", RocprofColumn::Thread},
    {"correlationid", RocprofColumn::Correlation},
    {"agentid", RocprofColumn::Agent},
    {"gpuid", RocprofColumn::Agent},
    {"queueid", RocprofColumn::Queue},
    {"streamid", RocprofColumn::Stream},
    {"dispatchid", RocprofColumn::Dispatch},
    {"gridsizex", RocprofColumn::GridX},
    {"gridsize", RocprofColumn::GridX},
    {"gridsizey", RocprofColumn::GridY},
    {"gridsizez", RocprofColumn::GridZ},
    {"workgroupsizex", RocprofColumn::WorkgroupX},
    {"workgroupsize", RocprofColumn::WorkgroupX},
    {"workgroupsizey", RocprofColumn::WorkgroupY},
    {"workgroupsizez", RocprofColumn::WorkgroupZ},
    {"vgprcount", RocprofColumn::VectorRegisters},
    {"accumvgprcount", RocprofColumn::AccumulationRegisters},
    {"sgprcount", RocprofColumn::ScalarRegisters},
    {"groupsegmentsize", RocprofColumn::LocalBytes},
    {"ldsblocksize", RocprofColumn::LocalBytes},
    {"privatesegmentsize", RocprofColumn::ScratchBytes},
    {"scratchsize", RocprofColumn::ScratchBytes},
    {"countername", RocprofColumn::CounterName},
    {"countervalue", RocprofColumn::CounterValue},
    {"sourceagentid", RocprofColumn::Source},
    {"destinationagentid", RocprofColumn::Destination},
    {"bytes", RocprofColumn::Bytes},
    {"size", RocprofColumn::Bytes},
    {"logicalnodeid", RocprofColumn::AgentNumber},
    {"agenttype", RocprofColumn::AgentType},
    {"productname", RocprofColumn::Product},
    {"cucount", RocprofColumn::ComputeUnits}};

std::string lettersOf(std::string_view cell) {
    std::string letters;
    for (const unsigned char letter : cell.substr(0, 64)) {
        if (std::isalpha(letter) != 0) {
            letters += static_cast<char>(std::tolower(letter));
        }
    }
    return letters;
}

bool isDecimalDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

std::optional<std::int64_t> plainInteger(std::string_view text) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// "256.0" without its decimals, if they are all 0.
std::string_view withoutZeroDecimals(std::string_view text) {
    const std::size_t mark = text.find_last_not_of('0');
    return mark != text.npos && (text[mark] == '.' || text[mark] == ',') ? text.substr(0, mark) : text;
}

/// Such as "65,536" or "5 000 000", with any one mark between the groups.
std::optional<std::int64_t> groupedInteger(std::string_view text) {
    const std::size_t first = std::ranges::find_if_not(text, isDecimalDigit) - text.begin();
    const std::string_view rest = text.substr(first);
    const std::string_view mark = rest.substr(0, std::ranges::find_if(rest, isDecimalDigit) - rest.begin());
    if (first < 1 || first > 3 || mark.empty() || mark.size() > 3 || rest.size() % (mark.size() + 3) != 0) {
        return plainInteger(text);
    }
    std::string digits(text.substr(0, first));
    for (std::size_t at = 0; at < rest.size(); at += mark.size() + 3) {
        if (!rest.substr(at).starts_with(mark)) {
            return std::nullopt;
        }
        digits += rest.substr(at + mark.size(), 3);
    }
    return plainInteger(digits);
}

/// rocprofv3 does not double the quotes in a name. Its other cells hold no separator, so the name is what lies between.
void restoreName(RocprofRow& row, std::string_view raw) {
    const RocprofHeader& header = row.header;
    const std::size_t place =
        std::min(header.placeOf(RocprofColumn::KernelName), header.placeOf(RocprofColumn::Function));
    if (place == SIZE_MAX || row.cells.size() < header.width) {
        return;
    }
    for (std::size_t before = 0; before < place; ++before) {
        raw.remove_prefix(raw.find(header.separator) + 1);
    }
    for (std::size_t after = place + 1; after < header.width; ++after) {
        raw = raw.substr(0, raw.rfind(header.separator));
    }
    if (raw.size() > 1 && raw.starts_with('"') && raw.ends_with('"')) {
        const auto first = row.cells.begin() + static_cast<std::ptrdiff_t>(place);
        row.cells.erase(first, first + static_cast<std::ptrdiff_t>(row.cells.size() - header.width));
        row.cells[place] = raw.substr(1, raw.size() - 2);
    }
}

} // namespace

std::optional<RocprofHeader> RocprofHeader::of(const std::vector<std::string_view>& cells, char separator) {
    std::vector<std::string> names(cells.size());
    std::ranges::transform(cells, names.begin(), lettersOf);
    RocprofHeader header{.separator = separator, .width = cells.size()};
    header.places.fill(SIZE_MAX);
    for (const auto& [name, column] : rocprofColumnNames) {
        const auto found = std::ranges::find(names, name);
        if (found != names.end() && !header.has(column)) {
            header.places[static_cast<std::size_t>(column)] = found - names.begin();
        }
    }
    const bool timed = header.has(RocprofColumn::Start) && header.has(RocprofColumn::End);
    if (timed && header.has(RocprofColumn::KernelName)) {
        header.holds = header.has(RocprofColumn::CounterName) ? Holds::Counters : Holds::Kernels;
    } else if (timed && header.has(RocprofColumn::Direction)) {
        header.holds = Holds::Copies;
    } else if (timed && header.has(RocprofColumn::Function)) {
        header.holds = Holds::Calls;
    } else if (header.has(RocprofColumn::Correlation) &&
               (timed ? header.has(RocprofColumn::WorkgroupX) || header.has(RocprofColumn::Domain)
                      : header.has(RocprofColumn::KernelName) || header.has(RocprofColumn::Function) ||
                            header.has(RocprofColumn::Direction))) {
        header.holds = Holds::TooLittle;
    } else if (!header.has(RocprofColumn::AgentNumber) || !header.has(RocprofColumn::AgentType)) {
        return std::nullopt;
    }
    return header;
}

std::optional<RocprofHeader> RocprofHeader::find(std::string_view text) {
    constexpr int mostLines = 100;
    constexpr std::size_t mostBytes = 1 << 16;
    text = text.substr(0, mostBytes);
    text = text.substr(0, text.find('\0')); // A binary format can hold any text.
    // Each line is tried alone, so that a quote in a title cannot hide the header.
    for (int line = 1; line <= mostLines && !text.empty(); ++line) {
        const std::string_view own = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(own.size());
        text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
        for (const char separator : {',', ';', '\t', '|'}) {
            std::string copy(own);
            CsvRecords::Cells cells;
            CsvRecords(copy, separator).next(cells);
            if (std::optional<RocprofHeader> header = of(cells, separator)) {
                header->line = line;
                return header;
            }
        }
    }
    return std::nullopt;
}

const char* RocprofHeader::lacking() const {
    if (!has(RocprofColumn::Start) || !has(RocprofColumn::End)) {
        return has(RocprofColumn::Start) ? "End_Timestamp" : "Start_Timestamp";
    }
    return has(RocprofColumn::Domain) ? "Function" : "Kernel_Name";
}

std::string_view RocprofRow::text(RocprofColumn column) const {
    return header.placeOf(column) < cells.size() ? cells[header.placeOf(column)] : std::string_view();
}

std::optional<std::int64_t> RocprofRow::number(RocprofColumn column) const {
    const std::string_view cell = text(column);
    if (const std::optional<std::int64_t> plain = plainInteger(cell); plain || cell.empty()) {
        return plain;
    }
    if (const std::size_t exponent = cell.find_first_of("eE"); exponent != cell.npos) {
        const std::optional<Time> value = parseTime(replaced(std::string(cell), ",", "."), Unit::Nanosecond);
        // A spreadsheet keeps 15 digits, which lose a few nanoseconds at most.
        const auto digits = std::ranges::count_if(cell.substr(0, exponent), isDecimalDigit);
        if (value && (column == RocprofColumn::Start || column == RocprofColumn::End) && digits < 15 &&
            digits < std::ssize(std::to_string(*value))) {
            throw Error::badInput(
                fmt::format("the time stamp {} has lost its last digits, as happens when a spreadsheet saves it. Open "
                            "the file that rocprofv3 wrote, or format the column as whole numbers before saving",
                            cell),
                {"", line});
        }
        return value;
    }
    // "256.000" could be thousands. It has decimals if the time stamp has, which is too long to leave a doubt.
    const bool hasDecimals = !groupedInteger(text(RocprofColumn::Start));
    const std::optional<std::int64_t> grouped = groupedInteger(hasDecimals ? withoutZeroDecimals(cell) : cell);
    return grouped ? grouped : groupedInteger(withoutZeroDecimals(cell));
}

int forEachRocprofRow(Input& input, const RocprofHeader& header, const std::function<void(const RocprofRow&)>& take) {
    RocprofRow row{header};
    std::string text;
    bool more = input.readInto(text, mebibyte);
    std::size_t used = 0;
    for (int line = 1; line <= header.line; ++line) {
        used = std::min(text.size(), text.find_first_of("\r\n", used));
        used = std::min(text.size(), used + (text.compare(used, 2, "\r\n") == 0 ? 2 : 1));
    }
    std::int64_t linesBefore = header.line;
    const auto lineOf = [&](const CsvRecords& records) {
        return static_cast<int>(std::min<std::int64_t>(linesBefore + records.line(), INT32_MAX));
    };
    for (std::string unquoted;;) {
        text.erase(0, used);
        more = more && input.readInto(text, std::clamp(text.size(), mebibyte, 32 * mebibyte));
        unquoted = text;
        CsvRecords records(unquoted, header.separator);
        while (records.next(row.cells)) {
            const std::string_view raw =
                std::string_view(text).substr(records.place().data() - unquoted.data(), records.place().size());
            const bool reachesEnd = raw.end() == std::string_view(text).end();
            if (reachesEnd && more) { // The rest of it may follow.
                break;
            }
            row.line = lineOf(records);
            row.isLast = reachesEnd && !raw.ends_with('\n') && !raw.ends_with('\r');
            const std::string_view start = row.text(RocprofColumn::Start);
            // Files that were joined have several headers.
            const bool mayBeHeader = start.empty() || !isDecimalDigit(start[0]);
            if (const auto next = mayBeHeader ? RocprofHeader::of(row.cells, header.separator) : std::nullopt) {
                row.header = *next;
            } else if (!row.cells[0].starts_with('#')) {
                if (records.hadStrayQuote()) {
                    restoreName(row, raw);
                }
                take(row);
            }
        }
        if (!more) {
            return records.unclosed() ? lineOf(records) : 0;
        }
        // The last record is read again, with what follows it.
        used = records.place().data() - unquoted.data();
        linesBefore += std::max(records.line(), 1) - 1;
        input.limitEvent(text.size() - used, static_cast<int>(std::min<std::int64_t>(linesBefore + 1, INT32_MAX)));
    }
}

} // namespace tutti::trace
