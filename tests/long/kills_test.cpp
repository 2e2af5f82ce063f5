// kill -9 at random moments, from the start of the program to the end of the finals.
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
};

QTEST_GUILESS_MAIN(KillsTest)
#include "kills_test.moc"
