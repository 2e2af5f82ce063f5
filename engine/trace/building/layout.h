// Deals slices out into lanes: nested ones below their parents, and those that merely overlap into further stacks.
#pragma once

#include "trace/trace.h"

namespace tutti::trace {

constexpr std::size_t deepestSlice = 10'000;

/// No slice is dropped. The lanes are summarised, and have only their depths and slices set.
std::vector<Lane> layOut(Column<Slice> slices, const std::vector<Label>& labels);

} // namespace tutti::trace
