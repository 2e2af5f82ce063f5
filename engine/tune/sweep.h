// A sweep: searches a space on each of several devices at once, and stores every result as it arrives.
#pragma once

#include "core/run_control.h"
#include "device/backends.h"
#include "kernel/plan/task.h"
#include "store/eligibility.h"
#include "store/summary.h"

#include <tutti/profiling.hpp>

namespace tutti {

class StagedCode;
class MpiJob;

/// Which of the project's results from other devices and sizes guide a search.
enum class OwnPriors {
    First, ///< Those that there were when it first ran with this seed and goal, so that a rerun repeats its choices.
    Latest,
    None
};

struct SweepOptions {
    std::vector<std::string> devices;
    Path folder; ///< Where the tasks' relative paths start.
    Path database;
    std::string strategy = "auto";
    std::vector<Path> plugins; ///< Strategies, beside those that are installed.
    std::vector<Path> priors;  ///< Files of results.
    OwnPriors ownPriors = OwnPriors::First;
    std::vector<Path> recorded;        ///< Files whose results count as the project's own.
    std::optional<std::size_t> budget; ///< Else each task's own or, for an exhaustive search, the whole space.
    std::uint64_t seed = 0;
    unsigned compileJobs = 0;             ///< 0 is one for each core.
    std::optional<Nanoseconds> timeLimit; ///< For the whole sweep. A device's sizes share it equally.
    bool retryFailed = false;
    bool remeasure = false;                  ///< Stored results that the strategy asks for get new samples.
    profiling::Profiler* profiler = nullptr; ///< It hears of each compilation, measurement, launch, upload and buffer.
    std::size_t batch = 0;             ///< How many configurations the strategy keeps in flight. 0 leaves that to it.
    const StagedCode* stage = nullptr; ///< Code that was compiled beforehand. Nothing else is then compiled.
    /// An MPI job's ranks, which do the measuring. Each of `devices` is then an id, a back end or "all".
    MpiJob* mpiJob = nullptr;
    std::function<bool(const DeviceInfo&)> suits; ///< Which of the ranks' devices can run the kernel.
    std::vector<std::string> settings;            ///< Each NAME=VALUE that the tasks were planned with.
    /// Stored results that these lack are passed over from now on. A task's own space may be narrowed by a setting.
    PresentSpaces spaces;
    /// What is wrong with the kernel's graph when it runs in a configuration. A winner must have no such fault.
    std::function<std::optional<std::string>(const Experiment&, const Configuration&)> faultInGraph;
    CompilerIs compiler = CompilerIs::Needed; ///< The device's own.
};

enum class SweepPhase { Preparing, Searching, Confirming, Finished };

struct SweepProgress {
    SweepPhase phase = SweepPhase::Preparing; ///< Of the device that is furthest behind.
    std::size_t done = 0;
    std::size_t total = 0;
    std::size_t failed = 0;
    std::optional<Nanoseconds> best;
    std::optional<Nanoseconds> timeLeft;

    /// "12 of 40, 1 failed, about 9 s left", or the phase.
    std::string describe() const;
};

/// Called from the sweep's threads, one call at a time.
struct SweepObserver {
    std::function<void(const SweepProgress&)> progress;
    std::function<void(const Warning&)> warning;
};

struct DeviceOutcome {
    /// Its counts are of the configurations that this sweep asked for. Its winner is the best of all that are stored.
    Summary summary;
    std::size_t measured = 0;
    std::size_t reused = 0;
    std::string firstFailure; ///< Its configuration and log.
    bool outOfTime = false;
    std::size_t priors = 0;     ///< How many guided it.
    std::size_t remeasured = 0; ///< After the search, since they were disturbed or came from release 0.1.0.
};

struct SweepOutcome {
    std::vector<DeviceOutcome> devices; ///< One for each size on each.
    bool stopped = false;

    std::size_t measured() const;
    std::size_t reused() const;
};

/// Gives each device its tasks, one for each size. Spaces depend on the devices' limits, so they cannot be made
/// earlier.
using SweepPlanner = std::function<std::vector<std::vector<TuningTask>>(const std::vector<DeviceInfo>&)>;

/// An error on one device stops the others through `control`, and is thrown when they have ended. A stop
/// throws Stopped only if no task has begun.
SweepOutcome sweep(const SweepOptions& options, const SweepPlanner& plan, RunControl& control,
                   const SweepObserver& observer = {});

} // namespace tutti
