// Signals during a sweep.
#include "support/test_project.h"

#include <csignal>
#include <sys/stat.h>

using namespace tutti;
using namespace tutti::test;

class InterruptionTest : public QObject {
    Q_OBJECT

private slots:
    void aSignalLosesNothingAndLeavesNothing_data() {
        QTest::addColumn<int>("signal");
        QTest::newRow("Ctrl-C") << SIGINT;
        QTest::newRow("terminate") << SIGTERM;
        QTest::newRow("kill -9") << SIGKILL;
    }

    void aSignalLosesNothingAndLeavesNothing() {
        QFETCH(int, signal);
        // While "block" exists, the fourth variant hangs in its samples, and so leaves the fifth's compiler suspended.
        const TestProject project(
            "x = range(5)",
            "static int calls;\n"
            "if (x == 3 && calls++ > 0) while (access(\"block\", F_OK) == 0) mkdir(\"hanging\", 0777);\n"
            "#if x == 4\n__asm__(\".include \\\"block\\\"\");\n#endif");
        const Path block = project.folder() / "block";
        QCOMPARE(mkfifo(block.c_str(), 0600), 0);
        const TemporaryFolder scratch;
        const ScopedVariable temporary("TMPDIR", scratch.path());
        Run sweep({"tune", project.folder(), "--device", "openmp:0", "--timeout", "100", "--json"});
        QTRY_VERIFY_WITH_TIMEOUT(exists(project.folder() / "hanging"), 60'000);
        QVERIFY(runTutti({"results", project.database(), "--json"}).json()["rows"] == 3);
        QVERIFY(processesIn(project.folder()) >= 2);

        sweep.signal(signal);
        const Output output = sweep.finish();
        QVERIFY(signal == SIGKILL ||
                (output.status == 1 && output.json()["measured"] == 3 && output.json()["stopped"] == true));
        QTRY_COMPARE(processesIn(project.folder()), 0);
        QTRY_VERIFY(is_empty(scratch.path()));
        QCOMPARE(querySqlite(project.database(), "PRAGMA integrity_check"), "ok");

        remove(block);
        project.write("work.lanai", "x = range(4)");
        const SweepOutcome rest = project.tune();
        QCOMPARE(rest.reused(), 3U);
        QCOMPARE(rest.measured(), 1U);
    }

    void timeSpentSuspendedIsNotATimeOut() {
        const TestProject project("x = range(6)", "usleep(20000);");
        Run sweep({"tune", project.folder(), "--device", "openmp:0", "--timeout", "1", "--json"});
        QTRY_VERIFY_WITH_TIMEOUT(project.rows() >= 1, 60'000);
        sweep.signal(SIGSTOP);
        QTest::qWait(2000);
        sweep.signal(SIGCONT);
        QVERIFY(sweep.finish().json()["counts"]["ok"] == 6);
    }
};

QTEST_GUILESS_MAIN(InterruptionTest)
#include "interruption_test.moc"
