#include "trace/analysis/tables.h"

#include "core/sizes.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::trace {
namespace {

using Format = Table::Format;
using Cell = Table::Cell;

Cell shareOf(Time part, Time whole) {
    return whole > 0 ? Cell(static_cast<double>(part) / static_cast<double>(whole)) : Cell();
}

Cell countOf(std::size_t count) {
    return static_cast<std::int64_t>(count);
}

} // namespace

std::string Table::text(std::size_t row, std::size_t column) const {
    const Cell& cell = rows[row].cells[column];
    if (std::holds_alternative<std::monostate>(cell)) {
        return "–";
    }
    switch (columns[column].format) {
    case Format::Text:
        return std::get<std::string>(cell);
    case Format::Count:
        return withThousands(std::get<std::int64_t>(cell));
    case Format::Time:
        return showTime(std::get<Time>(cell));
    case Format::Change:
        return (std::get<Time>(cell) > 0 ? "+" : "") + showTime(std::get<Time>(cell));
    case Format::Share:
        return fmt::format("{:.1f}%", 100 * std::get<double>(cell));
    case Format::Bytes:
        return formatBytes(std::get<double>(cell));
    case Format::Rate:
        return fmt::format("{:.4g} GB/s", std::get<double>(cell));
    default:
        return fmt::format("{:.2f}×", std::get<double>(cell));
    }
}

Table statisticsTable(const Trace& trace, const std::vector<NameStatistics>& names, bool withKinds) {
    Table table{{{"Name", "name", Format::Text},
                 {"Count", "count", Format::Count},
                 {"Total", "total_ns", Format::Time},
                 {"Self", "self_ns", Format::Time},
                 {"Share", "share", Format::Share},
                 {"Median", "median_ns", Format::Time},
                 {"Longest", "max_ns", Format::Time}}};
    Time all = 0;
    for (const NameStatistics& own : names) {
        addTo(all, own.self);
    }
    for (const NameStatistics& own : names) {
        table.rows.push_back(
            {{own.name, countOf(own.count), own.total, own.self, shareOf(own.self, all), own.median, own.longest},
             Evidence::of(trace, own.longestSlice)});
        if (withKinds) {
            table.rows.back().cells.emplace_back(std::string(nameOf(own.kind)));
        }
    }
    if (withKinds) {
        table.columns.push_back({"Kind", "kind", Format::Text});
    }
    return table;
}

Table deviceTable(const Analysis& analysis) {
    Table table{{{"Device", "name", Format::Text},
                 {"Busy", "busy_ns", Format::Time},
                 {"Share", "utilization", Format::Share},
                 {"Idle", "idle_ns", Format::Time},
                 {"For the host", "idle_host_ns", Format::Time},
                 {"For a copy", "idle_copy_ns", Format::Time},
                 {"For a dependency", "idle_dependency_ns", Format::Time},
                 {"Latency", "idle_latency_ns", Format::Time},
                 {"No work left", "idle_no_work_ns", Format::Time}}};
    const Time whole = analysis.span.length();
    for (const DeviceUse& device : analysis.use.devices) {
        Table::Row row{{device.name, device.busy, shareOf(device.busy, whole), whole - device.busy}};
        Range longest;
        for (const DeviceUse::Idle& idle : device.idle) {
            row.cells.emplace_back(idle.total);
            longest = std::ranges::max(longest, idle.longest, {}, &Range::length);
        }
        row.evidence = {longest.length() > 0 ? longest : analysis.span, device.track};
        table.rows.push_back(std::move(row));
    }
    return table;
}

Table copyTable(const Trace& trace, const Analysis& analysis) {
    Table table{{{"Copy", "name", Format::Text},
                 {"Count", "count", Format::Count},
                 {"Total", "total_ns", Format::Time},
                 {"During kernels", "overlapped_ns", Format::Time},
                 {"Overlap", "overlap", Format::Share},
                 {"Size", "bytes", Format::Bytes},
                 {"Bandwidth", "gb_per_s", Format::Rate}}};
    for (const CopyUse& copy : analysis.use.copies) {
        const std::optional<double> rate = copy.gigabytesPerSecond();
        table.rows.push_back(
            {{copy.name, countOf(copy.count), copy.total, copy.overlapped, shareOf(copy.overlapped, copy.total),
              copy.bytes > 0 ? Cell(copy.bytes) : Cell(), rate ? Cell(*rate) : Cell()},
             Evidence::of(trace, copy.mostExposed)});
    }
    return table;
}

Table pathTable(const Trace& trace, const Analysis& analysis) {
    Table table{{{"Name", "name", Format::Text},
                 {"On the path", "time_ns", Format::Time},
                 {"Share", "share", Format::Share},
                 {"Kind", "kind", Format::Text}}};
    for (const CriticalPath::Share& share : analysis.path.shares) {
        table.rows.push_back({{share.name, share.time, shareOf(share.time, analysis.path.span.length()),
                               std::string(nameOf(share.kind))},
                              Evidence::of(trace, share.longest.slice)});
    }
    return table;
}

Table comparisonTable(const Trace& after, const Comparison& comparison) {
    Table table{{{"Name", "name", Format::Text},
                 {"Count before", "count_before", Format::Count},
                 {"Count", "count", Format::Count},
                 {"Total before", "total_before_ns", Format::Time},
                 {"Total", "total_ns", Format::Time},
                 {"Change", "change_ns", Format::Change},
                 {"Speed-up of the mean", "speedup", Format::Ratio}}};
    for (const KernelChange& change : comparison.kernels) {
        const auto& [name, old, now] = change;
        table.rows.push_back({{name, countOf(old.count), countOf(now.count), old.total, now.total, change.difference(),
                               old.count > 0 && now.count > 0 ? shareOf(old.mean(), now.mean()) : Cell()},
                              now.count > 0 ? std::optional(Evidence::of(after, now.longestSlice)) : std::nullopt});
    }
    return table;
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
                      : fmt::format("The critical path is {} long: {}.{}", showTime(whole), join(parts, ", "),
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
                        : fmt::format("Devices copy for {}, and compute during {} of that.", showTime(copying),
                                      showShare(overlapped, copying));
}

} // namespace tutti::trace
