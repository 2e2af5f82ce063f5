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

#ifdef CUDA_HEADERS
const char* const cudaHeaders = CUDA_HEADERS;
#else
const char* const cudaHeaders = nullptr;
#endif

const char* const planUser = R"(#include "plan.h"
#include <stdio.h>
int main(int count, char** words) {
    tutti_plan plan;
    const CUresult status = tutti_plan_create(&plan, 0, words[count - 1][0] == 'T' ? TUTTI_PLAN_CLUSTERS : 0);
    if (status == CUDA_SUCCESS) printf("%u\n", plan.sm_counts[TUTTI_STREAM_B]);
    if (status == CUDA_SUCCESS) tutti_plan_destroy(&plan);
    return status == CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION;
})";

const char* const planScript = R"(import runpy, sys
streams = runpy.run_path(sys.argv[1])["make_streams"](clusters=sys.argv[2] == "True")
assert list(map(ord, list(streams)[0])) == [0x1F600, 32, 34, 97, 34, 10]
print(streams["b"].sm_count, file=sys.stderr))";
const char* const planKernels = R"({}, {"sub_device": "b", "priority": 7}, {"sub_device": "pool", "priority": 3})";
const char* const planParts = R"({"sub_devices": [{"name": "a", "compute_units": 3}, {"name": "b", "compute_units": 98},
    {"name": "pool", "adaptive": true}, {"name": "idle", "compute_units": 6}]})";

/// SLOW costs time, and WRONG gives a wrong sum for less. With `steps` of 1, each launch adds 1 to each number.
const char* const addKernel = R"(#include <tutti/workgroups.h>
void add(int steps, int* numbers) {
    for_each_workgroup(group, 8) {
        for (volatile int spin = 0; spin < (WRONG ? 0 : 20000 + 3000000 * SLOW); spin++) {}
        numbers[group] += steps + WRONG;
    }
})";
const char* const addProject = R"({"tutti": 1, "kernels": [{"name": "add", "size": {"by": 1},
    "arguments": [{"name": "steps", "type": "int32", "value": "by"},
                  {"name": "numbers", "type": "int32", "length": 8, "access": "read_write", "fill": "i", "expected": "i + by"}],
    "implementations": [{"source": "add.c", "space": "add.lanai", "default": {"SLOW": 0, "WRONG": 0}}]}]})";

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

    void writeAddProject() const {
        write("add.c", addKernel);
        write("add.lanai", "SLOW = [0, 1]\nWRONG = [0, 1]\n");
        write("add.tutti", addProject);
    }

    /// What a C program and Python print on a driver that tells each stream's SMs, with a line of dashes between them.
    std::string runExported(const std::string& policy, int units, bool clusters) const {
        Json scenario = Json::parse(scenarioText(planKernels, planParts));
        scenario["policy"] = policy;
        scenario["gpu"] = {{"preset", "h100"}, {"compute_units", units}};
        scenario["kernels"][0]["name"] = "*/ ?\?/ \" \\";
        scenario["kernels"][0]["sub_device"] = scenario["sub_devices"][0]["name"] = "\U0001f600 \"a\"\n";
        const Path file = write("plan.json", scenario.dump());
        const std::string folder = folder_.path();
        for (const char* output : {"/plan.h", "/plan.py"}) {
            if (const Output exported = runTutti({"export", file, "-o", folder + output}); exported.status != 0) {
                return exported.errors;
            }
        }
        const Output built = Run({"-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-isystem", cudaHeaders,
                                  write("user.c", planUser), folder + "/libcuda.so.1", "-o", folder + "/user"},
                                 "/usr/bin/cc")
                                 .finish();
        const ScopedVariable driver("LD_LIBRARY_PATH", folder);
        const std::string flag = clusters ? "True" : "False";
        const Output inC = Run({flag}, folder + "/user").finish();
        const Output inPython = Run({"-c", planScript, folder + "/plan.py", flag}, "/usr/bin/python3").finish();
        return built.errors + inC.out + "--\n" + inPython.out + inPython.errors;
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
        for (const char* name : {"aud", "bdc", "com", "mes", "overlap", "sbn", "ser", "tex"}) {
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

    void anExportedPlanMakesItsStreams() {
        if (cudaHeaders == nullptr) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        QCOMPARE(Run({"-shared", "-fPIC", "-I", cudaHeaders, sourcePath("tests/data/green_driver.c"), "-o",
                      folder_.path() / "libcuda.so.1"},
                     "/usr/bin/cc")
                     .finish()
                     .errors,
                 "");
        const auto inBoth = [](const std::string& streams, const std::string& own, const std::string& python,
                               int splits) {
            const std::string split = std::to_string(splits) + " splits; ";
            return streams + own + split + "0 contexts and 0 streams left; 0 pushed\n--\n" + streams + split + python +
                   " streams left; 0 pushed\n" + own;
        };
        QCOMPARE(runExported("partitions", 132, false),
                 inBoth("0-3 at 0\n4-101 at 0\n108-131 at 0\n102-107 at 0\n", "98\n", "4 contexts and 4", 1));
        QCOMPARE(runExported("partitions", 132, true),
                 inBoth("32-39 at 0\n40-131 at 0\n8-31 at 0\n0-7 at 0\n", "92\n", "4 contexts and 4", 1));
        QCOMPARE(runExported("priority", 132, false),
                 inBoth("0-131 at 0\n0-131 at -1\n0-131 at -1\n", "132\n", "0 contexts and 3", 0));
        const std::string tooLarge = runExported("partitions", 140, false);
        CHECK_CONTAINS(tooLarge, "1 splits; 0 contexts and 0 streams left; 0 pushed\n--\n");
        CHECK_CONTAINS(tooLarge, "the GPU has 66 groups of 2 SMs, too few for [4, 98, 6, 32]");
    }

    void anExportRefusesWhatItCannotDo() {
        const Output pool = runTutti({"export", example("tex")});
        QCOMPARE(pool.status, 2);
        CHECK_CONTAINS(pool.errors, "green contexts cannot run an adaptive pool of 3 queues");
        const Path own = write("own.h", "int mine;\n");
        CHECK_CONTAINS(runTutti({"export", example("overlap"), "-o", own}).errors, "Tutti did not write it");
        QCOMPARE(textOf(own), "int mine;\n");
        CHECK_CONTAINS(runTutti({"export", example("overlap"), "--format", "flags"}).errors, "header or python");
        QCOMPARE(runTutti({"export", example("overlap"), "--json"}).json()["streams"][1].dump(),
                 R"({"name":"arithmetic","part":1,"priority":0,"kernels":["walks"]})");
    }

    void aPartitionBeatsPlainStreamsInTheOverlapExample() {
        const Json plans = runTutti({"plan", example("overlap"), "--json", "--device", "cuda:0"}).json()["plans"];
        QVERIFY(plans[0]["kind"] == "fixed");
        QVERIFY(plans[1]["makespan_us"].get<double>() > 1.15 * plans[0]["makespan_us"].get<double>());
    }

    void tenThousandKernelsShareTheirCode() {
        writeAddProject();
        Json scenario{{"gpu", {{"compute_units", 2}}}, {"policy", "leftover"}};
        for (int number = 0; number < 10'000; ++number) {
            // Most are stand-ins, which keeps the test short. Were a buffer added to twice, the check would fail.
            Json kernel{{"name", std::to_string(number)},
                        {"queue", number % 2},
                        {"workgroups", 1},
                        {"workgroup_size", 1},
                        {"workgroup_us", 1}};
            if (number % 25 == 0) {
                kernel["run"] = {{"project", "add.tutti"}, {"size", {{"by", 1 + number % 3}}}};
            }
            scenario["kernels"].push_back(kernel);
        }
        const Path file = write("many.json", scenario.dump());
        const ScopedVariable two("OMP_NUM_THREADS", "2");
        const Json fitted = runTutti({"calibrate", file, "--device", "openmp", "--json"}).json()["kernels"];
        QVERIFY(fitted[9975]["alone"] == fitted[0]["alone"] && fitted[0]["alone"].size() == 2 &&
                fitted[1]["alone"].empty());
        const Json answer = runTutti({"check", file, "--json", "--passes", "1"}).json();
        QVERIFY(answer["verified"] == true && answer["stand_ins"] == 9600);
        QCOMPARE(answer["measured"]["kernels"].size(), 10'000U);
        for (const auto& [kernel, workgroups] : {std::pair(9975, 8), {9999, 1}}) {
            const Json& byCore = answer["workgroups_by_core"][kernel];
            QCOMPARE(byCore[0].get<int>() + byCore[1].get<int>(), workgroups);
        }
    }

    void aStandInTakesTheTimeOfItsEntry() {
        const Path file = write("stand.json", scenarioText(R"({"workgroup_us": 20000})", R"({"policy": "leftover"})"));
        for (const char* device : {"openmp", "opencl"}) {
            QCOMPARE(runTutti({"calibrate", file, "--device", device}).status, 0);
            const Json answer = runTutti({"check", file, "--json", "--passes", "1"}).json();
            // A busy machine only lengthens a run, but it may have lengthened the trial too.
            QVERIFY2(answer["measured"]["makespan_us"] > 2000 && answer["verified"].is_null(), answer.dump().c_str());
        }
        CHECK_CONTAINS(runTutti({"calibrate", example("sbn"), "--device", "openmp"}).errors, "a stand-in has no pipes");
    }

    void aKernelIsTunedBesideItsNeighbour() {
        writeAddProject();
        const Path file = write("pair.json", scenarioText(R"({"run": {"project": "add.tutti", "config": {"SLOW": 1}}},
                                                             {"workgroup_us": 100})"));
        const Path tuned = folder_.path() / "tuned.json";
        const ScopedVariable two("OMP_NUM_THREADS", "2");
        const Output output =
            runTutti({"plan", file, "--tune", "k0", "--kind", "fixed", "--device", "openmp", "--json", "-o", tuned});
        QVERIFY2(output.status == 0, output.errors.c_str());
        // The wrong configurations are the fastest.
        const Json answer = output.json();
        QVERIFY(answer["tried"] == 4 && answer["failed"] == 2 && answer["plans"][0]["verified"] == true);
        QCOMPARE(answer["plans"][0]["plan"].get<std::string>(), "a.0 1 CU, a.1 1 CU");
        QCOMPARE(Json::parse(textOf(tuned))["kernels"][0]["run"]["config"].dump(), R"({"SLOW":0,"WRONG":0})");
        QVERIFY(runTutti({"check", tuned, "--json", "--passes", "1"}).json()["verified"] == true);
        CHECK_CONTAINS(runTutti({"plan", file, "--tune", "k1", "--device", "openmp"}).errors,
                       "'k1' has no code to tune");
        CHECK_CONTAINS(runTutti({"plan", example("tex"), "--tune", "light", "--device", "openmp"}).errors,
                       "has no parameters");
        CHECK_CONTAINS(runTutti({"plan", file, "--budget", "3"}).errors, "--budget goes only with --tune");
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
