// Takes one variant's samples, and takes again those that other programs disturbed.
#pragma once

#include "worker/cpu_watch.h"

#include <functional>

namespace tutti {

struct Sample {
    Nanoseconds time{};
    Nanoseconds lost{}; ///< The part of it that was spent waiting for a core.
};

struct SampleSource {
    /// It is told whether this will be the last launch if nothing disturbs it.
    std::function<Sample(bool last)> launch;
    /// These two are since the first launch.
    std::function<Neighbours()> neighbours;
    std::function<Nanoseconds()> elapsed;
};

struct Samples {
    std::vector<Nanoseconds> times;
    bool disturbed = false; ///< Most are estimates, with the waits taken out.
};

/// Gives `count` samples or, if their launches would pass `budget` in all, fewer. There is always one.
Samples takeSamples(const SampleSource& source, std::size_t count, Nanoseconds budget);

} // namespace tutti
