// The Chrome JSON of XProf, which JAX and TensorFlow write. Its events have no categories and no arrows.
#pragma once

#include "trace/building/builder.h"

namespace tutti::trace {

/// If the trace has XProf's devices, this gives their slices categories, and links each launch to its kernel.
void interpretXprof(TraceBuilder& builder);

} // namespace tutti::trace
