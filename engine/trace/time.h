// Times in a trace, and their exact decimal text.
#pragma once

#include "core/duration.h"
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tutti::trace {

/// No time is further from 0, so a difference of two cannot overflow. It is about 127 years.
constexpr Time farthestTime = 4'000'000'000'000'000'000;

struct Range {
    Time start = 0;
    Time end = 0;

    Time length() const { return end - start; }
    bool operator==(const Range&) const = default;
};

constexpr Range allTime{-farthestTime, farthestTime};

/// Adds to a sum of lengths, which stops growing at the farthest time.
inline void addTo(Time& sum, Time length) {
    sum = length < farthestTime - sum ? sum + length : farthestTime;
}

/// Each is the power of ten that turns it into nanoseconds.
enum class Unit { Nanosecond = 0, Microsecond = 3, Millisecond = 6, Second = 9 };

/// "s", "ms", "us" or "ns". Refuses any other.
Unit unitNamed(const std::string& name);
inline std::optional<Unit> unitIfNamed(const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(unitNamed(name));
}

/// A decimal number, perhaps with an exponent, rounded to the nanosecond. Nothing if it is malformed or too far from 0.
std::optional<Time> parseTime(std::string_view text, Unit unit);

/// All of its digits, such as "12.000340".
std::string exactTime(Time time, Unit unit);

} // namespace tutti::trace
