// `tutti trace`, and the trace of `tutti tune`.
#include "support/test_project.h"
#include "support/traces.h"

using namespace tutti;
using namespace tutti::test;

class TraceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { saveFile(file_, chromeText(launchesTrace)); }

    void countsConvertsAndAnalyses() {
        const Path paje = folder_.path() / "out.PAJE";
        const Json plain = runTutti({"trace", file_, "--to", paje, "--json"}).json();
        QVERIFY(plain["slices"] == 11 && plain["tracks"] == 3 && plain["duration_ns"] == 100'000 &&
                !plain.contains("analysis"));
        const Json full = runTutti({"trace", paje, "--analyze", "--baseline", file_, "--json"}).json();
        QVERIFY(full["slices"] == 11 && full["analysis"]["devices"][0]["idle_host_ns"] == 19'000);
        QVERIFY(full["analysis"]["kernels"][0]["name"] == "B" && full["comparison"]["kernels"][0]["speedup"] == 1);
        QVERIFY(runTutti({"trace", paje, "--time-unit", "ms", "--json"}).json()["duration_ns"] == 100);
        QVERIFY(runTutti({"trace", file_, "--range", "46us:0.06 ms", "--json"}).json()["slices"] == 3);
        CHECK_CONTAINS(runTutti({"trace", file_, "--analyze"}).out, "- gpu is idle for 19.00 µs");
    }

    void aFolderOfRanksIsAnalysedQueriedAndKept() {
        const TemporaryFolder job;
        saveFile(job.path() / "rank0.json",
                 chromeText("g 7 kernel gemm 0 400\ng 9 kernel ncclKernel_AllReduce 400 1000"));
        saveFile(job.path() / "rank1.json",
                 chromeText("g 7 kernel gemm 50 950\ng 9 kernel ncclKernel_AllReduce 950 1050"));
        const Json analysis = runTutti({"trace", job.path(), "--analyze", "--json"}).json()["analysis"];
        std::string devices;
        for (const Json& device : analysis["devices"]) {
            for (const char* key : {"rank", "busy_ns", "compute_ns", "communication_ns", "exposed_communication_ns"}) {
                devices += device[key].dump() + ' ';
            }
        }
        QCOMPARE(devices, "0 1000000 400000 600000 600000 1 1000000 900000 100000 100000 ");
        QVERIFY(analysis["slowest_rank"] == 1);
        const Json part = runTutti({"trace", job.path() / "rank1.json", job.path() / "rank0.json", "--analyze",
                                    "--range", "300us:500us", "--json"})
                              .json();
        QVERIFY(part["analysis"]["devices"][0]["compute_ns"] == 100'000 && part["duration_ns"] == 200'000);
        CHECK_CONTAINS(runTutti({"trace", job.path(), "--analyze", "--baseline", job.path()}).out,
                       "The others wait for rank 1");

        const std::string query = "SELECT ts, dur FROM slice WHERE name = 'gemm' ORDER BY dur";
        QCOMPARE(runTutti({"trace", job.path(), "--sql", query, "--json"}).json().dump(),
                 "{\"columns\":[\"ts\",\"dur\"],\"rows\":[[0,400000],[0,900000]]}");
        QCOMPARE(runTutti({"trace", job.path(), "--sql", query}).out, "ts  dur\n0   400000\n0   900000\n");
        CHECK_CONTAINS(runTutti({"trace", job.path(), "--to", job.path() / "rank1.json"}).errors,
                       "it belongs to the input");
    }

    void aTruncatedTraceWarnsAndSucceeds() {
        const Path cut = folder_.path() / "cut.json";
        saveFile(cut, textOf(file_).substr(0, 600));
        const Output output = runTutti({"trace", cut, "--json"});
        QVERIFY(output.status == 0 && output.json()["truncated"] == true && output.json()["slices"] > 0);
        CHECK_CONTAINS(output.errors, "warning: it is truncated");
    }

    void badUsageIsNamed() {
        for (const auto& [arguments, message] : std::map<std::vector<std::string>, std::string>{
                 {{"trace", sourcePath("README.md")}, "README.md: error: it is not a trace"},
                 {{"trace", sourcePath("docs")}, "it is a folder that holds no trace"},
                 {{"trace", file_, "--sql", "SELECT nam FROM slice"}, "no such column"},
                 {{"trace", file_, "--to", "out.txt"}, "must end in .json"},
                 {{"trace", file_, "--time-unit", "weeks"}, "not 'weeks'"},
                 {{"trace", file_, "--range", "5:6"}, "holds none of its 100.0 µs"},
                 {{"tune", sourcePath("projects/gemm"), "--trace", folder_.path() / "no/out.json"},
                  "cannot write it"}}) {
            const Output output = runTutti(arguments);
            QCOMPARE(output.status, 2);
            CHECK_CONTAINS(output.errors, message);
        }
    }

    void aSweepPrintsAndRecordsItsEvents() {
        const TestProject project("x = [1, 2]");
        const Path file = project.folder() / "sweep.paje";
        const Output output =
            runTutti({"tune", project.folder(), "--device", "openmp:0", "--trace", file, "--events", "--json"});
        QVERIFY(output.status == 0 && output.json()["measured"] == 2);
        CHECK_CONTAINS(output.errors, "\"measure\": completed, user field 2");
        CHECK_CONTAINS(output.errors, "bytes from host to openmp:0");
        CHECK_CONTAINS(runTutti({"trace", file, "--analyze"}).out, "work x=2");
    }

private:
    TemporaryFolder folder_;
    Path file_ = folder_.path() / "in.json";
};

QTEST_GUILESS_MAIN(TraceTest)
#include "trace_test.moc"
