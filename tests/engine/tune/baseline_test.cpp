// What a sweep says beside its winner: how it stands to a baseline, and which parameters did nothing.
#include "core/lists.h"
#include "core/text.h"
#include "store/result_reader.h"
#include "support/support.h"
#include "support/test_project.h"

#include <QTest>

using namespace tutti;
using namespace tutti::test;

namespace {

/// A baseline that does `statement` after the right work.
void setBaseline(TestProject& project, const std::string& statement) {
    project.write(
        "rival.c",
        "#include <unistd.h>\nvoid work(int n, const float* in, float* out) { while (n--) out[n] = 2 * in[n]; " +
            statement + "}");
    project.edit([](Json& kernel) {
        kernel["implementations"][0]["baseline"] = {{"name", "Rival"}, {"source", "rival.c"}};
    });
}

std::string warningsOf(const TestProject& project) {
    std::vector<std::string> texts;
    project.tune({.warning = [&](const Warning& warning) { texts.push_back(warning.text); }});
    return join(texts, "\n");
}

} // namespace

class BaselineTest : public QObject {
    Q_OBJECT

private slots:
    void theWinnerIsComparedWithTheBaseline() {
        TestProject project("PAUSE = [8, 16]", "usleep(1000 * PAUSE);");
        project.request.samples = 2;
        project.tune();
        setBaseline(project, "usleep(2000);");
        const DeviceOutcome outcome = project.tune().devices.at(0);
        QCOMPARE(outcome.measured, 0U); // A baseline is no condition of the results.
        const Baseline baseline = outcome.summary.experiment.baseline.value();
        QVERIFY(baseline.rounds.size() >= 3 && baseline.time >= std::chrono::milliseconds(2));
        QCOMPARE(outcome.summary.shareOfBaseline()->factor,
                 toSeconds(baseline.time) / toSeconds(outcome.summary.best->timing.median));
        CHECK_CONTAINS(outcome.summary.figures().at(2).value, "% of Rival");
        QCOMPARE(project.rows(), 2U);

        project.tune();
        QCOMPARE(ResultReader(project.database()).experiments().back().baseline->rounds, baseline.rounds);
        CHECK_CONTAINS(runTutti({"results", project.folder()}).out, "% of Rival");

        setBaseline(project, "usleep(20000);");
        QVERIFY(project.tune().devices.at(0).summary.experiment.baseline->time >= std::chrono::milliseconds(20));
        project.edit([](Json& kernel) { kernel["implementations"][0].erase("baseline"); });
        QVERIFY(!project.tune().devices.at(0).summary.experiment.baseline);
    }

    void aBaselineThatFailsGivesNoFigure_data() {
        QTest::addColumn<QString>("statement");
        QTest::newRow("wrong result") << "out[3] = 9;";
        QTest::newRow("compile error") << "oops";
        QTest::newRow("runtime error") << "_exit(1);";
    }

    void aBaselineThatFailsGivesNoFigure() {
        QFETCH(QString, statement);
        TestProject project("");
        setBaseline(project, statement.toStdString());
        const Summary summary = project.tune().devices.at(0).summary;
        QVERIFY(summary.best && !summary.shareOfBaseline());
        CHECK_CONTAINS(join(summary.notes(), "\n"), "The baseline, Rival, failed");
        CHECK_CONTAINS(join(summary.notes(), "\n"), QTest::currentDataTag());
    }

    void aLibraryIsLinkedAndAStagedFolderHasTheBaseline() {
        TestProject project("");
        setBaseline(project, "extern unsigned long crc32(unsigned long, const void*, unsigned); crc32(0, in, 4);");
        project.edit([](Json& kernel) { kernel["implementations"][0]["baseline"]["libraries"] = {"z"}; });
        const Path staged = project.folder().parent_path() / "staged";
        QCOMPARE(runTutti({"stage", project.folder(), "--device", "openmp:0", "-o", staged}).status, 0);
        const Json answer = runTutti({"tune", staged, "--json"}).json();
        QCOMPARE(answer.at("experiments").at(0).at("baseline").value("name", ""), "Rival");
    }

    void aParameterThatChangesNothingGetsAWarning() {
        TestProject project("USED = [1, 2]\nMISSPELT = [1, 2]\nDEAD = [1, 2]\nFIXED = [1]\nPASSED = [0, 1]\n",
                            "volatile int kept = USED; (void)kept; (void)DEAD;");
        project.request.samples = 1;
        project.edit([](Json& kernel) {
            kernel["arguments"].push_back(
                {{"name", "room"}, {"type", "int8"}, {"length", "1 + PASSED"}, {"access", "scratch"}});
        });
        QCOMPARE(warningsOf(project),
                 "MISSPELT changes no code and no launch: neither work.c nor the project uses it. Check its spelling\n"
                 "DEAD changes no code and no launch, in the 8 pairs of configurations that differ only in it");
    }

    void workersThatReplaceALostOneJudgeAlikeWithoutTheReference() {
        // The fifth is right only on the first inputs, which it remembers.
        TestProject project("WAY = range(8)", "static float first; if (first == 0) first = out[0];\n"
                                              "if (WAY == 4) out[0] = first; if (WAY == 5) out[1] *= 1.01f; if (WAY == "
                                              "6) out[1] *= 1.000001f; if (WAY % 2 && WAY != 5) abort();");
        project.write(
            "reference.c",
            "#include <stdio.h>\nvoid work(int n, const float* in, float* out) {"
            "while (n--) out[n] = 2 * in[n]; FILE* runs = fopen(\"runs\", \"a\"); fputc('x', runs); fclose(runs); }");
        project.tune();
        const auto statuses =
            listOf<std::string>(project.results(), [](const Result& result) { return nameOf(result.status); });
        QCOMPARE(join(statuses, " "), "ok runtime_error ok runtime_error wrong_result wrong_result ok runtime_error");
        QCOMPARE(textOf(project.folder() / "runs"), "xxxx"); // On two sets of inputs, in the first two workers.
    }
};

QTEST_GUILESS_MAIN(BaselineTest)
#include "baseline_test.moc"
