// Time, always in whole nanoseconds, and how it is shown to people.
#pragma once

#include <chrono>
#include <string>

namespace tutti {

using Nanoseconds = std::chrono::nanoseconds;
/// The count of a Nanoseconds, for traces and simulations, which keep and compute with millions of times.
using Time = Nanoseconds::rep;

inline double toMilliseconds(Nanoseconds time) {
    return std::chrono::duration<double, std::milli>(time).count();
}

inline double toSeconds(Nanoseconds time) {
    return std::chrono::duration<double>(time).count();
}

inline Nanoseconds fromSeconds(double seconds) {
    return std::chrono::round<Nanoseconds>(std::chrono::duration<double>(seconds));
}

/// Four significant digits in the unit that fits, such as "12.35 µs".
std::string formatDuration(Time time);
inline std::string formatDuration(Nanoseconds time) {
    return formatDuration(time.count());
}

/// A waiting time, such as "45 s", "3 min 20 s" or "2 h 05 min".
std::string formatWait(Nanoseconds time);

class Stopwatch {
public:
    Nanoseconds elapsed() const { return std::chrono::steady_clock::now() - start_; }
    void restart() { start_ = std::chrono::steady_clock::now(); }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace tutti
