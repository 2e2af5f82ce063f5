// Sweeps that have goals other than speed, and sweeps that earlier results guide.
#include "store/formats/formats.h"
#include "support/test_project.h"

using namespace tutti;
using namespace tutti::test;

namespace {

std::string winnerOf(const SweepOutcome& outcome) {
    const Summary& summary = outcome.devices.at(0).summary;
    return summary.best ? toText(withNames(summary.experiment.parameters, summary.best->configuration)) : "none";
}

/// Its time is what it prints, so that every run sees the same.
void makeExact(TestProject& project) {
    project.edit([](Json& kernel) {
        kernel = Json::parse(
            R"json({"name": "work", "size": {"n": 1}, "samples": 1, "implementations": [{"space": "work.lanai",
            "run": ["echo", "${1 + (x - 5 - n)**2 + (y - 2)**2}"], "metric": {"pattern": "([0-9]+)", "unit": "ms"}}]})json");
    });
    project.request.sweep.strategy = "auto";
}

} // namespace

class GoalsTest : public QObject {
    Q_OBJECT

private slots:
    void aLimitOnTheErrorChangesTheWinner() {
        // The quicker it is, the further off.
        TestProject project("STEPS = [0, 1, 2]", "usleep(STEPS * 10000); out[3] += (2 - STEPS) * 0.25f;");
        project.edit([](Json& kernel) {
            kernel["tolerance"] = {{"absolute", 1}};
            kernel["record"] = {"error"};
        });
        QCOMPARE(winnerOf(project.tune()), "STEPS=0");
        QVERIFY(std::abs(project.results()[0].metrics.at("error") - 0.5) < 1e-6);
        project.request.limits = {"error < 0.3"};
        const SweepOutcome limited = project.tune();
        QVERIFY(winnerOf(limited) == "STEPS=1" && limited.measured() == 0);
        project.request.limits = {"error < 0.3", "time_ms < 1"};
        QCOMPARE(winnerOf(project.tune()), "none");
        project.request.limits = {"eror < 1"};
        CHECK_CONTAINS(errorOf([&] { project.tune(); }), "did you mean 'error'");
    }

    void aKernelsOutputAndAFormulaAreObjectives() {
        TestProject project("x = range(1, 5)");
        project.write("work.c", "void work(int n, const float* in, float* out, double* joules) {\n"
                                "    while (n--) out[n] = 2 * in[n];\n    *joules = (x - 2) * (x - 2) + 3;\n}\n");
        project.write(
            "reference.c",
            "void work(int n, const float* in, float* out, double* joules) { while (n--) out[n] = 2 * in[n]; }\n");
        project.edit([](Json& kernel) {
            kernel["arguments"].push_back(
                {{"name", "joules"}, {"type", "float64"}, {"length", 1}, {"access", "write"}});
            kernel.update(Json::parse(
                R"({"record": ["joules"], "objectives": ["joules"], "metrics": [{"name": "yield_", "value": "x / joules"}]})"));
        });
        QCOMPARE(winnerOf(project.tune()), "x=2");
        project.request.objectives = {"max:yield_"}; // 1/4, 2/3, 3/4 and 4/7.
        QCOMPARE(winnerOf(project.tune()), "x=3");
        QCOMPARE(readResults(project.database()).sets.at(0).metric("yield_")->values.at(2), 0.75);
    }

    void otherSizesGuideASweepAndAreFixedWhenItFirstStarts() {
        TestProject project("x = range(12)\ny = range(8)");
        makeExact(project);
        const auto tune = [&](const char* size, std::size_t budget) {
            project.request.settings = {{"n", size}};
            project.request.sweep.budget = budget;
            return project.tune().devices.at(0);
        };
        QCOMPARE(tune("1", 30).priors, 0U);
        QCOMPARE(tune("2", 24).priors, 1U);
        QCOMPARE(project.results().at(0).configuration, (Configuration{6L, 2L}));
        QCOMPARE(tune("3", 12).priors, 2U);

        const DeviceOutcome resumed = tune("2", 24);
        QVERIFY(resumed.priors == 1 && resumed.measured == 0);
        QCOMPARE(resumed.summary.best.value().configuration, (Configuration{7L, 2L}));
        project.request.sweep.ownPriors = OwnPriors::Latest;
        QCOMPARE(tune("2", 24).priors, 2U);
        project.request.sweep.ownPriors = OwnPriors::None;
        QCOMPARE(tune("4", 2).priors, 0U);
    }

    void aPriorNeedNotHaveTheSameValuesOrOrder() {
        TestProject project("x = range(12)\ny = range(8)");
        makeExact(project);
        project.write("prior.csv", "y,other,x,time_ms\n7,0,1,9\n3,0,40,2\n0,1,4,5\n");
        project.write("alien.csv", "a,time_ms\n1,2\n2,3\n");
        project.request.sweep.priors = {project.folder() / "prior.csv", project.folder() / "alien.csv"};
        project.request.sweep.budget = 1;
        std::string warnings;
        QCOMPARE(winnerOf(project.tune({.warning = [&](const Warning& warning) { warnings += warning.where.file; }})),
                 "x=11 y=3");
        CHECK_CONTAINS(warnings, "alien.csv");
    }
};

QTEST_GUILESS_MAIN(GoalsTest)
#include "goals_test.moc"
