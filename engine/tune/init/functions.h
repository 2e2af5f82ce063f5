// The functions in a source that could be tuned.
#pragma once

#include "tune/init/sources.h"

namespace tutti::evidence {

/// Its kernels or, in C and C++, its functions, the likeliest first.
std::vector<const Routine*> rankedKernels(Sources& sources);
/// Its host functions that take only numbers, pointers and a stream, and launch a kernel or call a GPU library.
std::vector<const Routine*> possibleLaunchers(Sources& sources);

} // namespace tutti::evidence
