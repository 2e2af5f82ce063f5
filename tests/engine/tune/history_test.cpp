// A kernel's earlier runs, and the check of exported winners.
#include "store/history.h"
#include "store/merge.h"
#include "support/test_project.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

/// It spins by the clock, so that its time does not depend on the machine.
std::string spinning(int microseconds) {
    return fmt::format(
        "double omp_get_wtime(void);\nfor (double end = omp_get_wtime() + (COST + {}) * 1e-6; omp_get_wtime() < end;);",
        microseconds);
}

Output tuneByCli(const TestProject& project, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"tune", project.folder(), "--device", "openmp:0"});
    return runTutti(more);
}

Path exportedBaseline(const TestProject& project) {
    project.tune();
    Path file = project.folder() / "winners.json";
    runTutti({"export", project.folder(), "-o", file});
    return file;
}

/// Its status, and the first winner's verdict and reason.
std::string verdictOf(const TestProject& project, const Path& baseline, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"regress", project.folder(), "--baseline", baseline, "--json"});
    const Output output = runTutti(more);
    if (output.status == 2) {
        return "2 " + output.errors;
    }
    const Json winner = output.json()["winners"][0];
    return fmt::format("{} {} {}", output.status, winner.value("verdict", ""), winner.value("reason", ""));
}

} // namespace

class HistoryTest : public QObject {
    Q_OBJECT

private slots:
    void tuneSaysWhatAnEditDid() {
        TestProject project("COST = [0, 3000]", spinning(300));
        QVERIFY(!tuneByCli(project, {"--json"}).json()["experiments"][0].contains("earlier_run"));
        project.setBody(spinning(9000));
        const Output slower = tuneByCli(project);
        CHECK_CONTAINS(slower.out, "× slower than the run before");
        CHECK_CONTAINS(slower.out, "what changed: the source\n");
        CHECK_CONTAINS(runTutti({"results", project.folder()}).out, "× slower than the run before");

        const Json earlier = tuneByCli(project, {"--json"}).json()["experiments"][0]["earlier_run"];
        QVERIFY2(std::abs(earlier.value("speedup", 0.0) * 30 - 1) < 0.2, earlier.dump().c_str());
        // Times with cold caches are another matter.
        QVERIFY(!tuneByCli(project, {"--json", "--flush-cache"}).json()["experiments"][0].contains("earlier_run"));
    }

    void theRunsHaveTheirDiffsAndABaseline() {
        TestProject project("COST = [0]");
        for (const int microseconds : {500, 2000, 8000}) {
            project.write("own.h", fmt::format("// It takes {}.\n", microseconds));
            project.setBody("#include \"own.h\"\n" + spinning(microseconds));
            project.tune();
        }
        const auto history = [&](std::vector<std::string> more) {
            more.insert(more.begin(), {"history", project.folder()});
            return runTutti(more);
        };
        const auto earlierMilliseconds = [&] {
            return std::lround(
                       2 * toMilliseconds(ResultReader(project.database()).experiments().at(0).earlier.value().time)) /
                   2.0;
        };
        QCOMPARE(history({"--json"}).json()["experiments"][0]["runs"].size(), 3U);
        CHECK_CONTAINS(history({"--diff", "3"}).out,
                       "--- own.h\n+++ own.h\n@@ -1 +1 @@\n-// It takes 2000.\n+// It takes 8000.\n");
        QCOMPARE(earlierMilliseconds(), 2.0);

        CHECK_CONTAINS(history({"--baseline", "1", "--diff", "3"}).out, "-// It takes 500.\n+// It takes 8000.\n");
        QCOMPARE(earlierMilliseconds(), 0.5);
        project.setBody(spinning(4000));
        CHECK_CONTAINS(tuneByCli(project).out, "× slower than the baseline run");
        history({"--no-baseline"});
        QCOMPARE(earlierMilliseconds(), 8.0);
        CHECK_CONTAINS(history({"--baseline", "9"}).errors, "it has no run 9");
        QCOMPARE(history({"--diff", "1"}).status, 2);

        const Path merged = project.folder() / "merged.sqlite";
        mergeDatabases({project.database()}, merged);
        CHECK_CONTAINS(runTutti({"history", merged, "--diff", "2"}).out, "+// It takes 2000.");
    }

    void aSearchAfterAnEditTriesTheEarlierWinner() {
        TestProject project("COST = range(2900, -1, -100)", spinning(100));
        project.request.sweep.budget = 30;
        project.request.sweep.strategy = "auto";
        const Configuration winner = project.tune().devices.at(0).summary.best.value().configuration;
        project.setBody(spinning(101));
        project.request.sweep.budget = 1;
        project.tune();
        QVERIFY(project.results().at(0).configuration == winner);
    }

    void regressPassesTheSameCodeAndFailsSlowerCode() {
        TestProject project("COST = [0, 3000]", spinning(2000));
        const Path baseline = exportedBaseline(project);
        const std::string before = textOf(baseline);
        QCOMPARE(verdictOf(project, baseline), "0 passed ");
        project.setBody(spinning(2600));
        QCOMPARE(verdictOf(project, baseline), "1 slower ");
        QCOMPARE(verdictOf(project, baseline, {"--threshold", "60"}), "0 passed ");
        QCOMPARE(verdictOf(project, baseline, {"--threshold", "60%"}), "0 passed ");
        project.setBody(spinning(1000));
        QCOMPARE(verdictOf(project, baseline), "0 faster ");
        QCOMPARE(textOf(baseline), before);
        QCOMPARE(querySqlite(project.database(), "SELECT count(*) FROM experiments"), "1");
    }

    void aBaselineCanBeExportedAgain() {
        TestProject project("COST = [0]", spinning(1000));
        const Path baseline = exportedBaseline(project);
        project.setBody(spinning(2000));
        exportedBaseline(project);
        QCOMPARE(verdictOf(project, baseline), "0 passed ");
        CHECK_CONTAINS(runTutti({"tune", baseline}).errors, "it is an export of winners");
    }

    void aSweepInASlowSpellHidesNoRegression() {
        const auto body = [](int microseconds) {
            return spinning(microseconds) + R"(if (access("spell", F_OK) == 0) usleep(2000);)";
        };
        TestProject project("COST = [0]", body(2000));
        project.write("spell", "");
        project.tune();
        remove(project.folder() / "spell");
        const Path baseline = project.folder() / "winners.json";
        CHECK_CONTAINS(runTutti({"export", project.folder(), "-o", baseline}).errors, "to time the winners");
        project.setBody(body(2600));
        QCOMPARE(verdictOf(project, baseline), "1 slower ");
    }

    void regressFailsAWinnerThatIsWrong() {
        TestProject project("COST = [0, 3000]", spinning(1000));
        const Path baseline = exportedBaseline(project);
        project.setBody("if (COST == 0) out[1] = 7;");
        CHECK_CONTAINS(verdictOf(project, baseline), "1 wrong wrong result: out[1] is 7");
        project.setBody("no C");
        CHECK_CONTAINS(verdictOf(project, baseline), "1 wrong compile error");
        project.setBody(spinning(1000));
        project.write("work.lanai", "COST = [3000]\nNEW = [1, 2]");
        QCOMPARE(verdictOf(project, baseline), "0 passed ");
        project.write("work.lanai", "COST = [0, 3000]\n@condition\ndef free(COST):\n    return COST == 0");
        CHECK_CONTAINS(verdictOf(project, baseline), "1 wrong the space no longer allows it: free");
    }

    void regressNoticesAnEditThatMovesTheReferenceToo() {
        TestProject project("COST = [0]", spinning(1000));
        project.edit([](Json& kernel) { kernel["implementations"][0]["reference"] = "default"; });
        const Path baseline = exportedBaseline(project);
        project.setBody("out[1] += 7;");
        QCOMPARE(verdictOf(project, baseline), "1 wrong 'out' is not what it was for the same inputs");
    }

    void regressRefusesABaselineThatItCannotUse() {
        const TestProject project("COST = [0]", spinning(1000));
        const Json exported = Json::parse(textOf(exportedBaseline(project)));
        const auto withChange = [&](const char* key, const Json& value) {
            Json changed = exported;
            changed["winners"][0][key] = value;
            project.write("changed.json", changed.dump());
            return verdictOf(project, project.folder() / "changed.json");
        };
        CHECK_CONTAINS(withChange("device_name", "Other"), "devices that this machine does not have, such as Other");
        CHECK_CONTAINS(withChange("kernel", "other"), "it has no winner for any of this project's kernels");
        CHECK_CONTAINS(withChange("time_ms", "soon"), "changed.json: error: winner 1 cannot be read");
        CHECK_CONTAINS(withChange("time_ms", 0), "winner 1 cannot be read: a time is not above 0");
        QCOMPARE(withChange("time_ms", 0.5), "1 slower ");
        Json older = exported; // As from release 0.1.0.
        for (const char* key : {"quick_share", "scatter", "settings", "caches"}) {
            QCOMPARE(older["winners"][0].erase(key), 1U);
        }
        project.write("older.json", older.dump());
        QCOMPARE(verdictOf(project, project.folder() / "older.json"), "0 passed ");
        CHECK_CONTAINS(verdictOf(project, project.folder() / "work.tutti"), "it has no \"winners\"");
    }
};

QTEST_GUILESS_MAIN(HistoryTest)
#include "history_test.moc"
