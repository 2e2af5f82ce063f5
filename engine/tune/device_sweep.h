// One device's part of a sweep: search, compile ahead, measure in order, store, and confirm the finalists.
#pragma once

#include "search/search.h"
#include "store/result_writer.h"
#include "tune/compile_pool.h"
#include "tune/measurer.h"
#include "tune/sweep.h"

namespace tutti {

class DeviceSweep {
public:
    struct Services {
        Measurer& measurer;
        CompilePool& pool;
        ResultWriter& writer;
        const RunControl& control;
    };

    DeviceSweep(const TuningTask& task, const SweepOptions& options, Services services, SweepObserver observer);

    void run();
    /// What has been done so far, also after a stop.
    DeviceOutcome outcome() const;

private:
    /// A configuration on its way: either its result is known, or it is being compiled.
    struct Candidate {
        FullResult result;
        bool reused = false;
        Launch launch;
        std::shared_future<Compiled> compiled;
    };

    ConfigurationTable listSpace() const;
    std::optional<Row> findDefault(const ConfigurationTable& table) const;
    void begin(const ConfigurationTable& table, std::optional<Row> defaultRow, std::size_t budget);
    void search(const ConfigurationTable& table, Search& search);
    Candidate lookUpOrCompile(const Configuration& configuration);
    std::shared_future<Compiled> compile(const KernelSource& source, KernelSpec spec);
    Variant buildReference();
    Measurement measure(const Candidate& candidate);
    void measureAndSave(Candidate& candidate);
    void noteLimit(Candidate& candidate) const;
    void record(const Candidate& candidate, Nanoseconds took);

    std::vector<std::size_t> finalists() const;
    void confirm(const std::vector<std::size_t>& finalists);
    void report(SweepPhase phase);

    const TuningTask& task_;
    const SweepOptions& options_;
    Services services_;
    SweepObserver observer_;
    Experiment experiment_;
    std::optional<KernelSpec> reference_;
    std::shared_future<Compiled> compiledReference_;
    std::vector<Result> results_;
    DeviceOutcome outcome_;
    SweepProgress progress_;
    Nanoseconds measuring_{};
};

} // namespace tutti
