// Turns a task's configurations into requests for a measure queue, and its measurements into results.
#pragma once

#include "kernel/measure/measure_queue.h"

namespace tutti {

class StagedCode;

class Candidates {
public:
    /// A configuration on its way.
    struct Candidate {
        FullResult result;
        std::optional<KernelSpec> spec; ///< Nothing if it has no valid launch.
        bool isBaseline = false;
    };

    /// The stage may be null.
    Candidates(const TuningTask& task, const StagedCode* stage, const std::stop_token& stop);

    /// Tells a queue of the task.
    TaskFacts begin(MeasureQueue& queue) const { return queue.begin(setup_, files_); }
    /// Whether the requests that are out hold so much data that no more should be made for now.
    bool isFull() const { return arguments_.isFull(); }
    /// What must be the same for a result to be reused.
    Json conditions() const;

    Candidate describe(const Configuration& configuration) const;
    /// These two are for a task that has a baseline. The identity changes whenever its time could.
    Candidate describeBaseline() const;
    std::string baselineIdentity() const;
    /// What its request is called.
    std::string nameFor(const Candidate& candidate) const;
    /// Of a candidate that has a spec.
    MeasureRequest requestFor(const Candidate& candidate);
    void add(Candidate& candidate, const Measurement& measurement, const DeviceInfo& device) const;
    /// Whether a stored result is of what the candidate would build and launch now, under the present checks.
    static bool stillHolds(const FullResult& stored, const Candidate& candidate, const Path& folder);

private:
    VariantSource sourceOf(const KernelSpec& spec) const;

    const TuningTask& task_;
    const StagedCode* stage_;
    LoadedArguments arguments_;
    Configuration base_;
    MeasureSetup setup_;
    MeasureFiles files_;
};

} // namespace tutti
