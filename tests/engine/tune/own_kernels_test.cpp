// Kernels as users bring them: their arguments, references, sizes and programs.
#include "core/lists.h"
#include "support/test_project.h"
#include "tune/inspection.h"
#include "worker/discovery.h"

using namespace tutti;
using namespace tutti::test;

namespace {

std::string counts(const TestProject& project) {
    const DeviceOutcome outcome = project.tune().devices.at(0);
    return outcome.summary.counts.describe();
}

void setImplementation(TestProject& project, const char* json) {
    project.edit([&](Json& kernel) { kernel["implementations"][0] = Json::parse(json); });
}

} // namespace

class OwnKernelsTest : public QObject {
    Q_OBJECT

private slots:
    void everyKindOfArgumentArrives() {
        const TestProject scratch("");
        RunControl control;
        const TuneRequest request{.sweep = {.devices = {"openmp:0", "opencl:0"}, .database = scratch.database()}};
        for (const DeviceOutcome& device :
             tuneProject(Project::load(sourcePath("tests/data/arguments")), request, control).devices) {
            QCOMPARE(device.summary.counts.describe() + device.firstFailure, "2 ok");
            QVERIFY(device.summary.experiment.verified());
        }
    }

    // Jitify 25 and 56, numba-cuda 94: symbols, the toolkit's headers, and shared memory past 48 KB.
    void theSameCompilesForAPreset() {
        const TestProject scratch("");
        const RunControl control;
        const Inspection inspection(Project::load(sourcePath("tests/data/arguments")), "", presetDevice("h100"), {}, {},
                                    {{"ITEMS", 2L}}, control);
        FullResult result;
        if (errorOf([&] { result = inspection.compile(); }).find("Install") != std::string::npos) {
            QSKIP("NVRTC is not installed.");
        }
        QVERIFY2(result.ok(), result.log.c_str());
        QVERIFY(result.resources.registers > 0 && result.resources.spillBytes == 0 &&
                result.resources.sharedBytes == 80'000);
        QVERIFY(result.occupancy == 2.0 / 64); // Two blocks of one warp fit in 228 KB.
        CHECK_CONTAINS(inspection.assembly(), ".target sm_90");
        QCOMPARE(inspection.compileCommand(), "nvcc -arch=sm_90a -cubin -x cu -DITEMS=2 -Droom_items=20000 gather.h");
    }

    void aCudaFileMayHoldItsApplication() {
        TestProject project("ITEMS = [2]");
        project.write("app.cu", "#include <cstdio>\nnamespace ns { static __constant__ float in[256];\n"
                                "template <int I> __global__ void work(int n, float* out) { out[n] = in[I]; } }\n"
                                "int main() { ns::work<1><<<1, 1>>>(0, nullptr); std::puts(\"\"); }\n");
        setImplementation(
            project,
            R"({"source": "app.cu", "function": "ns::work<${ITEMS}>", "space": "work.lanai", "block": [1], "grid": [1]})");
        project.edit([](Json& kernel) { kernel["arguments"][1].update({{"name", "ns::in"}, {"symbol", true}}); });
        const RunControl control;
        const Inspection inspection(Project::load(project.folder()), "", presetDevice("a100"), {}, {}, {}, control);
        FullResult result;
        if (errorOf([&] { result = inspection.compile(); }) != "no error" ||
            result.log.find("need nvcc") != std::string::npos) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        QVERIFY2(result.ok() && result.resources.registers > 0, result.log.c_str());
        CHECK_CONTAINS(inspection.assembly(), ".entry _ZN2ns4workILi2EEEviPf");
    }

    // Kernel Tuner 30 and 164: templates in namespaces, and a parameter whose name a header also uses.
    void aParameterCanBeATemplateArgumentOrAFlag() {
        TestProject project("SCALE = [2, 3]\nFLAGS = ['', '-DONE -DTWO']");
        project.write("lib/scale.h", "template <int SCALE> float scaled(float x) { return SCALE * x; }\n");
        project.write("k.cpp",
                      "#include <scale.h>\n#if defined(ONE) != defined(TWO)\n#error\n#endif\nnamespace ns { template "
                      "<int SCALE>\n"
                      "void work(int n, const float* in, float* out) { while (n--) out[n] = scaled<SCALE>(in[n]); } }");
        setImplementation(
            project,
            R"({"source": "k.cpp", "function": "ns::work<${SCALE}>", "options": ["${FLAGS}"], "includes": ["lib"],
                                       "space": "work.lanai", "reference": {"source": "reference.c", "function": "work"}})");
        QCOMPARE(counts(project), "2 ok, 2 wrong results");
        QCOMPARE(project.results().at(1).variant.function, "ns::work<2>");
        QCOMPARE(project.results().at(1).variant.flags, (std::vector<std::string>{"-DONE", "-DTWO", "-Ilib"}));
        project.write("lib/scale.h", "template <int SCALE> float scaled(float x) { return 2 * x; }\n");
        QCOMPARE(counts(project), "4 ok");
    }

    void aHostFunctionChecksAnOpenClKernel() {
        TestProject project("BAD = [0, 1]");
        project.write("k.cl",
                      "#define BAD 0\n__kernel void work(int n, __global const float* in, __global float* out) {\n"
                      "int i = get_global_id(0); out[i] = BAD && i >= 9 ? 7 : 2 * in[i]; }");
        setImplementation(
            project,
            R"({"source": "k.cl", "space": "work.lanai", "block": [16], "global": ["n"], "reference": {"source": "reference.c"}})");
        project.edit([](Json& kernel) { kernel["arguments"][1]["fill"] = "i * 0.5"; });
        project.request.sweep.devices = {"opencl:0"};
        std::string warnings;
        project.tune({.warning = [&](const Warning& warning) { warnings += located(warning.where, warning.text); }});
        QVERIFY(project.results().at(0).ok());
        CHECK_CONTAINS(project.results().at(1).log, "out[9] is 7, but the reference gives 9. Wrong: 247 of 256");
        CHECK_CONTAINS(warnings, "k.cl:1: tuning ignores this #define of BAD");
    }

    void aTypeThatTheSourceContradictsIsPointedOut() {
        TestProject project("x = [1]");
        project.edit([](Json& kernel) { kernel["arguments"][1]["type"] = "float64"; });
        std::string warnings;
        project.tune({.warning = [&](const Warning& warning) { warnings += warning.text; }});
        QCOMPARE(warnings, "the kernel declares in as float32, but the project gives it float64");
    }

    void filesGiveContentsAndAnswers() {
        TestProject project("x = [1]");
        const auto floats = [](const std::vector<float>& numbers) {
            return std::string(reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size());
        };
        project.write("in_3.raw", floats({1, 2, 4}));
        project.write("out.raw", floats({2, 4, 8}));
        project.edit([](Json& kernel) {
            kernel["size"]["n"] = 3;
            kernel["arguments"][1] = {{"name", "in"}, {"type", "float32"}, {"file", "in_${n}.raw"}};
            kernel["arguments"][2]["expected_file"] = "out.raw";
            kernel["implementations"][0].erase("reference");
        });
        QCOMPARE(counts(project), "1 ok");
        QCOMPARE(project.tune().reused(), 1U);
        project.write("in_3.raw", floats({1, 2, 5}));
        QCOMPARE(counts(project), "0 ok, 1 wrong result");
        project.write("out.raw", floats({2, 4}));
        CHECK_CONTAINS(errorOf([&] { project.tune(); }),
                       "out.raw: it holds 2 numbers of the type float32, but 'out' has 3");
    }

    void theDefaultStaysTheReferenceWhenItIsPinnedAway() {
        TestProject project("OFF = [0, 1]", "out[0] += OFF;");
        setImplementation(
            project, R"({"source": "work.c", "space": "work.lanai", "default": {"OFF": 0}, "reference": "default"})");
        project.request.settings = {{"OFF", "1"}};
        QCOMPARE(counts(project), "0 ok, 1 wrong result");
    }

    void listedConfigurationsFollowTheDefault() {
        TestProject project("A = range(100)");
        setImplementation(project, R"({"source": "work.c", "space": "work.lanai", "default": {"A": 50},
                                       "try_first": [{"A": 71}, {"A": 1000}, {"A": 50}, {"A": 13}]})");
        project.request.sweep.strategy = "random";
        project.request.sweep.budget = 3;
        project.tune();
        auto tried = listOf(project.results(), [](const Result& one) { return toPython(one.configuration[0]); });
        std::ranges::sort(tried);
        QCOMPARE(tried, (std::vector<std::string>{"13", "50", "71"}));
    }

    void eachSizeHasItsWinner() {
        TestProject project("FOR = [8, 64]", "if (FOR != n) usleep(8000);");
        project.edit([](Json& kernel) { kernel["sizes"] = Json::parse(R"([{"n": 8}, {"n": 64}])"); });
        const SweepOutcome outcome = project.tune();
        QVERIFY(outcome.devices.size() == 2 && outcome.measured() == 4);
        for (const DeviceOutcome& size : outcome.devices) {
            QCOMPARE(size.summary.best->configuration[0], size.summary.experiment.size[0].value);
        }
        project.request.settings = {{"n", "8"}};
        QCOMPARE(project.tune().reused(), 2U);
    }

    void aProgramsLongLinesAreReadWhole() {
        TestProject project("x = [1]");
        project.write("p.sh", R"(printf '%0300000d took 7 us %0300000d\n' 0 0; seq 100000)");
        setImplementation(project, R"j({"space": "work.lanai", "run": ["sh", "p.sh"],
                                        "metric": {"pattern": "^.* took (\\d+) us 0+$", "unit": "us"}})j");
        project.edit([](Json& kernel) { kernel.erase("arguments"); });
        QCOMPARE(project.tune().devices.at(0).summary.best.value().timing.median.count(), 7000);
    }

    void aProgramIsBuiltRunAndRead() {
        TestProject project("COST = [5, 3, 1, 'oops']\nWORD = ['a; b']");
        project.write(
            "p.c", "#include <stdio.h>\n#include <string.h>\nint main(int n, char** v) {\n"
                   "printf(\"sum %d\\ntook %d us\\n\", COST > 1, COST); return n != 2 || strcmp(v[1], \"=a; b\"); }");
        setImplementation(
            project,
            R"j({"source": "p.c", "space": "work.lanai", "build": ["cc", "-DCOST=${COST}", "p.c", "-o", "${output}"],
            "run": ["${output}", "=${WORD}"], "metric": {"pattern": "took (\\d+)", "unit": "us"}, "reference": "default"})j");
        project.edit([](Json& kernel) {
            kernel["arguments"] = Json::parse(R"j([{"name": "sum", "type": "float64", "pattern": "sum (.*)"}])j");
        });
        const Summary summary = project.tune().devices.at(0).summary;
        QCOMPARE(summary.counts.describe(), "2 ok, 1 compile error, 1 wrong result");
        QCOMPARE(summary.best->timing.median.count(), 3000);

        // A build in place, with no metric and nothing to verify.
        project.write("work.lanai", "COST = [30, 2, 'oops']");
        project.write("p.c", "#include <unistd.h>\nint main(void) { return usleep(1000 * COST); }");
        setImplementation(
            project,
            R"({"source": "p.c", "space": "work.lanai", "build": ["cc", "-DCOST=${COST}", "p.c"], "run": ["./a.out"]})");
        project.edit([](Json& kernel) { kernel.erase("arguments"); });
        QCOMPARE(counts(project), "2 ok, 1 compile error");
        QVERIFY(project.results().at(0).timing.median >= std::chrono::milliseconds(30));
    }

    void retriesAndRemeasuresOnRequest() {
        TestProject project("x = [0, 1]", "if (x && access(\"mended\", F_OK)) out[0] = 99;");
        QCOMPARE(counts(project), "1 ok, 1 wrong result");
        project.write("mended", "");
        QCOMPARE(counts(project), "1 ok, 1 wrong result");
        project.request.sweep.retryFailed = true;
        QCOMPARE(project.tune().measured(), 1U);
        const FullResult before = project.results().at(1);
        QVERIFY(before.ok());
        project.request.sweep.remeasure = true;
        QCOMPARE(project.tune().measured(), 2U);
        const FullResult after = project.results().at(1);
        QVERIFY(project.rows() == 2 && after.samples != before.samples && after.firstTime == before.firstTime);
    }

    void aTimeLimitEndsEvenAHugeSearch() {
        TestProject project("a = range(10**5)\nb = range(10**5)\nc = range(10**5)");
        project.request.sweep = {.devices = {"openmp:0"}, .budget = 10'000, .timeLimit = std::chrono::seconds(1)};
        const SweepOutcome outcome = project.tune();
        QVERIFY(!outcome.stopped && outcome.devices.at(0).outOfTime && outcome.devices[0].summary.best);
        QCOMPARE(querySqlite(project.database(), "SELECT space_size FROM experiments"), "1000000000000000");
    }

    void flushingIsPartOfTheMethod() {
        TestProject project("x = [1]");
        project.tune();
        project.request.flushCache = true;
        const SweepOutcome outcome = project.tune();
        QVERIFY(outcome.measured() == 1 && outcome.devices[0].summary.best);
        CHECK_CONTAINS(methodFacts(outcome.devices[0].summary.experiment).at(3).value, "the caches are flushed");
    }

    void oneConfigurationRunsByHand() {
        const TestProject project("OFF = [0]", "out[3] += OFF;");
        const RunControl control;
        const auto inspect = [&](std::int64_t off) {
            return Inspection(Project::load(project.folder()), "", findDevice("openmp:0"), {}, {}, {{"OFF", off}},
                              control);
        };
        QCOMPARE(inspect(0).run().results.at(0).samples.size(), 3U);
        CHECK_CONTAINS(inspect(5).run().results.at(0).log, "out[3] is");
        CHECK_CONTAINS(inspect(5).assembly(), "work");
        CHECK_CONTAINS(inspect(5).compileCommand(), "-DOFF=5 work.c");
        QVERIFY(!exists(project.database()));
    }
};

QTEST_GUILESS_MAIN(OwnKernelsTest)
#include "own_kernels_test.moc"
