// Whether one time is really shorter than another, and by how much.
#pragma once

#include "core/duration.h"

#include <span>

namespace tutti {

/// A time, and the rounds that it was measured in. Samples taken one after another share their luck, so only whole
/// rounds, which take turns with those of the rivals, count as independent.
struct RepeatedTime {
    Nanoseconds median{};
    std::span<const Nanoseconds> rounds;
};

struct SpeedUp {
    /// With fewer, nothing is known of a time's noise, and a generous guess stands in.
    static constexpr std::size_t fewestRounds = 3;

    double factor = 1; ///< Above 1 if the second time is the shorter.
    double low = 1;    ///< The ends of a 99% confidence interval.
    double high = 1;

    /// More rounds do not average out a timer that moves in steps, so its step widens the interval.
    static SpeedUp of(const RepeatedTime& before, const RepeatedTime& after, Nanoseconds timerStep = {});

    bool isTie() const { return low <= 1 && high >= 1; }
    /// Whether it would be no tie with an interval twice as wide, so that more rounds would change nothing.
    bool isClear() const { return low * low > factor || high * high < factor; }

    /// "1.38 to 1.52".
    std::string interval() const;
    /// "1.45× (1.38 to 1.52)", or "tie (0.95 to 1.09)".
    std::string brief() const;
    /// "1.45× faster", "30.12× slower" or "No clear change".
    std::string briefChange() const;
    /// "1.45× faster than the default (1.38 to 1.52)", or "a tie with the default (0.95 to 1.09)".
    std::string describe(const std::string& rival) const;
};

} // namespace tutti
