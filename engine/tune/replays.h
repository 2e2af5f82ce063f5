// Searches of a recorded space in place of a device, and how fast they converge.
#pragma once

#include "core/files.h"
#include "store/analysis/tables.h"

namespace tutti {

struct ReplayRequest {
    static constexpr std::size_t maxEvaluations = 50'000'000; ///< Of all the runs together.

    std::string strategy = "auto";
    std::vector<Path> plugins;
    std::size_t budget = 0;
    std::uint64_t seed = 0; ///< Of the first run.
    std::size_t repeats = 1;
    std::size_t batch = 0;
    Goal goal; ///< Resolved.
    std::vector<Prior> priors;
    std::stop_token stop;
    std::function<void()> runEnded; ///< One call at a time, from any thread.
};

/// Small beside the set, or every strategy would find its best.
std::size_t usualReplayBudget(const ResultSet& set);

/// Like a sweep, each run starts with the default, if the set has one.
std::vector<SearchPath> replayRuns(const ResultSet& set, const ReplayRequest& request);

enum class Spending { Evaluations, Time };

/// The best value so far of the goal's first objective, over many runs. NaN where too few runs have found any.
struct Convergence {
    std::string strategy;
    std::vector<double> effort; ///< Evaluations, or seconds.
    std::vector<double> betterQuartile;
    std::vector<double> median;
    std::vector<double> worseQuartile;
};

/// "Configurations measured", or what the time counts: all tuning time if the set has that, and else one launch of
/// each.
std::string effortTitle(const ResultSet& set, Spending effort);
Convergence convergenceOf(const ResultSet& set, const Goal& goal, std::span<const SearchPath> runs, Spending effort);
/// The mean, over the runs, of how near the best of their first rows is to the optimum, as a ratio from 0 to 1. Nothing
/// unless the optimum is positive.
std::optional<double> scoreOf(const ResultSet& set, const Goal& goal, std::span<const SearchPath> runs,
                              std::size_t first);

struct StrategyRuns {
    std::string strategy;
    std::vector<SearchPath> runs;
};

std::vector<StrategyRuns> compareStrategies(const ResultSet& set, ReplayRequest request,
                                            const std::vector<std::string>& strategies);
/// Each strategy's score after a quarter, a half and all of its budget.
Table scoreTable(const ResultSet& set, const Goal& goal, std::span<const StrategyRuns> strategies);

} // namespace tutti
