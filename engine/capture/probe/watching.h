// What the probe makes of a launch that matters, in CUDA and in OpenCL alike.
#pragma once

#include "capture/probe/probe.h"

namespace tutti::probe {

bool matters(std::string_view symbol);

/// The launch's entry for the log. If a swap matches, it names that, and otherwise it says why none does.
LoggedLaunch judge(const ProgramLaunch& launch);

/// Counts the launch. If it is a wanted one that no other process has taken, its folder is made.
const WantedLaunch* claim(const LoggedLaunch& judged, const ProgramLaunch& launch);

/// In the order of their addresses, the blocks that PyTorch has handed out of its allocations. It may wait for Python's
/// lock, so the caller must hold none.
std::vector<Allocation> blocksInUse();

} // namespace tutti::probe
