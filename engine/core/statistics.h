// Medians and other quantiles, and which results are close enough to the best to be rivals.
#pragma once

#include "core/duration.h"
#include "core/lists.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tutti {

/// The value that lies that fraction of the way through the sorted values, between two of them if need be. There must
/// be a value.
template <typename Number>
Number quantile(std::vector<Number> values, double fraction) {
    const double place = fraction * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
    std::ranges::nth_element(values, below);
    const Number above = place == std::floor(place) ? *below : *std::min_element(below + 1, values.end());
    if (above == *below) {
        return above;
    }
    return *below + static_cast<Number>(static_cast<double>(above - *below) * (place - std::floor(place)));
}

inline Nanoseconds quantile(const std::vector<Nanoseconds>& times, double fraction) {
    return Nanoseconds(quantile(listOf(times, &Nanoseconds::count), fraction));
}

template <typename Number>
Number median(std::vector<Number> values) {
    return quantile(std::move(values), 0.5);
}

/// The least of the values that at least that percentage of them do not exceed. Unlike a quantile, it always is one of
/// them. There must be a value.
template <typename Value>
Value percentile(std::vector<Value> values, int percent) {
    const auto place = values.begin() + (std::ssize(values) * percent + 99) / 100 - 1;
    std::ranges::nth_element(values, place);
    return *place;
}

/// Whether a cost is so close to the least that noise could account for the gap. Such results go to a final.
inline bool couldBeBest(double cost, double least) {
    constexpr double margin = 0.25;
    return cost <= least + margin * std::abs(least);
}

} // namespace tutti
