// One task's part of a sweep: search, compile ahead, measure in order, store, and confirm the finalists.
#pragma once

#include "search/search.h"
#include "space/search_table.h"
#include "store/result_writer.h"
#include "tune/bench.h"
#include "tune/guidance.h"

namespace tutti {

class DeviceSweep {
public:
    struct Services {
        Measurer& measurer;
        CompilePool& pool;
        ResultWriter& writer;
        const RunControl& control;
        const Guidance& guidance;
    };

    DeviceSweep(const TuningTask& task, const SweepOptions& options, Services services, SweepObserver observer);

    void run(std::optional<Nanoseconds> timeLimit);
    /// What has been done so far, also after a stop.
    DeviceOutcome outcome() const;

private:
    struct Candidate : Bench::Candidate {
        bool reused = false;
    };

    std::optional<std::size_t> budgetFor(const Enumerator& enumerator) const;
    std::optional<Row> findDefault(ConfigurationTable& table) const;
    void search(Bench& bench, const ConfigurationTable& table, Search& search, profiling::Action& action);
    Candidate lookUpOrCompile(Bench& bench, const Configuration& configuration);
    Costs costsToTell(const FullResult& result) const;
    void notePath(const SearchPath& path);
    void record(const Candidate& candidate, Nanoseconds took);

    std::vector<std::size_t> finalists() const;
    void confirm(Bench& bench, const std::vector<std::size_t>& finalists);
    bool hasUsed(double shareOfTime) const { return timeLimit_ && running_.elapsed() > shareOfTime * *timeLimit_; }
    void report(SweepPhase phase);

    const TuningTask& task_;
    const SweepOptions& options_;
    Services services_;
    SweepObserver observer_;
    Experiment experiment_;
    std::vector<Result> results_;
    DeviceOutcome outcome_;
    SweepProgress progress_;
    Nanoseconds measuring_{};
    Stopwatch running_;
    std::optional<Nanoseconds> timeLimit_;
};

} // namespace tutti
