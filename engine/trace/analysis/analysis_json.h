// An analysis for programs. Times are in nanoseconds, and places count from the start of its span.
#pragma once

#include "core/json.h"
#include "trace/analysis/tables.h"

namespace tutti::trace {

Json toJson(const Trace& trace, const Analysis& analysis);

} // namespace tutti::trace
