// References, baselines and inputs in Python, with Debian's NumPy, for kernels in C and OpenCL.
#include "core/lists.h"
#include "core/text.h"
#include "project/plan/plan.h"
#include "support/test_project.h"

using namespace tutti;
using namespace tutti::test;

namespace {

const std::string twice = "def work(n, x, out):\n    out[:] = 2 * x\n";

void setReference(TestProject& project, const std::string& source) {
    project.write("right.py", source);
    project.edit([](Json& kernel) { kernel["implementations"][0]["reference"] = {{"source", "right.py"}}; });
    project.request.samples = 1;
}

std::string statusesOf(const TestProject& project) {
    project.tune();
    return join(listOf<std::string>(project.results(), [](const Result& one) { return nameOf(one.status); }), " ");
}

/// The upper half of a float32 is a bfloat16, and 0x38 is 1 in float8_e4m3, whose next numbers are an eighth apart.
const std::string shortFloats = R"(
#include <string.h>
void work(int n, const unsigned short* in, unsigned short* out, unsigned char* eight) {
    for (int i = 0; i < n / 2 + SPILL; ++i) {
        unsigned bits = in[i] << 16;
        float number;
        memcpy(&number, &bits, 4);
        number *= FACTOR;
        memcpy(&bits, &number, 4);
        out[i] = bits >> 16;
    }
    for (int i = 0; i < 8; ++i) eight[i] = i == 7 ? 0x7e : 0x38 + i;
})";

} // namespace

class ReferencesTest : public QObject {
    Q_OBJECT

private slots:
    void aNumPyFunctionTellsRightFromWrong() {
        TestProject project("FAULT = [0, 1]", "out[7] += FAULT;");
        setReference(project, twice);
        QCOMPARE(statusesOf(project), "ok wrong_result");
        QCOMPARE(project.tune().devices.at(0).summary.verification().describe(), "verified: matches the reference");
        QVERIFY(!exists(project.folder() / "__pycache__"));

        setReference(project, "def work(n, x, out):\n    x *= 2\n    return x\n");
        QCOMPARE(statusesOf(project), "ok wrong_result");
    }

    void aShapeGivesTheArraysTheirs() {
        TestProject project("SWAP = [0, 1]");
        project.write("work.cl", "kernel void work(int n, global const float* in, global float* out, float by) {"
                                 "int i = get_global_id(0); out[SWAP ? i % n * 3 + i / n : i] = by * in[i]; }");
        setReference(project,
                     "def work(n, x, out, by):\n    assert type(n) is int and by == 0.5\n    out[:] = by * x.T");
        project.edit([](Json& kernel) {
            kernel["arguments"][1] = {{"name", "in"}, {"type", "float32"}, {"shape", {3, "n"}}};
            kernel["arguments"][2] = {{"name", "out"}, {"type", "float32"}, {"shape", {"n", 3}}, {"access", "write"}};
            kernel["arguments"][3] = {{"name", "by"}, {"type", "float32"}, {"value", 0.5}};
            kernel["implementations"][0].update({{"source", "work.cl"}, {"block", {1}}, {"global", {"3 * n"}}});
        });
        project.request.sweep.devices = {"opencl:0"};
        QCOMPARE(statusesOf(project), "wrong_result ok");

        project.edit([](Json& kernel) { kernel["arguments"][1]["length"] = 4; });
        CHECK_CONTAINS(errorOf([&] { project.tune(); }), "gives the length");
    }

    void shortFloatsGoAsFloat32AndKeepTheirPoison() {
        TestProject project("FACTOR = [2, 4]\nSPILL = [0, 1]");
        project.write("work.c", shortFloats);
        setReference(project,
                     "def work(n, x, out, eight):\n    assert x.dtype == out.dtype == eight.dtype == 'float32'\n"
                     "    half = n >> 1\n    out[:half] = 2 * x[:half]\n"
                     "    eight[:] = [1 + i / 8 for i in range(7)] + [1e9]");
        project.edit([](Json& kernel) {
            kernel["arguments"][1]["type"] = kernel["arguments"][2]["type"] = "bfloat16";
            kernel["arguments"][2]["sparse"] = true;
            kernel["arguments"][3] = {{"name", "eight"},
                                      {"type", "float8_e4m3"},
                                      {"length", 8},
                                      {"access", "write"},
                                      {"tolerance", {{"absolute", 0}, {"relative", 0}}}};
        });
        project.tune();
        for (const FullResult& result : project.results()) {
            QCOMPARE(result.ok(), (result.configuration == Configuration{2L, 0L}));
        }
        QCOMPARE(project.rows(), 4U);
    }

    void anEditedImportStartsANewExperiment() {
        TestProject project("A = [1]");
        project.write("numbers_of_ours.py", "FACTOR = 2");
        setReference(project, "from numbers_of_ours import FACTOR\ndef work(n, x, out):\n    out[:] = FACTOR * x");
        QCOMPARE(statusesOf(project), "ok");
        QCOMPARE(project.tune().reused(), 1U);
        project.write("numbers_of_ours.py", "FACTOR = 3");
        QCOMPARE(statusesOf(project), "wrong_result");
    }

    void aScriptsOwnWorkIsLeftOut() {
        TestProject project("A = [1]");
        setReference(project, "import os, numpy, not_installed\nTABLE = {}\nTABLE['by'] = 1\n"
                              "def double():\n    global TABLE\n    TABLE = {'by': numpy.float32(2) * TABLE['by']}\n"
                              "double()\ndef work(n, x, out):\n    out[:] = TABLE['by'] * x\n"
                              "x = not_installed.load()\nwork(1, x, x)\nnumpy.testing.assert_equal(x, 0)\n"
                              "if __name__ == '__main__':\n    os.abort()");
        QCOMPARE(statusesOf(project), "ok");
    }

    void aFaultyReferenceIsNamed_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("message");
        QTest::newRow("exception") << "def inner():\n    return 1 / 0\ndef work(n, x, out):\n    inner()"
                                   << "right.py:2: the reference failed on openmp:0: ZeroDivisionError";
        QTest::newRow("traceback") << "def work(n, x, out):\n    x.nothing()"
                                   << "line 2, in work\n    x.nothing()";
        QTest::newRow("on import") << "def work(n, x, out): pass\nraise ValueError('early')"
                                   << "right.py:2: ";
        QTest::newRow("syntax") << "\ndef work(:"
                                << "right.py:2:10: ";
        QTest::newRow("import") << "import absent\ndef work(n, x, out): absent.f()"
                                << "or set TUTTI_PYTHON";
        QTest::newRow("name") << "def other(): pass"
                              << "no function 'work', only other";
        QTest::newRow("arguments") << "def work(x): pass"
                                   << "takes (x), but it is passed the kernel's arguments: n, in";
        QTest::newRow("rebinding") << "def work(n, x, out): out = 2 * x"
                                   << "It wrote nothing to 'out'";
        QTest::newRow("length") << "def work(n, x, out): return x[:3]"
                                << "it returns 3 numbers for 'out'";
        QTest::newRow("crash") << "import os\ndef work(n, x, out): os.abort()"
                               << "Python was ended by signal 6";
        QTest::newRow("exit") << "import sys\ndef work(n, x, out): sys.exit(3)"
                              << "SystemExit: 3";
    }

    void aFaultyReferenceIsNamed() {
        QFETCH(QString, source);
        QFETCH(QString, message);
        TestProject project("A = [1]");
        setReference(project, source.toStdString());
        CHECK_CONTAINS(errorOf([&] { project.tune(); }), message.toStdString());
        QCOMPARE(project.rows(), 0U);
    }

    void aFunctionMakesTheInputs() {
        TestProject project("A = [1, 2]");
        project.write("work.c", "void work(int n, const float* in, float* out, const int* order) {"
                                "for (int i = 0; i < n; ++i) out[order[i]] = in[i]; }");
        setReference(project, "import numpy\ndef work(n, x, out, order):\n    out[order] = x\n"
                              "def make(n, x, out, order):\n    order[:] = numpy.random.permutation(n)\n"
                              "def idle(n, x, out, order):\n    order = 1\ndef broken(*arguments):\n    [][0]");
        const auto useInputs = [&](const char* function) {
            project.edit([&](Json& kernel) {
                kernel["arguments"][3] = {{"name", "order"}, {"type", "int32"}, {"length", "n"}};
                kernel["inputs"] = {{"source", "right.py"}, {"function", function}};
            });
        };
        useInputs("make");
        const DeviceOutcome outcome = project.tune().devices.at(0);
        QVERIFY(outcome.summary.verification().verified && outcome.summary.experiment.check->secondInputs);
        QCOMPARE(outcome.summary.counts.describe(), "2 ok");
        QCOMPARE(project.tune().reused(), 2U); // Its random numbers are the same in each run.
        useInputs("idle");
        CHECK_CONTAINS(errorOf([&] { project.tune(); }), "idle changed no input");
        useInputs("broken");
        CHECK_CONTAINS(errorOf([&] { project.tune(); }), "right.py:9: the inputs could not be made: IndexError");
    }

    void aBaselineIsVerifiedAndTimed() {
        TestProject project("A = [1]");
        setReference(project, "import time\n" + twice +
                                  "def slow(n, x, out):\n    time.sleep(0.02)\n    return 2 * x\n" +
                                  "def wrong(n, x, out):\n    return 3 * x");
        const auto baselineBy = [&](const char* function) {
            project.edit([&](Json& kernel) {
                kernel["implementations"][0]["baseline"] = {{"source", "right.py"}, {"function", function}};
            });
            return project.tune().devices.at(0).summary.experiment.baseline.value();
        };
        const Baseline slow = baselineBy("slow");
        QCOMPARE(slow.name, "NumPy");
        QCOMPARE(slow.failure, "");
        QVERIFY2(slow.time >= std::chrono::milliseconds(20), dumpJson(toJson(slow)).c_str());
        QVERIFY(!baselineBy("wrong").failure.empty());
    }

    void openingAProjectRunsNothing() {
        TestProject project("A = [1]");
        setReference(project, "open('ran', 'w')\n" + twice);
        project.edit([](Json& kernel) { kernel["inputs"] = {{"source", "right.py"}, {"function", "work"}}; });
        const ScopedVariable none("TUTTI_PYTHON", "/nonexistent/python");
        checkPlans(Project::load(project.folder()));
        QCOMPARE(runTutti({"space", project.folder()}).status, 0);
        CHECK_CONTAINS(errorOf([&] { project.tune(); }), "or set TUTTI_PYTHON");
        QVERIFY(!exists(project.folder() / "ran"));
    }

    void aStagedFolderTakesItsModulesAlong() {
        TestProject project("A = [1]");
        project.write("parts/doubling.py", twice);
        setReference(project, "from parts.doubling import work");
        const Path staged = project.folder().parent_path() / "staged";
        QCOMPARE(runTutti({"stage", project.folder(), "--device", "openmp:0", "-o", staged}).status, 0);
        remove_all(project.folder());
        QVERIFY(runTutti({"tune", staged, "--json"}).json()["best"]["verified"] == true);
    }

    void theDoctorNamesTheInterpreter() {
        CHECK_CONTAINS(runTutti({"doctor"}).out, "/usr/bin/python3 (3.");
        const ScopedVariable none("TUTTI_PYTHON", "/bin/false");
        const Output output = runTutti({"doctor"});
        CHECK_CONTAINS(output.out, "'/bin/false' does not work as Python");
        QCOMPARE(output.status, 0);
    }

    void aTritonThatIsNotUnderstoodIsRefused() {
        const TestProject project("");
        const std::vector<std::string> inspect{"inspect", sourcePath("projects/triton_matmul"), "--preset", "h100"};
        const ScopedVariable path("PYTHONPATH", project.folder());
        for (const std::string version : {"3.5.1", "4.0.0"}) {
            project.write("triton/__init__.py", "__version__ = '" + version + "'");
            CHECK_CONTAINS(runTutti(inspect).errors,
                           "has Triton " + version + ", a version that Tutti does not understand");
        }
        project.write("triton/__init__.py", "__version__ = '3.42.0'");
        project.write("triton/language.py", "");
        CHECK_CONTAINS(runTutti(inspect).errors, "Tutti does not understand Triton 3.42.0");
    }

private:
    ScopedVariable python_{"TUTTI_PYTHON", "/usr/bin/python3"};
};

QTEST_GUILESS_MAIN(ReferencesTest)
#include "references_test.moc"
