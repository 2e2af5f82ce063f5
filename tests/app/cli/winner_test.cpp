// Every command names the same winner, and says how far to trust it.
#include "core/text.h"
#include "support/test_project.h"

using namespace tutti;
using namespace tutti::test;

namespace {

Json tuned(const TestProject& project, const std::vector<std::string>& options = {}) {
    std::vector<std::string> arguments{"tune", project.folder(), "--device", "openmp:0", "--json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return runTutti(arguments).json();
}

/// The values of x that `results` and `export` name.
std::string winnersOf(const TestProject& project) {
    return dumpJson(runTutti({"results", project.folder(), "--json"}).json()["best"]["config"]["x"]) + " " +
           trimmed(runTutti({"export", project.folder(), "--format", "flags"}).out);
}

} // namespace

class WinnerTest : public QObject {
    Q_OBJECT

private slots:
    void aValueThatLeavesTheSpaceWinsNowhere() {
        const TestProject project("x = [1, 2, 3]", "usleep(x * x * 3000);");
        QCOMPARE(tuned(project)["best"]["config"]["x"].get<int>(), 1);
        project.write("work.lanai", "x = [2, 3]");
        QCOMPARE(winnersOf(project), "2 -Dx=2");
        QCOMPARE(tuned(project)["best"]["config"]["x"].get<int>(), 2);
        QCOMPARE(querySqlite(project.database(), "SELECT json_extract(configuration, '$.x') FROM fastest"), "2");

        project.write("work.lanai", "x = [1, 2, 3]");
        QCOMPARE(winnersOf(project), "1 -Dx=1");
        QCOMPARE(tuned(project)["measured"].get<int>(), 0);
    }

    void pinningAParameterDethronesNoWinner() {
        const TestProject project("x = [1, 2]", "usleep(x * x * 3000);");
        tuned(project);
        QCOMPARE(tuned(project, {"--set", "x=2"})["best"]["config"]["x"].get<int>(), 2);
        QCOMPARE(winnersOf(project), "1 -Dx=1");
    }

    void aWinnerHasBothTimesAndAnInterval() {
        TestProject project("x = [9, 1]", "usleep(x * 3000);");
        project.edit([](Json& kernel) { kernel["implementations"][0]["default"] = {{"x", 9}}; });
        const Json best = tuned(project, {"--flush-cache"})["best"];
        QCOMPARE(best["verified_against"].get<std::string>(), "reference");
        QCOMPARE(best["caches"].get<std::string>(), "cold");
        QVERIFY(best["cold_time_ms"] == best["time_ms"] && best["warm_time_ms"] >= 3);
        QVERIFY(best["speedup_interval"][0] < best["speedup"] && best["speedup"] < best["speedup_interval"][1]);
        QCOMPARE(tuned(project, {"--warm-cache"})["best"]["caches"].get<std::string>(), "warm");
    }

    void aGraphsRightAnswersChooseItsWinner() {
        const TestProject project("x = [0, 1, 2]");
        project.write("work.c", "#include <unistd.h>\n"
                                "void work(int* out) { if (x < 2) *out = 42; usleep(100 + (2 - x) * 10000); }\n");
        const std::string file = R"({"tutti": 1,
            "graph": {"buffers": [{"name": "out", "type": "int32", "length": 1, "expected": 42}],
                      "tasks": [{"kernel": "work", "arguments": {"out": "out"}}]},
            "kernels": [{"name": "work", "samples": 3,
                         "arguments": [{"name": "out", "type": "int32", "length": 1, "access": "write"}],
                         "implementations": [{"source": "work.c", "space": "work.lanai", "default": {"x": 0}}]}]})";
        project.write("work.tutti", file);
        const Output output = runTutti({"tune", project.folder(), "--graph", "--device", "openmp:0"});
        CHECK_CONTAINS(output.out, "verified: gives the graph's right answers");
        QCOMPARE(winnersOf(project), "1 -Dx=1");
        CHECK_CONTAINS(project.results().at(2).log, "the graph goes wrong");
        QCOMPARE(runTutti({"run", project.folder(), "--device", "openmp:0"}).status, 0);

        project.write("work.tutti", replaced(file, "42", "43"));
        const Output wrong = runTutti({"tune", project.folder(), "--graph", "--device", "openmp:0"});
        QCOMPARE(wrong.status, 1);
        CHECK_CONTAINS(wrong.errors, "goes wrong with every configuration");
    }
};

QTEST_GUILESS_MAIN(WinnerTest)
#include "winner_test.moc"
