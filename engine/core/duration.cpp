#include "core/duration.h"

#include <fmt/format.h>

namespace tutti {

std::string formatDuration(Time time) {
    if (std::abs(time) < 1000) {
        return fmt::format("{} ns", time);
    }
    double value = std::abs(static_cast<double>(time)) / 1e3;
    const char* unit = "µs";
    for (const char* larger : {"ms", "s"}) {
        if (value >= 999.95) {
            value /= 1e3;
            unit = larger;
        }
    }
    const int decimals = value < 9.9995 ? 3 : value < 99.995 ? 2 : 1;
    return fmt::format("{:.{}f} {}", time < 0 ? -value : value, decimals, unit);
}

std::string formatWait(Nanoseconds time) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(time).count();
    if (seconds < 60) {
        return fmt::format("{} s", seconds);
    }
    if (seconds < 3600) {
        return fmt::format("{} min {:02} s", seconds / 60, seconds % 60);
    }
    return fmt::format("{} h {:02} min", seconds / 3600, seconds / 60 % 60);
}

} // namespace tutti
