// The examples give right answers, on each back end that a CPU can run.
#include "device/tools.h"
#include "support/test_project.h"

using namespace tutti;
using namespace tutti::test;

namespace {

std::string tune(const std::string& example, const std::string& device, const std::vector<Setting>& settings,
                 bool gpuKernel = false) {
    const TestProject scratch("");
    Project project = Project::load(sourcePath("projects/" + example));
    if (gpuKernel) {
        std::erase_if(project.kernels[0].implementations,
                      [](const Implementation& found) { return found.deviceType == "cpu"; });
    }
    RunControl control;
    const TuneRequest request{
        .settings = settings,
        .samples = 1,
        .sweep = {.devices = {device}, .database = scratch.database(), .strategy = "random", .budget = 6}};
    const DeviceOutcome outcome = tuneProject(project, request, control).devices.at(0);
    return outcome.summary.counts.describe() + outcome.firstFailure;
}

/// What an example that is a program of its own prints, when it is built as an outside project.
std::string buildAndRun(const std::string& example, const std::vector<std::vector<std::string>>& runs) {
    const TestProject scratch("");
    const Path build = scratch.folder().parent_path() / "build";
    outputOf({{"cmake", "-G", "Ninja", "-S", sourcePath("projects/" + example), "-B", build,
               "-DCMAKE_PREFIX_PATH=" + tuttiPrefix().string()}});
    outputOf({{"cmake", "--build", build}});
    std::string output;
    for (std::vector<std::string> command : runs) {
        command.insert(command.begin(), {"env", "-C", scratch.folder(), build / example});
        output += outputOf({command});
    }
    return output;
}

} // namespace

class ExamplesTest : public QObject {
    Q_OBJECT

private slots:
    void cpuKernelsAreRight() {
        // Sizes that no tile divides, for the kernel that takes any.
        QCOMPARE(tune("gemm", "openmp:0", {{"M", "67"}, {"N", "301"}, {"K", "259"}}), "6 ok");
        QCOMPARE(tune("gemm", "opencl:0", {{"M", "64"}, {"N", "192"}, {"K", "256"}}), "6 ok");
    }

    void theOtherExamplesAreRight() {
        QCOMPARE(tune("convolution", "opencl:0", {{"width", "70"}, {"height", "45"}, {"ROWS", "2"}, {"BLOCK_Y", "2"}}),
                 "6 ok");
        QCOMPARE(tune("reduction", "openmp:0", {{"n", "2560"}}), "6 ok");
        QCOMPARE(tune("nbody", "opencl:0", {{"n", "150"}, {"BLOCK", "64"}, {"BODIES", "2"}, {"UNROLL", "1"}}), "6 ok");
        QCOMPARE(tune("split_k", "opencl:0", {{"M", "19"}, {"N", "41"}, {"K", "333"}}), "6 ok");
        QCOMPARE(tune("spmv", "openmp:0", {{"rows", "1000"}}), "6 ok");
        QCOMPARE(tune("sort", "openmp:0", {{"n", "5000"}}), "6 ok");
    }

    void theProgramsThatTuneThemselvesAreRight() {
        // No tile divides these sizes, and the first is deeper than a block. A failure would make a run throw.
        const std::string dgemm = buildAndRun("hybrid_dgemm", {{"270"}, {"270"}, {"77", "--gpu-kernel"}});
        CHECK_CONTAINS(dgemm, "Tuned after 0 iterations");
        CHECK_CONTAINS(dgemm, "Verified.");
        const ScopedVariable brief("TUTTI_ONLINE", "budget=4 drift=0");
        CHECK_CONTAINS(buildAndRun("heat", {{}}), "Verified.");
    }

    void theGpuKernelIsRight() {
        QCOMPARE(tune("gemm", "opencl:0",
                      {{"M", "64"}, {"N", "128"}, {"K", "48"}, {"BLOCK_K", "8"}, {"THREAD_M", "4"}, {"THREAD_N", "4"}},
                      true),
                 "6 ok");
    }
};

QTEST_GUILESS_MAIN(ExamplesTest)
#include "examples_test.moc"
