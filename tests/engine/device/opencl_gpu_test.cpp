// OpenCL on GPUs, which a layer over PoCL plays: how like ones are told apart, and what compile jobs do to them.
#include "core/lists.h"
#include "device/clocks.h"
#include "device/counters/meter.h"
#include "device/opencl/opencl_hardware.h"
#include "support/test_project.h"
#include "worker/arbiter.h"
#include "worker/discovery.h"

#include <fmt/format.h>
#include <sstream>

using namespace tutti;
using namespace tutti::test;

namespace {

using Names = std::vector<std::string>;

Names hardwareUnder(const char* role) {
    const ScopedVariable played("DOUBLE_OPENCL", role);
    return listOf(discoverDevices({}, {"opencl"}).devices, &DeviceInfo::hardware);
}

void addPciDevice(const Path& folder, const char* address, const char* vendor) {
    create_directories(folder / address);
    saveFile(folder / address / "vendor", vendor);
}

bool isStopped(const Process& process) {
    return textOf(fmt::format("/proc/{}/stat", process.id())).find(") T") != std::string::npos;
}

} // namespace

class OpenClGpuTest : public QObject {
    Q_OBJECT

    const ScopedVariable layer_{"OPENCL_LAYERS", OPENCL_LAYER};
    const ScopedVariable three_{"POCL_DEVICES", "pthread pthread pthread"};

private slots:
    void likeGpusAreToldApart() {
        QCOMPARE(hardwareUnder("amd"), (Names{"0000:c1:00.0", "0000:c2:00.0", "0000:c3:00.0"}));
        for (const char* role : {"mig", "silent"}) {
            const Names names = hardwareUnder(role);
            QCOMPARE(std::set(names.begin(), names.end()).size(), 3);
        }
    }

    void amdsDomainsComeFromTheSystem() {
        const ScopedVariable played("DOUBLE_OPENCL", "domains");
        const TemporaryFolder pci;
        for (const char* address : {"0003:c1:00.0", "0001:c1:00.0", "000a:c1:00.0", "0002:c2:00.0"}) {
            addPciDevice(pci.path(), address, "0x1002\n");
        }
        addPciDevice(pci.path(), "0000:c1:00.0", "0x15b3\n");
        std::vector<DeviceInfo> devices(3, {.type = DeviceType::Gpu});
        opencl::nameHardware(opencl::allDevices(), devices, pci.path());
        QCOMPARE(listOf(devices, &DeviceInfo::hardware), (Names{"0001:c1:00.0", "0003:c1:00.0", "000a:c1:00.0"}));
    }

    void anAmdGpuHasItsPresetsUnit() {
        const ScopedVariable played("DOUBLE_OPENCL", "amd");
        const DeviceLimits real = findDevice("opencl:0").limits;
        const DeviceLimits preset = presetDevice("mi250x").limits;
        QCOMPARE(real.maxRegistersPerThread, preset.maxRegistersPerThread);
        QCOMPARE(real.maxRegistersPerBlock, preset.maxRegistersPerBlock);
        QCOMPARE(real.maxThreadsPerUnit, preset.maxThreadsPerUnit);
    }

    void cudaAndOpenClAgreeOnAMigInstance() {
#ifdef CUDA_DOUBLE
        const ScopedVariable driver("LD_LIBRARY_PATH",
                                    CUDA_DOUBLE ":" + environmentVariable("LD_LIBRARY_PATH").value_or("/"));
        const Names byOpenCl = hardwareUnder("mig");
        QCOMPARE(findDevice("cuda:0").hardware, "0000:c2:00.0");
        for (const auto& [instance, place] : {std::pair("a", 0), { "c", 2 }}) {
            const ScopedVariable chosen("DOUBLE_MIG", instance);
            QCOMPARE(findDevice("cuda:0").hardware, byOpenCl.at(place));
        }
#else
        QSKIP("The CUDA toolkit is not installed.");
#endif
    }

    void anInstanceHasItsGpusSensors() {
        const std::string hardware = hardwareUnder("mig").at(1);
        const ScopedVariable nvml("TUTTI_NVML", NVML_DOUBLE);
        QCOMPARE(errorOf([&] { openMeter({.hardware = hardware}, "energy"); }), "no error");
        const TemporaryFolder pci;
        create_directories(pci.path() / "0000:c2:00.0/hwmon/hwmon3");
        saveFile(pci.path() / "0000:c2:00.0/hwmon/hwmon3/freq1_input", "1700000000\n");
        QCOMPARE(ClockMonitor(hardware, pci.path()).read().value().coreMegahertz, 1700);
    }

    // An eighth of 8 GiB holds two contexts.
    void fewCompileJobsOpenAContextAndNoneAQueue() {
        TestProject project("UNUSED = range(6)");
        project.write("work.cl", "__kernel void work(int n, __global const float* in, __global float* out) {\n"
                                 "    out[get_global_id(0)] = 2 * in[get_global_id(0)];\n}\n");
        project.edit([](Json& kernel) {
            kernel["implementations"][0].update({{"source", "work.cl"}, {"block", {64}}, {"grid", {4}}});
        });
        const ScopedVariable played("DOUBLE_OPENCL", "silent");
        const ScopedVariable log("DOUBLE_OPENCL_LOG", project.folder() / "calls");
        project.request.sweep.devices = {"opencl:0"};
        project.request.sweep.compileJobs = 6;
        QCOMPARE(project.tune().devices.at(0).summary.counts.describe(), "6 ok");
        std::map<std::string, std::set<int>> processes;
        std::istringstream calls(textOf(project.folder() / "calls"));
        for (std::pair<std::string, int> call; calls >> call.first >> call.second;) {
            processes[call.first].insert(call.second);
        }
        QCOMPARE(processes["queue"].size(), 1);
        QCOMPARE(processes["context"].size(), 1 + 2);
    }

    void aTimingSuspendsOnlyTheCompilersOnItsGpu() {
        Arbiter arbiter;
        const Process onGpu({{"sleep", "60"}}, {.ownGroup = true});
        const Process elsewhere({{"sleep", "60"}}, {.ownGroup = true});
        const Arbiter::Background first(arbiter, onGpu.id(), "0000:c1:00.0");
        const Arbiter::Background second(arbiter, elsewhere.id());
        std::optional<Arbiter::Quiet> gpu(std::in_place, arbiter, "0000:c1:00.0");
        QTRY_VERIFY(isStopped(onGpu));
        QVERIFY(first.suspended() && !second.suspended() && !isStopped(elsewhere));
        std::optional<Arbiter::Quiet> cpu(std::in_place, arbiter);
        QTRY_VERIFY(isStopped(elsewhere));
        cpu.reset();
        QTRY_VERIFY(!isStopped(elsewhere));
        QVERIFY(isStopped(onGpu));
        gpu.reset();
        QTRY_VERIFY(!isStopped(onGpu));
    }
};

QTEST_GUILESS_MAIN(OpenClGpuTest)
#include "opencl_gpu_test.moc"
