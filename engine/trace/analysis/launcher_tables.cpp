// The tables and sentences about GPU time by what the user wrote.
#include "core/statistics.h"
#include "core/text.h"
#include "trace/analysis/tables.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti::trace {
namespace {

struct RoleWords {
    const char* title;
    const char* plural;
    const char* howToRecord;
};

RoleWords wordsFor(Role role) {
    if (role == Role::Operator) {
        return {"Operator", "Operators", "PyTorch's profiler records them, and their shapes with record_shapes=True."};
    }
    return role == Role::Range
               ? RoleWords{"Range", "Ranges", "Mark ranges with NVTX, ROCTx or record_function()."}
               : RoleWords{"Python frame", "Python frames", "PyTorch's profiler records them with with_stack=True."};
}

} // namespace

EvidenceTable launcherTable(const Trace& trace, const Analysis& analysis, Role role) {
    EvidenceTable table{{{{wordsFor(role).title, Table::Unit::Text, "name"},
                          {"Calls", Table::Unit::Count, "calls"},
                          {"Kernels", Table::Unit::Count, "kernels"},
                          {"GPU time", Table::Unit::Time, "total_ns"},
                          {"Self", Table::Unit::Time, "self_ns"},
                          {"Share", Table::Unit::Share, "share"}}}};
    if (role == Role::Operator) {
        table.addColumns({{"TFLOP/s", Table::Unit::Figure, "tflops"}, {"Shapes", Table::Unit::Text, "shapes"}});
    }
    for (const LauncherTime& row : analysis.gpuTime.of(role)) {
        const std::optional<double> rate = row.teraflops();
        table.add({trace.families[row.family].name, std::max(1L, std::lround(row.calls)), row.work.count,
                   row.work.total, row.self, shareOf(row.work.total, analysis.gpuTime.total),
                   rate ? Table::Cell(parseNumber(fmt::format("{:.4g}", *rate)).value_or(0)) : Table::Cell(),
                   row.shapes},
                  Evidence::of(trace, row.work.longestSlice));
    }
    return table;
}

EvidenceTable stepTable(const Analysis& analysis) {
    EvidenceTable table{{{{"Step", Table::Unit::Text, "name"},
                          {"Length", Table::Unit::Time, "length_ns"},
                          {"Kernels", Table::Unit::Count, "kernels"},
                          {"GPU time", Table::Unit::Time, "total_ns"},
                          {"Share", Table::Unit::Share, "share"},
                          {"Phase", Table::Unit::Text, "phase"}}}};
    for (const Step& step : analysis.steps) {
        table.add({step.name, step.range.length(), step.work.count, step.work.total,
                   shareOf(step.work.total, analysis.gpuTime.total), step.isStartUp ? "start-up" : "steady"},
                  Evidence{step.range});
    }
    return table;
}

std::string describeLaunchers(const Analysis& analysis, Role role) {
    const RoleWords words = wordsFor(role);
    Time launched = 0;
    Time multiplying = 0;
    double work = 0;
    for (const LauncherTime& row : analysis.gpuTime.of(role)) {
        addTo(launched, row.self);
        if (const std::optional<double> rate = row.teraflops()) {
            addTo(multiplying, row.self);
            work += *rate * static_cast<double>(row.self);
        }
    }
    if (analysis.gpuTime.of(role).empty()) {
        return fmt::format("{} launch no kernel or copy here. {}", words.plural, words.howToRecord);
    }
    std::string sentence =
        fmt::format("{} launch {} of the {} in kernels and copies.", words.plural,
                    showShare(launched, analysis.gpuTime.total), formatDuration(analysis.gpuTime.total));
    if (multiplying > 0) {
        sentence +=
            fmt::format(" Matrix products take {}, at {:.1f} TFLOP/s.", showShare(multiplying, analysis.gpuTime.total),
                        work / static_cast<double>(multiplying));
    }
    return sentence;
}

std::string describeSteps(const Analysis& analysis) {
    std::vector<Time> lengths;
    for (const Step& step : analysis.steps) {
        if (!step.isStartUp) {
            lengths.push_back(step.range.length());
        }
    }
    if (analysis.steps.empty()) {
        return "No step repeats here. Mark steps with the profiler's step(), or with ranges that are named \"step\".";
    }
    const bool areMarked = analysis.steps.front().isMarked;
    const std::string noun = areMarked ? "step" : "round";
    std::vector<std::string> parts;
    if (const std::size_t early = analysis.steps.size() - lengths.size(); early > 0) {
        parts.push_back(counted(early, noun) + " of start-up");
    }
    if (!lengths.empty()) {
        parts.push_back(fmt::format("{} {} {}", counted(lengths.size(), "steady " + noun),
                                    lengths.size() == 1 ? "of" : "with a median of", formatDuration(median(lengths))));
    }
    return fmt::format("{}{}.",
                       areMarked ? "" : "No steps are marked, but the kernels repeat: ", join(parts, ", and "));
}

std::string describeStartUp(const Analysis& analysis) {
    const Time before = analysis.findingsSpan.start - analysis.span.start;
    const Time after = analysis.span.end - analysis.findingsSpan.end;
    std::vector<std::string> parts;
    if (before > 0) {
        parts.push_back(formatDuration(before) + " of start-up");
    }
    if (after > 0) {
        parts.push_back(formatDuration(after) + " after the last step");
    }
    return parts.empty() || analysis.findingsSpan.length() == 0
               ? std::string()
               : fmt::format("The findings are about the {} of steady state, and leave out {}.",
                             formatDuration(analysis.findingsSpan.length()), join(parts, " and "));
}

} // namespace tutti::trace
