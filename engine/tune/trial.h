// Runs chosen configurations, outside any search. Nothing is stored.
#pragma once

#include "core/run_control.h"
#include "kernel/plan/task.h"

namespace tutti {

struct Trials {
    Experiment experiment; ///< It has only the conditions and the check.
    std::vector<FullResult> results;
    std::map<std::string, std::string> missingCounters; ///< With the reason for each.
};

struct TrialOptions {
    std::size_t rounds = 1;            ///< The configurations take turns.
    std::vector<std::string> counters; ///< Beside the task's own.
};

/// It keeps one of this machine's devices open from one task to the next.
class TrialRunner {
public:
    /// `folder` is where the tasks' relative paths start.
    TrialRunner(std::string device, Path folder, const RunControl& control);
    TrialRunner(const TrialRunner&) = delete;
    TrialRunner& operator=(const TrialRunner&) = delete;
    ~TrialRunner();

    /// Each is verified and timed as in a sweep.
    Trials run(const TuningTask& task, const std::vector<Configuration>& configurations,
               const TrialOptions& options = {});
    /// By the argument's place, the answer that each verified output is compared with. Refuses one that proves nothing.
    std::map<std::size_t, std::string> rightAnswers(const TuningTask& task);

private:
    struct OpenDevice;

    OpenDevice& openFor(const TuningTask& task);

    std::string device_;
    Path folder_;
    const RunControl& control_;
    std::unique_ptr<OpenDevice> open_;
};

/// Whether this machine has that model of device under that id.
bool isDeviceHere(const DeviceInfo& device, const std::stop_token& stop);

} // namespace tutti
