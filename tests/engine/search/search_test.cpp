// The strategies, on functions whose best points are known.
#include "core/random.h"
#include "search/search.h"
#include "support/support.h"

#include <algorithm>
#include <array>
#include <cmath>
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
    std::vector<Row> rows;
    for (Search search(findStrategy(strategy), problem); !search.pending().empty();) {
        rows.push_back(search.pending().front());
        search.tell(cost(pointOf(*problem.table, rows.back())));
    }
    return rows;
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
            for (const StrategyKind& kind : strategyKinds()) {
                const std::vector<Row> rows = run(kind.name, problem, rough);
                RC_ASSERT(rows.size() == std::min(problem.budget, table.size()));
                RC_ASSERT(std::set(rows.begin(), rows.end()).size() == rows.size());
                RC_ASSERT(std::equal(problem.start.begin(), problem.start.end(), rows.begin()));
                RC_ASSERT(rows == run(kind.name, problem, rough));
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
            run("pro", {&table, 0, 9, {50, 48, 45, 40}}, [](const Point& p) { return 200.0 - p[0]; });
        QCOMPARE(rows, (std::vector<Row>{50, 48, 45, 40, 52, 55, 60, 54, 70}));
    }

    void proShrinksAndProjects() {
        // 50 is the best, so the reflection to 46, 42, 30 fails; 46 is invalid and becomes 47. The simplex then
        // shrinks to 52, 54, 60, and reflects to 48.
        ConfigurationTable table =
            grid(2, 101, [](const Point& p) { return p[1] == (p[0] == 45 || p[0] == 46 ? 100U : 0U); });
        const std::vector<Row> rows =
            run("pro", {&table, 0, 10, {50, 54, 58, 70}}, [](const Point& p) { return 1 + std::abs(p[0] - 50.0); });
        QCOMPARE(rows, (std::vector<Row>{50, 54, 58, 70, 47, 42, 30, 52, 60, 48}));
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
        CHECK_CONTAINS(errorOf([] { findStrategy("best"); }), "auto, exhaustive, random, pro");
    }
};

QTEST_GUILESS_MAIN(SearchTest)
#include "search_test.moc"
