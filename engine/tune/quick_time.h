// The time that an export keeps and `tutti regress` compares. Other work on a machine only ever slows a round, so the
// quicker rounds vary least.
#pragma once

#include "tune/trial.h"

namespace tutti {

struct QuickTime {
    Nanoseconds time{};
    double scatter = 0; ///< How far the quicker half of the rounds lies apart, as a share of that.

    /// With too few rounds, it is the result's own time.
    static QuickTime of(const Result& result);
};

/// One attempt to time a configuration that should take about `expected`. It has a process of its own, since where the
/// buffers lie is a matter of luck too.
Trials timeAfresh(const TuningTask& task, const Configuration& configuration, const std::string& device,
                  Nanoseconds expected, const RunControl& control);

} // namespace tutti
