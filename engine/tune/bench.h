// Takes a task's configurations from source to a verified measurement on one device.
#pragma once

#include "tune/compile_pool.h"
#include "tune/measurer.h"
#include "tune/task.h"

namespace tutti {

class Bench {
public:
    /// A configuration on its way.
    struct Candidate {
        FullResult result;
        std::optional<KernelSpec> spec; ///< Nothing if it has no valid launch.
        std::shared_future<Compiled> compiled;
    };

    /// Loads the arguments' data, and sets the measurer up for the task.
    Bench(const TuningTask& task, Measurer& measurer, CompilePool& pool, const RunControl& control);
    Bench(const Bench&) = delete;
    Bench& operator=(const Bench&) = delete;

    /// What must be the same for a result to be reused.
    Json conditions() const;

    Candidate describe(const Configuration& configuration) const;
    void startCompiling(Candidate& candidate);
    /// Adds samples to the candidate's result, or makes that a failure.
    void measure(Candidate& candidate);

private:
    void startReference();
    Variant awaitReference();
    Measurement run(Candidate& candidate, profiling::Action& action);
    std::string nameOf(const Candidate& candidate) const;
    /// Runs the reference on the host, and gives its outputs to the device as the expected values.
    void consultHost(std::vector<ArgumentSpec>& arguments);

    const TuningTask& task_;
    Measurer& measurer_;
    CompilePool& pool_;
    const RunControl& control_;
    LoadedArguments arguments_;
    Configuration base_;
    std::uint64_t measurements_ = 0;
    std::uint64_t lastMeasurement_ = 0; ///< Its action.
    std::optional<KernelSpec> reference_;
    std::shared_future<Compiled> compiledReference_;
    std::map<std::size_t, MemoryFile> hostAnswers_; ///< By the argument's place.
};

} // namespace tutti
