// Counters and energy. Test machines seldom offer them, so the sources of energy are doubles with a known power.
#include "core/shared_library.h"
#include "device/counters/meter.h"
#include "device/tools.h"
#include "support/test_project.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

using namespace tutti;
using namespace tutti::test;
using namespace std::chrono_literals;

namespace {

/// A socket that draws 40 W, and whose counter wraps round at 45 J.
class Powercap {
public:
    Powercap() : variable_("TUTTI_POWERCAP", root_.path()) {
        const Path zone = root_.path() / "intel-rapl:0";
        create_directory(zone);
        saveFile(zone / "name", "package-0\n");
        saveFile(zone / "max_energy_range_uj", "45000000\n");
        saveFile(zone / "energy_uj", "0\n");
        thread_ = std::jthread([zone](const std::stop_token& stop) {
            for (const Stopwatch running; !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
                AtomicFile file(zone / "energy_uj");
                file.write(std::to_string(40 * (running.elapsed() / 1us) % 45'000'000));
                file.commit(AtomicFile::Sync::No);
            }
        });
    }

private:
    TemporaryFolder root_;
    ScopedVariable variable_;
    std::jthread thread_;
};

/// PAPI attaches to no thread unless the machine has a hardware counter, which a virtual one lacks. This has the kernel
/// count each thread's running time in their place.
constexpr const char* clockForCounters = R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
long syscall(long number, struct perf_event_attr* event, long b, long c, long d, long e, long f) {
    if (number == SYS_perf_event_open && event->type == PERF_TYPE_HARDWARE) {
        event->type = PERF_TYPE_SOFTWARE;
        event->config = PERF_COUNT_SW_TASK_CLOCK;
    }
    return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(number, event, b, c, d, e, f);
})";

bool isNear(double value, double wanted) {
    return std::abs(value / wanted - 1) < 0.2;
}

} // namespace

class CountersTest : public QObject {
    Q_OBJECT

private slots:
    void aLaunchIsChargedTheGpusPowerForItsTime() {
        const ScopedVariable library("TUTTI_NVML", NVML_DOUBLE);
        const auto launch = [] { return std::this_thread::sleep_for(3ms), Nanoseconds(2ms); };
        const std::vector<double> read = openMeter({.hardware = "0000:01:00.0"}, "energy")->measure({[] {}, launch});
        QVERIFY(isNear(read.at(1), 250));
        QVERIFY(std::abs(read.at(0) - read.at(1) * 0.002) < 1e-9);
        CHECK_CONTAINS(errorOf([] { openMeter({.hardware = "old"}, "energy"); }), "Not Supported");
    }

    void theRestBetweenLaunchesIsNotTheirs() {
        const ScopedVariable library("TUTTI_NVML", NVML_DOUBLE);
        const SharedLibrary gpu({NVML_DOUBLE}, "");
        void (*burn)(unsigned long long) = nullptr;
        gpu.bind(burn, "burn");
        // 2 ms at 250 W, and 1.5 J more. The mean power over those 2 ms would come to about 1.2 J.
        const auto launch = [&] { return std::this_thread::sleep_for(4ms), burn(1500), Nanoseconds(2ms); };
        QVERIFY(isNear(openMeter({.hardware = "0000:01:00.0"}, "energy")->measure({[] {}, launch}).at(0), 2.0));
        // A program's mean power is at most 250 W and 1.5 J in each 4 ms.
        QVERIFY(openMeter({.hardware = "0000:01:00.0"}, "energy")->measure({[] {}, launch, false}).at(1) < 750);
    }

    void energyIsAnObjectiveAndIsCountedApartFromTheSamples() {
        const Powercap socket;
        TestProject project("x = [30, 1]", "usleep(1000 * x);");
        project.request.objectives = {"energy_j", "time_ms"};
        const Summary summary = project.tune().devices.at(0).summary;
        QVERIFY(summary.best.value().configuration == Configuration{std::int64_t{1}});
        for (const FullResult& result : project.results()) {
            QVERIFY2(isNear(result.metrics.at("power_w"), 40), describeMetrics(result).c_str());
            QVERIFY(result.metrics.at("energy_j") > 32e-3 * toNumber(result.configuration[0]).value());
            QCOMPARE(result.samples.size(), result.finalist ? 3 * result.rounds.size() : 3U);
        }
    }

    void aForbiddenCounterIsExplainedAndLeavesNoZero() {
        const ScopedVariable none("TUTTI_POWERCAP", "/nonexistent");
        TestProject project("x = range(2)");
        project.request.objectives = {"energy_j"};
        project.request.counters = {"PAPI_NO_SUCH", "dram__bytes_read.sum"};
        std::string warnings;
        SweepObserver observer;
        observer.warning = [&](const Warning& warning) { warnings += warning.text + '\n'; };
        QCOMPARE(project.tune(observer).devices.at(0).summary.counts.describe(), "2 ok");
        for (const char* part : {"no RAPL counter", "The goal there is the lowest time_ms",
                                 "PAPI_NO_SUCH is not counted", "only for CUDA"}) {
            CHECK_CONTAINS(warnings, part);
        }
        QCOMPARE(querySqlite(project.database(), "SELECT count(*) FROM metric_values"), "0");
    }

    void papiCountsOnEveryThread() {
        const perf_event_attr probe{.type = PERF_TYPE_SOFTWARE, .size = sizeof probe, .exclude_kernel = 1};
        if (FileDescriptor(static_cast<int>(syscall(SYS_perf_event_open, &probe, 0, -1, -1, 0))).get() < 0) {
            QSKIP("This machine forbids perf events.");
        }
        const TemporaryFolder folder;
        saveFile(folder.path() / "clock.c", clockForCounters);
        outputOf({{"cc", "-shared", "-fPIC", folder.path() / "clock.c", "-o", folder.path() / "clock.so"}});
        const ScopedVariable preload("LD_PRELOAD", folder.path() / "clock.so");
        const ScopedVariable sanitizer("ASAN_OPTIONS", "verify_asan_link_order=0");
        saveFile(folder.path() / "ask.c", "#include <papi.h>\nint main(void) { PAPI_library_init(PAPI_VER_CURRENT); "
                                          "return PAPI_query_named_event(\"perf::TASK-CLOCK\") != PAPI_OK; }\n");
        outputOf({{"cc", folder.path() / "ask.c", "-lpapi", "-o", folder.path() / "ask"}});
        if (!runToEnd({{folder.path() / "ask"}}).exit.succeeded()) {
            QSKIP("PAPI does not know this processor.");
        }
        const ScopedVariable sleeping("OMP_WAIT_POLICY", "passive");
        TestProject project("x = [1, 2]", "usleep(20000);\n#pragma omp parallel num_threads(x)\n"
                                          "for (const double from = spent(); spent() < from + 0.02;) {}");
        project.write("work.c", "#include <time.h>\nstatic double spent(void) { struct timespec t; "
                                "clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec + t.tv_nsec / 1e9; }\n" +
                                    textOf(project.folder() / "work.c"));
        project.request.counters = {"perf::TASK-CLOCK"};
        SweepObserver observer;
        std::string refusal;
        observer.warning = [&](const Warning& warning) { refusal = warning.text; };
        project.tune(observer);
        QCOMPARE(refusal, "");
        const std::vector<FullResult> results = project.results();
        QVERIFY2(isNear(results[0].metrics.at("perf_TASK_CLOCK"), 20e6), describeMetrics(results[0]).c_str());
        QVERIFY2(isNear(results[1].metrics.at("perf_TASK_CLOCK"), 40e6), describeMetrics(results[1]).c_str());
    }
};

QTEST_GUILESS_MAIN(CountersTest)
#include "counters_test.moc"
