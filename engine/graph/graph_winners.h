// Finds the configuration in which a graph should run each kernel.
#pragma once

#include "kernel/plan/task.h"
#include "project/project.h"
#include "store/result_reader.h"
#include "store/summary.h"

namespace tutti {

class GraphWinners {
public:
    /// A database that cannot be read is a warning, and has no winners.
    GraphWinners(const Project& project, std::function<void(const Warning&)> warn);

    /// The results for this code, arguments and reference at this size, on this device or else on one like it. A part
    /// has its whole's. Nothing unless they have a winner under the last sweep's goal and the project's limits.
    std::optional<Summary> find(const TuningTask& task, const DeviceInfo& device, const std::stop_token& stop) const;

private:
    /// Among the results that are still in the space, and would still be built and launched as they were.
    std::optional<Summary> summarise(Experiment experiment, const TuningTask& task) const;

    std::function<void(const Warning&)> warn_;
    Path database_;
    std::optional<ResultReader> reader_;
    std::vector<Experiment> experiments_;
};

} // namespace tutti
