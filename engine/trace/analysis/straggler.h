// Names the device that the others wait for in collectives, and says why it is late.
#pragma once

#include "trace/analysis/analysis.h"

namespace tutti::trace {

/// It needs the analysis's names, its use of devices and its waits. Nothing if no device waits for another.
std::optional<Straggler> findStraggler(const Trace& trace, const Topology& topology, const Analysis& analysis);

} // namespace tutti::trace
