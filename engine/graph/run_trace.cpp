// Turns runs' events back into a trace.
#include "graph/comparison.h"
#include "runtime/machine.h"
#include "trace/profiling/recording.h"

namespace tutti {

namespace {

std::string trackPrefixOf(const GraphComparison& comparison, const PolicyRuns& runs) {
    return comparison.policies.size() > 1 ? runs.policy + " · " : "";
}

/// Whether the lane is on the device that ran the task.
bool ranOn(const trace::Trace& trace, trace::LaneId lane, const GraphComparison& comparison, const PolicyRuns& runs,
           const runtime::Record& task) {
    const trace::Track& device = trace.tracks[trace.tracks[trace.lanes[lane].track].parent];
    return task.device && device.name == trackPrefixOf(comparison, runs) + comparison.devices[*task.device].id;
}

} // namespace

void replayRun(const GraphRun& run, const std::vector<DeviceInfo>& devices, profiling::Profiler& profiler,
               const std::string& prefix, bool counters) {
    std::vector<profiling::DeviceId> ids{profiling::host};
    profiler.nameQueue(profiling::host, 0, "Program");
    for (const DeviceInfo& device : devices) {
        ids.push_back(profiler.device(prefix + device.id));
    }
    const std::uint64_t base = profiler.newAction() << 40; // Each run numbered its actions from 1.
    std::unordered_map<std::uint64_t, std::vector<std::uint64_t>> awaited;
    bool isFirst = true;
    run.events.forEach(run.tasks, [&](const RunEvent& one) {
        const bool starts = std::exchange(isFirst, false);
        profiling::Event event = one.event;
        const bool waits = (event.state & (profiling::OnHold | profiling::PendingInputs | profiling::Schedulable)) != 0;
        std::vector<std::uint64_t>& after = awaited[event.action];
        std::ranges::transform(one.after, std::back_inserter(after),
                               [base](std::uint64_t action) { return action + base; });
        if (!counters && (waits || event.what() == profiling::Allocations)) {
            return;
        }
        if (event.device != profiling::host && !waits) {
            profiler.nameQueue(ids.at(event.device), event.queue, tasks::nameOfQueue(event.queue));
        }
        // The policies' submissions would overlap.
        if (!prefix.empty() && event.device == profiling::host && event.user == 0) {
            if (starts) {
                profiler.emitEvent({.operation = event.operation, .name = "start", .time = 1});
            }
            return;
        }
        event.device = ids.at(event.device);
        event.copy.source = ids.at(event.copy.source);
        event.copy.destination = ids.at(event.copy.destination);
        event.action += base;
        event.name = profiler.intern(one.name);
        event.time = std::max<std::int64_t>(event.time, 1); // 0 would ask for the present.
        event.after = after;
        event.details = one.details;
        profiler.emitEvent(event);
        awaited.erase(one.event.action);
    });
}

trace::Trace traceOf(const GraphComparison& comparison, bool counters) {
    profiling::Profiler profiler;
    profiling::Recorder recorder(profiler);
    for (const PolicyRuns& runs : comparison.policies) {
        replayRun(runs.shown, comparison.devices, profiler, trackPrefixOf(comparison, runs),
                  counters && comparison.policies.size() == 1);
    }
    return finishRecording(recorder);
}

trace::SliceRef sliceOfTask(const trace::Trace& trace, const GraphComparison& comparison, std::size_t policy,
                            std::size_t task) {
    const PolicyRuns& runs = comparison.policies[policy];
    const runtime::Record& record = runs.shown.tasks[task];
    for (trace::LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const auto& slices = trace.lanes[lane].slices;
        const auto found = std::ranges::lower_bound(slices, record.started, {}, &trace::Slice::start);
        if (found != slices.end() && found->start == record.started && ranOn(trace, lane, comparison, runs, record)) {
            return trace.refOf(lane, *found);
        }
    }
    return {};
}

std::optional<std::pair<std::size_t, std::size_t>>
taskOfSlice(const trace::Trace& trace, const GraphComparison& comparison, trace::SliceRef slice) {
    const Json details = Json::parse(trace.details[trace[slice].details], nullptr, false);
    const std::size_t task = (details.is_object() ? details.value("user", std::size_t{0}) : 0) - 1;
    for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
        const PolicyRuns& runs = comparison.policies[policy];
        if (task < runs.shown.tasks.size() && ranOn(trace, slice.lane, comparison, runs, runs.shown.tasks[task])) {
            return std::pair(policy, task);
        }
    }
    return std::nullopt;
}

} // namespace tutti
