// Occupancy and presets, against NVIDIA's calculator and LLVM's AMD back end.
#include "core/lists.h"
#include "core/process.h"
#include "hardware/architectures.h"
#include "hardware/occupancy.h"
#include "hardware/presets.h"
#include "support/support.h"

#include <QStandardPaths>
#include <fmt/format.h>

#if __has_include(<cuda_occupancy.h>)
#include <cuda.h>
#include <cuda_occupancy.h>
#endif

using namespace tutti;
using namespace tutti::test;

namespace {

ComputeUnit unitOf(const std::string& preset) {
    return ComputeUnit::of(findPreset(preset).architecture, findPreset(preset).limits).value();
}

/// The newest on the PATH, or nothing.
std::string findLlc() {
    for (int version = 30; version >= 16; --version) {
        if (const QString path = QStandardPaths::findExecutable(QString("llc-%1").arg(version)); !path.isEmpty()) {
            return path.toStdString();
        }
    }
    return {};
}

/// What llc writes for some kernels, or nothing if it is too old for the processor.
QString listingOf(const std::string& kernels, const std::string& processor, int lanes) {
    const TemporaryFolder folder;
    saveFile(folder.path() / "k.ll", kernels);
    const Finished finished = runToEnd({{findLlc(), "-march=amdgcn", "-mcpu=" + processor,
                                         fmt::format("-mattr=+wavefrontsize{}", lanes), folder.path() / "k.ll"}});
    if (finished.output.find("not a recognized processor") != std::string::npos) {
        return {};
    }
    return QString::fromStdString(finished.exit.succeeded() ? textOf(folder.path() / "k.s") : finished.output);
}

} // namespace

class OccupancyTest : public QObject {
    Q_OBJECT

private slots:
    void namesWhatLimitsIt() {
        // 4 SIMDs hold 256 / 84 = 3 wavefronts each, and a workgroup has 4.
        const Occupancy byRegisters = occupancyOf(unitOf("HD 7970"), {.registers = 84}, 256);
        QVERIFY(byRegisters.blocks == 3 && byRegisters.fraction == 0.3);
        CHECK_CONTAINS(byRegisters.limitedBy, "registers");
        QCOMPARE(occupancyOf(unitOf("hd7970"), {.registers = 8, .sharedBytes = 30'000}, 256).blocks, 2);
        QCOMPARE(occupancyOf(unitOf("hd7970"), {.registers = 8}, 64).blocks, 40);
        QCOMPARE(occupancyOf(unitOf("hd7970"), {.registers = 8}, 128).blocks, 16);
        CHECK_CONTAINS(errorOf([] { findPreset("h300"); }), "h200");
    }

    void agreesWithNvidiasCalculator() {
#if __has_include(<cuda_occupancy.h>)
        std::vector<GpuPreset> gpus =
            thoseWhere(gpuPresets(), [](const GpuPreset& gpu) { return gpu.backend == "cuda"; });
        QCOMPARE(gpus.size(), 5);
        for (const char* architecture : {"sm_70", "sm_75", "sm_86", "sm_87", "sm_103", "sm_120", "sm_121"}) {
            GpuPreset& gpu = gpus.emplace_back(GpuPreset{.architecture = architecture});
            applyArchitecture(architecture, gpu.limits);
            gpu.limits.warpSize = 32;
            gpu.limits.maxThreadsPerBlock = 1024;
            gpu.limits.maxRegistersPerBlock = 65'536;
            gpu.limits.maxSharedBytesPerBlock = 49'152;
            gpu.limits.maxDynamicSharedBytesPerBlock = gpu.limits.maxSharedBytesPerUnit;
        }
        for (const GpuPreset& gpu : gpus) {
            const DeviceLimits& limits = gpu.limits;
            const ComputeUnit unit = ComputeUnit::of(gpu.architecture, limits).value();
            const int capability = std::stoi(gpu.architecture.substr(3));
            if (capability >= 100 && CUDA_VERSION < 13'000) { // Older calculators lack some of these.
                continue;
            }
            cudaOccDeviceProp device;
            device.computeMajor = capability / 10;
            device.computeMinor = capability % 10;
            device.maxThreadsPerBlock = limits.maxThreadsPerBlock;
            device.maxThreadsPerMultiprocessor = limits.maxThreadsPerUnit;
            device.regsPerBlock = limits.maxRegistersPerBlock;
            device.regsPerMultiprocessor = limits.maxRegistersPerUnit;
            device.warpSize = limits.warpSize;
            device.sharedMemPerBlock = limits.maxSharedBytesPerBlock;
            device.sharedMemPerMultiprocessor = limits.maxSharedBytesPerUnit;
            device.numSms = limits.computeUnits;
            device.sharedMemPerBlockOptin = limits.maxDynamicSharedBytesPerBlock;
            device.reservedSharedMemPerBlock = capability >= 80 ? 1024 : 0;
            cudaOccFuncAttributes kernel;
            kernel.maxThreadsPerBlock = 1024;
            kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
            kernel.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
            const cudaOccDeviceState state;
            for (kernel.numRegs = 1; kernel.numRegs <= 255; ++kernel.numRegs) {
                for (const int threads : {1, 32, 33, 96, 160, 256, 384, 700, 1024}) {
                    for (const int shared : {0, 1, 4097, 7000, 49'152, 100'000}) {
                        cudaOccResult theirs{};
                        QCOMPARE(
                            cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &device, &kernel, &state, threads, shared),
                            CUDA_OCC_SUCCESS);
                        QCOMPARE(
                            occupancyOf(unit, {.registers = kernel.numRegs, .sharedBytes = shared}, threads).blocks,
                            theirs.activeBlocksPerMultiprocessor);
                    }
                }
            }
        }
#else
        QSKIP("The CUDA toolkit is not installed.");
#endif
    }

    void presetsHaveTheirArchitecturesLimits() {
        for (const GpuPreset& gpu : gpuPresets()) {
            DeviceLimits derived;
            applyArchitecture(gpu.architecture, derived);
            QVERIFY2(derived.maxThreadsPerUnit != DeviceLimits::none, gpu.id.c_str());
            for (const auto& [name, member] : namedLimits()) {
                QVERIFY2(derived.*member == DeviceLimits().*member || derived.*member == gpu.limits.*member,
                         (gpu.id + " " + name).c_str());
            }
        }
    }

    // These are LLVM 22's answers, for the processors that LLVM 16 lacks.
    void knowsTheNewestOfAmd() {
        const auto wavesOn = [](const char* architecture, const KernelResources& used) {
            return occupancyOf(ComputeUnit::of(architecture, {}).value(), used, 256).blocks;
        };
        QCOMPARE(wavesOn("gfx942", {.registers = 10, .sharedBytes = 30'721}), 2);
        QCOMPARE(wavesOn("gfx950:sramecc+:xnack-", {.registers = 10, .sharedBytes = 30'721}), 5);
        QCOMPARE(wavesOn("gfx950", {.registers = 129}), 3);
        QCOMPARE(wavesOn("gfx1201", {.registers = 120, .lanes = 32}), 12 / 2); // A block has two on each SIMD.
        QCOMPARE(wavesOn("gfx1200", {.registers = 120, .lanes = 64}), 6);
        QCOMPARE(wavesOn("gfx1200", {.registers = 48, .lanes = 64}), 16);
        QCOMPARE(wavesOn("gfx1150", {.registers = 48, .lanes = 64}), 10);
        QVERIFY(!ComputeUnit::of("gfx1300", {}));
    }

    void agreesWithLlvm_data() {
        QTest::addColumn<QString>("processor");
        QTest::addColumn<int>("lanes");
        for (const char* processor :
             {"gfx600", "gfx700", "gfx803", "gfx906", "gfx908", "gfx90a", "gfx90c", "gfx942", "gfx950"}) {
            QTest::addRow("%s", processor) << processor << 64;
        }
        for (const char* processor : {"gfx1010", "gfx1030", "gfx1100", "gfx1102", "gfx1150", "gfx1151", "gfx1201"}) {
            QTest::addRow("%s", processor) << processor << 32;
            QTest::addRow("%s in wave64", processor) << processor << 64;
        }
    }

    void agreesWithLlvm() {
        if (findLlc().empty()) {
            QSKIP("LLVM is not installed.");
        }
        QFETCH(QString, processor);
        QFETCH(int, lanes);
        std::string kernels;
        for (int last = 3; last < 256; last += 7) { // Each kernel clobbers one high register of each kind.
            kernels += fmt::format("define amdgpu_kernel void @k{0}() #0 {{\n"
                                   "call void asm sideeffect \"\", \"~{{v{0}}},~{{s{1}}}\"()\nret void\n}}\n",
                                   last, 95 - last % 90);
        }
        const QString listing = listingOf(kernels + "attributes #0 = { \"amdgpu-flat-work-group-size\"=\"1,32\" }\n",
                                          processor.toStdString(), lanes);
        if (listing.isEmpty()) {
            QSKIP("This LLVM is older than the GPU.");
        }
        static const QRegularExpression report(
            R"(; NumSGPRsForWavesPerEU: (\d+)\s+; NumVGPRsForWavesPerEU: (\d+)[^O]*(?:Offset[^O]*)?Occupancy: (\d+))");
        const ComputeUnit unit = ComputeUnit::of(processor.toStdString(), {}).value();
        int checked = 0;
        for (const QRegularExpressionMatch& kernel : report.globalMatch(listing)) {
            const KernelResources used{kernel.captured(2).toInt(), kernel.captured(1).toInt(), {}, {}, lanes};
            QVERIFY2(occupancyOf(unit, used, lanes).blocks == unit.simds * kernel.captured(3).toInt(),
                     qPrintable(kernel.captured()));
            ++checked;
        }
        QCOMPARE(checked, 37);
    }
};

QTEST_GUILESS_MAIN(OccupancyTest)
#include "occupancy_test.moc"
