// kill -9 at random moments, in sweeps, merges and exports; and two programs on one project.
#include "core/random.h"
#include "support/test_project.h"

#include <csignal>

using namespace tutti;
using namespace tutti::test;

class KillsTest : public QObject {
    Q_OBJECT

private slots:
    void nothingCommittedIsLost() {
        Random random(1);
        for (int round = 0; round < 10; ++round) {
            const TestProject project("x = range(8)\ny = range(8)", "if (x == 5) abort();");
            const std::vector<std::string> command{"tune", project.folder(), "--device", "openmp:0", "--budget",
                                                   "30",   "--json"};
            std::size_t stored = 0;
            for (int kill = 0; kill < 10; ++kill) {
                Run sweep(command);
                QTest::qSleep(static_cast<int>(1 + random.below(kill < 3 ? 60 : 600)));
                stored = project.rows();
                sweep.signal(SIGKILL);
                sweep.finish();
                // A worker that was just starting enters the folder and then ends, so the count can rise again for
                // a moment. QTRY_COMPARE looks twice and would take that for a survivor.
                QTest::qSleep(100);
                QVERIFY(QTest::qWaitFor([&] { return processesIn(project.folder()) == 0; }, 2000));
                QCOMPARE(querySqlite(project.database(), "PRAGMA integrity_check"), "ok");
                QVERIFY(project.rows() >= stored);
            }
            stored = project.rows();
            const Json last = runTutti(command).json();
            QCOMPARE(last["reused"].get<std::size_t>(), stored);
            QCOMPARE(project.rows(), 30U);
        }
    }

    void aKilledMergeOrExportLeavesTheOldOrTheNew() {
        const TestProject project("x = range(2)");
        project.tune();
        querySqlite(project.database(),
                    "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 19999) "
                    "INSERT INTO results (experiment, configuration, status, finalist, time_ns, sample_count, "
                    "throttled_samples, "
                    "revision, run_limit_ns, compile_limit_ns, measured_at, variant, samples_ns, log) "
                    "SELECT experiment, json_object('x', i), status, 0, 1000 + i, 1, '[]', 100 + i, 0, 0, measured_at, "
                    "variant, "
                    "json_array(1000 + i), '' FROM n, results WHERE id = 1");
        const Path target = project.folder() / "merged.sqlite";
        const Path table = project.folder() / "table.csv";
        const std::vector<std::string> merge{"merge", project.database(), "-o", target};
        const std::vector<std::string> save{"results", project.database(), "--csv", table};
        Random random(2);
        for (const auto* command : {&merge, &save}) {
            const Stopwatch whole;
            QCOMPARE(runTutti(*command).status, 0);
            const auto milliseconds = static_cast<std::size_t>(toMilliseconds(whole.elapsed()));
            const std::string complete = command == &save ? textOf(table) : "";
            for (int kill = 0; kill < 50; ++kill) {
                querySqlite(target, "DELETE FROM results WHERE id > 2");
                saveFile(table, "old");
                Run run(*command);
                QTest::qSleep(static_cast<int>(1 + random.below(milliseconds + milliseconds / 4)));
                run.signal(SIGKILL);
                run.finish();
                const std::string rows = querySqlite(target, "PRAGMA integrity_check; SELECT count(*) FROM results");
                QVERIFY2(rows == "ok\n2" || rows == "ok\n20000", rows.c_str());
                QVERIFY(textOf(table) == "old" || textOf(table) == complete);
            }
        }
    }

    void twoSweepsShareAProject() {
        const TestProject project("x = range(40)");
        const auto sweep = [&](const char* seed) {
            return std::make_unique<Run>(std::vector<std::string>{"tune", project.folder(), "--device", "openmp:0",
                                                                  "--strategy", "random", "--seed", seed});
        };
        const auto first = sweep("1");
        const auto second = sweep("2");
        QVERIFY(first->finish().status == 0 && second->finish().status == 0);
        QCOMPARE(
            querySqlite(project.database(), "PRAGMA integrity_check; SELECT count(*), sum(status = 'ok') FROM results"),
            "ok\n40|40");
    }
};

QTEST_GUILESS_MAIN(KillsTest)
#include "kills_test.moc"
