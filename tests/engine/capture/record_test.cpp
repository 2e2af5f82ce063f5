// `tutti record`, on a program whose launches and copies are known.
#include "program_runs.h"

#include <csignal>

#if __has_include(<cupti.h>)
#include "cupti_layouts.h"
#endif

using namespace tutti;
using namespace tutti::test;

class RecordTest : public QObject {
    Q_OBJECT

private slots:
    void kernelsCopiesAndCallsAreAllThere() {
        const Output run = record("scale reverse");
        QCOMPARE(run.status, 0);
        QCOMPARE(run.out, "right\nright\n");
        CHECK_CONTAINS(run.errors, "scale costs most");
        QCOMPARE(slices("scale").size(), 20U);
        QCOMPARE(slices("clEnqueueNDRangeKernel").size(), 21U);
        const Json reverse = slices("reverse").at(0);
        QCOMPARE(reverse["args"]["grid"].dump(), "[2048,1,1]");
        QCOMPARE(reverse["args"]["block"].dump(), "[32,1,1]");
        QVERIFY(reverse["args"]["shared memory"] >= 128);

        std::size_t copied = 0;
        for (const Json& event : events()) {
            copied += event.value("cat", "") == "gpu_memcpy" ? event["args"]["bytes"].get<std::size_t>() : 0;
        }
        QCOMPARE(copied, 6U * 4 * 65536);
    }

    void eachKernelRunsAfterItsCallAndBeforeItsWaitEnds() {
        record("scale");
        const auto endOf = [](const Json& slice) { return slice["ts"].get<double>() + slice["dur"].get<double>(); };
        const std::vector<Json> calls = slices("clEnqueueNDRangeKernel");
        const std::vector<Json> waits = slices("clFinish");
        const std::vector<Json> kernels = slices("scale");
        for (std::size_t turn = 0; turn < 20; ++turn) {
            QVERIFY(calls.at(turn)["ts"] <= kernels.at(turn)["ts"]);
            QVERIFY(endOf(kernels[turn]) <= endOf(waits.at(turn)));
        }
    }

    void childrenAreRecordedToo() {
        const Output run = runTutti(
            {"record", "--json", "-o", file_, "--", "sh", "-c", R"("$0" scale; "$0" scale-by-5)", OPENCL_PROGRAM});
        QCOMPARE(run.json()["kernels"][0]["count"].get<int>(), 22);
        QCOMPARE(run.errors, "right\nright\n");
    }

    void theStatusIsTheProgramsAndTheTraceIsKept() {
        QCOMPARE(record("scale fail").status, 3);
        QCOMPARE(slices("scale").size(), 20U);
        QCOMPARE(record("scale-by-5 crash").status, 128 + SIGABRT);
        QCOMPARE(slices("scale").size(), 2U);
    }

    void aStopKeepsTheTrace() {
        const Path printed = folder_.path() / "printed";
        Run run({"record", "-o", file_, "--", "sh", "-c", R"(exec "$0" scale hang > "$1")", OPENCL_PROGRAM, printed});
        QTRY_VERIFY_WITH_TIMEOUT(exists(printed) && file_size(printed) > 0, 60'000);
        run.signal(SIGTERM);
        QCOMPARE(run.finish().status, 128 + SIGTERM);
        QCOMPARE(slices("scale").size(), 20U);
    }

    void whatCannotBeRecordedIsSaid() {
        CHECK_CONTAINS(runTutti({"record", "-o", file_, "--", "true"}).errors, "rocprofv3");
        const Output absent = runTutti({"record", "-o", file_, "--", "./no-such-program"});
        QCOMPARE(absent.status, 2);
        CHECK_CONTAINS(absent.errors, "no-such-program");
        const Output misnamed = runTutti(onProgram({"record", "-o", folder_.path() / "none/trace.json"}, "scale"));
        QVERIFY(misnamed.status != 0);
        QCOMPARE(misnamed.out, ""); // It has not run.
        const ScopedVariable other("CUDA_INJECTION64_PATH", "/opt/profiler.so");
        CHECK_CONTAINS(record("scale").errors, "another profiler");
    }

private:
    Output record(const std::string& actions) const { return runTutti(onProgram({"record", "-o", file_}, actions)); }

    Json events() const { return Json::parse(textOf(file_))["traceEvents"]; }

    std::vector<Json> slices(const std::string& name) const {
        std::vector<Json> found;
        std::ranges::copy_if(events(), std::back_inserter(found),
                             [&](const Json& event) { return event["ph"] == "X" && event["name"] == name; });
        std::ranges::sort(found, {}, [](const Json& slice) { return slice["ts"].get<double>(); });
        return found;
    }

    TemporaryFolder folder_;
    Path file_ = folder_.path() / "trace.json";
};

QTEST_GUILESS_MAIN(RecordTest)
#include "record_test.moc"
