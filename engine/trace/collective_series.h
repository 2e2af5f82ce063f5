// Sorts a trace's collectives into the series that can match each other across devices.
#pragma once

#include "trace/trace.h"

#include <map>

namespace tutti::trace {

/// By a key that is made of the kernel's name and, where PyTorch gives it, its process group. So keys can be compared
/// between traces. Each series is in order of its kernels' ends.
using CollectiveSeries = std::map<std::string, std::vector<SliceRef>>;

CollectiveSeries collectiveSeriesOf(const Trace& trace);

} // namespace tutti::trace
