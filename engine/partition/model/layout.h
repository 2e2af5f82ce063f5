// What a partition policy makes of a scenario: which CUs each kernel may use, and in what order kernels go.
#pragma once

#include "partition/model/scenario.h"

#include <span>

namespace tutti::partition {

constexpr std::size_t nobody = SIZE_MAX;

struct BuiltInPolicy {
    const char* name;
    const char* description;
};

std::span<const BuiltInPolicy> builtInPolicies();
/// Any other name is a plugin's, which divides the adaptive pool.
bool isBuiltIn(const std::string& policy);

/// Consecutive CUs: a fixed partition, the adaptive pool, or the whole GPU.
struct Domain {
    std::string name;
    std::size_t first = 0;
    std::size_t count = 0;
    bool adaptive = false;
    std::size_t subDevice = nobody; ///< If it is one of the scenario's fixed ones.
};

struct Layout {
    struct Place {
        std::size_t domain = 0;
        std::size_t queue = 0;         ///< Among those of all sub-devices.
        std::size_t previous = nobody; ///< On its queue.
        int rank = 0;
    };

    /// From CU 0. Only the last can be adaptive.
    std::vector<Domain> domains;
    std::vector<Place> kernels;
    std::size_t queues = 0;
    /// Whether the GPU is left whole, as under plain streams.
    bool whole = false;

    /// Refuses a scenario that cannot run under its policy.
    static Layout of(const Scenario& scenario);
    /// "fixed", "adaptive", "hybrid" or "whole".
    const char* kind() const;
    /// A pool with one queue never changes hands, so any device can run it as a fixed part.
    std::size_t queuesInPool() const;
};

/// The same kernels, with a sub-device for each queue. The parts of one that had several queues are adaptive. Those
/// with no kernel come last.
Scenario withQueuesApart(Scenario scenario);

/// Fixed sub-devices keep their shares of the GPU, as far as its steps allow. If they cannot all have one, they adapt.
void moveToGpu(Scenario& scenario, const Gpu& gpu);

} // namespace tutti::partition
