// Runs chosen configurations, outside any search. Nothing is stored.
#pragma once

#include "core/run_control.h"
#include "kernel/plan/task.h"

namespace tutti {

struct Trials {
    Experiment experiment; ///< It has only the conditions and the check.
    std::vector<FullResult> results;
};

/// Each is verified and timed as in a sweep. `folder` is where the task's relative paths start.
Trials runTrials(const TuningTask& task, const std::string& device, const Path& folder,
                 const std::vector<Configuration>& configurations, const RunControl& control);

/// By the argument's place, the answer that each verified output is compared with. Refuses one that proves nothing.
std::map<std::size_t, std::string> rightAnswersOf(const TuningTask& task, const std::string& device, const Path& folder,
                                                  const RunControl& control);

} // namespace tutti
