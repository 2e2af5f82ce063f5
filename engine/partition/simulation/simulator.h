// Simulates a scenario, workgroup by workgroup. docs/partitions.md has the rules.
#pragma once

#include "core/fields.h"
#include "partition/simulation/balancer.h"
#include "partition/simulation/history.h"

#include <stop_token>

namespace tutti::partition {

/// One launch of a kernel.
struct Run {
    Time ready = 0; ///< It had arrived, and all that it waits for had ended.
    Time start = 0;
    Time end = 0;

    TUTTI_FIELDS(ready, start, end)
};

struct PipeOutcome {
    /// Summed over workgroups.
    Time writersStalled = 0;
    Time readersStalled = 0;
    std::int64_t highestFill = 0;
    double meanFill = 0;
};

struct Outcome {
    Time makespan = 0;
    double utilization = 0;
    std::vector<std::vector<Run>> runs; ///< By kernel, those that ended.
    std::vector<PipeOutcome> pipes;
    std::size_t handOvers = 0;
    Time blocked = 0; ///< Summed over CUs.
    /// Who waits for whom, if the kernels came to a halt at `makespan`.
    std::string deadlock;
};

struct SimulationOptions {
    QuotaRule rule;
    History* history = nullptr;
    std::stop_token stop;
    /// Told now and then the share that is done.
    std::function<void(double)> progress;
};

Outcome simulate(const Scenario& scenario, const Layout& layout, const SimulationOptions& options = {});

} // namespace tutti::partition
