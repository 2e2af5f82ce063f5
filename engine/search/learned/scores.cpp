#include "search/learned/scores.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tutti::learned {
namespace {

std::vector<std::size_t> risingOrder(std::span<const double> costs) {
    std::vector<std::size_t> order(costs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t place) { return costs[place]; });
    return order;
}

/// Between 0 and 1.
std::vector<double> relativeRanks(std::span<const double> costs) {
    const std::vector<std::size_t> order = risingOrder(costs);
    std::vector<double> ranks(costs.size());
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        do {
            ++end;
        } while (end < order.size() && costs[order[end]] == costs[order[first]]);
        for (std::size_t i = first; i < end; ++i) {
            ranks[order[i]] = static_cast<double>(first + end) / static_cast<double>(2 * order.size());
        }
    }
    return ranks;
}

double normalQuantile(double probability) {
    double x = 0;
    for (double step = 1; std::abs(step) > 1e-6; x -= step) { // Newton's method converges from 0 without overshoot.
        const double density = std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
        step = (std::erfc(-x / std::numbers::sqrt2) / 2 - probability) / density;
    }
    return x;
}

} // namespace

Eigen::VectorXd normalScores(std::span<const double> costs) {
    Eigen::VectorXd scores(costs.size());
    std::ranges::transform(relativeRanks(costs), scores.data(), normalQuantile);
    return scores;
}

std::vector<double> blendedCosts(std::span<const Costs* const> results, std::span<const double> weights) {
    constexpr double shareOfSum = 0.05; // So that a row which is worse in one objective never ties.
    std::vector<double> worst(results.size());
    std::vector<double> sums(results.size());
    std::vector<double> costs(results.size());
    for (std::size_t objective = 0; objective < weights.size(); ++objective) {
        std::ranges::transform(results, costs.begin(), [&](const Costs* one) { return (*one)[objective]; });
        const std::vector<double> ranks = relativeRanks(costs);
        for (std::size_t i = 0; i < ranks.size(); ++i) {
            worst[i] = std::max(worst[i], weights[objective] * ranks[i]);
            sums[i] += weights[objective] * ranks[i];
        }
    }
    std::ranges::transform(worst, sums, costs.begin(), [](double most, double sum) { return most + shareOfSum * sum; });
    return costs;
}

std::vector<std::size_t> thinned(std::span<const double> costs, std::size_t most) {
    std::vector<std::size_t> order = risingOrder(costs);
    const std::size_t half = most / 2;
    for (std::size_t i = 0; order.size() > most && i < most - half; ++i) {
        order[half + i] = order[half + i * (order.size() - half) / (most - half)];
    }
    order.resize(std::min(order.size(), most));
    return order;
}

} // namespace tutti::learned
