#include "store/analysis/importance.h"

#include "core/lists.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tutti {
namespace {

/// A parameter's value in each result of a sample, with neighbouring values merged until there are few enough.
struct Factor {
    std::size_t levels = 0;
    std::vector<std::uint16_t> of;
};

Factor factorOf(const BinnedColumn& column, const Selection& sample, std::size_t mostLevels) {
    std::vector<std::size_t> places(column.count() + 1); // Among the values that occur.
    std::ranges::for_each(sample, [&](Rank rank) { places[column.bins[rank] + 1] = 1; });
    std::partial_sum(places.begin(), places.end(), places.begin());
    Factor factor{std::min(places.back(), mostLevels)};
    std::ranges::transform(sample, std::back_inserter(factor.of),
                           [&](Rank rank) { return places[column.bins[rank]] * factor.levels / places.back(); });
    return factor;
}

struct LevelMeans {
    std::vector<double> means;
    double used = 0;    ///< How many levels occur.
    double squares = 0; ///< The sum of the results' levels' squared means.
};

template <typename LevelOf>
LevelMeans meansBy(std::size_t levels, const std::vector<double>& values, LevelOf levelOf) {
    LevelMeans found{std::vector<double>(levels)};
    std::vector<std::uint32_t> counts(levels);
    for (std::size_t i = 0; i < values.size(); ++i) {
        found.means[levelOf(i)] += values[i];
        ++counts[levelOf(i)];
    }
    for (std::size_t level = 0; level < levels; ++level) {
        found.means[level] /= std::max(counts[level], 1U);
        found.used += counts[level] > 0 ? 1 : 0;
        found.squares += counts[level] * found.means[level] * found.means[level];
    }
    return found;
}

double sumOfSquares(const std::vector<double>& values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// Fits a sum of one effect for each factor, by turns, which allows for values that occur together. It leaves the
/// residuals in `values`.
std::vector<LevelMeans> fitEffects(const std::vector<Factor>& factors, std::vector<double>& values) {
    constexpr int mostRounds = 12;
    const double total = sumOfSquares(values);
    std::vector<LevelMeans> effects(factors.size());
    double moved = total;
    for (int round = 0; round < mostRounds && moved > 1e-4 * total; ++round) {
        moved = 0;
        for (std::size_t f = 0; f < factors.size(); ++f) {
            const std::vector<std::uint16_t>& of = factors[f].of;
            const LevelMeans step = meansBy(factors[f].levels, values, [&](std::size_t i) { return of[i]; });
            for (std::size_t i = 0; i < values.size(); ++i) {
                values[i] -= step.means[of[i]];
            }
            effects[f].means.resize(factors[f].levels);
            std::ranges::transform(effects[f].means, step.means, effects[f].means.begin(), std::plus());
            effects[f].used = step.used;
            moved += step.squares;
        }
    }
    return effects;
}

/// What a pair's cells explain of the residuals, less what as many cells would by chance. With no `freedom`
/// nothing is left to chance.
double pairSquares(const Factor& a, const Factor& b, const std::vector<double>& residuals, double left,
                   double freedom) {
    const LevelMeans cells =
        meansBy(a.levels * b.levels, residuals, [&](std::size_t i) { return a.of[i] * b.levels + b.of[i]; });
    const double own = std::max(cells.used - static_cast<double>(a.levels + b.levels - 1), 1.0);
    if (own > freedom / 2) {
        return freedom == 0 ? cells.squares : 0;
    }
    const double byChance = own * (left - cells.squares) / (freedom - own);
    return cells.squares > byChance * (1 + 4 * std::sqrt(2 / own)) ? cells.squares - byChance : 0;
}

} // namespace

std::vector<Influence> importanceOf(const Ranking& ranking, const Selection& selection) {
    constexpr std::size_t mostResults = 40'000;
    constexpr std::size_t mostPaired = 24; // Parameters, since their pairs grow as the square.
    const Selection sample = sampleOf(ranking.scored(selection), mostResults);
    const auto size = static_cast<double>(sample.size());
    std::vector<double> values = listOf(
        sample, [&](Rank rank) { return ranking.logarithmic ? std::log(ranking.values[rank]) : ranking.values[rank]; });
    if (sample.size() < 4 || values.front() == values.back()) {
        return {};
    }
    const double mean = std::reduce(values.begin(), values.end()) / size;
    const double range = std::abs(values.back() - values.front());
    std::ranges::for_each(values, [&](double& value) { value = (value - mean) / range; });
    const double total = sumOfSquares(values);
    // Where every combination is there, the effects are known and not estimated.
    const auto factorsOf = [&](std::size_t mostLevels) {
        return listOf(std::span(ranking.columns).first(ranking.parameters), [&](const BinnedColumn& column) {
            return factorOf(column, sample, std::max<std::size_t>(mostLevels, 2));
        });
    };
    std::vector<Factor> factors = factorsOf(BinnedColumn::maxBins);
    double combinations = 1;
    std::ranges::for_each(factors, [&](const Factor& factor) { combinations *= static_cast<double>(factor.levels); });
    const bool whole = combinations == size;
    if (!whole &&
        std::ranges::any_of(factors, [&](const Factor& factor) { return factor.levels > sample.size() / 3; })) {
        factors = factorsOf(sample.size() / 3);
    }
    const std::vector<Factor> coarse = factorsOf(std::min<std::size_t>(std::lround(std::sqrt(size / 4)), 32));
    std::vector<double> residuals = values;
    const std::vector<LevelMeans> effects = fitEffects(factors, residuals);
    const double left = sumOfSquares(residuals);
    double freedom = size - 1;
    std::ranges::for_each(effects, [&](const LevelMeans& effect) { freedom -= effect.used - 1; });
    freedom = whole ? 0 : std::max(freedom, 1.0);

    std::vector<Influence> all;
    for (std::size_t f = 0; f < factors.size(); ++f) { // Each effect's covariance with the values, less chance's.
        double explained = whole ? 0 : -(effects[f].used - 1) * left / freedom;
        for (std::size_t i = 0; i < values.size(); ++i) {
            explained += effects[f].means[factors[f].of[i]] * values[i];
        }
        all.push_back({f, {}, std::clamp(explained / total, 0.0, 1.0)});
    }
    std::ranges::stable_sort(all, std::greater(), &Influence::share);
    for (std::size_t i = 0; i < std::min(factors.size(), mostPaired); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            const auto [a, b] = std::pair<std::size_t, std::size_t>(std::minmax(all[i].column, all[j].column));
            const std::vector<Factor>& fine =
                whole || 3 * factors[a].levels * factors[b].levels <= sample.size() ? factors : coarse;
            if (const double share = pairSquares(fine[a], fine[b], residuals, left, freedom) / total; share > 1e-3) {
                all.push_back({a, b, share});
            }
        }
    }
    std::ranges::stable_sort(all, std::greater(), &Influence::share);
    return all;
}

std::string nameOf(const Influence& influence, const Ranking& ranking) {
    return ranking.columns[influence.column].name +
           (influence.other ? " × " + ranking.columns[*influence.other].name : "");
}

} // namespace tutti
