// Online tuning through its public interface, on costs that are known functions of the configuration.
#include "device/tools.h"
#include "store/method.h"
#include "store/result_reader.h"
#include "support/test_project.h"

#include <barrier>
#include <cmath>
#include <cstring>
#include <set>
#include <thread>
#include <tutti/online.hpp>

using namespace tutti;
using namespace tutti::test;
using online::Tuner;

#define CHECK_OK(call) QCOMPARE(std::string((call).message), "")
#define CHECK_REFUSED(call, wanted, part)                                                                              \
    do {                                                                                                               \
        const online::Outcome outcome = (call);                                                                        \
        QCOMPARE(outcome.code, wanted);                                                                                \
        CHECK_CONTAINS(outcome.message, part);                                                                         \
    } while (false)

namespace {

using Point = std::pair<int, int>;

/// Lowest at `centre`.
double bowl(Point point, Point centre = {11, 4}) {
    return 10 + std::pow(point.first - centre.first, 2) + std::pow(point.second - centre.second, 2);
}

struct Bowl : Tuner {
    explicit Bowl(const Path& database, const std::map<std::string, std::string>& options = {}) : Tuner("bowl") {
        addRange("x", 0, 15);
        addValues("y", "[0, 1, 2, 3, 4, 5, 6, 7]");
        require("x + y != 9");
        option("database", database);
        option("quiet", "true");
        for (const auto& [name, value] : options) {
            option(name, value);
        }
    }

    Point next() {
        Point point{-1, -1};
        fetch();
        get("x", point.first);
        get("y", point.second);
        return point;
    }

    /// The points that it ran.
    std::vector<Point> run(
        std::size_t iterations, const std::function<double(Point)>& cost = [](Point at) { return bowl(at); }) {
        std::vector<Point> points;
        while (points.size() < iterations) {
            report(cost(points.emplace_back(next())));
        }
        return points;
    }
};

std::size_t distinct(const std::vector<Point>& points) {
    return std::set(points.begin(), points.end()).size();
}

/// Threads as ranks.
struct Ranks {
    static constexpr int count = 4;
    static inline std::barrier<> meeting{count};
    static inline std::array<const void*, count> posted;

    static int gather(std::int64_t rank, const void* sent, void* received, int bytes) {
        posted.at(rank) = sent;
        meeting.arrive_and_wait();
        for (std::ptrdiff_t from = 0; from < count && rank == 0; ++from) {
            std::memcpy(static_cast<char*>(received) + from * bytes, posted.at(from), bytes);
        }
        meeting.arrive_and_wait();
        return 0;
    }

    static int scatter(std::int64_t rank, const void* sent, void* received, int bytes) {
        posted.at(rank) = sent;
        meeting.arrive_and_wait();
        std::memcpy(received, static_cast<const char*>(posted[0]) + rank * bytes, bytes);
        meeting.arrive_and_wait();
        return 0;
    }

    static void join(Tuner& tuner, int rank) { tutti_online_join(tuner.handle(), rank, count, gather, scatter, rank); }

    static void run(const std::function<void(int)>& body) {
        std::array<std::jthread, count> threads;
        for (int rank = 0; rank < count; ++rank) {
            threads.at(rank) = std::jthread(body, rank);
        }
    }
};

int plainWork() {
    return 0;
}

/// Runs until it converges, with each variant's own result as its cost. Returns those that ran, and 0 for the fallback.
std::vector<int> runVariants(Tuner& tuner) {
    std::vector<int> seen;
    for (; !tuner.converged() && seen.size() < 100'000; QTest::qSleep(1)) {
        int (*work)() = nullptr;
        int tile = 0;
        tuner.fetch();
        tuner.get("work", work);
        tuner.get("TILE", tile);
        seen.push_back(work == plainWork || work() == 100 * tile ? work() : -1);
        tuner.report(std::abs(seen.back() - 290));
    }
    return seen;
}

} // namespace

class OnlineTest : public QObject {
    Q_OBJECT

private slots:
    void everyStrategySettlesOnTheBestThatItSaw() {
        for (const char* strategy : {"auto", "exhaustive", "random", "pro"}) {
            const TestProject scratch("");
            std::vector<Point> points;
            {
                Bowl tuner(scratch.database(), {{"strategy", strategy}, {"default", "x=2 y=2"}});
                CHECK_OK(tuner.start());
                points = tuner.run(250);
                QVERIFY(tuner.converged());
            }
            const Point best = std::ranges::min(points, {}, [](Point point) { return bowl(point); });
            QVERIFY(points.front() == Point(2, 2) && distinct({points.end() - 100, points.end()}) == 1);
            QCOMPARE(bowl(points.back()), bowl(best));
            QVERIFY2(bowl(best) <= 12, strategy);
            QVERIFY(std::ranges::none_of(points, [](Point point) { return point.first + point.second == 9; }));
            QCOMPARE(scratch.rows(), distinct(points));
            QCOMPARE(
                querySqlite(
                    scratch.database(),
                    "SELECT count(*) FROM results WHERE json_extract(metrics, '$.cost') IS NOT 10 + "
                    "pow(json_extract(configuration, '$.x') - 11, 2) + pow(json_extract(configuration, '$.y') - 4, 2)"),
                "0");
            // runTutti() goes through QProcess, whose clone() TSan cannot follow.
            const Command results{{findTuttiProgram("tutti").value(), "results", scratch.database(), "--json"}};
            QVERIFY(Json::parse(outputOf(results))["rows"] == distinct(points));
        }
    }

    void itSearchesAgainWhenTheCostDriftsAndNotForASpike() {
        Bowl tuner("", {{"strategy", "exhaustive"}});
        CHECK_OK(tuner.start());
        QVERIFY(tuner.run(200).back() == Point(11, 4));
        int turn = 0;
        QCOMPARE(distinct(tuner.run(200, [&](Point) { return ++turn % 3 == 0 ? 500 : 11.5; })), 1U);
        QVERIFY(tuner.run(220, [](Point point) { return bowl(point, {3, 1}); }).back() == Point(3, 1));
        QVERIFY(tuner.converged());
    }

    void aLaterRunStartsFromTheStoredBest() {
        const TestProject scratch("");
        const auto run = [&](std::size_t iterations, const std::string& size, Point centre = {11, 4}) {
            Bowl tuner(scratch.database(), {{"budget", "40"}, {"unit", "ms"}});
            tuner.set("n", size);
            tuner.start();
            return tuner.run(iterations, [&](Point point) { return bowl(point, centre); });
        };
        // Short runs add up to the search that one long run makes.
        const std::vector<Point> whole = run(100, "1");
        std::vector<Point> pieces = run(11, "2");
        const std::vector<Point> second = run(60, "2");
        QVERIFY(second.front() == std::ranges::min(pieces, {}, [](Point point) { return bowl(point); }));
        pieces.insert(pieces.end(), second.begin() + 1, second.end());
        QVERIFY(std::equal(pieces.begin(), pieces.end(), whole.begin()));

        QVERIFY(run(100, "2") == std::vector(100, Point(11, 4)));
        QCOMPARE(querySqlite(scratch.database(), "SELECT DISTINCT time_ms FROM fastest"), "10.0");
        QVERIFY(run(100, "2", {2, 3}).back() == Point(2, 3));
        QVERIFY(run(1, "2").front() == Point(2, 3) && run(1, "1").front() == Point(11, 4));
        CHECK_CONTAINS(methodFacts(ResultReader(scratch.database()).experiments().back())[0].value, "running program");
    }

    void veryShortRunsConvergeAndNoticeDriftAndRejection() {
        const TestProject scratch("");
        const auto settled = [&](const std::function<double(Point)>& cost) {
            for (int run = 0; run < 60; ++run) {
                Bowl tuner(scratch.database(), {{"strategy", "exhaustive"}});
                tuner.start();
                const Point last = tuner.run(6, cost).back();
                if (run == 59 && tuner.converged()) {
                    return last;
                }
            }
            return Point();
        };
        QVERIFY(settled([](Point at) { return bowl(at); }) == Point(11, 4));
        QVERIFY(settled([](Point at) { return bowl(at, {3, 1}); }) == Point(3, 1));
        QVERIFY(settled([](Point at) {
                    return at.first == 3 ? HUGE_VAL : bowl(at, {3, 1}) + at.first;
                }) == Point(2, 1));
        settled([](Point) { return HUGE_VAL; });
        QVERIFY(settled([](Point at) { return bowl(at); }) == Point(11, 4));
    }

    void aLanaiSpaceGivesValuesOfEveryType() {
        const TestProject scratch("width = range(1, n + 1)\nmode = ['a b', 'c']\nfast = [False, True]\nrate = [0.5]\n");
        Tuner tuner("typed");
        tuner.loadSpace(scratch.folder() / "work.lanai");
        tuner.set("n", "3");
        const ScopedVariable options("TUTTI_ONLINE", "database= 'default=width=3 mode=\"a b\" fast=True'");
        CHECK_OK(tuner.start());
        std::string mode;
        bool fast = false;
        double rate = 0;
        int whole = 7;
        QVERIFY(tuner.fetch() && tuner.get("mode", mode) && tuner.get("fast", fast) && tuner.get("rate", rate));
        QVERIFY(mode == "a b" && fast && rate == 0.5);
        CHECK_REFUSED(tuner.get("rate", whole), TUTTI_BAD_INPUT, "rate is 0.5");
        CHECK_REFUSED(tuner.get("mode", whole), TUTTI_BAD_INPUT, "mode is a b");
        QCOMPARE(whole, 7);
    }

    void mistakesReturnACodeAndTuningGoesOn() {
        const TestProject scratch("x = range(\n");
        {
            Bowl tuner(scratch.database(), {{"strategy", "exhaustive"}});
            int value = 0;
            CHECK_REFUSED(tuner.fetch(), TUTTI_OUT_OF_ORDER, "not started");
            CHECK_REFUSED(tuner.option("buget", "3"), TUTTI_UNKNOWN_NAME, "budget");
            CHECK_REFUSED(tuner.option("budget", "1.5"), TUTTI_BAD_INPUT, "whole number");
            CHECK_REFUSED(tuner.addRange("x", 1, 2), TUTTI_BAD_INPUT, "twice");
            CHECK_REFUSED(tuner.addRange("z", 1, 2, 0), TUTTI_BAD_INPUT, "steps of 0");
            CHECK_REFUSED(tuner.loadSpace("a.lanai"), TUTTI_OUT_OF_ORDER, "both");
            QCOMPARE(tutti_online_add_values(tuner.handle(), nullptr, "[1]"), TUTTI_BAD_INPUT);
            QCOMPARE(tutti_online_fetch(nullptr), TUTTI_BAD_INPUT);
            CHECK_OK(tuner.start());
            CHECK_REFUSED(tuner.start(), TUTTI_OUT_OF_ORDER, "has started");
            CHECK_REFUSED(tuner.report(1), TUTTI_OUT_OF_ORDER, "fetch");
            CHECK_REFUSED(tuner.get("z", value), TUTTI_UNKNOWN_NAME, "the space has x, y");
            tuner.run(3);
            const Point point = tuner.next();
            CHECK_REFUSED(tuner.fetch(), TUTTI_OUT_OF_ORDER, "never reported");
            QVERIFY(tuner.next() == point);
            CHECK_REFUSED(tuner.report(NAN), TUTTI_BAD_COST, "nan");
            CHECK_OK(tuner.report(bowl(point)));
            const auto holed = [](Point at) { return at.first == 11 ? NAN : at.first == 10 ? HUGE_VAL : bowl(at); };
            QVERIFY(tuner.run(200, holed).back() == Point(12, 4));
        }
        QCOMPARE(querySqlite(scratch.database(), "SELECT count(*) FROM results WHERE status = 'runtime_error'"), "16");

        Tuner broken("broken");
        CHECK_REFUSED(broken.start(), TUTTI_OUT_OF_ORDER, "nothing to tune");
        broken.loadSpace(scratch.folder() / "work.lanai");
        CHECK_REFUSED(broken.start(), TUTTI_BAD_INPUT, "work.lanai:");
        CHECK_REFUSED(broken.fetch(), TUTTI_OUT_OF_ORDER, "the start failed");
        Bowl lucky("", {{"strategy", "luck"}});
        CHECK_REFUSED(lucky.start(), TUTTI_BAD_INPUT, "unknown strategy 'luck'");
    }

    void anUnwritableDatabaseIsAWarning() {
        const TestProject scratch("");
        for (const Path& database : {scratch.folder() / "work.c/results.sqlite", scratch.folder() / "work.c"}) {
            const std::string before = textOf(scratch.folder() / "work.c");
            Bowl tuner(database, {{"strategy", "exhaustive"}});
            CHECK_OK(tuner.start());
            QVERIFY(tuner.run(200).back() == Point(11, 4));
            QTRY_VERIFY(tuner.warnings().find("results are not stored") != std::string::npos);
            QCOMPARE(textOf(scratch.folder() / "work.c"), before);
        }
    }

    void ranksMeasureDifferentVerticesAtOnce() {
        const TestProject scratch("");
        std::array<std::vector<Point>, Ranks::count> points;
        Ranks::run([&](int rank) {
            Bowl tuner(scratch.database(), {{"strategy", "pro:vertices=4"}});
            Ranks::join(tuner, rank);
            tuner.start();
            points.at(rank) = tuner.run(100);
        });
        // After the unmeasured iteration, two cover the first simplex of eight.
        std::vector<Point> simplex;
        for (const std::vector<Point>& own : points) {
            simplex.insert(simplex.end(), own.begin() + 1, own.begin() + 3);
            QVERIFY(own.back() == points[0].back() && bowl(own.back()) <= 12);
        }
        QCOMPARE(distinct(simplex), 8U);
        const ResultReader reader(scratch.database());
        const SearchPath path = reader.path(reader.experiments().back()).value();
        const std::vector<FullResult> results = scratch.results();
        for (const Row row : path.moves.front().to) {
            const Configuration& vertex = results.at(row).configuration;
            const Point point(std::get<std::int64_t>(vertex[0]), std::get<std::int64_t>(vertex[1]));
            QCOMPARE(std::ranges::count(simplex, point), 1);
        }
    }

    void aFailedStartReachesEveryRank() {
        std::array<std::string, Ranks::count> errors;
        Ranks::run([&](int rank) {
            Bowl tuner("", {{"default", "x=4 y=5"}});
            Ranks::join(tuner, rank);
            errors.at(rank) = tuner.start().message;
        });
        CHECK_CONTAINS(errors[0], "not a valid configuration");
        QCOMPARE(std::ranges::count(errors, errors[0]), Ranks::count);
    }

    void variantsAreSwappedInAndBrokenOnesLeftOut() {
        const TestProject scratch("");
        // The compiler waits for a file, which a program that waited for the compiler would never write.
        scratch.write("cc",
                      "#!/bin/sh\ncase $* in *-shared*) echo >>\"$0.log\"; until [ -e \"$0.go\" ]; do sleep 0.02; "
                      "done; esac\nexec cc \"$@\"\n");
        std::filesystem::permissions(scratch.folder() / "cc", std::filesystem::perms::owner_all);
        create_symlink(scratch.folder() / "cc", scratch.folder().parent_path() / "cc");
        const std::string compiler = scratch.folder().parent_path() / "cc";
        const ScopedVariable named("CC", compiler);
        scratch.write("variant.c", "#if TILE == 2\n#error no two\n#endif\nint absent(void);\n"
                                   "int work(void) { return TILE == 4 ? absent() : 100 * TILE; }\n");
        {
            Tuner tuner("variants");
            tuner.addRange("TILE", 1, 5);
            tuner.addRange("unused", 0, 1);
            tuner.addFunction(scratch.folder() / "variant.c", "work", "", plainWork);
            tuner.option("database", scratch.database());
            tuner.option("quiet", "true");
            CHECK_OK(tuner.start());
            for (int iteration = 0; iteration < 50; ++iteration) {
                int (*work)() = nullptr;
                QVERIFY(tuner.fetch() && tuner.get("work", work) && work == plainWork && tuner.report(1));
            }
            saveFile(compiler + ".go", "");
            const std::vector<int> seen = runVariants(tuner);
            const auto first = std::ranges::find(seen, 100);
            QVERIFY(std::set(first, seen.end()) == std::set({100, 300, 500}) && seen.back() == 300);
            CHECK_CONTAINS(tuner.warnings(), "no two");
        }
        QCOMPARE(textOf(compiler + ".log").size(), 5U);
        QCOMPARE(querySqlite(scratch.database(), "SELECT sum(log LIKE '%no two%'), sum(log LIKE '%absent%') "
                                                 "FROM results WHERE status = 'compile_error'"),
                 "2|2");
    }

    void aFortranVariantIsBuiltAgainWhenWhatItIncludesChanges() {
        const TestProject scratch("");
        scratch.write(
            "work.f90",
            "integer function work() bind(C)\n  INCLUDE 'Base.inc' ! Its value.\n  work = base + TILE\nend\n");
        for (const int base : {100, 200}) {
            scratch.write("Base.inc", "integer, parameter :: base = " + std::to_string(base) + "\n");
            Tuner tuner("included");
            tuner.addRange("TILE", 1, 1);
            tuner.addFunction(scratch.folder() / "work.f90", "work");
            tuner.option("database", "");
            CHECK_OK(tuner.start());
            int (*work)() = nullptr;
            CHECK_OK(tuner.get("work", work));
            QCOMPARE(work(), base + 1);
        }
    }

    void everyRankGetsTheCodeThatRankZeroBuilds() {
        const TestProject scratch("");
        scratch.write("variant.cpp", "inline int* table() { static int values[] = {100 * TILE}; return values; }\n"
                                     "extern \"C\" int work() { return *table() * SIGN; }\n");
        std::array<std::vector<int>, Ranks::count> seen;
        Ranks::run([&](int rank) {
            Tuner tuner("variants");
            tuner.addRange("TILE", 1, 4);
            tuner.addValues("one", "[1]");
            tuner.addFunction(rank == 0 ? scratch.folder() / "variant.cpp" : "absent.cpp", "work", "-DSIGN=${one}");
            tuner.option("database", "");
            Ranks::join(tuner, rank);
            tuner.start();
            seen.at(rank) = runVariants(tuner);
        });
        for (const std::vector<int>& own : seen) {
            QVERIFY(own.front() == 100 && own.back() == 300 && std::ranges::min(own) == 100);
        }
    }

    void aFirstVariantThatFailsIsRefusedWithItsLog() {
        const TestProject scratch("");
        scratch.write("variant.c", "static int work(void) { return TILE; }\n");
        Tuner tuner("variants");
        tuner.addRange("TILE", 1, 2);
        tuner.addFunction(scratch.folder() / "variant.c", "work");
        tuner.option("database", "");
        CHECK_REFUSED(tuner.start(), TUTTI_BAD_INPUT, "no function work");
    }

    void gpuCodeIsBuiltAsImages() {
        const TestProject scratch("");
        scratch.write("variant.hip", "extern \"C\" __global__ void fill(int* out) { *out = 0x5eed0000 + TILE; }\n");
        Tuner tuner("images");
        tuner.addRange("TILE", 1, 2);
        tuner.addKernel(scratch.folder() / "variant.hip", "fill");
        tuner.option("database", "");
        tuner.option("device", "mi250x");
        CHECK_OK(tuner.start());
        std::map<int, const void*> images;
        while (!tuner.converged()) {
            int tile = 0;
            const char* entry = nullptr;
            QVERIFY(tuner.fetch() && tuner.get("TILE", tile) && tuner.getKernel("fill", images[tile], entry));
            QVERIFY(entry != nullptr && std::string(entry) == "fill" && std::memcmp(images[tile], "\177ELF", 4) == 0);
            tuner.report(-tile);
            QTest::qSleep(1);
        }
        QVERIFY(images.size() == 2 && images[1] != images[2] && tuner.configuration() == "TILE=2");
    }
};

QTEST_GUILESS_MAIN(OnlineTest)
#include "online_test.moc"
