#include "trace/analysis/analysis.h"

#include "core/lists.h"

#include <fmt/format.h>

namespace tutti::trace {

std::vector<NameStatistics> Analysis::kernels() const {
    return thoseWhere(names, [this](const auto& own) { return own.kind == computeKind; });
}

Analysis analyse(const Trace& trace, const std::stop_token& stop) {
    const Topology topology(trace);
    Analysis analysis{trace.span, topology.computeKind(), statisticsOf(trace, allTime, stop),
                      utilisationOf(trace, topology, stop), criticalPathOf(trace, topology, stop)};
    analysis.findings = findLosses(trace, analysis);
    return analysis;
}

Comparison compare(const Analysis& before, const Analysis& after) {
    std::map<std::string, KernelChange> changes;
    for (const auto& [analysis, side] : {std::pair(&before, &KernelChange::before), {&after, &KernelChange::after}}) {
        for (NameStatistics& kernel : analysis->kernels()) {
            KernelChange& change = changes[kernel.name];
            change.name = kernel.name;
            change.*side = std::move(kernel);
        }
    }
    Comparison comparison{before.span.length(), after.span.length()};
    for (auto& [name, change] : changes) {
        comparison.kernels.push_back(std::move(change));
    }
    std::ranges::stable_sort(comparison.kernels, std::greater(),
                             [](const KernelChange& change) { return std::abs(change.difference()); });
    return comparison;
}

std::string Comparison::sentence() const {
    const std::string whole = fmt::format("The trace takes {}, where the baseline takes {}.",
                                          formatDuration(lengthAfter), formatDuration(lengthBefore));
    if (kernels.empty() || kernels[0].difference() == 0) {
        return whole + " No kernel's total has changed.";
    }
    return fmt::format("{} The largest change is in {}, which takes {} {}.", whole, shortName(kernels[0].name),
                       formatDuration(std::abs(kernels[0].difference())),
                       kernels[0].difference() > 0 ? "more" : "less");
}

std::string showShare(Time part, Time whole) {
    const double percent = whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0.0;
    return percent > 0 && percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", percent);
}

std::string shortName(std::string_view name, std::size_t limit) {
    name.remove_prefix(name.starts_with("void ") ? 5 : 0);
    if (name.size() <= limit) {
        return std::string(name);
    }
    while (limit > 0 && (name[limit] & 0xc0) == 0x80) {
        --limit;
    }
    return std::string(name.substr(0, limit)) + "…";
}

} // namespace tutti::trace
