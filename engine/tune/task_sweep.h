// One task's part of a sweep: it searches, has the chosen configurations measured, stores them, and holds the finals.
#pragma once

#include "kernel/measure/measure_queue.h"
#include "search/search.h"
#include "space/search_table.h"
#include "store/result_writer.h"
#include "tune/candidates.h"
#include "tune/drift_watch.h"
#include "tune/guidance.h"
#include "tune/idle_parameters.h"
#include "tune/limit_check.h"
#include "tune/sweep.h"

namespace tutti {

class TaskSweep {
public:
    struct Context {
        MeasureQueue& queue;
        ResultWriter& writer;
        const RunControl& control;
        const Guidance& guidance;
    };

    TaskSweep(const TuningTask& task, const SweepOptions& options, Context context, SweepObserver observer);

    void run(std::optional<Nanoseconds> timeLimit);
    /// What has been done so far, also after a stop.
    DeviceOutcome outcome() const;

private:
    struct Candidate : Candidates::Candidate {
        bool reused = false;
        bool done = false;
        bool unstored = false; ///< It failed for a passing reason.
    };

    std::optional<std::size_t> budgetFor(const Enumerator& enumerator) const;
    SearchTable tableFor(const Enumerator& enumerator, std::optional<std::size_t> budget) const;
    std::optional<Row> findDefault(ConfigurationTable& table) const;
    std::size_t batch() const;
    Goal goalWithout(const MissingCounters& missing);

    void search(const ConfigurationTable& table, Search& search, profiling::Action& action);
    bool hasRoomInQueue() const;
    void enqueue(const Configuration& configuration);
    void buildRunnersUp(const ConfigurationTable& table, const Search& search);
    bool lacksCounters(const Result& result) const;
    void receive(const MeasureQueue::Done& done);
    void finish(Candidate& candidate);
    void windUp();
    void watchWidth(const Search& search);
    Costs costsToTell(const FullResult& result) const;
    void count(const Candidate& candidate);

    /// Stores what the experiment is compared with: its sources, the earlier run, and the ceilings.
    void noteComparisons();
    void reviseStoredResults();
    void submitProbe();
    void takeProbe(const Measurement& measurement);
    void markDisturbed();
    /// The stored results that the task's own space has.
    std::vector<Result> storedResults() const;
    void holdFinals();
    bool hasUsed(double shareOfTime) const { return timeLimit_ && running_.elapsed() > shareOfTime * *timeLimit_; }
    void report(SweepPhase phase);

    const TuningTask& task_;
    const SweepOptions& options_;
    Context context_;
    SweepObserver observer_;
    Experiment experiment_;
    std::optional<Candidates> candidates_;
    std::vector<std::string> counterColumns_; ///< One for each counter that can be had.
    /// The strategy is told of results in the order that it chose them, whatever the order in which they arrive. A
    /// candidate's ticket is its place in that order.
    std::vector<Result> results_;
    std::deque<Candidate> untold_;
    std::size_t submitted_ = 0; ///< How many of the untold candidates are in the queue.
    std::set<Row> builtAhead_;
    std::size_t pendingSum_ = 0;
    std::set<std::int64_t> measuredIds_;
    LimitCheck limits_{LimitCheck::Context{task_, context_.queue, context_.writer, experiment_, observer_.warning}};
    DriftWatch drift_;
    IdleParameters idle_{task_};
    std::optional<Stopwatch> probing_; ///< The time since a probe was submitted.
    DeviceOutcome outcome_;
    SweepProgress progress_;
    Stopwatch sinceFirst_;
    Nanoseconds paused_{}; ///< The pauses since the first measurement.
    Stopwatch running_;
    std::optional<Nanoseconds> timeLimit_;
};

} // namespace tutti
