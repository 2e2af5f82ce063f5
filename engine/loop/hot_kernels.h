// Which of a trace's kernels are worth tuning, and where their spaces are.
#pragma once

#include "project/project.h"
#include "trace/trace.h"

namespace tutti {

struct HotKernel {
    std::string name; ///< In the trace.
    std::size_t count = 0;
    Time total = 0;
    /// The time in which any launch of it runs. With the rest of the schedule as it is, no tuning can save more.
    Time mostSaved = 0;
    Time span = 0; ///< Of the trace or the range.

    std::string kernel; ///< The project's, if it has this one.
    std::string device; ///< Where it spent most, if the trace names one of Tutti's.
    Path space;         ///< Empty if it has none there.

    /// "blur costs most: 12 ms in 8 runs. Tuning it could save at most 9 ms, which is 41% of the 22 ms."
    std::string sentence() const;
};

/// Up to ten, the costliest first. The project may be null.
std::vector<HotKernel> hotKernelsOf(const trace::Trace& trace, trace::Range range, const Project* project,
                                    const std::stop_token& stop = {});

/// "cuda:0" for a track of Tutti's own, also among several policies' tracks. Otherwise nothing.
std::string deviceIdOf(const trace::Track& track);

} // namespace tutti
