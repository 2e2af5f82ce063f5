// Builds a captured project's winners, and works out how each can take the place of the program's kernel.
#pragma once

#include "capture/capture_record.h"
#include "kernel/plan/task.h"

namespace tutti::capture {

struct PlannedSwap {
    probe::Swap swap;
    TuningTask task;
    Configuration winner;
    Nanoseconds time{};         ///< Of one launch of the winner, in the sweep.
    Nanoseconds originalTime{}; ///< Likewise, of the program's kernel.
};

/// Throws, and says why, unless the shape has a verified winner that can safely take the kernel's place.
PlannedSwap planSwap(const Project& project, const CaptureRecord& record, const CapturedShape& shape,
                     const RunControl& control);

} // namespace tutti::capture
