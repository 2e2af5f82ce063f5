// A C program, its OpenMP kernels and a custom policy, built as IRIS's users build theirs.
#include "core/process.h"
#include "support/graph_project.h"

#include <QRegularExpression>

using namespace tutti;
using namespace tutti::test;

class IrisTest : public QObject {
    Q_OBJECT

    TemporaryFolder folder_;
    ScopedVariable cache_{"TUTTI_CACHE_DIR", folder_.path() / "cache"};
    Path sources_ = sourcePath("tests/data/iris");

    Finished run(const std::string& architectures, const std::string& trace = {}) const {
        return runToEnd({{"env", "-C", folder_.path(), "./program", sourcePath("projects/imported/diamond.json")},
                         {{"IRIS_ARCHS", architectures},
                          {"IRIS_KERNEL_DIR", sources_},
                          {"POCL_DEVICES", "pthread pthread"},
                          {"TUTTI_TRACE", trace}}});
    }

private slots:
    void initTestCase() {
        const Path& out = folder_.path();
        QCOMPARE(compileAgainstTutti({"cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-Dtrue=1", "-Dfalse=0",
                                      sources_ / "program.c", "-liris", "-o", out / "program"}),
                 "");
        QCOMPARE(compileAgainstTutti({"cc", "-std=c99", "-fopenmp", "-fPIC", "-shared", sources_ / "kernel.openmp.c",
                                      "-o", out / "kernel.openmp.so"}),
                 "");
        QCOMPARE(compileAgainstTutti({"c++", "-std=c++11", "-Wall", "-Werror", "-fPIC", "-shared",
                                      sources_ / "policy.cpp", "-o", out / "libends.so"}),
                 "");
    }

    void theProgramIsRightOnEachBackEnd() {
        for (const auto& [architectures, devices] : {std::pair("openmp", 1), {"opencl", 2}, {"openmp:opencl", 3}}) {
            const Finished finished = run(architectures);
            QVERIFY2(finished.exit.succeeded() &&
                         !QString::fromStdString(finished.output).contains(QRegularExpression("line \\d+:")),
                     finished.output.c_str());
            CHECK_CONTAINS(finished.output, fmt::format("{} devices", devices));
            CHECK_CONTAINS(finished.output, "has no code for kernel 'absent'");
            CHECK_CONTAINS(finished.output, "in a cycle: 'b' → 'a' → 'b'");
        }
    }

    void anyProgramCanBeTraced() {
        QVERIFY(run("opencl", "trace.json").exit.succeeded());
        QVERIFY(runTutti({"trace", folder_.path() / "trace.json", "--json"}).json()["slices"] > 60);
        CHECK_CONTAINS(textOf(folder_.path() / "trace.json"), "roundrobin: it was the turn of opencl:1");
    }

    void itsPolicyServesAsAPlugin() {
        const Output output =
            runTutti({"run", sourcePath("projects/saxpy"), "--plugin", folder_.path() / "libends.so", "--policy",
                      "ends:params=16", "--device", "openmp:0", "--device", "opencl:0", "--json"});
        QCOMPARE(dumpJson(output.json()["tasks_per_device"]), R"({"openmp:0":1,"opencl:0":1})");
    }
};

QTEST_GUILESS_MAIN(IrisTest)
#include "iris_test.moc"
