#include "report/analysis_report.h"

#include "plots/results/distribution_plot.h"
#include "plots/results/effects_plot.h"
#include "plots/results/importance_plot.h"
#include "plots/results/parallel_plot.h"
#include "plots/results/pareto_plot.h"
#include "plots/results/portability_plot.h"
#include "plots/results/search_path_plot.h"
#include "plots/results/strategies_plot.h"
#include <fmt/format.h>

namespace tutti {
namespace {

void addReasons(Html& html, const SharedView& view) {
    const Ranking& ranking = *view->ranking;
    html.heading(3, "Why it wins");
    html.paragraph("For each parameter, the nearest stored result that has another value:");
    html.table(winnerTable(ranking, view->selection, view->winner.value()));
    ImportancePlot importance;
    const std::vector<Influence> influences = importanceOf(ranking, view->selection);
    importance.setInfluences(ranking, influences);
    html.plot(importance,
              60 + 22 * static_cast<int>(std::clamp<std::size_t>(influences.size(), 5, ImportancePlot::mostBars)),
              "What each parameter explains alone, and each pair beyond that.");
    EffectsPlot effects;
    effects.setEffects(EffectsPlot::Effects::of(view));
    html.plot(effects, 280, "Each parameter's effect.");
    ParallelPlot parallel;
    parallel.setLines(ParallelPlot::Lines::of(view, ParallelPlot::usualColumns(ranking), {}));
    html.plot(parallel, 280, "Each line has the colour of the best result that joins its two values.");
    ResultMapPlot map;
    const auto [across, up] = view->leadingColumns();
    map.setMap(ResultMapPlot::Map::of(view, across, up, ResultMapPlot::Measure::Best));
    html.plot(map, 280,
              "The best result at each pair of values. The dot is the winner, and a cross means that all failed.");
}

} // namespace

void addExplanation(Html& html, const SharedView& view, const Goal& goal) {
    constexpr std::size_t mostOfFront = 20;
    if (view->ranking->scored(view->selection).size() < 2 || view->ranking->parameters == 0) {
        return;
    }
    DistributionPlot distribution;
    distribution.setView(view);
    html.plot(distribution, 230, "The distribution of the results.");
    addReasons(html, view);
    if (goal.objectives.size() > 1) {
        ParetoPlot plot;
        plot.setFront(ParetoPlot::Front::of(view, {goal.objectives.begin() + 1, goal.objectives.end()}));
        const ParetoPlot::Front& front = plot.front();
        html.heading(3, "The Pareto front");
        html.plot(plot, 280,
                  fmt::format("No other result beats those on the front in every objective. They number {}.",
                              front.ranks.size()));
        html.table(frontTable(*view->ranking, sampleOf(front.ranks, mostOfFront), front.others));
    }
}

void addFailureRegions(Html& html, const SharedView& view) {
    const auto all = std::make_shared<const ResultView>(view->ranking);
    const Failures failures = failuresOf(*all->ranking, all->selection);
    if (failures.counts.failed() == 0) {
        return;
    }
    html.paragraph(describeFailures(failures));
    if (!failures.regions.empty() && all->ranking->columns.size() > 1) {
        html.table(failureTable(*all->ranking, failures));
        ResultMapPlot map;
        map.setMap(ResultMapPlot::Map::ofFailures(all, failures));
        html.plot(map, 250, "Where the failures lie.");
    }
}

void addSearches(Html& html, const SharedView& view, const Goal& goal) {
    constexpr std::size_t fewestResults = 80;
    const ResultSet& set = view->set();
    if (set.size() < fewestResults || !view->winner || view->ranking->columns.size() < 2) {
        return;
    }
    const ReplayRequest request{.budget = usualReplayBudget(set), .repeats = 20, .goal = goal};
    const std::vector<StrategyRuns> runs = compareStrategies(set, request, {"auto", "pro", "random"});
    html.heading(3, "How strategies search these results");
    StrategiesPlot curves;
    for (const Spending spending : {Spending::Evaluations, Spending::Time}) {
        curves.setRuns(set, goal, runs, spending);
        html.plot(curves, 250,
                  spending == Spending::Time ? "The same runs, by time."
                                             : "Medians of 20 replays, in bands that hold the middle half.");
    }
    html.table(scoreTable(set, goal, runs));

    const SearchPath& path = set.lastSweep ? *set.lastSweep : runs[1].runs[0];
    SearchPathPlot map;
    const auto [across, up] = view->leadingColumns();
    map.setPath(ResultMapPlot::Map::of(view, across, up, ResultMapPlot::Measure::Best), path);
    map.setMoment(path.rows.size());
    html.plot(map, 320,
              (set.lastSweep ? "The last sweep's path. " : "One path of PRO. ") + map.caption().toStdString());
}

void addSideBySide(Html& html, const ResultView& first, std::span<const SharedResults> sets) {
    const std::vector<SharedResults> alike = comparableWith(first.ranking->set, sets);
    if (alike.size() < 2) {
        return;
    }
    const Portability portability = portabilityOf(alike, first.rows(), first.limits);
    html.heading(2, "Side by side");
    html.paragraph(describePortability(portability));
    PortabilityPlot plot;
    plot.setPortability(portability);
    html.plot(plot, std::clamp(80 + 28 * static_cast<int>(alike.size()), 190, 700),
              "How near the best speed of each column each row's configuration comes.");
}

} // namespace tutti
