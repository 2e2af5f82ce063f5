// Occupancy and presets, against NVIDIA's calculator and LLVM's AMD back end.
#include "core/process.h"
#include "hardware/occupancy.h"
#include "hardware/presets.h"
#include "support/support.h"

#include <QStandardPaths>
#include <fmt/format.h>

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

using namespace tutti;
using namespace tutti::test;

namespace {

ComputeUnit unitOf(const std::string& preset) {
    return ComputeUnit::of(findPreset(preset).architecture, findPreset(preset).limits).value();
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
        for (const auto& [preset, major] : {std::pair("a100", 8), {"h100", 9}, { "h200", 9 }}) {
            const DeviceLimits& limits = findPreset(preset).limits;
            cudaOccDeviceProp device;
            device.computeMajor = major;
            device.maxThreadsPerBlock = limits.maxThreadsPerBlock;
            device.maxThreadsPerMultiprocessor = limits.maxThreadsPerUnit;
            device.regsPerBlock = limits.maxRegistersPerBlock;
            device.regsPerMultiprocessor = limits.maxRegistersPerUnit;
            device.warpSize = limits.warpSize;
            device.sharedMemPerBlock = limits.maxSharedBytesPerBlock;
            device.sharedMemPerMultiprocessor = limits.maxSharedBytesPerUnit;
            device.numSms = limits.computeUnits;
            device.sharedMemPerBlockOptin = limits.maxDynamicSharedBytesPerBlock;
            device.reservedSharedMemPerBlock = 1024;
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
                            occupancyOf(unitOf(preset), {.registers = kernel.numRegs, .sharedBytes = shared}, threads)
                                .blocks,
                            theirs.activeBlocksPerMultiprocessor);
                    }
                }
            }
        }
#else
        QSKIP("The CUDA toolkit is not installed.");
#endif
    }

    void agreesWithLlvm() {
        if (QStandardPaths::findExecutable("llc-16").isEmpty()) {
            QSKIP("LLVM is not installed.");
        }
        const TemporaryFolder folder;
        std::string kernels;
        for (int last = 3; last < 256; last += 7) { // Each kernel clobbers one high register of each kind.
            kernels += fmt::format("define amdgpu_kernel void @k{0}() #0 {{\n"
                                   "call void asm sideeffect \"\", \"~{{v{0}}},~{{s{1}}}\"()\nret void\n}}\n",
                                   last, 95 - last % 90);
        }
        saveFile(folder.path() / "k.ll", kernels + "attributes #0 = { \"amdgpu-flat-work-group-size\"=\"1,64\" }\n");
        for (const auto& [preset, processor] :
             {std::pair("hd7970", "tahiti"), {"mi250x", "gfx90a"}, {"rx6900xt", "gfx1030"}}) {
            QVERIFY(runToEnd({{"llc-16", "-march=amdgcn", std::string("-mcpu=") + processor, folder.path() / "k.ll"}})
                        .exit.succeeded());
            static const QRegularExpression report(
                R"(; NumSGPRsForWavesPerEU: (\d+)\s+; NumVGPRsForWavesPerEU: (\d+)[^O]*(?:Offset[^O]*)?Occupancy: (\d+))");
            int checked = 0;
            for (const QRegularExpressionMatch& kernel :
                 report.globalMatch(QString::fromStdString(textOf(folder.path() / "k.s")))) {
                const KernelResources used{kernel.captured(2).toInt(), kernel.captured(1).toInt()};
                QVERIFY2(unitOf(preset).wavesThatFit(used) == kernel.captured(3).toInt(),
                         qPrintable(preset + kernel.captured()));
                ++checked;
            }
            QCOMPARE(checked, 37);
        }
    }
};

QTEST_GUILESS_MAIN(OccupancyTest)
#include "occupancy_test.moc"
