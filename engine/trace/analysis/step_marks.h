// The two ways to tell where a program's steps lie: by its own marks, and by its kernels.
#pragma once

#include "trace/analysis/topology.h"

namespace tutti::trace {

/// The host's slices that mark steps, such as ProfilerStep#3 or an NVTX range "iteration 3", in order of time.
std::vector<SliceRef> stepMarksOf(const Trace& trace, const Topology& topology);

/// Where the busiest stream runs the same kernels again and again: the start of each round, and the end of the last.
/// Empty if they do not repeat.
std::vector<Time> roundsOfKernels(const Trace& trace, const Topology& topology);

} // namespace tutti::trace
