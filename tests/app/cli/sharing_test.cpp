// `tutti simulate`, `plan`, `calibrate` and `check`, partition plugins, and real parts and pipes on this machine's CPU.
#include "core/process.h"

#include "doctor/division_cases.h"
#include "support/scenarios.h"
#include "worker/discovery.h"
#include "worker/worker.h"

#include <tutti/runtime.hpp>

using namespace tutti;
using namespace tutti::test;

namespace {

const char* const pipeKernels = R"(#include <tutti/pipe.h>
void source(pipe_out(int) out) { for (int i = 0; i < 10; i++) write_pipe(out, &i); }
void sink(int wanted, pipe_in(int) in) { for (int i = 0, packet; i < wanted; i++) read_pipe(in, &packet); }
)";

const char* const pipeProject = R"({"tutti": 1, "kernels": [
    {"name": "source", "arguments": [], "implementations": [{"source": "pipes.c"}]},
    {"name": "sink", "arguments": [{"name": "wanted", "type": "int32"}], "implementations": [{"source": "pipes.c"}]}]})";
const char* const pipeEnds = R"({"workgroups": 128, "run": {"project": "pipes.tutti", "kernel": "source"}},
    {"workgroups": 128, "sub_device": "b", "run": {"project": "pipes.tutti", "kernel": "sink"}})";
const char* const pipeSetting = R"({"gpu": {"compute_units": 2},
    "sub_devices": [{"name": "a", "compute_units": 1}, {"name": "b", "compute_units": 1}],
    "pipes": [{"name": "p", "from": "k0", "to": "k1", "capacity": 2, "packets": 10, "patience_ms": 500}]})";

} // namespace

class SharingTest : public QObject {
    Q_OBJECT

private:
    Path write(const std::string& name, const std::string& text) const {
        saveFile(folder_.path() / name, text);
        return folder_.path() / name;
    }

    Path example(const std::string& name) const { return folder_.path() / (name + ".json"); }

    /// `source` writes ten packets, and `sink` reads `wanted`.
    Output checkPipe(int wanted, const std::string& type, const std::string& source = pipeKernels) const {
        write("pipes.c", source);
        Json project = Json::parse(pipeProject);
        project["kernels"][1]["arguments"][0]["value"] = wanted;
        write("pipes.tutti", project.dump());
        Json scenario = Json::parse(scenarioText(pipeEnds, pipeSetting));
        scenario["pipes"][0]["type"] = type;
        const Path file = write("pipes.json", scenario.dump());
        const ScopedVariable two("OMP_NUM_THREADS", "2");
        return runTutti({"check", file, "--device", "openmp", "--passes", "1"});
    }

    TemporaryFolder folder_;
    ScopedVariable plugins_{"TUTTI_PLUGIN_DIR", folder_.path() / "plugins"};

private slots:
    void initTestCase() {
        copy(sourcePath("projects/scenarios"), folder_.path(), std::filesystem::copy_options::recursive);
    }

    void aSimulationHasItsKeysAndItsTrace() {
        const Path file = write("s.json", scenarioText(R"({"name": "<k>", "workgroups": 6, "arrival_us": 5})"));
        for (const char* trace : {"t.json", "t.paje"}) {
            const Json answer = runTutti({"simulate", file, "--json", "--trace", folder_.path() / trace}).json();
            QVERIFY(answer["makespan_us"] == 25 && answer["utilization"] == 0.6);
            QVERIFY(answer["kernels"][0]["name"] == "<k>" && answer["kernels"][0]["start_us"] == 5 &&
                    answer["kernels"][0]["end_us"] == 25);
            const Json read = runTutti({"trace", folder_.path() / trace, "--json"}).json();
            QVERIFY2(read["slices"] == 6 && read["duration_ns"] == 25'000, read.dump().c_str());
        }
        const Output bad = runTutti({"simulate", write("bad.json", scenarioText(R"({"workgroup_us": -1})")), "--json"});
        QVERIFY(bad.status == 2 && bad.out.empty());
    }

    void everyExampleSimulatesAndPlans() {
        for (const char* name : {"aud", "bdc", "com", "mes", "sbn", "ser", "tex"}) {
            const Path planned = folder_.path() / "elsewhere.json";
            const Json best = runTutti({"plan", example(name), "--json", "-o", planned}).json()["plans"][0];
            QCOMPARE(runTutti({"simulate", planned, "--json"}).json()["makespan_us"].get<double>(),
                     best["makespan_us"].get<double>());
            QVERIFY(best["makespan_us"] <= runTutti({"simulate", example(name), "--json"}).json()["makespan_us"]);
        }
    }

    void aReportKeepsTextAsText() {
        if (!findTuttiProgram("tutti-report")) {
            QSKIP("This build has no reports.");
        }
        const Path report = folder_.path() / "r.html";
        QCOMPARE(
            runTutti({"report", write("s.json", scenarioText(R"({"name": "<b>k", "workgroups": 6})")), "-o", report})
                .status,
            0);
        for (const char* part : {"&lt;b&gt;k", "20.00 µs", "leftover", "workgroup slots", "data:image/png"}) {
            CHECK_CONTAINS(textOf(report), part);
        }
    }

    void aPluginDividesThePool() {
        // By time they get 1 and 3, and both end at 60.
        const Path file = write("s.json", scenarioText(R"({"workgroups": 6}, {"workgroups": 6, "workgroup_us": 30})"));
        const Path plugin = tuttiPrefix() / "plugins/libwork_left.so";
        const Json answer = runTutti({"simulate", file, "--json", "--plugin", plugin, "--policy", "work_left"}).json();
        QVERIFY(answer["kernels"][0]["end_us"] == 60 && answer["kernels"][1]["end_us"] == 60);
        CHECK_CONTAINS(runTutti({"simulate", file, "--policy", "work_left"}).errors, "only with your consent");
    }

    void aBadPluginIsContained() {
        const Path source =
            write("bad.cpp", "#include <tutti/policy.hpp>\n#include <csignal>\n"
                             "struct Bad : tutti::policy::PartitionPolicy {\n"
                             "  std::vector<std::int64_t> divide(const tutti::policy::Pool& pool) override {\n"
                             "    return {pool.kernelCount() > 1 ? std::raise(SIGSEGV) : 99}; } };\n"
                             "TUTTI_POLICY(Bad, \"{\\\"name\\\": \\\"bad\\\", \\\"kind\\\": \\\"partition\\\"}\")\n");
        const Path library = folder_.path() / "bad.so";
        QVERIFY(runToEnd({{"c++", "-shared", "-fPIC", "-std=c++20", "-I", sourcePath("engine/include"), source, "-o",
                           library}})
                    .exit.succeeded());
        for (const auto& [kernels, complaint] : {std::pair("{}", "answered [99] for 1 kernel and 4 CUs"),
                                                 {"{}, {}", "policy 'bad' was ended by signal 11"}}) {
            const Output output =
                runTutti({"simulate", write("s.json", scenarioText(kernels)), "--plugin", library, "--policy", "bad"});
            QCOMPARE(output.status, 1);
            CHECK_CONTAINS(output.errors, complaint);
        }
    }

    void partsAndPipesConform() {
        for (const char* id : {"openmp:0", "opencl:0"}) {
            const DeviceInfo device = findDevice(id);
            for (const SelftestCase& own : divisionCases(device)) {
                QCOMPARE(own.name + errorOf([&] { own.run(device); }), own.name + std::string("no error"));
            }
        }
    }

    void aGraphRunsOnParts() {
        const ScopedVariable three("OMP_NUM_THREADS", "3");
        const Json answer = runTutti({"run", sourcePath("projects/saxpy"), "--device", "openmp/1+2", "--policy",
                                      "roundrobin", "--json", "--history", folder_.path() / "history"})
                                .json();
        QVERIFY(answer["verified"] == true &&
                answer["tasks_per_device"] == (Json{{"openmp:0.0", 1}, {"openmp:0.1", 1}}));
        CHECK_CONTAINS(runTutti({"devices", "--divide", "openmp:0/2+2"}).errors,
                       "has 3 compute units, too few for parts of 2 + 2");
    }

    void theRuntimeRefusesAPipeWithOneEnd() {
        const ScopedVariable two("OMP_NUM_THREADS", "2");
        runtime::Runtime runtime({.devices = "openmp:0/1+1", .history = ""});
        const Path source = write("pipes.c", pipeKernels);
        const runtime::Kernel sink = runtime.kernel("sink", {{.source = source}});
        const auto pipe = runtime::Pipe::of<int>("p", 4);
        runtime::Task task(runtime.kernel("source", {{.source = source}}), {1}, {writeEnd(pipe)});
        CHECK_CONTAINS(errorOf([&] { runtime.submit(task); }), "no kernel reads it beside 'source'");
        CHECK_CONTAINS(errorOf([&] {
                           runtime.submit(runtime::Task(task).beside("openmp:0", sink, {1}, {10, readEnd(pipe)}));
                       }),
                       "needs one part");
        QCOMPARE(runtime.wait(runtime.submit(task.beside("openmp:0.0", sink, {1}, {10, readEnd(pipe)}))),
                 profiling::Completed);
    }

    void theExamplesRunForRealAndAreRight() {
        const ScopedVariable threads("OMP_NUM_THREADS", "6");
        const ScopedVariable moreThreads("POCL_MAX_PTHREAD_COUNT", "6");
        const Path fitted = folder_.path() / "fitted.json";
        for (const std::string device : {"opencl", "openmp"}) {
            for (const char* name : {"aud", "tex"}) {
                QCOMPARE(runTutti({"calibrate", example(name), "--device", device, "-o", fitted}).status, 0);
                const Output output = runTutti({"check", fitted, "--json", "--passes", "1", "--policy",
                                                device == "opencl" ? "fixed" : "adaptive"});
                QVERIFY2(output.status == 0 && output.json()["verified"] == true, output.errors.c_str());
                QCOMPARE(output.json().contains("workgroups_by_core"), device == "openmp");
            }
            if (device == "opencl") {
                CHECK_CONTAINS(runTutti({"check", fitted}).errors, "change only between launches");
            }
        }
        std::string source = textOf(folder_.path() / "kernels/tex.h");
        write("kernels/tex.h", source.replace(source.find("/ 2;"), 3, "/ 3"));
        const Output wrong = runTutti({"check", fitted, "--json", "--passes", "1"});
        QVERIFY(wrong.status == 1 && wrong.json()["verified"] == false);
        CHECK_CONTAINS(runTutti({"check", example("tex"), "--device", "openmp"}).errors,
                       "calibrate it on openmp:0 first");
    }

    void realPipesNeverHang() {
        QCOMPARE(checkPipe(10, "int32").status, 0);
        CHECK_CONTAINS(checkPipe(11, "int32").errors, "deadlock: 'k1' waits to read from 'p', which 'k0' writes");
        CHECK_CONTAINS(checkPipe(3, "int32").errors, "deadlock: 'k0' waits for room in 'p', which 'k1' reads");
        CHECK_CONTAINS(checkPipe(10, "int64").errors, "declares another type");
        for (const auto& [from, to] : {std::pair<std::string, std::string>("write_pipe", "read_pipe"),
                                       {"read_pipe", "write_pipe"},
                                       {"pipe_in(int)", "pipe_in(long)"}}) {
            std::string source = pipeKernels;
            const std::string errors =
                checkPipe(10, "int32", source.replace(source.find(from), from.size(), to)).errors;
            CHECK_CONTAINS(errors, "does not compile");
            CHECK_CONTAINS(errors, from[0] == 'w' ? "pipes.c:2:" : "pipes.c:3:");
        }
    }
};

QTEST_GUILESS_MAIN(SharingTest)
#include "sharing_test.moc"
