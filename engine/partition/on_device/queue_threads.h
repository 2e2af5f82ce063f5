// Launches a scenario's kernels for real, at their arrivals and in their order, with a thread for each queue.
#pragma once

#include "core/duration.h"
#include "partition/simulation/simulator.h"

namespace tutti {

struct KernelStarter {
    /// Called first, on each queue's thread, with the queue's first kernel.
    std::function<void(std::size_t kernel)> prepare;
    /// Returns when the kernel has ended, with the time that it ran.
    std::function<Nanoseconds(std::size_t kernel)> launch;
    /// Whether threads spin until an arrival, which is more punctual than a sleep and costs a core each.
    bool spins = false;
};

/// Each kernel's runs, by the host's clock.
std::vector<std::vector<partition::Run>> runOnQueues(const partition::Scenario& scenario,
                                                     const partition::Layout& layout, const KernelStarter& launcher);

} // namespace tutti
