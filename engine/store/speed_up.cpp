#include "store/speed_up.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <vector>

namespace tutti {
namespace {

/// The 99.5th percentile of Student's t. Between whole degrees of freedom it takes the wider.
double studentsT(double degrees) {
    constexpr std::array table{63.66, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169, 3.106, 3.055};
    const auto whole = static_cast<std::size_t>(std::max(degrees + 1e-9, 1.0));
    return whole <= table.size() ? table.at(whole - 1) : 2.576 + 5.7 / static_cast<double>(whole);
}

/// The squared standard error of a time's logarithm.
struct Uncertainty {
    double variance = 0;
    double degrees = 0;
};

Uncertainty uncertaintyOf(std::span<const Nanoseconds> rounds) {
    constexpr Uncertainty guessed{0.05 * 0.05, 30};
    if (rounds.size() < SpeedUp::fewestRounds) {
        return guessed;
    }
    std::vector<double> logs;
    for (const Nanoseconds round : rounds) {
        logs.push_back(std::log(std::max(static_cast<double>(round.count()), 1.0)));
    }
    // As in Yuen's test, the outermost rounds are moved in to their neighbours, since a median ignores them too.
    std::ranges::sort(logs);
    const std::size_t trimmed = logs.size() / 5;
    const double least = logs[trimmed];
    const double most = logs[logs.size() - 1 - trimmed];
    std::ranges::transform(logs, logs.begin(), [&](double value) { return std::clamp(value, least, most); });
    const double mean = std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size());
    double squares = 0;
    for (const double value : logs) {
        squares += (value - mean) * (value - mean);
    }
    const auto kept = static_cast<double>(logs.size() - 2 * trimmed);
    constexpr double ofMedian = 1.5; // A median varies about this much more than a mean.
    return {ofMedian * squares / (kept * (kept - 1)), kept - 1};
}

} // namespace

SpeedUp SpeedUp::of(const RepeatedTime& before, const RepeatedTime& after, Nanoseconds timerStep) {
    constexpr double layoutEffects = 0.01; // Where code and data happen to lie moves a time, in every round alike.
    const Uncertainty first = uncertaintyOf(before.rounds);
    const Uncertainty second = uncertaintyOf(after.rounds);
    const double variance = first.variance + second.variance;
    const double shares =
        first.variance * first.variance / first.degrees + second.variance * second.variance / second.degrees;
    const double degrees = shares > 0 ? variance * variance / shares : 1; // Welch's.
    const double step = toSeconds(timerStep) / toSeconds(std::min(before.median, after.median));
    const double width = std::exp(studentsT(degrees) * std::sqrt(variance) + layoutEffects) * (1 + step);
    const double factor = toSeconds(before.median) / toSeconds(after.median);
    return {factor, factor / width, factor * width};
}

std::string SpeedUp::interval() const {
    return fmt::format("{:.2f} to {:.2f}", low, high);
}

std::string SpeedUp::brief() const {
    return isTie() ? fmt::format("tie ({})", interval()) : fmt::format("{:.2f}× ({})", factor, interval());
}

std::string SpeedUp::briefChange() const {
    if (isTie()) {
        return "No clear change";
    }
    return factor > 1 ? fmt::format("{:.2f}× faster", factor) : fmt::format("{:.2f}× slower", 1 / factor);
}

std::string SpeedUp::describe(const std::string& rival) const {
    if (isTie()) {
        return fmt::format("a tie with {} ({})", rival, interval());
    }
    const SpeedUp shown = factor > 1 ? *this : SpeedUp{1 / factor, 1 / high, 1 / low};
    return fmt::format("{:.2f}× {} than {} ({})", shown.factor, factor > 1 ? "faster" : "slower", rival,
                       shown.interval());
}

} // namespace tutti
