// A range of a trace as a trace of its own.
#pragma once

#include "trace/trace.h"

#include <stop_token>

namespace tutti::trace {

/// Slices are cut at the range's ends, counters start with the value they had, and arrows need both ends inside.
Trace crop(const Trace& trace, Range range, const std::stop_token& stop = {});

} // namespace tutti::trace
