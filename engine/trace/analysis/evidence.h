// The place on the timeline that shows something.
#pragma once

#include "trace/trace.h"

namespace tutti::trace {

struct Evidence {
    Range range;
    TrackId track = none;
    SliceRef slice;

    static Evidence of(const Trace& trace, SliceRef slice) {
        return {trace[slice].range(), trace.trackOf(slice), slice};
    }
};

} // namespace tutti::trace
