// Makes one kernel with several sizes of the kernels that were written for several shapes.
#pragma once

#include "core/json.h"

#include <optional>

namespace tutti::capture {

/// Each number in which they differ becomes a size, and the size `shape` counts them from 1. There is nothing if they
/// differ in any other way. The first's default, and the widest tolerances, serve all.
std::optional<Json> mergeShapes(const std::vector<Json>& kernels);

} // namespace tutti::capture
