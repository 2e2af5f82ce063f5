#include "tune/replays.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/statistics.h"
#include "core/text.h"
#include "tune/strategy_plugins.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <mutex>

namespace tutti {
namespace {

/// Infinite for a result that does not meet the goal.
double costWithinLimits(const ResultSet& set, const Goal& goal, Row row) {
    const double cost = set.costs(row, goal).front();
    return Goal::isWithinLimits(cost) ? cost : HUGE_VAL;
}

/// What each row costs to measure. One with no figure takes the median.
std::vector<double> secondsToMeasure(const ResultSet& set) {
    const MetricColumn* tuning = set.metric(tuningColumn);
    std::vector<double> all = tuning != nullptr ? tuning->values : set.times();
    const std::vector<double> known = thoseWhere(all, [](double value) { return value > 0; });
    const double usual = known.empty() ? 1 : median(known);
    std::ranges::for_each(all, [&](double& value) { value = (value > 0 ? value : usual) / 1e3; });
    return all;
}

} // namespace

std::size_t usualReplayBudget(const ResultSet& set) {
    return std::min(set.size(), std::clamp<std::size_t>(set.size() / 4, 20, 100));
}

std::vector<SearchPath> replayRuns(const ResultSet& set, const ReplayRequest& request) {
    const StrategyMaker make = resolveStrategy(request.strategy, request.plugins, request.stop);
    if (std::min(request.budget, set.size()) * request.repeats > ReplayRequest::maxEvaluations) {
        throw Error::badInput(fmt::format("the runs together would pass the limit of {} evaluations",
                                          withThousands(ReplayRequest::maxEvaluations)));
    }
    std::vector<SearchPath> runs(request.repeats);
    std::mutex mutex;
    forEachInParallel(set.size() == 0 ? 0 : runs.size(), [&](std::size_t run) {
        SearchProblem problem{
            .table = &set.table, .seed = request.seed + run, .budget = request.budget, .priors = request.priors};
        problem.batch = request.batch;
        if (set.defaultRow) {
            problem.start = {*set.defaultRow};
        }
        runs[run] = replay(
            make, problem, [&](Row row) { return set.costs(row, request.goal); }, request.stop);
        if (const std::scoped_lock lock(mutex); request.runEnded) {
            request.runEnded();
        }
    });
    return runs;
}

std::vector<StrategyRuns> compareStrategies(const ResultSet& set, ReplayRequest request,
                                            const std::vector<std::string>& strategies) {
    std::vector<StrategyRuns> all;
    for (const std::string& strategy : strategies) {
        request.strategy = strategy;
        all.push_back({strategy, replayRuns(set, request)});
    }
    return all;
}

std::string effortTitle(const ResultSet& set, Spending effort) {
    return effort == Spending::Evaluations       ? "Configurations measured"
           : set.metric(tuningColumn) != nullptr ? "Tuning time (s)"
                                                 : "Time for one launch of each (s)";
}

Convergence convergenceOf(const ResultSet& set, const Goal& goal, std::span<const SearchPath> runs, Spending effort) {
    constexpr std::size_t mostPoints = 500;
    const std::vector<double> seconds = effort == Spending::Time ? secondsToMeasure(set) : std::vector<double>();
    std::vector<std::vector<std::pair<double, double>>> steps; // Of each run: the effort and the cost of each gain.
    std::vector<double> totals;
    for (const SearchPath& run : runs) {
        auto& own = steps.emplace_back(1, std::pair(0.0, HUGE_VAL));
        double& spent = totals.emplace_back();
        for (const Row row : run.rows) {
            spent += seconds.empty() ? 1 : seconds[row];
            if (const double cost = costWithinLimits(set, goal, row); cost < own.back().second) {
                own.emplace_back(spent, cost);
            }
        }
    }
    Convergence curve;
    const double usualTotal = totals.empty() ? 0 : median(totals);
    const std::size_t points = runs.empty()      ? 0
                               : seconds.empty() ? std::min(runs[0].rows.size(), mostPoints)
                                                 : mostPoints;
    for (std::size_t point = 1; point <= points; ++point) {
        const double at = usualTotal * static_cast<double>(point) / static_cast<double>(points);
        std::vector<double> bests;
        bests.reserve(steps.size());
        for (const auto& own : steps) {
            bests.push_back(
                std::prev(std::ranges::upper_bound(own, at * (1 + 1e-12), {}, &std::pair<double, double>::first))
                    ->second);
        }
        std::ranges::sort(bests);
        const auto valueAt = [&](std::size_t place) {
            return std::isinf(bests[place]) ? NAN : goal.objectives[0].costOf(bests[place]);
        };
        const std::size_t last = bests.size() - 1;
        curve.effort.push_back(at);
        curve.betterQuartile.push_back(valueAt(last / 4));
        curve.median.push_back((valueAt(last / 2) + valueAt(last - last / 2)) / 2);
        curve.worseQuartile.push_back(valueAt(last - last / 4));
    }
    return curve;
}

std::optional<double> scoreOf(const ResultSet& set, const Goal& goal, std::span<const SearchPath> runs,
                              std::size_t first) {
    const Objective& objective = goal.objectives.front();
    const std::optional<Row> winner = set.best(goal);
    const double optimum = winner ? costWithinLimits(set, goal, *winner) : 0;
    if (!(objective.costOf(optimum) > 0) || runs.empty()) {
        return std::nullopt;
    }
    double sum = 0;
    for (const SearchPath& run : runs) {
        double best = HUGE_VAL;
        for (const Row row : std::span(run.rows).first(std::min(first, run.rows.size()))) {
            best = std::min(best, costWithinLimits(set, goal, row));
        }
        sum += std::max(0.0, objective.highest ? best / optimum : optimum / best);
    }
    return sum / static_cast<double>(runs.size());
}

Table scoreTable(const ResultSet& set, const Goal& goal, std::span<const StrategyRuns> strategies) {
    const std::size_t budget = strategies.empty() || strategies[0].runs.empty() ? 0 : strategies[0].runs[0].rows.size();
    const std::vector<std::size_t> marks =
        budget < 8 ? std::vector{budget} : std::vector{budget / 4, budget / 2, budget};
    Table table{{"Share of the optimum"}};
    for (const std::size_t mark : marks) {
        table.columns.emplace_back("after " + withThousands(mark), Table::Unit::Figure);
    }
    for (const auto& [strategy, runs] : strategies) {
        Table::Row& cells = table.rows.emplace_back(1, strategy);
        for (const std::size_t mark : marks) {
            const std::optional<double> score = scoreOf(set, goal, runs, mark);
            cells.emplace_back(score ? fmt::format("{:.3f}", *score) : "–");
        }
    }
    return table;
}

} // namespace tutti
