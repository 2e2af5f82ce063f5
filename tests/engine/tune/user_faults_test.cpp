// Faults that users have met in other tuners, and variants that go wrong in every way.
#include "core/pattern.h"
#include "core/sqlite.h"
#include "support/test_project.h"

#include <future>
#include <sys/stat.h>

using namespace tutti;
using namespace tutti::test;

namespace {

using namespace std::chrono_literals;

std::string statuses(const TestProject& project) {
    std::string text;
    for (const FullResult& result : project.results()) {
        text += (text.empty() ? "" : " ") + std::string(nameOf(result.status));
    }
    return text;
}

void useOpenCl(TestProject& project, const std::string& source) {
    project.write("work.cl", source);
    project.edit([](Json& kernel) {
        kernel["implementations"][0] =
            Json::parse(R"({"source": "work.cl", "space": "work.lanai", "block": ["block"], "grid": [1]})");
    });
    project.request.sweep.devices = {"opencl:0"};
}

} // namespace

class UserFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void badVariantsAreRecordedAndNeverWin_data() {
        QTest::addColumn<QString>("device");
        QTest::newRow("OpenMP") << "openmp:0";
        QTest::newRow("OpenCL") << "opencl:0";
    }

    void badVariantsAreRecordedAndNeverWin() {
        QFETCH(QString, device);
        const TestProject scratch("");
        RunControl control;
        const SweepOutcome outcome =
            tuneProject(Project::load(sourcePath("tests/data/faults")),
                        {.sweep = {.devices = {device.toStdString()}, .database = scratch.database()}}, control);
        const std::map<std::string, std::pair<Status, std::string>> expected{
            {"NO_COMPILE", {Status::CompileError, "this_is_not_declared"}},
            {"CRASH", {Status::RuntimeError, "signal 11"}},
            {"HANG", {Status::Timeout, "within 1.000 s"}},
            {"WRONG", {Status::WrongResult, "out[7] is 1.1"}},
            {"UNWRITTEN", {Status::WrongResult, "out[7] was never written"}},
            {"NOT_A_NUMBER", {Status::WrongResult, "nan"}},
            {"OVERRUN", {Status::RuntimeError, "wrote to out[1024]"}},
            {"UNDERRUN", {Status::RuntimeError, "wrote to total[-2]"}},
            {"SPOILS_INPUT", {Status::WrongResult, "changed in[7]"}}};
        QCOMPARE(scratch.rows(), 14U);
        for (const FullResult& result : scratch.results()) {
            const std::string fault = toText(result.configuration[0]);
            const auto [status, cause] =
                fault.starts_with("SOUND") ? std::pair(Status::Ok, std::string()) : expected.at(fault);
            QCOMPARE(fault + nameOf(result.status), fault + nameOf(status));
            CHECK_CONTAINS(result.log, cause);
        }
        QVERIFY(toText(outcome.devices[0].summary.best->configuration[0]).starts_with("SOUND"));
    }

    void anEarlierOutputDoesNotHideMissingWrites() { // Triton 9230.
        TestProject project("WRITES = [1, 0]");
        project.write("work.c",
                      "void work(int n, const float* in, float* out) { while (WRITES && n--) out[n] = 2 * in[n]; }");
        project.tune();
        QCOMPARE(statuses(project), "ok wrong_result");
    }

    void inPlaceKernelsStartFromTheSameData() { // Triton 6547.
        TestProject project("x = [1, 2]");
        project.edit([](Json& kernel) { kernel["arguments"][2].update({{"access", "read_write"}, {"fill", 5}}); });
        project.write("work.c", "void abort(void);\nvoid work(int n, const float* in, float* out) {\n"
                                "    while (n--) { if (out[n] != 5) abort(); out[n] = 2 * in[n]; }\n}");
        project.tune();
        QCOMPARE(statuses(project), "ok ok");
    }

    void halfPrecisionIsComparedInItsOwnTolerance() { // CLBlast 245. 0x7bff is the largest half, and 0x7e00 a NaN.
        TestProject project("BITS = [0x7bff, 0x7bfe, 0x7b00, 0x7e00]");
        project.edit([](Json& kernel) { kernel["arguments"][2]["type"] = "float16"; });
        const std::string source =
            "void work(int n, const float* in, unsigned short* out) { while (n--) out[n] = BITS; }";
        project.write("work.c", source);
        project.write("reference.c", "#define BITS 0x7bff\n" + source);
        project.tune();
        QCOMPARE(statuses(project), "ok ok wrong_result wrong_result");
    }

    void noTimeIsEverZero() { // CLBlast 116.
        TestProject project("block = [1, 1 << 20]");
        useOpenCl(project, "__kernel void work(int n, __global const float* in, __global float* out) {}");
        project.tune();
        QCOMPARE(statuses(project), "ok runtime_error");
        QVERIFY(project.results()[0].timing.median > 0ns);
        CHECK_CONTAINS(project.results()[1].log, "CL_INVALID_WORK");
        QCOMPARE(querySqlite(project.database(), "SELECT typeof(time_ns) FROM results"), "integer\nnull");
    }

    void warmsUpThenTimesThenConfirmsInTurns() { // CLBlast 428, Triton 2306.
        // Each variant's first launch is slow, and each launch leaves its letter.
        TestProject project("LETTER = [97, 98]", R"(static int calls;
            usleep(calls++ == 0 ? 60000 : 20000);
            FILE* trail = fopen("trail", "a"); fputc(LETTER, trail); fclose(trail);)");
        project.edit([](Json& kernel) { kernel["implementations"][0]["default"] = {{"LETTER", 97}}; });
        project.tune();
        const std::string trail = textOf(project.folder() / "trail");
        QVERIFY2(trail.find('b') > 5, trail.c_str()); // More than two checks and three samples: the warm-up.
        const std::string final = trail.substr(trail.find('b') + 5);
        // A turn has five launches, and more if a sample that waited for a core is taken again.
        QVERIFY2(Pattern("(a{5,}b{5,}){2}").find(final), trail.c_str());
        for (const FullResult& result : project.results()) {
            QVERIFY(result.finalist && result.samples.size() >= 9);
            QVERIFY(result.timing.lowerQuartile >= 20ms);
        }
    }

    void aFinalistThatFailsLaterCannotWin() {
        TestProject project("FLAKY = [0, 1]", R"(static int calls;
            if (!FLAKY) usleep(20000);
            if (FLAKY && calls++ == 0 && mkdir("seen", 0777) != 0) out[0] = 99;)");
        const SweepOutcome outcome = project.tune();
        QCOMPARE(statuses(project), "ok wrong_result");
        QCOMPARE(outcome.devices[0].summary.best->configuration, Configuration{0L});
    }

    void aCrashIsConfirmedBeforeItIsBlamed() { // CLBlast 190. The first variant damages its process for the second.
        TestProject project("x = [1, 2]", R"(if (x == 1) setenv("DAMAGED", "1", 1);
            if (x == 2 && getenv("DAMAGED")) abort();)");
        project.tune();
        QCOMPARE(statuses(project), "ok ok");
    }

    void aCompilationThatNeverEndsIsStopped() { // CLBlast 344.
        TestProject project("STUCK = [1, 0]", "#if STUCK\n__asm__(\".include \\\"pipe\\\"\");\n#endif");
        QCOMPARE(mkfifo((project.folder() / "pipe").c_str(), 0600), 0);
        project.request.compileLimit = 3s;
        project.tune();
        QCOMPARE(statuses(project), "timeout ok");
        CHECK_CONTAINS(project.results()[0].log, "The compiler did not finish");
        QTRY_COMPARE(processesIn(project.folder()), 0);
    }

    void reuseFollowsEverythingThatMatters() { // Triton 9118 and 9822.
        TestProject project("x = [1]", "#include \"extra.h\"");
        project.write("extra.h", "");
        const auto measured = [&] { return project.tune().measured(); };
        QCOMPARE(measured(), 1U);
        project.write("work.lanai", "# One more.\nx = [1, 2]");
        QCOMPARE(measured(), 1U);
        project.edit([](Json& kernel) { kernel["flops"] = "2 * n"; });
        QCOMPARE(measured(), 0U);
        const std::vector<std::function<void(Json&)>> changes{
            [&](Json&) { project.write("extra.h", ";"); },
            [&](Json&) { project.write("reference.c", textOf(project.folder() / "reference.c") + "\n"); },
            [](Json& kernel) { kernel["implementations"][0]["options"] = {"-O1"}; },
            [](Json& kernel) { kernel["arguments"][1]["seed"] = 77; },
            [](Json& kernel) {
                kernel["tolerance"] = {{"absolute", 0.5}};
            },
            [](Json& kernel) { kernel["samples"] = 4; }};
        for (const auto& change : changes) {
            project.edit(change);
            QCOMPARE(measured(), 2U);
        }
        const ScopedVariable otherCompiler("CC", "cc -fwrapv");
        QCOMPARE(measured(), 2U);
        QCOMPARE(querySqlite(project.database(), "SELECT count(*) FROM current_results"), "2");
    }

    void argumentsAreCheckedAgainstTheKernel() { // CuPy 6940.
        TestProject project("block = [1]");
        useOpenCl(project, "__kernel void work(float n, __global const float* in, __global float* out) {}");
        project.edit([](Json& kernel) { kernel["arguments"][0]["type"] = "float64"; });
        project.tune();
        CHECK_CONTAINS(project.results().at(0).log, "cannot pass a scalar of 8 bytes as the kernel's argument 1");
        project.edit([](Json& kernel) { kernel["arguments"].erase(0); });
        project.tune();
        CHECK_CONTAINS(project.results().at(0).log, "the kernel takes 3 arguments, but the project gives it 2");
    }

    void aReaderNeverFailsASweep() { // Optuna Dashboard 545.
        TestProject project("x = [1]");
        project.tune();
        sql::Database viewer(project.database(), sql::Database::Mode::Read);
        viewer.run("BEGIN");
        QCOMPARE(viewer.integer("SELECT count(*) FROM results"), 1);
        project.write("work.lanai", "x = [1, 2, 3]");
        QCOMPARE(project.tune().measured(), 2U);

        viewer.run("COMMIT; BEGIN EXCLUSIVE"); // Even a lock only makes it wait.
        project.write("work.lanai", "x = [1, 2, 3, 4]");
        auto sweep = std::async(std::launch::async, [&] { return project.tune(); });
        QCOMPARE(sweep.wait_for(500ms), std::future_status::timeout);
        viewer.run("COMMIT");
        QCOMPARE(sweep.get().measured(), 1U);
    }
};

QTEST_GUILESS_MAIN(UserFaultsTest)
#include "user_faults_test.moc"
