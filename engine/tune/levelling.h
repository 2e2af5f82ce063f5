// Takes a device's changes of speed out of measurements that were made in turns.
#pragma once

#include "kernel/measure/measurement.h"

namespace tutti {

struct Turns {
    std::optional<Nanoseconds> earlierTime;
    bool earlierIsClean = false; ///< If not, the true time is at most the earlier one.
    std::map<std::size_t, Measurement> byRound;
};

/// For each variant, the measurements that count. A round in which the others ran slower or faster than usual is scaled
/// to the speed of the quicker rounds. If the device was slow or busy throughout, all are scaled to the earlier
/// times, and marked as disturbed. A variant gets none if its earlier time is better evidence.
std::vector<std::vector<Measurement>> levelled(std::vector<Turns> variants);

} // namespace tutti
