// What is said of results, on functions whose answers are known.
#include "core/random.h"
#include "store/analysis/pareto.h"
#include "store/analysis/statistics.h"
#include "store/analysis/view.h"
#include "support/support.h"
#include "tune/replays.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numbers>
#include <rapidcheck.h>
#include <set>

using namespace tutti;
using namespace tutti::test;

namespace {

using Function = std::function<double(int x, int y, int z)>;

/// Over x, y and z from 0. A time of NaN is a failure. Each row is kept with a chance of one in `sparseness`.
SharedResults gridOf(int side, const Function& time, const std::map<std::string, Function>& metrics = {},
                     std::size_t sparseness = 1) {
    ResultSet::Builder builder("grid", {}, {"x", "y", "z"});
    Random random(1);
    for (int row = 0; row < side * side * side; ++row) {
        const std::array point{row / side / side, row / side % side, row % side};
        if (random.below(sparseness) != 0) {
            continue;
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            builder.set(axis, std::int64_t{point.at(axis)});
        }
        builder.measure(0, std::apply(time, point));
        for (const auto& [name, metric] : metrics) {
            builder.measure(builder.metric(name), std::apply(metric, point));
        }
        builder.endRow(Status::Ok, row);
    }
    std::vector<Warning> warnings;
    return std::make_shared<ResultSet>(std::move(builder).finish(warnings));
}

std::map<std::string, double> sharesOf(const SharedResults& set, const std::string& column) {
    const Ranking ranking(set, {column});
    std::map<std::string, double> shares;
    for (const Influence& influence : importanceOf(ranking, ranking.select())) {
        shares[nameOf(influence, ranking)] = influence.share;
    }
    return shares;
}

double plane(int x, int y, int z) {
    return 1 + x + 10 * y + 100 * z;
}

} // namespace

class ExplanationTest : public QObject {
    Q_OBJECT

private slots:
    void aRateIsWeighedAtItsHighest() {
        const Function time = [](int x, int y, int z) { return 1.0 + x + y + z; };
        const auto rivalOf = [&](const std::map<std::string, Function>& metrics) {
            const Objective rival = rivalObjectives(Ranking(gridOf(3, time, metrics), {timeColumn})).at(0);
            return std::pair(rival.column, rival.highest);
        };
        QVERIFY(rivalOf({{"GFLOP/s", time}}) == std::pair(std::string("GFLOP/s"), true));
        QVERIFY(rivalOf({{"GFLOP/s", time}, {"energy", time}}) == std::pair(std::string("energy"), false));
    }

    void initTestCase() { setenv("RC_PARAMS", "seed=1 max_success=40", 0); }

    void factorsOfATimeShareItsVarianceByTheirSquares() {
        auto shares = sharesOf(gridOf(4, [](int x, int y, int /*z*/) { return std::exp(x + 2.0 * y); }), timeColumn);
        QVERIFY(std::abs(shares["x"] - 0.2) < 1e-6 && std::abs(shares["y"] - 0.8) < 1e-6 && shares["z"] < 1e-6);
        QCOMPARE(shares.size(), 3U);
    }

    void aPairCanMatterWhereNeitherDoes() {
        auto shares = sharesOf(gridOf(4, [](int x, int y, int /*z*/) { return 1 + (x + y) % 2; }), timeColumn);
        QVERIFY(shares["x × y"] > 0.999 && shares["x"] < 1e-6 && shares["y"] < 1e-6);
    }

    void valuesThatAlternateAreNotAveragedAway() {
        const Function odd = [](int x, int /*y*/, int /*z*/) { return 1 + x % 2; };
        QVERIFY(sharesOf(gridOf(3, odd), timeColumn)["x"] > 0.999);
        QVERIFY(sharesOf(gridOf(20, odd, {}, 100), timeColumn)["x"] > 0.95);
        const Ranking ranking(gridOf(6, odd), {});
        QVERIFY(
            importanceOf(ranking, ranking.select({}, std::vector<Brush>{{0, 0, 1}, {1, 0, 1}, {2, 0, 0}})).at(0).share >
            0.999);
    }

    void importanceMatchesIshigamisSobolIndices() {
        const Function ishigami = [](int x, int y, int z) {
            const auto angle = [](int level) { return std::numbers::pi * ((level + 0.5) / 12 - 1); };
            return std::sin(angle(x)) * (1 + 0.1 * std::pow(angle(z), 4)) + 7 * std::pow(std::sin(angle(y)), 2);
        };
        for (const auto& [sparseness, tolerance] : {std::pair(1, 0.01), {6, 0.05}}) {
            auto shares = sharesOf(gridOf(24, plane, {{"f", ishigami}}, sparseness), "f");
            for (const auto& [name, exact] :
                 {std::pair("x", 0.3139), {"y", 0.4424}, {"z", 0}, {"x × z", 0.2437}, {"x × y", 0}}) {
                QVERIFY2(std::abs(shares[name] - exact) < tolerance, fmt::format("{}: {}", name, shares[name]).c_str());
            }
        }
    }

    void aViewSelectsByLimitsAndBrushesTogether() {
        const SharedResults set =
            gridOf(4, plane, {{"registers", [](int x, int y, int /*z*/) { return 80 - 10 * x - y; }}});
        const auto ranking = std::make_shared<const Ranking>(set, Objective());
        const ResultView view(ranking, set->resolved(Goal::parse({}, {"Registers < 64, y != 0"})).limits, {{2, 1, 2}});
        QCOMPARE(view.selection.size(), 2U * 3 * 2);
        QCOMPARE(view.describe(view.winner.value()), "113.0 ms, registers 59\nx=2 y=1 z=1");
        QCOMPARE(view.selectionIgnoring({2}).size(), 2U * 3 * 4);
        QVERIFY(view.toggled(view.brushes).empty());
        QCOMPARE(toJson(winnerTable(*ranking, view.selection, *view.winner))[0].dump(),
                 R"({"Parameter":"z","Winner":"1","Neighbour":"2","Time lost":"+88.5%","What changed":""})");
        // At x = 3 the times are 114, 124, 134, 214, 224 and 234.
        const Group group = groupBy(*ranking, view.selection, 0, {}, Quartiles::Yes).at(3);
        QVERIFY(group.count == 6 && ranking->values[group.best] == 114 && ranking->values[group.median] == 134);
        CHECK_CONTAINS(errorOf([&] { set->resolved(Goal::parse({}, {"register < 64"})); }), "did you mean 'registers'");
    }

    void failuresAreBounded() {
        const Ranking ranking(gridOf(6, [](int x, int y, int z) { return (x >= 4 && y >= 3) || z == 1 ? NAN : 1; }),
                              {});
        const Failures failures = failuresOf(ranking, ranking.select());
        std::set<std::string> regions;
        for (const FailureRegion& region : failures.regions) {
            regions.insert(ranking.describe(region.bounds));
        }
        QCOMPARE(regions, (std::set<std::string>{"x 4 to 5, y 3 to 5", "z = 1"}));
        QVERIFY(failures.counts.failed() == 36 + 36 - 6 && failures.elsewhere == 0);
    }

    void failuresByChanceHaveNoRegion() {
        Random random(2);
        const Ranking ranking(gridOf(9, [&](int, int, int) { return random.below(10) == 0 ? NAN : 1; }), {});
        QVERIFY(failuresOf(ranking, ranking.select()).regions.empty());
    }

    void theFrontIsWhatNothingBeats() {
        QVERIFY(rc::check([](std::uint64_t seed, bool three) {
            Random random(seed);
            const Function draw = [&](int, int, int) { return static_cast<double>(random.below(7)); };
            const SharedResults set = gridOf(4, draw, {{"a", draw}, {"b", draw}});
            const Goal goal{three ? std::vector<Objective>{{}, {"a", true}, {"b"}}
                                  : std::vector<Objective>{{}, {"a", true}}};
            std::set<Costs> all;
            for (Row row = 0; row < set->size(); ++row) {
                all.insert(set->costs(row, goal));
            }
            std::multiset<Costs> unbeaten;
            std::ranges::copy_if(all, std::inserter(unbeaten, unbeaten.end()), [&](const Costs& own) {
                return std::ranges::count_if(all, [&](const Costs& other) {
                           return std::ranges::equal(other, own, std::less_equal());
                       }) == 1;
            });
            const Ranking ranking(set, {});
            std::multiset<Costs> found;
            for (const Rank rank : paretoFront(ranking, ranking.select(), std::span(goal.objectives).subspan(1))) {
                found.insert(set->costs(ranking.rows[rank], goal));
            }
            RC_ASSERT(found == unbeaten);
        }));
    }

    void theMostPortableNeedWinNowhere() {
        const auto device = [](std::array<double, 3> times) {
            return gridOf(3, [times](int x, int y, int z) { return times.at(x) * (1 + y + z); });
        };
        const std::vector sets{device({1, 1.25, 4}), device({NAN, 4, 2})};
        const Portability portability = portabilityOf(sets, Ranking(sets[0], {}).rows);
        const Placing& best = portability.portable.at(0);
        QCOMPARE(toText(portability.configurationOf(best)), "x=1 y=0 z=0");
        QCOMPARE(best.efficiencies, (std::vector{0.8, 0.5}));
        QCOMPARE(best.portability, 2 / (1.25 + 2));
        QCOMPARE(portability.winners.at(0).value().working, 1U);
    }

    void convergenceIsTheMedianOfTheBestSoFar() {
        // Rows 0 to 7 take 1, 101, 11, 111, 2, 102, 12 and 112 ms.
        const SharedResults set = gridOf(2, plane);
        const std::vector<SearchPath> runs{{{1, 2}}, {{3, 0}}, {{6, 7}}};
        const Convergence curve = convergenceOf(*set, {}, runs, Spending::Evaluations);
        QCOMPARE(curve.median, (std::vector<double>{101, 11}));
        QCOMPARE(curve.betterQuartile, (std::vector<double>{12, 1}));
        QCOMPARE(scoreOf(*set, {}, runs, 2).value(), (1.0 / 11 + 1 + 1.0 / 12) / 3);
        const Convergence byTime = convergenceOf(*set, {}, runs, Spending::Time);
        QCOMPARE(byTime.effort.back(), 0.112);
        QVERIFY(std::isnan(byTime.median.front()) && byTime.median.back() == 11);
    }
};

QTEST_GUILESS_MAIN(ExplanationTest)
#include "explanation_test.moc"
