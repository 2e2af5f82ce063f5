#include "trace/analysis/tables.h"

#include "core/text.h"

#include <fmt/format.h>

namespace tutti::trace {
namespace {

using Cell = Table::Cell;

} // namespace

Cell shareOf(Time part, Time whole) {
    return whole > 0 ? Cell(static_cast<double>(part) / static_cast<double>(whole)) : Cell();
}

EvidenceTable statisticsTable(const Trace& trace, const std::vector<NameStatistics>& names, bool withKinds) {
    EvidenceTable table{{{{"Name", Table::Unit::Text, "name"},
                          {"Count", Table::Unit::Count, "count"},
                          {"Total", Table::Unit::Time, "total_ns"},
                          {"Self", Table::Unit::Time, "self_ns"},
                          {"Share", Table::Unit::Share, "share"},
                          {"Median", Table::Unit::Time, "median_ns"},
                          {"Longest", Table::Unit::Time, "max_ns"}}}};
    if (withKinds) {
        table.columns.emplace_back("Kind", Table::Unit::Text, "kind");
    }
    Time all = 0;
    for (const NameStatistics& own : names) {
        addTo(all, own.self);
    }
    for (const NameStatistics& own : names) {
        table.add({own.name, own.count, own.total, own.self, shareOf(own.self, all), own.median, own.longest,
                   std::string(nameOf(own.kind))},
                  Evidence::of(trace, own.longestSlice));
    }
    return table;
}

EvidenceTable deviceTable(const Analysis& analysis) {
    EvidenceTable table{{{{"Device", Table::Unit::Text, "name"},
                          {"Busy", Table::Unit::Time, "busy_ns"},
                          {"Share", Table::Unit::Share, "utilization"},
                          {"Idle", Table::Unit::Time, "idle_ns"},
                          {"For the host", Table::Unit::Time, "idle_host_ns"},
                          {"For a copy", Table::Unit::Time, "idle_copy_ns"},
                          {"For a dependency", Table::Unit::Time, "idle_dependency_ns"},
                          {"Latency", Table::Unit::Time, "idle_latency_ns"},
                          {"No work left", Table::Unit::Time, "idle_no_work_ns"}}}};
    const Time whole = analysis.span.length();
    for (const DeviceUse& device : analysis.use.devices) {
        Table::Row row{device.name, device.busy, shareOf(device.busy, whole), whole - device.busy};
        Range longest;
        for (const DeviceUse::Idle& idle : device.idle) {
            row.emplace_back(idle.total);
            longest = std::ranges::max(longest, idle.longest, {}, &Range::length);
        }
        table.add(std::move(row), Evidence{longest.length() > 0 ? longest : analysis.span, device.track});
    }
    return table;
}

EvidenceTable copyTable(const Trace& trace, const Analysis& analysis) {
    EvidenceTable table{{{{"Copy", Table::Unit::Text, "name"},
                          {"Count", Table::Unit::Count, "count"},
                          {"Total", Table::Unit::Time, "total_ns"},
                          {"During kernels", Table::Unit::Time, "overlapped_ns"},
                          {"Overlap", Table::Unit::Share, "overlap"},
                          {"Size", Table::Unit::Bytes, "bytes"},
                          {"Bandwidth", Table::Unit::Rate, "gb_per_s"}}}};
    for (const CopyUse& copy : analysis.use.copies) {
        const std::optional<double> rate = copy.gigabytesPerSecond();
        table.add({copy.name, copy.count, copy.total, copy.overlapped, shareOf(copy.overlapped, copy.total),
                   copy.bytes > 0 ? Cell(copy.bytes) : Cell(), rate ? Cell(*rate) : Cell()},
                  Evidence::of(trace, copy.mostExposed));
    }
    return table;
}

EvidenceTable pathTable(const Trace& trace, const Analysis& analysis) {
    EvidenceTable table{{{{"Name", Table::Unit::Text, "name"},
                          {"On the path", Table::Unit::Time, "time_ns"},
                          {"Share", Table::Unit::Share, "share"},
                          {"Kind", Table::Unit::Text, "kind"}}}};
    for (const CriticalPath::Share& share : analysis.path.shares) {
        table.add(
            {share.name, share.time, shareOf(share.time, analysis.path.span.length()), std::string(nameOf(share.kind))},
            Evidence::of(trace, share.longest.slice));
    }
    return table;
}

EvidenceTable comparisonTable(const Trace& after, const Comparison& comparison) {
    EvidenceTable table{{{{"Name", Table::Unit::Text, "name"},
                          {"Count before", Table::Unit::Count, "count_before"},
                          {"Count", Table::Unit::Count, "count"},
                          {"Total before", Table::Unit::Time, "total_before_ns"},
                          {"Total", Table::Unit::Time, "total_ns"},
                          {"Change", Table::Unit::Change, "change_ns"},
                          {"Speed-up of the mean", Table::Unit::Ratio, "speedup"}}}};
    for (const KernelChange& change : comparison.kernels) {
        const auto& [name, old, now] = change;
        table.add({name, old.count, now.count, old.total, now.total, change.difference(),
                   old.count > 0 && now.count > 0 ? shareOf(old.mean(), now.mean()) : Cell()},
                  now.count > 0 ? std::optional(Evidence::of(after, now.longestSlice)) : std::nullopt);
    }
    return table;
}

std::vector<Section> sectionsOf(const Trace& trace, const Analysis& analysis) {
    std::vector<Section> sections;
    const auto add = [&sections](const char* title, std::string sentence, EvidenceTable table) {
        if (!table.rows.empty()) {
            sections.push_back({title, std::move(sentence), std::move(table)});
        }
    };
    add(analysis.computeKind == Kind::Kernel ? "Kernels" : "Slices", "",
        statisticsTable(trace, analysis.kernels(), false));
    add("Devices", "Busy time is the union of a device's kernels. Idle time is split by what it waited for.",
        deviceTable(analysis));
    if (!analysis.communication.collectives.empty()) {
        add("Ranks", describeRanks(analysis), rankTable(trace, analysis));
        add("Collectives", describeCollectives(analysis), collectiveTable(trace, analysis));
    }
    for (const auto& [title, role] : {std::pair("GPU time by operator", Role::Operator),
                                      {"GPU time by range", Role::Range},
                                      {"GPU time by Python frame", Role::Frame}}) {
        add(title, describeLaunchers(analysis, role), launcherTable(trace, analysis, role));
    }
    add("Steps", describeSteps(analysis), stepTable(analysis));
    add("Copies", describeOverlap(analysis), copyTable(trace, analysis));
    add("Critical path", describePath(analysis.path), pathTable(trace, analysis));
    return sections;
}

Table shortened(const Table& table, std::size_t rows, std::size_t nameLength) {
    Table first{table.columns};
    for (std::size_t row = 0; row < std::min(rows, table.rows.size()); ++row) {
        for (Cell& cell : first.rows.emplace_back(table.rows[row])) {
            if (auto* text = std::get_if<std::string>(&cell.value)) {
                *text = replaced(shortName(*text, nameLength), "\n", " ");
            }
        }
    }
    return first;
}

std::string describePath(const CriticalPath& path) {
    Time kernels = 0;
    Time copies = 0;
    for (const CriticalPath::Share& share : path.shares) {
        kernels += share.kind == Kind::Kernel ? share.time : 0;
        copies += share.kind == Kind::Copy ? share.time : 0;
    }
    const Time whole = path.span.length();
    std::vector<std::string> parts;
    for (const auto& [time, what] :
         {std::pair(kernels, "kernels"),
          {copies, "copies"},
          {path.working - kernels - copies, kernels + copies > 0 ? "other slices" : "slices"},
          {whole - path.working, "gaps"}}) {
        if (time > 0) {
            parts.push_back(fmt::format("{} in {}", showShare(time, whole), what));
        }
    }
    return whole == 0 ? "There is no critical path, since no slice takes time."
                      : fmt::format("The critical path is {} long: {}.{}", formatDuration(whole), join(parts, ", "),
                                    path.knowsDependencies
                                        ? ""
                                        : " With no arrows in the trace, it follows the track that ends last.");
}

std::string describeOverlap(const Analysis& analysis) {
    Time copying = 0;
    Time overlapped = 0;
    for (const DeviceUse& device : analysis.use.devices) {
        addTo(copying, device.copying);
        addTo(overlapped, device.overlapped);
    }
    return copying == 0 ? "No device spends time on copies."
                        : fmt::format("Devices copy for {}, and compute during {} of that.", formatDuration(copying),
                                      showShare(overlapped, copying));
}

} // namespace tutti::trace
