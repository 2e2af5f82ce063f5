// Explains a winner: the one call behind `tutti explain` and the window's Explain.
#pragma once

#include "core/run_control.h"
#include "store/explanation.h"
#include "store/summary.h"
#include "tune/stored_task.h"

namespace tutti {

struct ExplainRequest {
    Path database;
    ExperimentChoice choice; ///< Of those that it allows, the one that was swept last is explained.
    bool withCounters = true;
};

struct Explained {
    Summary summary;
    Explanation explanation;
};

struct StoredWinner {
    Experiment experiment;
    Result result;
};

/// Nothing if no such experiment has a winner, or if the kernel has been edited since.
std::optional<StoredWinner> storedWinner(const Project& project, const ExplainRequest& request);

/// Measures the winner and its neighbours in turns, with counters, and reads their machine code. If the device is not
/// here, the stored results serve. The explanation is stored with the experiment.
Explained explainWinner(const Project& project, const ExplainRequest& request, const RunControl& control,
                        const std::function<void(const std::string&)>& progress);

} // namespace tutti
