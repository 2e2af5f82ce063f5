// PyTorch writes no arrows from launches to kernels in some versions, but gives both the same correlation id.
#pragma once

#include "trace/building/builder.h"

namespace tutti::trace {

/// Links each kernel and copy to the driver's call that has its "correlation", unless several calls have.
void linkByCorrelation(TraceBuilder& builder);

} // namespace tutti::trace
