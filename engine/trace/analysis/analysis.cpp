#include "trace/analysis/analysis.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "trace/analysis/findings.h"
#include "trace/analysis/straggler.h"

#include <fmt/format.h>

namespace tutti::trace {

std::vector<NameStatistics> Analysis::kernels() const {
    return thoseWhere(names, [this](const auto& own) { return own.kind == computeKind; });
}

Analyser::Analyser(const Trace& trace, const std::stop_token& stop)
    : trace_(trace), topology_(trace), utilisation_(trace, topology_, stop), launches_(trace, topology_, stop),
      collectives_(trace, topology_, stop), steps_(trace, topology_, stop) {}

Analysis Analyser::measure(Range range, const std::stop_token& stop) const {
    Analysis analysis{clipped(range, trace_.span), topology_.computeKind()};
    // A profiler's own markers lie outside the span, and are listed with the whole trace.
    analysis.names = statisticsOf(trace_, analysis.span == trace_.span ? allTime : analysis.span, stop);
    analysis.use = utilisation_.within(analysis.span, stop);
    analysis.communication = collectives_.within(analysis.span);
    analysis.communication.slowest = findStraggler(trace_, topology_, analysis);
    analysis.gpuTime = gpuTimeOf(trace_, launches_, analysis.span, stop);
    analysis.steps = steps_.within(analysis.span);
    return analysis;
}

void Analyser::explain(Analysis& analysis, StartUp startUp, const std::stop_token& stop) const {
    const auto addPath = [&](Analysis& own) {
        own.path = criticalPathOf(trace_, topology_, collectives_, own.span, stop);
    };
    analysis.findingsSpan = startUp == StartUp::LeftOut ? steps_.steadyPartOf(analysis.span) : analysis.span;
    if (analysis.findingsSpan == analysis.span) {
        addPath(analysis);
        analysis.findings = findLosses(*this, analysis, analysis.span == trace_.span ? "the trace" : "the range");
        return;
    }
    Analysis steady = measure(analysis.findingsSpan, stop);
    forEachInParallel(2, [&](std::size_t which) { addPath(which == 0 ? analysis : steady); });
    analysis.findings = findLosses(*this, steady, "the steady state");
}

Analysis analyse(const Trace& trace, Range range, StartUp startUp, const std::stop_token& stop) {
    const Analyser analyser(trace, stop);
    Analysis analysis = analyser.measure(range, stop);
    analyser.explain(analysis, startUp, stop);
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
    const auto continuesCharacter = [name](std::size_t at) { return at < name.size() && (name[at] & 0xc0) == 0x80; };
    std::size_t head = limit - limit * 2 / 5;
    std::size_t tail = name.size() - limit * 2 / 5;
    while (head > 0 && continuesCharacter(head)) {
        --head;
    }
    while (continuesCharacter(tail)) {
        ++tail;
    }
    return std::string(name.substr(0, head)).append("…").append(name.substr(tail));
}

} // namespace tutti::trace
