// The learned search's constants. One set serves every space; docs/performance.md says how they were chosen.
#pragma once

#include "search/strategy.h"

namespace tutti::learned {

/// tests/benchmarks/search_carry_over.cpp finds no better ones, beyond noise, with whole kernels left out.
struct Settings {
    /// A score this far above the best counts as an improvement, which keeps the search near what works.
    double allowance = 0.3;
    /// Hardware often favours powers of two. This is the score that a row with none is expected to lose.
    double oddValuePenalty = 0.3;
    /// The variance of the straight-line trends along all the parameters together.
    double slopeVariance = 0.8;
    /// The expected weight of the gap between the products of two rows' values, where a parameter's gap has 1.
    double productWeight = 2;
};

/// How many rows are measured before the model chooses, and of how many draws each is the furthest from the others.
/// They must outnumber those in flight, or the first choice would have no result to go by.
constexpr std::size_t openers = 6;
constexpr int drawsPerOpener = 50;
/// What a score above the median counts for. How slow the slow ones are says little about where the best is.
constexpr double weightOfPoorScores = 0.5;
/// The expected sum of the distances' weights, and the expected variance of the noise.
constexpr double totalWeight = 3;
constexpr double usualNoise = 0.01;
/// The weight of the squared gap between two values, beside that of the gap itself.
constexpr double squaredGap = 2;
/// The variance of Settings::oddValuePenalty, which lets a few results overturn it.
constexpr double oddValueVariance = 0.5;
/// How much of the priors' mean score is expected to carry over, and the variance of that share and of each prior's.
constexpr double priorShare = 0.3;
constexpr double priorShareVariance = 0.1;
/// The expected sum of the weights of the gaps between two rows' scores in the priors.
constexpr double priorWeight = 3;

/// With priors, some choices probe other regions that they favour, among this many of the best of each.
constexpr std::size_t firstProbe = 16;
constexpr std::size_t choicesPerProbe = 3;
constexpr std::size_t mostFavourites = 200;

std::unique_ptr<Strategy> makeSearch(const SearchProblem& problem, const Settings& settings);

} // namespace tutti::learned
