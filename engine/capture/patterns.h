// Decides what of a launch's arguments must be the same in another launch, for one winner to serve both.
#pragma once

#include "capture/capture_record.h"
#include "capture/snapshot.h"

namespace tutti::capture {

/// For telling shapes apart, and for finding a launch again in another run. It leaves out what may be stale bytes.
probe::LaunchPattern shapePatternOf(const probe::ProgramLaunch& launch, const std::vector<DeclaredArgument>& declared);

/// For swapping. Of bytes whose meaning is unknown, all count that were the same when the launch was `surveyed`.
CapturedShape capturedShapeOf(const Snapshot& snapshot, const probe::ProgramLaunch& surveyed);

std::vector<probe::PointerHint> hintsIn(const std::vector<DeclaredArgument>& declared);

} // namespace tutti::capture
