// The pipeline: order, caching, pausing, resuming, and keeping compilers away from timings.
#include "core/cache.h"
#include "store/result_reader.h"
#include "support/test_project.h"

#include <atomic>
#include <future>

using namespace tutti;
using namespace tutti::test;

namespace {

using namespace std::chrono_literals;

/// A value for CC that runs a shell command before each compilation.
std::string wrapCompiler(const TestProject& project, const std::string& command) {
    project.write("wrapper", "if [ \"$1\" != --version ]; then " + command + "; fi\nexec cc \"$@\"\n");
    return "sh wrapper";
}

} // namespace

class SweepTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheWinnerAndItsSpeedUp() {
        TestProject project("COST = [9, 30, 3]\nTYPE = ['unsigned int']\nFLAG = [True]\nHALF = [0.5]",
                            "TYPE wait = COST * 2000 * HALF * FLAG; usleep(wait); printf(\"waited %u\\n\", wait);");
        project.edit([](Json& kernel) { kernel["implementations"][0]["default"] = {{"COST", 30}}; });
        const Summary summary = project.tune().devices.at(0).summary;
        QCOMPARE(summary.best->configuration, (Configuration{3L, "unsigned int", true, 0.5}));
        QVERIFY(summary.best->timing.median >= 3ms && summary.defaultResult->timing.median >= 30ms &&
                summary.speedUp().value().low > 1);
        QCOMPARE(project.results().at(0).log, "It printed:\nwaited 30000");
    }

    void tunesCppTemplates() {
        TestProject project("SCALE = [2, 3]");
        project.write(
            "work.cpp",
            "#include <vector>\nnamespace lib { template <int By> void work(long n, const float* in, float* out) {\n"
            "    static std::vector<float> by{By};\n    while (n--) out[n] = by[0] * in[n]; } }");
        project.write("reference.cpp", textOf(project.folder() / "reference.c"));
        project.edit([](Json& kernel) {
            kernel["implementations"][0].update({{"source", "work.cpp"},
                                                 {"function", "lib::work<SCALE>"},
                                                 {"reference", {{"source", "reference.cpp"}, {"function", "work"}}}});
        });
        QCOMPARE(project.tune().devices.at(0).summary.counts.describe(), "1 ok, 1 wrong result");
    }

    void theOrderDoesNotDependOnTheJobs() {
        TestProject project("x = range(50)");
        project.request.sweep.strategy = "random";
        project.request.sweep.budget = 8;
        const auto order = [&](unsigned jobs, std::uint64_t seed) {
            project.request.sweep.compileJobs = jobs;
            project.request.sweep.seed = seed;
            remove(project.database());
            project.tune();
            return querySqlite(project.database(), "SELECT configuration FROM results ORDER BY id");
        };
        const std::string first = order(5, 1);
        QCOMPARE(order(1, 1), first);
        QVERIFY(order(5, 2) != first);
    }

    void idleJobsBuildRunnersUpWithoutChangingTheChoices() {
        const auto sweep = [](unsigned jobs) {
            TestProject project("x = range(40)", R"(printf("%d\n", x);)");
            project.edit([](Json& kernel) {
                kernel["metrics"] = Json::array({{{"name", "cost"}, {"value", "abs(x - 27)"}}});
                kernel["objectives"] = Json::array({"cost"});
            });
            const ScopedVariable cache("TUTTI_CACHE_DIR", project.folder() / "cache");
            const ScopedVariable compiler("CC", wrapCompiler(project, "echo >> compilations"));
            project.request.sweep.strategy = "auto";
            project.request.sweep.budget = 12;
            project.request.sweep.compileJobs = jobs;
            project.tune();
            return std::pair(project.results(), textOf(project.folder() / "compilations").size());
        };
        const auto [alone, compiledAlone] = sweep(1);
        const auto [ahead, compiledAhead] = sweep(4);
        QCOMPARE(ahead.size(), 12U);
        QVERIFY(compiledAhead > compiledAlone);
        for (std::size_t i = 0; i < ahead.size(); ++i) {
            QCOMPARE(ahead[i].configuration, alone.at(i).configuration);
            QCOMPARE(ahead[i].log, "It printed:\n" + toText(ahead[i].configuration[0]));
        }
    }

    void aRerunRepeatsItsChoices() {
        for (const char* strategy : {"auto", "pro"}) {
            TestProject project("x = range(9)\ny = range(9)");
            project.request.sweep.strategy = strategy;
            project.request.sweep.budget = 18;
            const SweepOutcome first = project.tune();
            const SweepOutcome second = project.tune();
            QCOMPARE(first.measured(), 18U);
            QCOMPARE(second.reused(), 18U);
            QCOMPARE(second.devices[0].summary.best->timing.median, first.devices[0].summary.best->timing.median);
        }
    }

    void compiledKernelsAreCachedByContent() {
        TestProject project("x = [1, 2]");
        const ScopedVariable compiler("CC", wrapCompiler(project, "echo >> compilations"));
        const auto compilations = [&] {
            remove(project.database());
            remove(project.folder() / "compilations");
            project.tune();
            return exists(project.folder() / "compilations") ? textOf(project.folder() / "compilations").size() : 0;
        };
        QCOMPARE(compilations(), 3U);
        project.request.settings = {{"n", "64"}};
        QCOMPARE(compilations(), 0U);
        project.setBody(";");
        QCOMPARE(compilations(), 2U);
        for (const auto& entry : std::filesystem::directory_iterator(cacheFolder() / "kernels")) {
            resize_file(entry, 500);
        }
        QCOMPARE(compilations(), 3U);
    }

    void compilersStandStillWhileTheCpuIsTimed() {
        // Each compiler makes a file grow for a while, and each launch notes whether it grew meanwhile.
        TestProject project("x = range(4)", R"(static int calls;
            struct stat before, after;
            stat("pulse", &before); usleep(30000); stat("pulse", &after);
            FILE* notes = fopen(calls++ == 0 ? "untimed" : "timed", "a");
            fputc(after.st_size == before.st_size ? '.' : 'X', notes); fclose(notes);)");
        const ScopedVariable compiler("CC",
                                      wrapCompiler(project, "for i in $(seq 60); do echo >> pulse; sleep 0.005; done"));
        project.request.sweep.compileJobs = 1;
        project.tune();
        CHECK_CONTAINS(textOf(project.folder() / "untimed"), "X"); // So compilation did run ahead.
        QCOMPARE(textOf(project.folder() / "timed").find('X'), std::string::npos);
    }

    void pausesStopsAndResumes() {
        TestProject project("x = range(8)");
        RunControl control;
        std::atomic<std::size_t> done = 0;
        const SweepObserver pauser{[&](const SweepProgress& progress) {
            control.setPaused(progress.done == 2 || progress.done == 5);
            done = progress.done;
        }};
        auto sweep = std::async(std::launch::async, [&] { return project.tune(control, pauser); });
        const auto stopInAnyCase = qScopeGuard([&] { control.stop(); });
        QTRY_COMPARE_WITH_TIMEOUT(done.load(), 2U, 60'000);
        QTest::qWait(400);
        QCOMPARE(project.rows(), 2U);
        control.setPaused(false);
        QTRY_COMPARE_WITH_TIMEOUT(done.load(), 5U, 60'000);
        control.stop();
        QVERIFY(sweep.get().stopped);
        QTRY_COMPARE(processesIn(project.folder()), 0);
        const SweepOutcome rest = project.tune();
        QCOMPARE(rest.reused(), 5U);
        QCOMPARE(rest.measured(), 3U);
    }

    void aLongerLimitRetriesOnlyTimeOuts() {
        TestProject project("WAIT = [0, 150]", "usleep(WAIT * 1000);");
        project.request.runLimit = 100ms;
        QCOMPARE(project.tune().devices.at(0).summary.counts.describe(), "1 ok, 1 time-out");
        QCOMPARE(project.tune().measured(), 0U);
        project.request.runLimit = 5s;
        QCOMPARE(project.tune().measured(), 1U);
        QVERIFY(project.rows() == 2 && project.results()[1].ok());
    }

    void sweepsSeveralDevicesAtOnce() {
        TestProject project("x = range(3)");
        project.write("work.cl", "__kernel void work(int n, __global const float* in, __global float* out) {}");
        project.edit([](Json& kernel) {
            kernel["implementations"].push_back(
                Json::parse(R"({"source": "work.cl", "space": "work.lanai", "block": [1], "grid": [1]})"));
        });
        project.request.sweep.devices = {"openmp:0", "opencl:0", "OpenMP"};
        const SweepOutcome outcome = project.tune();
        QCOMPARE(outcome.measured(), 6U);
        QVERIFY(outcome.devices.at(0).summary.experiment.verified() &&
                !outcome.devices.at(1).summary.experiment.verified());
        QCOMPARE(ResultReader(project.database()).experiments().size(), 2U);
    }

    void aBrokenReferenceEndsTheSweepWithNoVerdicts() {
        TestProject project("x = [1]");
        const std::vector<std::pair<std::string, std::string>> cases{
            {"nonsense;", "the reference does not compile"},
            {"__builtin_trap();", "the reference failed on openmp:0"},
            {"", "It wrote nothing to 'out'"}};
        for (const auto& [body, cause] : cases) {
            project.write("reference.c", "void work(int n, const float* in, float* out) {" + body + "}");
            CHECK_CONTAINS(errorOf([&] { project.tune(); }), cause);
        }
        QCOMPARE(project.rows(), 0U);
    }

    void aSourceThatChangesEndsTheSweep() {
        TestProject project("x = range(40)");
        const SweepObserver editor{[&](const SweepProgress& progress) {
            if (progress.done == 1) {
                project.setBody("/* Edited. */");
            }
        }};
        CHECK_CONTAINS(errorOf([&] { project.tune(editor); }), "work.c: it changed during the sweep");
    }

    void aFullDiskIsNotBlamedOnAVariant() {
        TestProject project("x = [1]");
        const ScopedVariable compiler("CC", wrapCompiler(project, "echo 'cc: No space left on device'; exit 1"));
        CHECK_CONTAINS(errorOf([&] { project.tune(); }), "the disk is full");
        QCOMPARE(project.rows(), 0U);
    }

    void anEmptySpaceNamesItsConditions() {
        const TestProject project("x = [1]\n@condition\ndef too_wide(x):\n    return x > 0");
        CHECK_CONTAINS(errorOf([&] { project.tune(); }),
                       "work.lanai: no configuration is valid on openmp:0: they are all removed by too_wide");
    }
};

QTEST_GUILESS_MAIN(SweepTest)
#include "sweep_test.moc"
