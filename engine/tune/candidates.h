// A task with its data loaded. It turns configurations into orders, and measurements into results.
#pragma once

#include "kernel/measure/measure_request.h"
#include "kernel/measure/measurement.h"
#include "kernel/plan/task.h"

namespace tutti {

class StagedCode;

class Candidates {
public:
    /// A configuration on its way.
    struct Candidate {
        FullResult result;
        std::optional<KernelSpec> spec; ///< Nothing if it has no valid launch.
    };

    /// The stage may be null.
    Candidates(const TuningTask& task, const StagedCode* stage, const std::stop_token& stop);

    /// Its data lasts as long as this does.
    const MeasureSetup& assignment() const { return setup_; }
    /// What must be the same for a result to be reused.
    Json conditions() const;

    Candidate describe(const Configuration& configuration) const;
    /// Of a candidate that has a spec.
    MeasureRequest requestFor(const Candidate& candidate) const;
    void add(Candidate& candidate, const Measurement& measurement, const DeviceInfo& device) const;
    /// Whether a stored result is of what the candidate would build and launch now, under the present checks.
    static bool stillHolds(const FullResult& stored, const Candidate& candidate, const Path& folder);

private:
    VariantSource pieceOf(const KernelSpec& spec) const;

    const TuningTask& task_;
    const StagedCode* stage_;
    LoadedArguments arguments_;
    Configuration base_;
    MeasureSetup setup_;
};

} // namespace tutti
