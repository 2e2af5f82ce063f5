// The policies that learn from history, and what they share.
#pragma once

#include "runtime/policies/situation.h"

namespace tutti::tasks {

std::unique_ptr<Placer> makeProfilePlacer();
std::unique_ptr<Placer> makeHeft();
std::unique_ptr<Selector> makeFastestSelector();

/// Adds `spent`, the time given to a rival, and tells whether it is now this one's turn to be tried again. That comes
/// when the trial would cost a hundredth of what was spent, so one bad spell never shuts a device out for good.
bool dueAgain(Timing& timing, Nanoseconds spent);

/// All the job's kernels on a device, if each has run there.
std::optional<Nanoseconds> learntTime(const Job& job, std::size_t device);
/// Whether its kernels can run beside other tasks' there.
bool overlapsOn(const Job& job, std::size_t device);
/// For how long it keeps other tasks from a device on which it overlaps.
Nanoseconds busyTime(const Job& job, std::size_t device);
/// Of the variant that the job's first kernel would likely get there.
Timing& likelyTiming(const Job& job, std::size_t device);

/// Whether there is nothing more to try before a device can be chosen for it.
bool isLearnt(const Job& job);

struct PlannedJob {
    Job* job = nullptr;                    ///< Null for a join, which takes no time and no device.
    std::vector<std::size_t> predecessors; ///< Earlier in the list.
    bool free = false;                     ///< Whether the plan may place it.
    int priority = 0;                      ///< Set by the plan.
    bool critical = false;                 ///< Likewise: whether it lies on a longest path.
};

/// Ranks the jobs by the longest path from each to the end. If all their times are learnt, it also places them.
void planGraph(Machine& machine, std::vector<PlannedJob>& jobs);

} // namespace tutti::tasks
