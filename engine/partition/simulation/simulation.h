// A scenario simulated under its own policy, or under all of them.
#pragma once

#include "partition/simulation/assessment.h"
#include "plugin/plugin.h"

namespace tutti {

struct SimulationRequest {
    /// The plugins that the scenario may name as its policy.
    std::vector<Plugin> plugins;
    /// How much of a History to keep. 0 for none.
    std::size_t historyLimit = 0;
    std::stop_token stop;
    std::function<void(double)> progress;
};

/// Enough for a picture.
constexpr std::size_t pictureHistoryLimit = 400'000;
constexpr std::size_t mostTracedWorkgroups = 10'000'000;

struct Simulation {
    partition::Scenario scenario;
    partition::Layout layout;
    partition::Outcome outcome;
    std::optional<partition::Assessment> assessment; ///< Nothing after a deadlock.
    std::optional<partition::History> history;

    static Simulation of(partition::Scenario scenario, const SimulationRequest& request);
    /// Simulates it in a layout that need not be the policy's own, such as one that a driver granted.
    static Simulation of(partition::Scenario scenario, partition::Layout layout, const SimulationRequest& request);
};

/// Simulates it anew, keeping every workgroup. Refuses a scenario that has too many.
trace::Trace traceOf(const partition::Scenario& scenario, SimulationRequest request);

struct PolicyOutcome {
    std::string policy;
    partition::Scheduling scheduling = partition::Scheduling::Latency;
    std::optional<partition::Assessment> assessment;
    std::string problem; ///< Why it has none.
};

/// Simulates it under each of Tutti's policies and of the plugins, with each kind of workgroup scheduling.
std::vector<PolicyOutcome> comparePolicies(partition::Scenario scenario, const SimulationRequest& request);

} // namespace tutti
