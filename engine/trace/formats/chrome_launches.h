// PyTorch gives a launch and its kernel one correlation id. It writes an arrow between them too, but not in old
// versions, nor for ROCm's memsets.
#pragma once

#include "trace/building/builder.h"

namespace tutti::trace {

/// Links each kernel and copy that has no arrow to the call with its "correlation", where that is unambiguous.
void linkByCorrelation(TraceBuilder& builder);

} // namespace tutti::trace
