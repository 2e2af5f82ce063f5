// Lines up the clocks of a job's ranks. Hosts' clocks differ, but a collective ends on all ranks at about one moment.
#pragma once

#include "trace/trace.h"

namespace tutti::trace {

struct ClockShift {
    /// What to add to a rank's times, for those of the first rank.
    Time time = 0;
    /// Nothing tied its clock to the others, and its own lay so far off that it was made to start with the first.
    bool isGuess = false;
};

std::vector<ClockShift> clockShiftsOf(std::span<const Trace> ranks);

} // namespace tutti::trace
