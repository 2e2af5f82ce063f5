#include "store/formats/csv_dialects.h"

#include "core/text.h"
#include "store/column_names.h"
#include "store/formats/readers.h"

#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

using Role = CsvColumn::Role;

/// Drops the rows for which `isResult` is false, and says so.
template <typename Test>
void leaveOutRows(CsvTable& table, CsvDialect& dialect, const char* what, Test isResult) {
    std::vector<std::size_t> kept;
    for (std::size_t row = 0; row < table.lines.size(); ++row) {
        if (isResult(row)) {
            kept.push_back(row);
        }
    }
    if (kept.size() < table.lines.size()) {
        dialect.warnings.push_back(
            {Location{table.file}, "left out: " + counted(table.lines.size() - kept.size(), what)});
        table.keepRows(kept);
    }
}

/// A list of the first of these columns that the table has, or an empty one.
std::vector<std::size_t> firstColumnOf(const CsvTable& table, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (const auto column = table.find(name)) {
            return {*column};
        }
    }
    return {};
}

/// Both tools number devices as CUDA does.
void nameCudaDevices(CsvTable& table, CsvColumn& devices) {
    devices.role = Role::Device;
    for (std::string_view& text : devices.texts) {
        if (!text.empty() && text.find_first_not_of("0123456789") == text.npos) {
            text = table.madeTexts.emplace_back(fmt::format("cuda:{}", text));
        }
    }
}

bool isNvbenchTime(const CsvColumn& column) {
    return lowerCase(column.name).ends_with("sec)");
}

/// The first benchmark's axes come before "Skipped", and its summaries after. A later benchmark adds its own at the
/// end. If the columns have been moved about, only their names tell.
Role roleInNvbench(const CsvTable& table, std::size_t column, std::size_t skipped) {
    const CsvColumn& own = table.columns[column];
    const std::string name = lowerCase(own.name);
    if (name.ends_with(" (pow2)") || column == skipped) {
        return Role::Ignored;
    }
    const bool isSummary = isNvbenchTime(own) || name.ends_with("(bytes)") ||
                           isAnyOf(name, {"samples", "noise", "bwutil", "rel iqr", "clock rate", "clock scaling"});
    const bool inOrder = std::ranges::none_of(std::span(table.columns).first(skipped), isNvbenchTime);
    if (inOrder ? column > skipped && (isSummary || (!table.lines.empty() && !own[0].empty())) : isSummary) {
        return Role::Measurement;
    }
    return isWorkloadAxis(own.name) ? Role::Size : Role::Parameter;
}

CsvDialect readNvbench(CsvTable& table) {
    CsvDialect dialect;
    const std::size_t skipped = table.find("Skipped").value();
    leaveOutRows(table, dialect, "skipped state",
                 [&](std::size_t row) { return lowerCase(std::string(table.columns[skipped][row])) != "yes"; });
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        table.columns[column].role = roleInNvbench(table, column, skipped);
    }
    table.columns[table.find("Benchmark").value()].role = Role::Kernel;
    table.columns[table.find("Device Name").value()].role = Role::DeviceName;
    nameCudaDevices(table, table.columns[table.find("Device").value()]);
    dialect.times = firstColumnOf(table, {"GPU Time (sec)", "Batch GPU (sec)", "CPU Time (sec)"});
    std::map<std::string, int> uses; // Each measurement has its own "Samples" and "Noise".
    for (CsvColumn& column : table.columns) {
        if (const int use = ++uses[column.name]; use > 1) {
            column.name += fmt::format(" {}", use);
        }
    }
    return dialect;
}

CsvDialect readOptuna(CsvTable& table) {
    CsvDialect dialect{.timesAreObjectives = true};
    const std::size_t state = table.find("state").value();
    leaveOutRows(table, dialect, "pruned or unfinished trial", [&](std::size_t row) {
        return !isAnyOf(lowerCase(std::string(table.columns[state][row])), {"pruned", "running", "waiting"});
    });
    for (std::size_t number = 0; number < table.columns.size(); ++number) {
        CsvColumn& column = table.columns[number];
        const std::string name = lowerCase(column.name);
        column.role = number == state ? Role::Status : Role::Ignored;
        if (name.starts_with("params_")) {
            column.role = Role::Parameter;
            column.name.erase(0, std::string_view("params_").size());
        } else if (name.starts_with("value")) {
            column.role = Role::Measurement;
            dialect.times.push_back(number);
        } else if (name.starts_with("user_attrs_")) {
            column.role = Role::Measurement;
        }
    }
    return dialect;
}

/// The page of details has a row for each metric of each launch. This makes it a row for each launch, as the raw page
/// is.
void turnMetricsIntoColumns(CsvTable& table) {
    const auto columnOf = [&](const char* name) -> const CsvColumn& { return table.columns[table.find(name).value()]; };
    const CsvColumn& ids = columnOf("ID");
    const CsvColumn& names = columnOf("Metric Name");
    const CsvColumn& units = columnOf("Metric Unit");
    const CsvColumn& values = columnOf("Metric Value");
    std::vector<std::size_t> firstRows;
    std::vector<CsvColumn> metrics;
    std::map<std::string, std::size_t> places;
    for (std::size_t row = 0; row < table.lines.size(); ++row) {
        if (row == 0 || ids[row] != ids[row - 1]) {
            firstRows.push_back(row);
        }
        // Each value is scaled to a unit of its own. A time keeps its unit in its cell, and the rest in their names.
        const bool isTime = names[row] == "Duration" || names[row] == "gpu__time_duration.sum";
        const std::string name =
            isTime || units[row].empty() ? std::string(names[row]) : fmt::format("{} ({})", names[row], units[row]);
        if (name.empty() || (!isTime && !places.contains(name) && places.size() >= ResultSet::maxColumns)) {
            continue;
        }
        if (places.try_emplace(name, metrics.size()).second) {
            metrics.emplace_back(name);
        }
        CsvColumn& metric = metrics[places.at(name)];
        while (metric.codes.size() + 1 < firstRows.size()) {
            metric.add("");
        }
        if (metric.codes.size() < firstRows.size()) {
            metric.add(isTime ? table.madeTexts.emplace_back(fmt::format("{} {}", values[row], units[row]))
                              : values[row]);
        }
    }
    const std::size_t perLaunch =
        std::min(table.find("Section Name").value_or(SIZE_MAX), table.find("Metric Name").value());
    table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(perLaunch), table.columns.end());
    table.keepRows(firstRows);
    for (CsvColumn& metric : metrics) {
        while (metric.codes.size() < firstRows.size()) {
            metric.add("");
        }
        table.columns.push_back(std::move(metric));
    }
}

/// "blur<32, 2>(float *)" is a variant of the kernel "blur".
void splitTemplateArguments(CsvTable& table, std::size_t kernels) {
    CsvColumn arguments("Template", Role::Parameter);
    CsvColumn names(table.columns[kernels].name, Role::Kernel);
    for (std::size_t row = 0; row < table.lines.size(); ++row) {
        const std::string_view name = table.columns[kernels][row];
        const std::size_t open = name.find('<');
        const std::size_t close = name.rfind(">(") != name.npos ? name.rfind(">(") : name.rfind('>');
        const bool isTemplate = open < name.find('(') && close != name.npos && open < close && open > 0;
        names.add(isTemplate ? name.substr(0, open) : name);
        arguments.add(isTemplate ? name.substr(open, close + 1 - open) : "");
    }
    table.columns[kernels] = std::move(names);
    table.columns.push_back(std::move(arguments));
    table.shortestWidth = SIZE_MAX; // No row of the file has that cell.
}

/// Whether launches that agree in all that has a role so far also agree in this column.
bool followsFromTheRest(const CsvTable& table, const CsvColumn& column) {
    std::map<std::vector<std::string_view>, std::string_view> seen;
    for (std::size_t row = 0; row < table.lines.size(); ++row) {
        std::vector<std::string_view> key;
        for (const CsvColumn& other : table.columns) {
            if (other.role == Role::Parameter || other.role == Role::Kernel) {
                key.push_back(other[row]);
            }
        }
        if (seen.try_emplace(std::move(key), column[row]).first->second != column[row]) {
            return false;
        }
    }
    return true;
}

CsvDialect readNsightCompute(CsvTable& table) {
    if (table.find("Metric Name") && table.find("Metric Unit") && table.find("Metric Value")) {
        turnMetricsIntoColumns(table);
    }
    const std::set<std::string> aboutTheLaunch{"id",      "process id", "process name", "host name", "kernel time",
                                               "context", "stream",     "device",       "cc",        "grid size"};
    std::size_t measurements = 0;
    for (CsvColumn& column : table.columns) {
        const bool isDetail = column.name.starts_with("device__attribute") || column.name.starts_with("breakdown:") ||
                              column.name.find(".min") != std::string::npos ||
                              column.name.find(".max") != std::string::npos;
        const bool wanted = !aboutTheLaunch.contains(lowerCase(column.name)) && !isDetail &&
                            (column.texts.size() > 1 || table.columns.size() < ResultSet::maxColumns);
        column.role = wanted && ++measurements < ResultSet::maxColumns ? Role::Measurement : Role::Ignored;
    }
    splitTemplateArguments(table, table.find("Kernel Name").value());
    if (const auto block = table.find("Block Size")) {
        table.columns[*block].role = Role::Parameter;
    }
    if (const auto grid = table.find("Grid Size"); grid && !followsFromTheRest(table, table.columns[*grid])) {
        table.columns[*grid].role = Role::Parameter;
    }
    if (const auto device = table.find("Device"); device && table.columns[*device].texts.size() > 1) {
        nameCudaDevices(table, table.columns[*device]);
    }
    return {firstColumnOf(table, {"gpu__time_duration.sum", "Duration"})};
}

struct KnownCsv {
    std::vector<std::string_view> columns; ///< That it always has.
    std::string_view prefix;               ///< Of one more.
    CsvDialect (*read)(CsvTable&);
};

const std::vector<KnownCsv>& knownCsvs() {
    static const std::vector<KnownCsv> all{
        {{"benchmark", "device", "device name", "skipped"}, "", readNvbench},
        {{"state"}, "params_", readOptuna},
        {{"id", "process id", "host name", "kernel name"}, "", readNsightCompute},
    };
    return all;
}

} // namespace

std::optional<CsvDialect> applyCsvDialect(CsvTable& table) {
    for (const KnownCsv& known : knownCsvs()) {
        const auto hasPrefix = [&](const CsvColumn& column) {
            return lowerCase(column.name).starts_with(known.prefix);
        };
        if (std::ranges::all_of(known.columns, [&](std::string_view name) { return table.find(name).has_value(); }) &&
            std::ranges::any_of(table.columns, hasPrefix)) {
            return known.read(table);
        }
    }
    return std::nullopt;
}

bool opensWithCsvDialect(std::string_view start) {
    const std::string header = lowerCase(headerLineOf(start));
    const auto holds = [&](std::string_view name) { return header.find(name) != std::string::npos; };
    return std::ranges::any_of(knownCsvs(), [&](const KnownCsv& known) {
        return std::ranges::all_of(known.columns, holds) && holds(known.prefix);
    });
}

} // namespace tutti
