#include "plots/timeline/time_scale.h"

#include <algorithm>
#include <cmath>

namespace tutti {

using namespace trace;

namespace {

constexpr Time shortestView = 20;

Time scaled(Time length, double factor) {
    return std::llround(std::clamp<double>(static_cast<double>(length) * factor, -farthestTime, farthestTime));
}

std::string inUnitOf(Time time, Time typical) {
    const auto [unit, name] = typical >= 1'000'000'000 ? std::pair(Unit::Second, " s")
                              : typical >= 1'000'000   ? std::pair(Unit::Millisecond, " ms")
                              : typical >= 1'000       ? std::pair(Unit::Microsecond, " µs")
                                                       : std::pair(Unit::Nanosecond, " ns");
    std::string text = exactTime(time, unit);
    if (unit != Unit::Nanosecond) {
        text.erase(text.find_last_not_of('0') + 1);
        text.erase(text.find_last_not_of('.') + 1);
    }
    return text + name;
}

} // namespace

Time TimeScale::time(double x) const {
    return view.start + scaled(view.length(), std::clamp((x - left) / width, 0.0, 1.0));
}

Range confined(Range view, Range bounds) {
    const Time length = std::max(shortestView, std::min(view.length(), bounds.length()));
    const Time start = view.start - std::max<Time>(0, length - view.length()) / 2;
    const Time kept = std::max(bounds.start, std::min(start, bounds.end - length));
    return {kept, kept + length};
}

Range zoomed(Range view, Time anchor, double factor) {
    const Time limit = farthestTime / 8; // So that the result's length fits.
    return {anchor - std::min(limit, scaled(anchor - view.start, factor)),
            anchor + std::min(limit, scaled(view.end - anchor, factor))};
}

Range shifted(Range view, double shareOfLength) {
    const Time by = scaled(view.length(), shareOfLength);
    return {view.start + by, view.end + by};
}

Ruler rulerOf(const TimeScale& scale, Time origin, double spacing) {
    Time step = 1;
    for (int i = 0; static_cast<double>(step) * scale.pixelsPerNanosecond() < spacing && step < farthestTime / 4; ++i) {
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    }
    const Time from = std::max<Time>(0, scale.view.start - origin);
    const Time to = scale.view.end - origin;
    Time base = 0;
    if (to / step > 2000) {
        Time unit = 1;
        while (unit / 10 < step) {
            unit *= 10;
        }
        base = from / unit * unit;
    }
    Ruler ruler{.base = base > 0 ? showExactly(base) : ""};
    for (Time time = (from + step - 1) / step * step; time <= to; time += step) {
        ruler.ticks.push_back({origin + time, (base > 0 ? "+" : "") + inUnitOf(time - base, to - base)});
    }
    return ruler;
}

std::string showExactly(Time time) {
    return inUnitOf(time, std::abs(time));
}

} // namespace tutti
