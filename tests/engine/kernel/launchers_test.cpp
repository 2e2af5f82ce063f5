// Launchers and the launches of today's GPUs, with the project in tests/data/launches. Only a real GPU runs its
// kernels.
#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/cuda_constants.h"
#include "device/cuda/cupti_log.h"
#include "device/cuda/toolkit.h"
#include "device/launch_limits.h"
#include "support/support.h"
#include "support/test_project.h"
#include "tune/inspection.h"
#include "worker/discovery.h"

#include <QTest>

#if __has_include(<cupti_activity.h>)
#include <cupti_activity.h>

using tutti::cuda::KernelActivity;

template <typename Kernel>
constexpr bool hasOurLayout = offsetof(Kernel, registersPerThread) == offsetof(KernelActivity, registers) &&
                              offsetof(Kernel, start) == offsetof(KernelActivity, start) &&
                              offsetof(Kernel, end) == offsetof(KernelActivity, end) &&
                              offsetof(Kernel, gridX) == offsetof(KernelActivity, grid) &&
                              offsetof(Kernel, blockX) == offsetof(KernelActivity, block) &&
                              offsetof(Kernel, staticSharedMemory) == offsetof(KernelActivity, staticSharedBytes) &&
                              offsetof(Kernel, dynamicSharedMemory) == offsetof(KernelActivity, dynamicSharedBytes) &&
                              offsetof(Kernel, name) == offsetof(KernelActivity, name);
static_assert(hasOurLayout<CUpti_ActivityKernel4> && hasOurLayout<CUpti_ActivityKernel9>);
static_assert(offsetof(CUpti_ActivityMemcpy5, start) == offsetof(KernelActivity, start) &&
              offsetof(CUpti_ActivityMemset4, end) == offsetof(KernelActivity, end));
static_assert(KernelActivity::kernelKind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
              KernelActivity::copyKind == CUPTI_ACTIVITY_KIND_MEMCPY &&
              KernelActivity::fillKind == CUPTI_ACTIVITY_KIND_MEMSET);

namespace tutti::cuda {
static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute) &&
              offsetof(LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(sizeof(LaunchConfiguration) == sizeof(CUlaunchConfig) &&
              offsetof(LaunchConfiguration, attributes) == offsetof(CUlaunchConfig, attrs));
static_assert(clusterAttribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION &&
              cooperativeAttribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
              largeClustersAttribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
static_assert(tensorTypeOf(ElementType::BFloat16) == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 &&
              tensorTypeOf(ElementType::Float16) == CU_TENSOR_MAP_DATA_TYPE_FLOAT16 &&
              tensorTypeOf(ElementType::Float32) == CU_TENSOR_MAP_DATA_TYPE_FLOAT32 &&
              tensorTypeOf(ElementType::Float64) == CU_TENSOR_MAP_DATA_TYPE_FLOAT64 &&
              tensorTypeOf(ElementType::Int64) == CU_TENSOR_MAP_DATA_TYPE_INT64 &&
              tensorTypeOf(ElementType::Float8E4M3) == CU_TENSOR_MAP_DATA_TYPE_UINT8);
static_assert(swizzleOf(32) == CU_TENSOR_MAP_SWIZZLE_32B && swizzleOf(128) == CU_TENSOR_MAP_SWIZZLE_128B &&
              promotionOf(256) == CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
} // namespace tutti::cuda
#endif

using namespace tutti;
using namespace tutti::test;
using namespace std::chrono_literals;

namespace {

bool hasNvcc() {
    return errorOf([] { runToEnd({cuda::nvccCommand(presetDevice("h100"), {"--version"})}); }) == "no error";
}

FullResult compiledForH100(const Path& folder, const std::string& kernel = {}) {
    const RunControl control;
    return Inspection(Project::load(folder), kernel, presetDevice("h100"), std::nullopt, {}, {}, control).compile();
}

/// What the reader makes of an implementation: its baseline's name, or its complaint.
std::string baselineOf(const std::string& implementation) {
    TestProject project("");
    project.write("work.cu", "");
    project.write("blas.cpp", "");
    project.edit([&](Json& kernel) { kernel["implementations"][0] = Json::parse(implementation); });
    try {
        return Project::load(project.folder()).kernel("").implementations.at(0).baselineName;
    } catch (const Error& error) {
        return error.cause();
    }
}

} // namespace

class LaunchersTest : public QObject {
    Q_OBJECT

private slots:
    void aReferenceThatIsAnotherLauncherIsTheBaseline() {
        const std::string own = R"({"source": "work.cu", "launcher": "run", )";
        const std::string blas = R"("reference": {"source": "blas.cpp", "launcher": "gemm", "libraries": ["cublas"]})";
        QCOMPARE(baselineOf(own + blas + "}"), "cuBLAS");
        QCOMPARE(baselineOf(own + blas + R"(, "baseline": "none"})"), "");
        QCOMPARE(baselineOf(own + R"("reference": {"launcher": "plain"}})"), "plain");
        QCOMPARE(baselineOf(own + R"("reference": "default"})"), "");
        QCOMPARE(baselineOf(own + R"("reference": {"source": "reference.c"}})"), "");
        CHECK_CONTAINS(baselineOf(own + R"("baseline": {"source": "reference.c"}})"), "on the kernel's own device");
        CHECK_CONTAINS(baselineOf(own + R"("block": [32]})"), "a launcher makes its own launches");
        CHECK_CONTAINS(baselineOf(R"({"source": "work.c", "language": "c", "launcher": "run"})"), "only CUDA and HIP");
        CHECK_CONTAINS(baselineOf(R"({"source": "work.cu", "block": [1], "grid": [1], "libraries": ["cublas"]})"),
                       "a kernel cannot call a library");
    }

    void aLauncherHasTheResourcesOfTheKernelsThatItReaches() {
        if (!hasNvcc()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        const TemporaryFolder cache;
        const ScopedVariable ownCache("TUTTI_CACHE_DIR", cache.path());
        const FullResult result = compiledForH100(sourcePath("tests/data/launches"), "launcher");
        QVERIFY2(result.ok() && result.resources.registers > 0, result.log.c_str());
        QCOMPARE(result.resources.sharedBytes, 0);
    }

    void aMissingLibraryIsNamedWithTheKeyThatSuppliesIt() {
        if (!hasNvcc()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        TestProject project("");
        project.write(
            "work.cu",
            "extern \"C\" int cufftDestroy(int);\nvoid run(int n, const float*, float*) { cufftDestroy(n); }");
        project.edit([](Json& kernel) { kernel["implementations"][0] = {{"source", "work.cu"}, {"launcher", "run"}}; });
        CHECK_CONTAINS(compiledForH100(project.folder()).log, R"(add "cufft" to "libraries")");
        project.edit([](Json& kernel) { kernel["implementations"][0]["libraries"] = {"nowhere"}; });
        CHECK_CONTAINS(compiledForH100(project.folder()).log, "The library nowhere was not found");
    }

    void aLauncherCanAskForAStream() {
        CHECK_CONTAINS(baselineOf(R"({"source": "work.cu", "block": [1], "grid": [1], "stream": true})"),
                       R"(only a "launcher" is passed a stream)");
        if (!hasNvcc()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        TestProject project("");
        project.write("work.cu",
                      "void run(int, const float*, float* y, cudaStream_t on) { cudaMemsetAsync(y, 0, 4, on); }");
        for (const bool stream : {true, false}) {
            project.edit([&](Json& kernel) {
                kernel["implementations"][0] = {{"source", "work.cu"}, {"launcher", "run"}, {"stream", stream}};
            });
            QCOMPARE(compiledForH100(project.folder()).ok(), stream);
        }
    }

    void aCallLastsFromItsFirstWorkToItsLast() {
        const SeenKernel kernel{.name = "_Z5scaleiPf"};
        const LauncherCall overlapping = gpu::callOf({{130us, 160us}, {100us, 400us, kernel}, {401us, 410us}});
        QCOMPARE(overlapping.time, 310us);
        QCOMPARE(overlapping.kernels.at(0).name, "scale(int, float*)");
        QCOMPARE(overlapping.note, "");
        CHECK_CONTAINS(gpu::callOf({{100us, 110us}, {300us, 310us}}).note, "waited for the host during 190");
    }

    void aLaunchIsBlamedOnTheLimitThatItPasses() {
        const auto passed = [](const Launch& launch, const KernelResources& used = {}, const char* preset = "h100") {
            return limitPassedBy(launch, used, presetDevice(preset)).value_or("none");
        };
        QCOMPARE(passed({.block = {32, 32, 1}, .sharedBytes = 232'448, .cluster = {4, 4, 1}}, {.registers = 64}),
                 "none");
        QCOMPARE(passed({.block = {64, 32, 1}}), "its blocks have 2,048 threads, and NVIDIA H100 allows 1,024");
        CHECK_CONTAINS(passed({.sharedBytes = 232'448}, {.sharedBytes = 16}),
                       "232,464 bytes of shared memory, and NVIDIA H100 allows 232,448");
        CHECK_CONTAINS(passed({.block = {1024, 1, 1}}, {.registers = 65}), "73,728 registers");
        CHECK_CONTAINS(passed({.grid = {1, 65'536, 1}}), "allows 65,535");
        CHECK_CONTAINS(passed({.cluster = {2, 1, 1}}, {}, "a100"), "its clusters have 2 blocks");
        CHECK_CONTAINS(passed({.grid = {2000, 1, 1}, .block = {256, 1, 1}, .cooperative = true}, {.registers = 16}),
                       "allows 1,056");
    }

    void onHopperEveryKindOfLaunchIsVerified_data() {
        QTest::addColumn<QString>("counts");
        QTest::newRow("launcher") << "3 ok, 1 runtime error";
        QTest::newRow("beside_launcher") << "1 ok";
        QTest::newRow("streams") << "4 ok, 1 runtime error";
        QTest::newRow("pass_round") << "5 ok, 2 runtime errors";
        QTest::newRow("meet") << "4 ok, 3 runtime errors";
        QTest::newRow("copy_by_map") << "6 ok, 1 runtime error";
        QTest::newRow("copy_by_map_in_memory") << "6 ok, 1 runtime error";
        QTest::newRow("gather") << "6 ok, 1 runtime error";
        QTest::newRow("narrow") << "5 ok, 2 wrong results";
        QTest::newRow("fault") << "6 ok, 6 runtime errors";
    }

    void onHopperEveryKindOfLaunchIsVerified() {
        static const std::vector<DeviceInfo> devices = discoverDevices({}, {"cuda"}).devices;
        if (devices.empty() || devices.front().architecture != "sm_90") {
            QSKIP("There is no GPU.");
        }
        QFETCH(QString, counts);
        const TemporaryFolder folder;
        RunControl control;
        TuneRequest request{.sweep = {.devices = {"cuda:0"}, .strategy = "exhaustive"}};
        request.kernel = QTest::currentDataTag();
        request.sweep.database = folder.path() / "db";
        const Summary summary =
            tuneProject(Project::load(sourcePath("tests/data/launches")), request, control, {}).devices.at(0).summary;
        QCOMPARE(summary.counts.describe(), counts.toStdString());
        QVERIFY(summary.verification().verified && summary.best->occupancy);
    }
};

QTEST_GUILESS_MAIN(LaunchersTest)
#include "launchers_test.moc"
