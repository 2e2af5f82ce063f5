// Deals slices out into lanes: nested ones below their parents, and those that merely overlap into further stacks.
#pragma once

#include "trace/trace.h"

namespace tutti::trace {

constexpr std::size_t deepestSlice = 10'000;

/// No slice is dropped. The lanes are summarised, and have only their depths and slices set.
/// With `pushed`, the file itself has said what nests, so even a kernel may lie inside another.
std::vector<Lane> layOut(Column<Slice> slices, const std::vector<Label>& labels, bool pushed);

} // namespace tutti::trace
