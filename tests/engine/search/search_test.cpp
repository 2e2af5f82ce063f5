// The strategies, on functions whose best points are known.
#include "core/random.h"
#include "search/learned/size_product.h"
#include "search/rank_ordering.h"
#include "search/search.h"
#include "search/strategies.h"
#include "support/support.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <rapidcheck.h>
#include <set>

using namespace tutti;
using namespace tutti::test;

namespace {

using Point = std::vector<unsigned>;
using Cost = std::function<double(const Point&)>;

ConfigurationTable grid(std::size_t dimensions, unsigned side, const std::function<bool(const Point&)>& valid = {}) {
    ConfigurationTable::Builder builder(std::vector<std::string>(dimensions, "p"));
    for (Point point(dimensions); point[0] < side;) {
        if (!valid || valid(point)) {
            Configuration configuration;
            std::ranges::transform(point, std::back_inserter(configuration), [](std::int64_t x) { return x; });
            builder.add(configuration);
        }
        for (std::size_t i = dimensions - 1; ++point[i] == side && i > 0; --i) {
            point[i] = 0;
        }
    }
    return std::move(builder).finish();
}

Point pointOf(const ConfigurationTable& table, Row row) {
    Point point;
    for (const Value& value : table.configuration(row)) {
        point.push_back(std::get<std::int64_t>(value));
    }
    return point;
}

double bowl(const Point& point) {
    double cost = 1;
    for (std::size_t i = 0; i < point.size(); ++i) {
        cost += std::pow(point[i] - (3.0 + 2.0 * static_cast<double>(i)), 2);
    }
    return cost;
}

std::vector<Row> run(const std::string& strategy, const SearchProblem& problem, const Cost& cost) {
    return replay(builtInStrategy(strategy), problem,
                  [&](Row row) { return Costs{cost(pointOf(*problem.table, row))}; })
        .rows;
}

Prior priorOf(const ConfigurationTable& table, const Cost& cost, Row stride = 1) {
    Prior prior{std::vector<std::vector<ConfigurationTable::Level>>(table.parameters().size())};
    for (Row row = 0; row < table.size(); row += stride) {
        for (std::size_t parameter = 0; parameter < prior.levels.size(); ++parameter) {
            prior.levels[parameter].push_back(table.level(row, parameter));
        }
        prior.costs.push_back(cost(pointOf(table, row)));
        prior.exact.push_back(true);
    }
    return prior;
}

double lowestOf(const ConfigurationTable& table, const std::vector<Row>& rows, const Cost& cost) {
    return cost(pointOf(table, std::ranges::min(rows, {}, [&](Row row) { return cost(pointOf(table, row)); })));
}

using Function = std::function<double(const RankOrdering::Point&)>;

/// From 40 random vertices for each dimension in [-2, 2], until all lie within a millionth of that width of the best.
RankOrdering converge(const Function& function, std::size_t dimensions, std::uint64_t seed, bool adaptive) {
    Random random(seed);
    RankOrdering::Simplex vertices(40 * dimensions, RankOrdering::Point(dimensions));
    for (RankOrdering::Point& vertex : vertices) {
        std::ranges::generate(vertex, [&] { return static_cast<double>(random.below(4'000'001)) / 1e6 - 2; });
    }
    const auto project = [](RankOrdering::Point point) {
        std::ranges::for_each(point, [](double& x) { x = std::clamp(x, -2.0, 2.0); });
        return point;
    };
    RankOrdering ordering(vertices, project, adaptive);
    do {
        std::vector<double> costs;
        std::ranges::transform(ordering.trial(), std::back_inserter(costs), function);
        ordering.tell(costs);
    } while (ordering.extent() >= 4e-6 && ordering.iterations() < 1000);
    return ordering;
}

} // namespace

class SearchTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { setenv("RC_PARAMS", "seed=1 max_success=25", 0); }

    void everyStrategySpendsItsBudgetOnDistinctRowsAndRepeatsItself() {
        QVERIFY(rc::check([](std::uint64_t seed) {
            Random random(seed);
            ConfigurationTable table =
                grid(1 + random.below(3), 1 + random.below(4), [&](const Point&) { return random.below(4) != 0; });
            RC_PRE(table.size() > 0U);
            const SearchProblem problem{&table, seed, 1 + random.below(40),
                                        std::vector<Row>(random.below(2), table.size() / 2)};
            const Cost rough = [seed](const Point& point) {
                const std::uint64_t bits = Random(seed + point.front() * 31 + point.back()).below(6);
                return bits == 0 ? failedCost : static_cast<double>(bits);
            };
            for (const char* name : {"auto", "exhaustive", "random", "pro", "pro:simplex=random,step=fixed",
                                     "pro:simplex=default,vertices=1"}) {
                const std::vector<Row> rows = run(name, problem, rough);
                RC_ASSERT(rows.size() == std::min(problem.budget, table.size()));
                RC_ASSERT(std::set(rows.begin(), rows.end()).size() == rows.size());
                RC_ASSERT(std::equal(problem.start.begin(), problem.start.end(), rows.begin()));
                RC_ASSERT(rows == run(name, problem, rough));
            }
        }));
    }

    void autoIsExhaustiveWhenTheBudgetCoversTheSpace() {
        ConfigurationTable table = grid(1, 5);
        QCOMPARE(run("auto", {&table, 9, 5}, bowl), (std::vector<Row>{0, 1, 2, 3, 4}));
    }

    void randomIsUniformAndFollowsItsSeed() {
        ConfigurationTable table = grid(1, 4);
        std::array<int, 4> counts{};
        for (std::uint64_t seed = 0; seed < 2000; ++seed) {
            ++counts.at(run("random", {&table, seed, 2}, bowl).back());
        }
        QVERIFY(std::ranges::min(counts) > 420 && std::ranges::max(counts) < 580); // 500, within four deviations.
    }

    void proReflectsThenExpands() {
        // Cost falls as x rises. Through the best vertex 50, the others reflect to 52, 55, 60 and expand to 54, 60, 70.
        ConfigurationTable table = grid(1, 101);
        const std::vector<Row> rows =
            run("pro:step=fixed", {&table, 0, 9, {50, 48, 45, 40}}, [](const Point& p) { return 200.0 - p[0]; });
        QCOMPARE(rows, (std::vector<Row>{50, 48, 45, 40, 52, 55, 60, 54, 70}));
    }

    void proShrinksAndProjects() {
        // 50 is the best, so the reflection to 46, 42, 30 fails; 46 is invalid and becomes 47. The simplex then
        // shrinks to 52, 54, 60, and reflects to 48.
        ConfigurationTable table =
            grid(2, 101, [](const Point& p) { return p[1] == (p[0] == 45 || p[0] == 46 ? 100U : 0U); });
        const std::vector<Row> rows = run("pro:step=fixed", {&table, 0, 10, {50, 54, 58, 70}},
                                          [](const Point& p) { return 1 + std::abs(p[0] - 50.0); });
        QCOMPARE(rows, (std::vector<Row>{50, 54, 58, 70, 47, 42, 30, 52, 60, 48}));
    }

    void proNotesItsMovesAndLengthensAStepThatPays() {
        // After the expansion to 50, 54, 60, 70, a step of 1.5 reflects them through 70 to 100, 94, 85.
        ConfigurationTable table = grid(1, 201);
        const SearchPath path = replay(builtInStrategy("pro:step=adaptive"), {&table, 0, 12, {50, 48, 45, 40}},
                                       [](Row row) { return Costs{300.0 - row}; });
        using enum SimplexMove::Kind;
        QVERIFY(path.moves.at(0).kind == Start && path.moves.at(1).kind == Reflect && path.moves.at(2).kind == Expand);
        QCOMPARE(path.moves[2].to, (std::vector<Row>{50, 54, 60, 70}));
        QCOMPARE(path.moves.at(3).to, (std::vector<Row>{100, 94, 85, 70}));
        QCOMPARE(path.moves[3].spent, 9U);
    }

    void proCanStartAboutTheDefault() {
        // A quarter of each axis, up and then down.
        ConfigurationTable table = grid(2, 9);
        QCOMPARE(run("pro:simplex=default", {&table, 0, 4, {4 * 9 + 4}}, bowl),
                 (std::vector<Row>{4 * 9 + 4, 6 * 9 + 4, 4 * 9 + 6, 2 * 9 + 4}));
    }

    void proConvergesAsInTheTalk() {
        const auto sum = [](const RankOrdering::Point& x, int power) {
            return std::transform_reduce(x.begin(), x.end(), 0.0, std::plus(),
                                         [power](double one) { return std::pow(one, power); });
        };
        const std::tuple<const char*, Function, double> functions[] = {
            {"sum of x^10", [&](const auto& x) { return sum(x, 10); }, 0},
            {"sin(sum of x)", [&](const auto& x) { return std::sin(sum(x, 1)); }, -1},
            {"sin(sum of x^2)", [&](const auto& x) { return std::sin(sum(x, 2)); }, -1}};
        for (const auto& [name, function, minimum] : functions) {
            std::string line = name;
            for (std::size_t dimensions = 2; dimensions <= 5; ++dimensions) {
                std::array<std::array<int, 5>, 2> iterations{};
                for (std::uint64_t run = 0; run < 10; ++run) {
                    const RankOrdering ordering = converge(function, dimensions, run / 2, run % 2 == 1);
                    QVERIFY(function(ordering.best()) < minimum + 1e-6);
                    iterations.at(run % 2).at(run / 2) = ordering.iterations();
                }
                std::ranges::for_each(iterations, std::ranges::sort);
                line += fmt::format(" | {} ({})", iterations[0][2], iterations[1][2]);
                QVERIFY2(iterations[0][2] >= 20 && iterations[0][2] <= 60 && iterations[1][2] <= 30, line.c_str());
            }
            qInfo("%s", line.c_str()); // Medians with fixed steps, and with adaptive ones.
        }
    }

    void autoWaitsForEachEarlyResultAndForeseesMostChoices() {
        ConfigurationTable table = grid(4, 10);
        Search alone(builtInStrategy("auto"), {&table, 1, 45});
        std::size_t foreseen = 0;
        std::set<Row> expected;
        while (!alone.pending().empty()) {
            const Row row = alone.pending().front();
            QVERIFY(alone.path().rows.size() < 6 || alone.pending().size() == 1);
            foreseen += expected.count(row);
            for (const Row next : alone.runnersUp(16)) {
                QVERIFY(next != row && std::ranges::count(alone.path().rows, next) == 0);
                expected.insert(next);
            }
            alone.tell({bowl(pointOf(table, row))});
        }
        QVERIFY2(foreseen >= 20, std::to_string(foreseen).c_str()); // Chance would give one.
        QVERIFY(alone.runnersUp(16).empty());
        QCOMPARE(alone.path().rows, run("auto", {&table, 1, 45}, bowl)); // Asking for them changes nothing.

        Search several(builtInStrategy("auto"), {.table = &table, .budget = 45, .wantsSeveral = true});
        for (int told = 0; told < 20; ++told) {
            several.tell({bowl(pointOf(table, several.pending().front()))});
        }
        QCOMPARE(several.pending().size(), 4U);
    }

    void sizesAreAlikeWhenTheirProductIs() {
        ConfigurationTable::Builder builder({"x", "y", "flag", "unroll"});
        for (std::int64_t point = 0; point < 54; ++point) {
            builder.add({1L << point % 3, 1L << point / 3 % 3, 1 + point / 9 % 2, point / 18});
        }
        const ConfigurationTable table = std::move(builder).finish();
        const learned::SizeProduct product(table);
        const auto levelAt = [&](std::array<ConfigurationTable::Level, 4> levels) {
            return product.levelOf([&](std::size_t parameter) { return levels.at(parameter); });
        };
        QCOMPARE(levelAt({0, 0, 1, 2}), 0U); // Neither a switch nor a parameter that can be 0 is a size.
        QCOMPARE(levelAt({2, 2, 0, 0}), 31U);
        QCOMPARE(levelAt({0, 1, 0, 0}), 8U); // 2 is a quarter of the way from 1 to 16.
        QCOMPARE(levelAt({2, 1, 0, 0}), levelAt({1, 2, 1, 1}));
        QVERIFY(product.isUseful() && !learned::SizeProduct(grid(3, 4)).isUseful());
    }

    void autoKeepsOutOfARegionThatFails() {
        // Half the space fails, right beside the best point. Random draws would put 20 of the last 40 there.
        ConfigurationTable table = grid(3, 8);
        const Cost cost = [](const Point& point) { return point[0] > 3 ? failedCost : bowl(point); };
        const std::vector<Row> rows = run("auto", {&table, 1, 50}, cost);
        QVERIFY(std::count_if(rows.begin() + 10, rows.end(), [&](Row row) { return pointOf(table, row)[0] > 3; }) <=
                12);
        QCOMPARE(lowestOf(table, rows, cost), 1);
    }

    void aPriorLeadsStraightToTheBestAndAFalseOneCostsLittle() {
        ConfigurationTable table = grid(3, 9);
        const Cost elsewhere = [](const Point& point) { return bowl({point[0] + 1, point[1], point[2]}); };
        const std::vector near{priorOf(table, elsewhere)};
        const std::vector sparse{priorOf(table, elsewhere, 17)};
        const std::vector reversed{priorOf(table, [](const Point& point) { return -bowl(point); })};
        QCOMPARE(pointOf(table, run("auto", {.table = &table, .budget = 1, .priors = near}, bowl)[0]),
                 (Point{2, 5, 7}));
        QCOMPARE(lowestOf(table, run("auto", {.table = &table, .budget = 22, .priors = near}, bowl), bowl), 1);
        QVERIFY(lowestOf(table, run("auto", {.table = &table, .budget = 20, .priors = sparse}, bowl), bowl) <= 2);
        QCOMPARE(lowestOf(table, run("auto", {.table = &table, .budget = 45, .priors = reversed}, bowl), bowl), 1);
    }

    void autoFindsMostOfAParetoFront() {
        // The front is the 8 of the 512 points that have y = 2 and z = 5. Random draws would find one.
        ConfigurationTable table = grid(3, 8);
        const SearchPath path = replay(builtInStrategy("auto"), {&table, 0, 60}, [&](Row row) {
            const Point p = pointOf(table, row);
            const double waste = std::abs(p[1] - 2.0) + std::abs(p[2] - 5.0);
            return Costs{p[0] + waste, 7.0 - p[0] + waste};
        });
        QVERIFY(std::ranges::count_if(path.rows, [](Row row) { return row % 64 == 2 * 8 + 5; }) >= 5);
    }

    void autoLeavesTheSampleOfASpaceTooLargeToList() {
        // 200 rows stand for 10^8.
        Random random(3);
        ConfigurationTable::Builder builder(std::vector<std::string>(8, "p"));
        for (int row = 0; row < 200; ++row) {
            Configuration configuration(8);
            std::ranges::generate(configuration, [&] { return static_cast<std::int64_t>(random.below(10)); });
            builder.add(configuration);
        }
        ConfigurationTable table =
            std::move(builder).finish([](const Configuration& values) { return values[0] != values[1]; });
        const Cost cost = [](const Point& p) {
            return std::transform_reduce(p.begin(), p.end(), 0.0, std::plus(), [](double x) { return x; });
        };
        std::vector<Row> sample(table.size());
        std::iota(sample.begin(), sample.end(), 0);
        const double bestOfSample = lowestOf(table, sample, cost);
        const std::vector<Row> rows = run("auto", {&table, 0, 60}, cost);
        QVERIFY(lowestOf(table, rows, cost) < bestOfSample / 2);
        QVERIFY(std::ranges::all_of(
            rows, [&](Row row) { return row < 200 || pointOf(table, row)[0] != pointOf(table, row)[1]; }));
    }

    void searchesFindTheBottomOfABowl_data() {
        QTest::addColumn<QString>("strategy");
        QTest::addColumn<int>("budget");
        QTest::newRow("auto") << "auto" << 50;
        QTest::newRow("pro") << "pro" << 120;
    }

    void searchesFindTheBottomOfABowl() {
        QFETCH(QString, strategy);
        QFETCH(int, budget);
        // 7 of the 1,728 points cost 2 or less. Random draws would reach one in all three runs 1% and 6% of the time.
        ConfigurationTable table = grid(3, 12);
        const Cost withFailures = [](const Point& point) { return point[0] > 9 ? failedCost : bowl(point); };
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
            const std::vector<Row> rows =
                run(strategy.toStdString(), {&table, seed, static_cast<std::size_t>(budget)}, withFailures);
            QVERIFY(std::ranges::any_of(rows, [&](Row row) { return bowl(pointOf(table, row)) <= 2; }));
        }
    }

    void refusesAnUnknownName() {
        CHECK_CONTAINS(errorOf([] { builtInStrategy("best"); }), "auto, exhaustive, random, pro");
    }
};

QTEST_GUILESS_MAIN(SearchTest)
#include "search_test.moc"
