// The joints between tuning, runs, traces and plans.
#include "core/text.h"
#include "graph/run_graph.h"
#include "graph/story.h"
#include "loop/graph_tuning.h"
#include "loop/hot_kernels.h"
#include "loop/trace_scenario.h"
#include "partition/file/scenario_file.h"
#include "partition/simulation/simulation.h"
#include "support/test_project.h"
#include "trace/analysis/statistics.h"
#include "trace/formats/formats.h"

using namespace tutti;
using namespace tutti::test;

namespace {

/// Two tasks, at sizes 1 and 2. The kernel writes its parameter, and is fastest where that equals the size.
struct NapGraph : TestProject {
    NapGraph() : TestProject("x = [0, 1, 2]") {
        write("work.c",
              "#include <unistd.h>\nvoid work(int n, int* out) { *out = x; usleep(x == n ? 100 : 20000); }\n");
        write("work.tutti", R"({"tutti": 1,
            "graph": {"buffers": [{"name": "out", "for": {"s": "[1, 2]"}, "type": "int32", "length": 1, "expected": "s"}],
                      "tasks": [{"for": {"s": "[1, 2]"}, "kernel": "work", "size": {"n": "s"}, "arguments": {"out": "out[s]"}}]},
            "kernels": [{"name": "work", "size": {"n": 7}, "samples": 3,
                         "arguments": [{"name": "n", "type": "int32", "value": "n"},
                                       {"name": "out", "type": "int32", "length": 1, "access": "write"}],
                         "implementations": [{"source": "work.c", "space": "work.lanai", "default": {"x": 0}}]}]})");
    }

    void edit(const std::string& part, const std::string& replacement) const {
        write("work.tutti", replaced(textOf(folder() / "work.tutti"), part, replacement));
    }

    GraphPlan plan() const { return GraphPlan::of(Project::load(folder())); }

    GraphComparison run(const RunRequest& asked = {.devices = "openmp:0"}) {
        return runGraph(plan(), asked, control, {.warning = [this](const Warning& one) { warnings += one.text; }});
    }

    RunControl control;
    std::string warnings;
};

/// An A100's two streams. "wide" fills it twice over from 100 to 300 us, and "thin" runs from 150 to 250 and 400 to
/// 450.
trace::Trace torchTrace() {
    const TemporaryFolder folder;
    saveFile(folder.path() / "trace.json", R"json({"traceEvents": [
        {"ph": "X", "cat": "kernel", "name": "void ns::work<4>(int, float*)", "pid": 0, "tid": 7, "ts": 100, "dur": 200,
         "args": {"grid": [108, 2, 1], "block": [32, 8, 1], "registers per thread": 40, "shared memory": 4096, "blocks per SM": 2}},
        {"ph": "X", "cat": "kernel", "name": "thin", "pid": 0, "tid": 8, "ts": 150, "dur": 100},
        {"ph": "X", "cat": "kernel", "name": "thin", "pid": 0, "tid": 8, "ts": 400, "dur": 50},
        {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": 0, "dur": 10}]})json");
    return trace::readTrace(folder.path() / "trace.json", {});
}

} // namespace

class LoopTest : public QObject {
    Q_OBJECT

private slots:
    void aRunUsesEachSizesWinnerUntilTheSourceChanges() {
        NapGraph graph;
        const std::string source = textOf(graph.folder() / "work.c");
        QVERIFY(graph.run().policies[0].shown.verified == false);
        QCOMPARE(tuneGraph(graph.plan(), {.sweep = {.devices = {"openmp:0"}}}, graph.control).measured(), 6U);
        const GraphComparison tuned = graph.run();
        QVERIFY(tuned.succeeded() && tuned.tunedKernels() == 2);
        QVERIFY(graph.run({.devices = "openmp:0", .untuned = true}).policies[0].shown.verified == false);
        QCOMPARE(graph.warnings, "");

        graph.write("work.lanai", "x = [0, 1]");
        QVERIFY(graph.run().choices.at(1).configuration != "x=2");
        graph.write("work.c", "void work(int n, int* out) { *out = n; }\n");
        QCOMPARE(graph.run().tunedKernels(), 0U);
        CHECK_CONTAINS(graph.warnings, "work has no winner on openmp:0 for its present source");
        QCOMPARE(Story::of(graph.plan().project).steps.size(), 1U);

        tuneGraph(graph.plan(), {.sweep = {.devices = {"openmp:0"}}}, graph.control);
        graph.write("work.c", source);
        graph.write("work.lanai", "x = [0, 1, 2]");
        QVERIFY(graph.run().succeeded());
        graph.edit(R"("value": "n")", R"("value": "3 - n")");
        QCOMPARE(graph.run().tunedKernels(), 0U);
    }

    void aSerialReferenceRunsTheDefaults() {
        NapGraph graph;
        graph.edit(R"(, "expected": "s"}],)", R"(}], "reference": "serial",)");
        QVERIFY(graph.run().succeeded());
        graph.edit(R"("size": {"n": 7})", R"("size": {"n": 1})");
        graph.tune(); // Alone, the kernel has no right answer.
        QVERIFY(graph.run().policies[0].shown.verified == false);
        graph.edit(R"("default": {"x": 0})", R"("default": {"x": 2})");
        tuneGraph(graph.plan(), {.sweep = {.devices = {"openmp:0"}}}, graph.control);
        QVERIFY(graph.run().policies[0].shown.verified == true);
    }

    void eachStepOfATaskHasItsOwnWinnerAndPlace() {
        NapGraph graph;
        graph.edit(R"({"for": {"s": "[1, 2]"}, "kernel": "work", "size": {"n": "s"}, "arguments": {"out": "out[s]"}})",
                   R"({"name": "both", "steps": [{"kernel": "work", "size": {"n": 1}, "arguments": {"out": "out[1]"}},
                                                 {"kernel": "work", "size": {"n": 2}, "arguments": {"out": "out[2]"}}]})");
        tuneGraph(graph.plan(), {.sweep = {.devices = {"openmp:0"}}}, graph.control);
        const GraphComparison runs = graph.run();
        std::string winners;
        runs.policies[0].shown.events.forEach(runs.policies[0].shown.tasks, [&](const RunEvent& event) {
            winners +=
                event.details.find("winner") != std::string::npos ? Json::parse(event.details).value("winner", "") : "";
        });
        QCOMPARE(winners, "x=1x=2");
        const partition::Scenario scenario = scenarioOfTrace(traceOf(runs), trace::allTime, "steps").scenario;
        QCOMPARE(scenario.kernels.at(1).name, "both #2");
        QVERIFY(graph.run({.devices = "openmp:0", .plan = scenario}).succeeded());
        QCOMPARE(graph.warnings, "");
    }

    void tuningSparesThePolicyItsLearning() {
        for (const bool tuned : {false, true}) {
            NapGraph graph;
            if (tuned) {
                tuneGraph(graph.plan(), {.sweep = {.devices = {"openmp:0"}}}, graph.control);
            }
            graph.run({.devices = "openmp:0", .history = graph.folder() / "history.sqlite"});
            QCOMPARE(querySqlite(graph.folder() / "history.sqlite",
                                 "SELECT min(json_array_length(kernel_ns)) > 3 FROM timings WHERE kernel = 'work'"),
                     tuned ? "1" : "0");
        }
    }

    void aPlanPlacesTasksOnParts() {
        if (usableCores() < 2) {
            QSKIP("It needs two cores.");
        }
        NapGraph graph;
        const auto planOf = [](const std::string& first) {
            return parseScenario(
                R"({"gpu": {"calibrated_on": "openmp:0", "compute_units": )" + std::to_string(usableCores()) + R"(},
                "sub_devices": [{"name": "a", "compute_units": 1}, {"name": "b", "compute_units": 1}],
                "kernels": [{"name": ")" +
                    first + R"( s=1", "sub_device": "b", "workgroups": 3, "workgroup_size": 1, "workgroup_us": 10},
                            {"name": ")" +
                    first + R"(", "sub_device": "a", "workgroups": 1, "workgroup_size": 1, "workgroup_us": 20}]})",
                "plan.json");
        };
        const GraphComparison runs = graph.run({.devices = "openmp:0", .plan = planOf("work")});
        const GraphRun& run = runs.policies[0].shown;
        QCOMPARE(runs.devices.at(run.tasks[0].device.value()).id, "openmp:0.1");
        QCOMPARE(runs.devices.at(run.tasks[1].device.value()).id, "openmp:0.0");
        QCOMPARE(runs.plan.value().predicted().count(), 30'000);
        QVERIFY(runs.plan.value().measured(run) >= std::chrono::milliseconds(20));
        CHECK_CONTAINS(errorOf([&] { graph.run({.plan = planOf("other")}); }), "none of its kernels has the name");
    }

    void aPlanThatLeavesADeviceWholeGivesEachQueueAStream() {
        NapGraph graph;
        graph.write("work.cl", "__kernel void work(int n, __global int* out) { *out = n; }");
        graph.edit(R"("source": "work.c", "space": "work.lanai", "default": {"x": 0})",
                   R"("source": "work.cl", "block": [1], "global": [1])");
        const partition::Scenario plan = parseScenario(
            R"({"gpu": {"calibrated_on": "opencl:0", "compute_units": 2}, "policy": "priority", "sub_devices": [{"name": "all", "adaptive": true}],
                "kernels": [{"name": "work s=1", "sub_device": "all", "workgroups": 1, "workgroup_size": 1, "workgroup_us": 10},
                            {"name": "work s=2", "sub_device": "all", "queue": 1, "priority": 1, "workgroups": 1, "workgroup_size": 1, "workgroup_us": 20}]})",
            "plan.json");
        const ScopedVariable two("POCL_MAX_PTHREAD_COUNT", "2");
        const GraphComparison runs = graph.run({.devices = "opencl:0", .plan = plan});
        const GraphRun& run = runs.policies[0].shown;
        QVERIFY(run.verified == true && run.tasksPerDevice(2) == std::vector<std::size_t>({1, 1}));
        QCOMPARE(runs.plan.value().parts.at(1).name, "stream 2");
        QCOMPARE(runs.plan.value().predicted().count(), 20'000);
        QCOMPARE(graph.warnings, "");
    }

    void theCostliestKernelIsFoundInTheProject() {
        const TestProject scratch("x = [1]");
        const Project project = Project::load(scratch.folder());
        const std::vector<HotKernel> whole = hotKernelsOf(torchTrace(), trace::allTime, &project);
        QVERIFY(whole.size() == 2 && whole[0].space == scratch.folder() / "work.lanai" && whole[1].kernel.empty());
        CHECK_CONTAINS(whole[0].sentence(), "at most 200.0 µs, which is 44.4%");
        const HotKernel late = hotKernelsOf(torchTrace(), {290'000, 500'000}, nullptr).at(0);
        QVERIFY(late.name == "thin" && late.mostSaved == 50'000);
    }

    void aTraceBecomesAScenario() {
        const TracedScenario made = scenarioOfTrace(torchTrace(), trace::allTime, "torch");
        const partition::Scenario read = parseScenario(formatScenario(made.scenario), "torch.json");
        const partition::Kernel& wide = read.kernels.at(0);
        CHECK_CONTAINS(read.gpu.name, "A100");
        QVERIFY(wide.workgroups == 216 && wide.workgroupSize == 256 && wide.registers == 40 && wide.localBytes == 4096);
        QVERIFY(wide.work == 100'000 && read.kernels[1].queue != wide.queue && read.kernels[1].arrival == 50'000);
        QVERIFY(read.kernels[1].workgroups == 1 && read.kernels[2].workgroups == 108 &&
                read.kernels[2].name == "thin #2");
        CHECK_CONTAINS(read.description, "For 2 of the 3 kernels, the trace has no grid");
        QCOMPARE(Simulation::of(read, {}).outcome.makespan, 350'000);
        QCOMPARE(scenarioOfTrace(torchTrace(), {120'000, 420'000}, "part").scenario.kernels.size(), 1U);
        CHECK_CONTAINS(errorOf([] { scenarioOfTrace(torchTrace(), {0, 120'000}, "none"); }), "no device's kernel");
    }

    void aTaskArrivesOnceItsInputsCouldBeCopied() {
        const TemporaryFolder folder;
        saveFile(folder.path() / "trace.json", R"json({"traceEvents": [
            {"ph": "X", "cat": "gpu_memcpy", "name": "copy", "pid": 0, "tid": 1, "ts": 0, "dur": 40},
            {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 1, "ts": 40, "dur": 100, "args": {"task": "a"}},
            {"ph": "X", "cat": "gpu_memcpy", "name": "copy", "pid": 0, "tid": 1, "ts": 150, "dur": 30},
            {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 1, "ts": 180, "dur": 10, "args": {"task": "b"}},
            {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 1, "ts": 190, "dur": 10, "args": {"task": "c"}}]})json");
        const auto kernels =
            scenarioOfTrace(trace::readTrace(folder.path() / "trace.json", {}), trace::allTime, "").scenario.kernels;
        QVERIFY(kernels.at(0).arrival == 0 && kernels.at(1).arrival == 30'000 && kernels.at(2).arrival == 0);
    }

    void aSliceHasTheDetailsOfTheVariantThatRan() {
        NapGraph graph;
        graph.edit(R"([{"source": "work.c", "space": "work.lanai", "default": {"x": 0}}])",
                   R"([{"name": "tiled", "source": "work.c", "space": "work.lanai", "default": {"x": 1}},
                       {"name": "tiled2", "source": "work.c", "space": "work.lanai", "default": {"x": 2}}])");
        graph.edit(R"(, "expected": "s")", "");
        graph.edit(R"("value": "n")", R"("value": 2)"); // So that the second is by far the faster.
        const GraphRun run = graph.run({.devices = "openmp:0", .variants = "fastest", .repeats = 9}).policies[0].shown;
        std::set<std::string> pairs;
        run.events.forEach(run.tasks, [&](const RunEvent& event) {
            if (event.details.find("\"default\"") != std::string::npos) {
                pairs.insert(run.tasks.at(event.event.user - 1).variant +
                             Json::parse(event.details).value("default", ""));
            }
        });
        QVERIFY(pairs.contains("tiled2x=2") && !pairs.contains("tiled2x=1"));
    }

    void realTracesKeepTheirKernelsTimes() {
        for (const char* name : {"kineto_alexnet.json.gz", "kineto_multistream.json.gz", "nsys_h100.sqlite"}) {
            const std::optional<Path> file = sharedData(std::string("traces/") + name);
            if (!file) {
                QSKIP("The public test data is absent.");
            }
            const trace::Trace read = trace::readTrace(*file, {});
            const partition::Scenario scenario =
                parseScenario(formatScenario(scenarioOfTrace(read, trace::allTime, name).scenario), "real.json");
            const std::vector<Time> alone = partition::timesAlone(scenario);
            double traced = 0;
            for (const trace::NameStatistics& one : statisticsOf(read)) {
                traced += one.kind == trace::Kind::Kernel ? static_cast<double>(one.total) : 0;
            }
            const double share = std::accumulate(alone.begin(), alone.end(), 0.0) / traced;
            const bool oneOfTwo = scenario.description.find("Only the busiest") != std::string::npos;
            QVERIFY2(share < 1.01 && share > (oneOfTwo ? 0.5 : 0.99), name);
            QVERIFY(scenario.description.find("no grid") == std::string::npos);
            QVERIFY(Simulation::of(scenario, {}).assessment.has_value());
        }
    }
};

QTEST_GUILESS_MAIN(LoopTest)
#include "loop_test.moc"
