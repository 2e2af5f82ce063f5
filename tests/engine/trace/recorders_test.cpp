// What real recorders write beyond their formats' rules, and the right numbers for each.
#include "core/text.h"
#include "support/traces.h"
#include "trace/analysis/analysis.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

/// The microseconds for which that name is on the critical path.
Time onPath(const Analysis& analysis, const std::string& name) {
    const auto share = std::ranges::find(analysis.path.shares, name, &CriticalPath::Share::name);
    return share != analysis.path.shares.end() ? share->time / 1000 : 0;
}

std::string busyTimes(const Trace& trace, Time unit) {
    std::vector<std::string> devices;
    for (const DeviceUse& device : analyse(trace).use.devices) {
        devices.push_back(fmt::format("{}: {}", device.name, device.busy / unit));
    }
    return join(devices, "; ");
}

Trace nsight(const std::string& statements) {
    const TemporaryFolder folder;
    querySqlite(folder.path() / "report.sqlite", R"(
        CREATE TABLE StringIds(id, value);
        INSERT INTO StringIds VALUES (1, 'step');
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, globalPid, correlationId, shortName);)" +
                                                     statements);
    return readTrace(folder.path() / "report.sqlite");
}

constexpr const char* xprofTrace = R"json({"traceEvents": [
    {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "/device:GPU:0"}},
    {"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {"name": "Stream #13(Compute)"}},
    {"ph": "M", "pid": 1, "tid": 2, "name": "thread_name", "args": {"name": "XLA Ops"}},
    {"ph": "M", "pid": 2, "name": "process_name", "args": {"name": "/host:CPU"}},
    {"ph": "X", "pid": 2, "tid": 1, "ts": 1, "dur": 2, "name": "fusion", "args": {"correlation_id": "4"}},
    {"ph": "X", "pid": 1, "tid": 1, "ts": 10, "dur": 20, "name": "fusion", "args": {"correlation_id": "4"}},
    {"ph": "X", "pid": 1, "tid": 1, "ts": 40, "dur": 5, "name": "MemcpyD2H"},
    {"ph": "X", "pid": 1, "tid": 2, "ts": 10, "dur": 35, "name": "dot.1"}]})json";

} // namespace

class RecordersTest : public QObject {
    Q_OBJECT

private slots:
    void nsightsGraphsAreWork() {
        const Trace trace = nsight(R"(
            INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (100, 110, 0, 7, 5 << 24, 2, 1);
            CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, deviceId, streamId, globalPid, graphId);
            INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (10, 90, 0, 7, 5 << 24, 3), (120, 200, 0, 7, 5 << 24, 3);)");
        QCOMPARE(busyTimes(trace, 1) + warningsOf(trace), "GPU 0: 170");
        QCOMPARE(analyse(trace).kernels().at(0).name, "CUDA graph 3");
    }

    void nsightsTimesCountFromTheStartOfItsSession() {
        const Trace trace =
            nsight("CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1798903082597011141 AS utcEpochNs");
        QCOMPARE(trace.origin.baseTime, 1'798'903'082'597'011'141);
    }

    void nsightsOtherTablesOfWorkAreNotIgnoredSilently() {
        const Trace trace = nsight(R"(
            INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (100, 110, 0, 7, 5 << 24, 2, 1);
            CREATE TABLE CUPTI_ACTIVITY_KIND_FUTURE(start, end);
            INSERT INTO CUPTI_ACTIVITY_KIND_FUTURE VALUES (1, 2), (3, 4);
            CREATE TABLE VULKAN_WORKLOAD(start, end);)");
        QCOMPARE(trace.warnings.size(), 1U);
        CHECK_CONTAINS(warningsOf(trace), "CUPTI_ACTIVITY_KIND_FUTURE holds 2 rows of GPU work");
    }

    void ranksThatEachSeeOneGpuStayApart() {
        const std::string kernels = "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (10, 50, 0, 7, 5 << 24, 1, 1), "
                                    "(20, 80, 0, 7, 6 << 24, 1, 1);";
        const std::string devices = "CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);"
                                    "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES ";
        QCOMPARE(busyTimes(nsight(kernels + devices + "(2, 0, 5), (3, 0, 6)"), 1), "GPU 2: 40; GPU 3: 60");
        QCOMPARE(busyTimes(nsight(kernels + devices + "(2, 0, 5), (2, 0, 6)"), 1), "GPU 2: 70");
        CHECK_CONTAINS(warningsOf(nsight(kernels)), "2 processes each use their device 0");
    }

    void anEventWithNoTimeDoesNotStretchTheTrace() {
        for (const char* lost : {"g q kernel lost 0 0", "g q kernel lost 0 30", "h t cpu_op lost 0 0"}) {
            const Trace trace = traceFrom(chromeText(std::string(lost) + R"(
                g q kernel a 1700000000000000 1700000000000400
                g q kernel b 1700000000000600 1700000000001000)"));
            QCOMPARE(trace.span.length(), 1'000'000);
            CHECK_CONTAINS(warningsOf(trace), "no time");
        }
        const Trace early = traceFrom(chromeText("g q kernel a 0 0\ng q kernel b 600 1000"));
        QVERIFY(early.span.length() == 1'000'000 && early.warnings.empty());
    }

    void starPuCountsMilliseconds() {
        const auto file = sharedData("traces/starpu_native_sample.trace");
        if (!file) {
            QSKIP("The public test data is absent.");
        }
        const Trace trace = readTrace(*file);
        QCOMPARE(trace.span, readTrace(*file, {.pajeUnit = Unit::Millisecond}).span);
        QVERIFY(readTrace(*file, {.pajeUnit = Unit::Second}).span.length() > 999 * trace.span.length());
        QCOMPARE(converted(trace, ".paje").span.length(), trace.span.length());
    }

    void xprofsDerivedRowsDoNotCountAgain() {
        const Trace trace = traceFrom(xprofTrace);
        QCOMPARE(busyTimes(trace, 1000), "/device:GPU:0: 20");
        QCOMPARE(linksOf(trace), "fusion>fusion");
        QCOMPARE(busyTimes(converted(trace, ".json"), 1000), "/device:GPU:0: 20");
    }

    void thePathReturnsToAThreadThatWaitedInsideASlice() {
        const std::string work = R"(
            host main cpu_op forward 0 2000
            host main cuda_runtime launchF 1980 1990
            host autograd cpu_op backward 2010 2800
            host autograd cuda_runtime launchB 2780 2790
            host main cpu_op optimizer 2810 3000
            host main cuda_runtime launchO 2980 2990
            gpu 7 kernel F 1995 2005
            gpu 7 kernel B 2795 2805
            gpu 7 kernel O 2995 3005
            > launchF F
            > launchB B
            > launchO O)";
        for (const char* frames : {"", "host main python_function train 0 3000\n"
                                       "host main python_function run_backward 2002 2808"}) {
            const Analysis analysis = analyse(traceFrom(chromeText(frames + work)));
            QVERIFY2(onPath(analysis, "forward") >= 1980 && onPath(analysis, "backward") >= 770, frames);
        }
    }

    void thePathKeepsAKernelBesideUnifiedCopies() {
        const Analysis analysis = analyse(traceFrom(chromeText(R"(
            host t cuda_runtime launch 0 10
            host t cuda_runtime cudaDeviceSynchronize 10 5025
            gpu 7 kernel smooth 20 5020
            gpu 9 gpu_memcpy in 30 70
            gpu 9 gpu_memcpy out 5040 5080
            > launch smooth)")));
        QCOMPARE(onPath(analysis, "smooth"), 5000);
    }

    void pyTorchsMarkersAreNeitherWorkNorIdleTime() {
        const Trace trace = traceFrom(R"json({"traceEvents": [
            {"ph": "X", "cat": "Trace", "name": "PyTorch Profiler (0)", "pid": "Spans", "tid": "PyTorch Profiler", "ts": 5, "dur": 9000},
            {"ph": "i", "s": "g", "name": "Iteration Start: PyTorch Profiler", "pid": "Traces", "tid": "Trace PyTorch Profiler", "ts": 5},
            {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 100, "dur": 80},
            {"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 9, "tid": 9, "ts": 80, "dur": 10},
            {"ph": "i", "s": "g", "name": "Record Window End", "pid": "", "tid": "", "ts": 90000}]})json");
        const Analysis analysis = analyse(trace);
        QCOMPARE(analysis.span.length(), 100'000);
        QCOMPARE(onPath(analysis, "PyTorch Profiler (0)"), 0);
        QCOMPARE(converted(trace, ".json").span.length(), 100'000);
    }
};

QTEST_GUILESS_MAIN(RecordersTest)
#include "recorders_test.moc"
