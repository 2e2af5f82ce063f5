// The winner in another tool's file is the one that the tool itself would name.
#include "core/text.h"
#include "store/formats/formats.h"
#include "support/support.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

std::string t4Row(int batch, double milliseconds, const std::string& objective, double value) {
    return fmt::format(R"({{"configuration": {{"batch": {}}}, "objectives": ["{}"], "invalidity": "correct",
        "measurements": [{{"name": "time", "value": {}, "unit": "ms"}}, {{"name": "{}", "value": {}}}]}})",
                       batch, objective, milliseconds, objective, value);
}

} // namespace

class OtherTunersTest : public QObject {
    Q_OBJECT

    ImportedResults read(const std::string& text) const {
        saveFile(folder_.path() / "in", text);
        return readResults(folder_.path() / "in");
    }
    /// Of each set: "block=64 in 1.5".
    std::string winners(const std::string& text) const {
        std::vector<std::string> all;
        for (const ResultSet& set : read(text).sets) {
            const Row row = set.best(set.goal).value();
            all.push_back(fmt::format("{} in {:g}", toText(set.configuration(row)), set.times()[row]));
        }
        return join(all, "; ");
    }

    TemporaryFolder folder_;

private slots:
    void t4sObjectiveIsFollowedInItsDirection() {
        const auto file = [](const std::string& objective) {
            return fmt::format(R"({{"schema_version": "1.0.0", "results": [{}, {}, {}]}})", t4Row(1, 1, objective, 8),
                               t4Row(2, 2, objective, 32), t4Row(3, 3, objective, 4));
        };
        QCOMPARE(winners(file("GFLOP/s")), "batch=2 in 2");
        QCOMPARE(winners(file("nvml_energy")), "batch=3 in 3");
        QCOMPARE(winners(file("zeta")), "batch=1 in 1");
        CHECK_CONTAINS(read(file("zeta")).warnings.at(0).text, "zeta");
    }

    void kernelTunersObjectiveMayBeAList() {
        for (const char* objective : {R"("GFLOP/s")", R"(["GFLOP/s"])"}) {
            const std::string text = fmt::format(R"({{"tune_params_keys": ["b"], "objective": {}, "cache": {{
                "1": {{"b": 1, "time": 1, "GFLOP/s": 8}}, "2": {{"b": 2, "time": 2, "GFLOP/s": 32}}}}}})",
                                                 objective);
            QCOMPARE(winners(text), "b=2 in 2");
            QVERIFY(read(text).warnings.empty());
        }
    }

    void kttsT4NamesItsTime() {
        QCOMPARE(winners(R"({"schema_version": "1.0.0", "results": [
            {"configuration": {"b": 32}, "objectives": ["TotalDuration"], "invalidity": "correct", "correctness": 1,
             "measurements": [{"name": "TotalDuration", "value": 96, "unit": "Microseconds"}]},
            {"configuration": {"b": 64}, "objectives": ["TotalDuration"], "invalidity": "correct", "correctness": 1,
             "measurements": [{"name": "TotalDuration", "value": 54, "unit": "Microseconds"}]}]})"),
                 "b=64 in 0.054");
    }

    void clblastsJson() {
        QCOMPARE(
            winners(R"({"kernel_family": "xdot_1", "precision": "32", "best_kernel": "Xdot", "arg_n": "64", "results": [
            {"kernel": "Xdot", "time": 0.75, "parameters": {"WGS1": 32}},
            {"kernel": "Xdot", "time": 0.5, "parameters": {"WGS1": 256}}]})"),
            "WGS1=256 in 0.5");
    }

    void nvbenchsAxesAloneAreParameters() {
        QCOMPARE(winners("Benchmark,Device,Device Name,Block (pow2),Block,Skipped,Samples,CPU Time (sec),Noise,"
                         "GPU Time (sec),Noise\n"
                         "blur,0,A,2^6,64,No,121,0.0011,0.01,0.004,0.02\n"
                         "blur,0,A,2^7,128,Yes,,,,,\n"
                         "blur,0,A,2^8,256,No,227,0.0092,0.01,0.002,0.03\n"
                         "blur,1,B,2^6,64,No,100,0.0051,0.02,0.003,0.01\n"
                         "blur,1,B,2^8,256,No,250,0.0021,0.03,0.005,0.01\n"),
                 "Block=256 in 2; Block=64 in 3");
        QCOMPARE(winners("GPU TIME (SEC),SAMPLES,SKIPPED,BLOCK,BLOCK (POW2),DEVICE NAME,DEVICE,BENCHMARK\n"
                         "0.004,121,No,64,2^6,A,0,blur\n0.002,227,No,256,2^8,A,0,blur\n"),
                 "BLOCK=256 in 2");
        const auto state = [](int block, double seconds) {
            return fmt::format(R"({{"device": 0, "is_skipped": false,
                "axis_values": [{{"name": "Block", "type": "int64", "value": "{}"}}],
                "summaries": [{{"tag": "nv/cold/time/gpu/mean", "data": [{{"name": "value", "value": "{}"}}]}}]}})",
                               block, seconds);
        };
        QCOMPARE(
            winners(fmt::format(R"({{"meta": {{"version": {{"nvbench": {{}}}}}}, "devices": [{{"id": 0, "name": "A"}}],
                                         "benchmarks": [{{"name": "blur", "states": [{}, {}]}}]}})",
                                state(64, 0.004), state(256, 0.002))),
            "Block=256 in 2");
    }

    void optunasValueIsTheObjective() {
        const std::string text = "number,value,duration,params_block,state\n"
                                 "0,1.89,0 days 00:00:00.001,64,COMPLETE\n"
                                 "1,1.25,0 days 00:00:00.010,128,COMPLETE\n"
                                 "2,,0 days 00:00:00.011,256,FAIL\n"
                                 "3,0.5,0 days 00:00:00.011,512,PRUNED\n";
        QCOMPARE(winners(text), "block=128 in 1.25");
        QCOMPARE(read(text).sets.at(0).statuses, (std::vector{Status::Ok, Status::Ok, Status::RuntimeError}));
    }

    void nsightComputesUnitsAreFollowed() {
        const std::string launch = "ID,Process ID,Process Name,Host Name,Kernel Name,Block Size,Grid Size,CC,";
        for (const auto& [unit, time] : {std::pair("nsecond", "0.028352"), {"usecond", "28.352"}, {"us", "28.352"}}) {
            QCOMPARE(winners("==PROF== Connected to process 4\n" + launch + "gpu__time_duration.sum\n,,,,,,,," + unit +
                             "\n0,4,app,h,blur(int),64,8,9.0,\"41,216\"\n1,4,app,h,blur(int),128,4,9.0,\"28,352\"\n"),
                     fmt::format("Block Size=128 in {}", time));
        }
        QCOMPARE(winners(launch + "Section Name,Metric Name,Metric Unit,Metric Value\n"
                                  "0,4,app,h,blur(int),64,8,9.0,Speed,Duration,ms,1.5\n"
                                  "0,4,app,h,blur(int),64,8,9.0,Speed,Memory Throughput,%,3\n"
                                  "1,4,app,h,blur(int),128,4,9.0,Speed,Duration,us,900\n"),
                 "Block Size=128 in 0.9");
    }

    void repeatedRowsAreSamples() {
        QCOMPARE(winners("T,time\n1,1.0\n1,5.0\n1,5.1\n2,2.0\n2,2.0\n2,2.1\n"), "T=2 in 2");
        QCOMPARE(winners("T,time,correct\n1,1.0,true\n1,1.1,false\n2,2.0,true\n"), "T=2 in 2");
        QCOMPARE(winners("T,time\n1,1.0\n1,\n1,1.0\n2,2.0\n"), "T=2 in 2");
        QCOMPARE(winners("T,Remarks,time\n1,lucky,1.0\n1,,5.0\n1,,5.1\n2,,2.0\n"), "T=2 in 2");
        QCOMPARE(winners("run,T,time\n0,1,1.0\n1,1,5.0\n2,1,5.1\n3,2,2.0\n"), "T=2 in 2");
    }

    void aParameterIsNotTakenForARowsNumber() {
        QCOMPARE(winners("unroll,block,tile,time\n1,32,1,3\n2,32,2,2\n3,64,1,4\n"), "unroll=2 block=32 tile=2 in 2");
        QCOMPARE(winners("rep,block,time\n1,32,3\n4,32,1\n1,64,2.5\n4,64,0.9\n"), "rep=4 block=64 in 0.9");
        QCOMPARE(winners("rep,block,time\n1,32,3\n2,32,1\n1,64,2.5\n2,64,3\n"), "block=32 in 2");
    }

    void aRowsNumberOrAMeasurementIsNeverTheOnlyParameter() {
        for (const char* first : {"run", "", "registers", "gflops"}) {
            QCOMPARE(winners(first + std::string(",time_ms,block,tile\n0,3,32,1\n1,2,64,2\n2,4,32,2\n")),
                     "block=64 tile=2 in 2");
        }
    }
};

QTEST_GUILESS_MAIN(OtherTunersTest)
#include "other_tuners_test.moc"
