// The arithmetic between times and pixels.
#pragma once

#include "trace/time.h"

#include <vector>

namespace tutti {

/// Shows `view` across `width` pixels from `left`.
struct TimeScale {
    trace::Range view;
    double left = 0;
    double width = 1;

    double pixelsPerNanosecond() const { return width / static_cast<double>(view.length()); }
    double x(Time time) const { return left + static_cast<double>(time - view.start) * pixelsPerNanosecond(); }
    /// Beyond an edge, the time at that edge.
    Time time(double x) const;
};

/// The nearest view that lies within `bounds`, and is not too short to draw.
trace::Range confined(trace::Range view, trace::Range bounds);
/// `anchor` stays where it is on the screen. A factor below 1 zooms in.
trace::Range zoomed(trace::Range view, Time anchor, double factor);
trace::Range shifted(trace::Range view, double shareOfLength);

struct Tick {
    Time time;
    std::string text;
};

struct Ruler {
    std::vector<Tick> ticks;
    /// What the ticks count from, if they would be too long otherwise.
    std::string base;
};

/// Round times since `origin`, at least `spacing` pixels apart.
Ruler rulerOf(const TimeScale& scale, Time origin, double spacing);

/// With all of its digits that are not 0, such as "1.0025 ms".
std::string showExactly(Time time);

} // namespace tutti
