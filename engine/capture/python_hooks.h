// What a Python program needs in order to tell the probe about Triton's kernels and PyTorch's memory.
#pragma once

#include "core/files.h"

namespace tutti::capture {

/// Writes the hooks into a folder within that one, and returns it. They start in any Python that has it on its path.
Path writePythonHooks(const Path& parent);

} // namespace tutti::capture
