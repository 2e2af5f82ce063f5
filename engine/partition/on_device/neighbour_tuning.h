// Tunes one of a scenario's kernels for the kernels beside it: searches its parameters and the split of CUs together.
//
// Each configuration is verified as in a sweep, calibrated, and given its best plan by the simulator. Only the most
// promising pairs then run beside the real neighbours, and what is measured there decides.
#pragma once

#include "partition/on_device/device_session.h"
#include "partition/planner.h"

namespace tutti {

struct NeighbourRequest {
    std::size_t kernel = 0;
    partition::Goal goal;
    std::string kind; ///< Of the plans that may win. Empty for any.
    std::size_t budget = 64;
};

struct NeighbourTuning {
    struct Entry {
        NamedValues configuration;
        /// Its scenario is calibrated, and names that configuration.
        partition::Plan plan;
        DeviceCheck check;
        Time alone = 0; ///< The kernel's time on the whole, idle device.
        bool fastestAlone = false;
        bool asGiven = false;    ///< It is the configuration that the scenario came with.
        bool isBaseline = false; ///< It is what tuning alone gives: the fastest configuration, on plain streams.
    };

    partition::Goal goal;
    /// The winner, and then the other finalists and the baselines from the best down. None gave a wrong result.
    std::vector<Entry> entries;
    std::size_t tried = 0; ///< These three count configurations.
    std::size_t failed = 0;
    std::size_t runTogether = 0;
    std::size_t arrangements = 0; ///< The pairs of a configuration and a plan that ran.
    std::string firstFailure;
};

/// It calibrates the scenario first. Kernels with the same code on the same queue are tuned as one.
NeighbourTuning tuneForNeighbours(const partition::Scenario& scenario, const DeviceInfo& device,
                                  const NeighbourRequest& request, const RunControl& control,
                                  const DeviceSession::Options& options);

} // namespace tutti
