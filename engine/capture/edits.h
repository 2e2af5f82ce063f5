// The changes to a program's own source that make a swap permanent.
#pragma once

#include "capture/swaps.h"

namespace tutti::capture {

/// Each may have several lines. There are none if the winner is the program's kernel as it is.
std::vector<std::string> editsFor(const PlannedSwap& planned, const CaptureRecord& record);

} // namespace tutti::capture
