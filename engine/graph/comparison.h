// What came of running a project's graph: once, or several times under each of several policies.
#pragma once

#include "core/fields.h"
#include "core/table.h"
#include "graph/applied_plan.h"
#include "graph/graph_plan.h"
#include "graph/run_events.h"
#include "store/speed_up.h"
#include "store/verification.h"
#include "trace/trace.h"

#include <tutti/runtime.hpp>

namespace tutti {

/// Times count from its first submission.
struct GraphRun {
    std::vector<runtime::Record> tasks;
    RunEvents events;
    Nanoseconds makespan{};
    std::uint64_t bytesMoved = 0;
    std::optional<bool> verified;
    /// The first failure, or the first wrong element.
    std::string complaint;
    Against against = Against::Unknown;

    std::size_t countIn(profiling::State state) const;
    bool finished() const { return countIn(profiling::Completed) == tasks.size() && (complaint.empty() || verified); }
    bool succeeded() const { return finished() && verified != false; }
    /// "verified: matches a serial run" or the like, "unverified", "wrong", "failed" or "stopped".
    std::string verdict() const;
    std::vector<std::size_t> tasksPerDevice(std::size_t devices) const;

    template <typename Archive>
    void serialize(Archive& archive) {
        PackedRecords packed = Archive::is_saving::value ? PackedRecords::of(tasks) : PackedRecords();
        archive(packed, events, makespan, bytesMoved, verified, complaint, against);
        if constexpr (Archive::is_loading::value) {
            tasks = packed.unpacked();
        }
    }
};

struct PolicyRuns {
    std::string policy;
    std::vector<Nanoseconds> makespans; ///< In the order run.
    GraphRun shown;                     ///< One that went wrong, or else the median: of two in the middle, the faster.

    /// "220 tasks in 9.1 ms under heft, verified".
    std::string describe() const;
    RepeatedTime repeatedTime() const { return {shown.makespan, makespans}; }
    Nanoseconds least() const { return std::ranges::min(makespans); }
    Nanoseconds most() const { return std::ranges::max(makespans); }

    TUTTI_FIELDS(policy, makespans, shown)
};

/// The form in which one of a kernel's implementations ran, at one size on one device.
struct KernelChoice {
    std::size_t use = 0;
    std::size_t device = 0;
    std::string variant;
    std::string subject; ///< "blur, n=1024".
    std::string configuration;
    Nanoseconds tunedTime{};   ///< 0 unless it is a winner.
    Nanoseconds defaultTime{}; ///< In the same sweep, or 0.
    std::string source;        ///< Its hash.
    Json details;              ///< For its slices: its launch, its resources and its device.
    std::string gain;          ///< Of a winner over the default, with its interval.

    TUTTI_FIELDS(use, device, variant, subject, configuration, tunedTime, defaultTime, source, details, gain)
};

/// What the graph's baseline took.
struct BaselineRuns {
    std::string name; ///< Of the variants that ran.
    std::string device;
    Nanoseconds makespan{};
    std::vector<Nanoseconds> makespans;

    /// The runs' speed over the baseline's.
    SpeedUp shareOf(const PolicyRuns& runs) const { return SpeedUp::of({makespan, makespans}, runs.repeatedTime()); }
    /// "82% of the speed of cuSOLVER, which takes 34.7 ms on cuda:0".
    std::string describe(const PolicyRuns& runs) const;

    TUTTI_FIELDS(name, device, makespan, makespans)
};

struct GraphComparison {
    std::vector<DeviceInfo> devices;
    std::vector<PolicyRuns> policies;
    /// The longest chain of tasks, each at the best time that was seen for its kind. No policy can beat it.
    Nanoseconds criticalPath{};
    /// The untimed runs in which `heft` learnt the kernels' times.
    std::size_t learningRuns = 0;
    bool stopped = false;
    std::vector<KernelChoice> choices;
    std::optional<AppliedPlan> plan;
    /// Those that change the times, other than the devices and the policy. It is only for comparing.
    std::string options;
    std::optional<BaselineRuns> baseline;

    /// How many of the choices are winners.
    std::size_t tunedKernels() const;
    bool succeeded() const;
    /// Among those that succeeded, the one with the lowest median.
    const PolicyRuns* best() const;
    /// The other policies whose makespans cannot be told from the best's.
    std::vector<std::string> tiedWithBest() const;
    /// "heft is the fastest, at 9.1 ms", or "heft, at 9.1 ms, is in a tie with ftf". There must be a best.
    std::string describeBest() const;

    TUTTI_FIELDS(devices, policies, criticalPath, learningRuns, stopped, choices, plan, options, baseline)
};

/// For the cache and for the report's program. Only the same build of Tutti can load it.
void saveComparison(const GraphComparison& comparison, const Path& file);
GraphComparison loadComparison(const Path& file);

/// With several policies, each has its own tracks, and all begin at 0.
/// Only a single run with `counters` has those of the waiting tasks and of memory.
trace::Trace traceOf(const GraphComparison& comparison, bool counters = true);
/// In such a trace: a task's slice under one of the policies, and the policy and task that a slice belongs to.
trace::SliceRef sliceOfTask(const trace::Trace& trace, const GraphComparison& comparison, std::size_t policy,
                            std::size_t task);
std::optional<std::pair<std::size_t, std::size_t>>
taskOfSlice(const trace::Trace& trace, const GraphComparison& comparison, trace::SliceRef slice);
/// Emits a run's events again. `prefix` goes before the devices' names.
void replayRun(const GraphRun& run, const std::vector<DeviceInfo>& devices, profiling::Profiler& profiler,
               const std::string& prefix = {}, bool counters = true);

/// The comparison as people read it, with a header.
Table tableOf(const GraphComparison& comparison);

} // namespace tutti
