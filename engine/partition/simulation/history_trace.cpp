// Turns a history into a trace.
#include "core/lists.h"
#include "partition/simulation/history.h"
#include "trace/building/builder.h"

#include <fmt/format.h>

namespace tutti::partition {
namespace {

using trace::TraceBuilder;

/// Stretches in which the CU is blocked, or its workgroups all wait at pipes.
void addWaits(TraceBuilder& builder, trace::TrackId track, const Scenario& scenario, const std::vector<Phase>& phases,
              Time end) {
    const auto waitIn = [&](const Phase& phase) -> std::string {
        const auto waits = [](const Resident& resident) { return resident.stalled == resident.count; };
        return phase.blocked() ? "hand-over to " + scenario.kernels[phase.owner].name
               : !phase.residents.empty() && std::ranges::all_of(phase.residents, waits) ? "stalled at a pipe"
                                                                                         : "";
    };
    for (auto phase = phases.begin(); phase != phases.end();) {
        const std::string wait = waitIn(*phase);
        const auto next = std::find_if(phase, phases.end(), [&](const Phase& one) { return waitIn(one) != wait; });
        if (!wait.empty()) {
            builder.addSlice(builder.group(track, "waits"), {.start = phase->start,
                                                             .end = next != phases.end() ? next->start : end,
                                                             .label = builder.label(wait, "annotation")});
        }
        phase = next;
    }
}

void addCounter(TraceBuilder& builder, trace::TrackId track, const std::string& name, const Steps& steps) {
    TraceBuilder::Series& series = builder.series(track, name);
    for (const auto& [time, value] : steps) {
        series.set(time, value);
    }
}

} // namespace

trace::Trace traceOf(const Scenario& scenario, const Layout& layout, const History& history, Time end) {
    TraceBuilder builder("Simulation", scenario.file);
    builder.reach(0);
    builder.reach(end);
    std::vector<trace::LabelId> labels =
        listOf(scenario.kernels, [&](const Kernel& kernel) { return builder.label(kernel.name, "kernel"); });
    std::vector<trace::TrackId> parents;
    for (const Domain& domain : layout.domains) {
        parents.push_back(builder.addTrack(trace::Trace::root, domain.name));
        for (std::size_t unit = domain.first; unit < domain.first + domain.count; ++unit) {
            const trace::TrackId track = builder.addTrack(parents.back(), fmt::format("CU {}", unit));
            TraceBuilder::Group& group = builder.group(track);
            for (const Stay& stay : history.stays[unit]) {
                for (std::uint32_t one = 0; one < stay.count; ++one) {
                    builder.addSlice(group, {.start = stay.start, .end = stay.end, .label = labels[stay.kernel]});
                }
            }
            addWaits(builder, track, scenario, history.phases[unit], end);
        }
    }
    const auto parentOf = [&](std::size_t kernel) { return parents[layout.kernels[kernel].domain]; };
    const std::vector<Steps> allocation = history.allocation(scenario, layout);
    for (std::size_t kernel = 0; kernel < allocation.size(); ++kernel) {
        const Kernel& own = scenario.kernels[kernel];
        builder.addInstant(parentOf(kernel), own.arrival, builder.label(own.name + " arrives", "arrival"));
        addCounter(builder, parentOf(kernel), "CUs of " + own.name, allocation[kernel]);
    }
    for (std::size_t pipe = 0; pipe < history.fills.size(); ++pipe) {
        addCounter(builder, parentOf(scenario.pipes[pipe].to), "packets in " + scenario.pipes[pipe].name,
                   history.fills[pipe]);
    }
    return std::move(builder).finish();
}

} // namespace tutti::partition
