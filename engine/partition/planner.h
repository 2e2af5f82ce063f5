// Searches splits, policies and workgroup scheduling for the arrangement that serves a goal best.
#pragma once

#include "partition/simulation/assessment.h"

namespace tutti::partition {

struct Goal {
    enum class Kind { Makespan, Fairness, Deadline };

    Kind kind = Kind::Makespan;
    /// For a deadline: of the plans that meet it, the one in which the other kernels end first. If none does, or the
    /// kernel has none, the one with its lowest 95th-percentile latency.
    std::size_t kernel = 0;
};

/// How well an outcome serves a goal. Lower is better. The last number only leads a search off a plateau.
using Score = std::array<double, 3>;
Score scoreOf(const Scenario& scenario, const Goal& goal, const Assessment& assessment);

/// What a device can really do. The simulator can do everything.
struct Abilities {
    bool adapts = true;
    bool choosesScheduling = true;
    bool hasPriorities = true;

    /// `device` is a device's id, or is empty for the simulator.
    static Abilities of(const std::string& device, bool plainFunctions = false);
};

struct Plan {
    Scenario scenario;
    std::string kind; ///< "leftover", "priority", "fixed", "adaptive" or "hybrid".
    Assessment assessment;

    /// "a 12 CUs, b adaptive; occupancy scheduling".
    std::string describe() const;
    /// Words the best plan as a sentence, which says so if even that plan misses the goal.
    std::string recommendation(const Goal& goal) const;
};

struct PlanOptions {
    Abilities abilities;
    std::stop_token stop;
    std::function<void(double)> progress;
};

/// The best plan of each kind that runs at all, best first. Of equals, the simpler comes first.
std::vector<Plan> planPartitions(const Scenario& scenario, const Goal& goal, const PlanOptions& options = {});

} // namespace tutti::partition
