// Triton kernels, with the Triton that $TUTTI_PYTHON has. All but the last two tests need no GPU.
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/diagnostics.h"
#include "device/tools.h"
#include "graph/task_arguments.h"
#include "kernel/build/cached_compiler.h"
#include "kernel/kinds/kinds.h"
#include "python/interpreter.h"
#include "support/test_project.h"
#include "tune/export/formats.h"
#include "tune/inspection.h"
#include "worker/discovery.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

const std::string scaleKernel = R"({
    "name": "scale", "size": {"n": 4096},
    "arguments": [{"name": "in", "type": "float32", "length": "2 * n"},
                  {"name": "out", "type": "float32", "length": "n", "access": "write"},
                  {"name": "count", "type": "int64", "value": "n"},
                  {"name": "step", "type": "int32", "value": "step"},
                  {"name": "by", "type": "float64", "value": 0.5}],
    "implementations": [{"source": "scale_kernel.py", "space": "work.lanai", "grid": ["programs"],
                         "default": {"BLOCK": 512, "num_warps": 2}}]
})";

const std::string scaleRest = "\nnum_warps = [2]\nstep = 1\nprograms = (n + BLOCK - 1) // BLOCK";

class ScaleProject : public TestProject {
public:
    ScaleProject() : TestProject("BLOCK = [4, 8, 16, 512]" + scaleRest) {
        std::filesystem::copy(sourcePath("tests/data/triton"), folder());
        edit([](Json& kernel) { kernel = Json::parse(scaleKernel); });
    }

    Output inspect(std::vector<std::string> options = {}) const {
        options.insert(options.begin(), {"inspect", folder(), "--preset", "h100", "--json"});
        return runTutti(options);
    }
};

std::vector<std::string> instructionsIn(const std::string& ptx) {
    static const Pattern instruction(R"((?m)^\s+[@a-z][^/\n]*;)");
    std::vector<std::string> found;
    instruction.replace(ptx, [&](const Pattern::Match& match) { return found.emplace_back(match[0]); });
    return found;
}

/// It runs nothing, and writes down each launch.
class RecordingDevice : public Device, Queue, Kernel {
public:
    std::unique_ptr<Buffer> allocate(std::size_t /*bytes*/) override { return std::make_unique<Buffer>(); }
    std::unique_ptr<Module> load(const Binary& /*binary*/) override { return std::make_unique<OneKernel>(kernel()); }
    Queue& queue() override { return *this; }
    std::unique_ptr<Queue> openQueue() override { return nullptr; }
    bool usable() override { return true; }
    std::unique_ptr<Division> divide(std::span<const std::int64_t> /*counts*/) override { throw Stopped(); }
    std::uintptr_t addressOf(const BufferRange& range) override { return range.size; }

    Bytes encode(const TensorMap& map, std::uintptr_t /*address*/) override {
        maps.push_back(map);
        return Bytes(TensorMap::bytes);
    }

    std::vector<KernelCall> calls;
    std::vector<TensorMap> maps;

private:
    struct OneKernel : Module {
        explicit OneKernel(Kernel& kernel) : only(kernel) {}
        Kernel& kernel(std::size_t /*entry*/) override { return only; }
        Kernel& only;
    };

    Kernel& kernel() { return *this; }
    QueueEvent write(const BufferRange& /*to*/, const std::byte* /*from*/) override { return QueueEvent(); }
    QueueEvent read(const BufferRange& /*from*/, std::byte* /*to*/) override { return QueueEvent(); }
    QueueEvent fill(const BufferRange& /*range*/, std::byte /*value*/) override { return QueueEvent(); }
    QueueEvent copy(const BufferRange& /*to*/, const BufferRange& /*from*/) override { return QueueEvent(); }

    QueueEvent launch(std::span<const KernelCall> made) override {
        append(calls, made);
        return QueueEvent();
    }
};

/// Compiles the default for a preset, and launches it. A buffer is as long as its spec says.
void launchOn(RecordingDevice& device, const Path& folder, const std::vector<Setting>& settings = {},
              const std::function<void(KernelSpec&)>& change = {}) {
    const Project project = Project::load(folder);
    const RunControl control;
    const Inspection inspection(project, {}, presetDevice("h100"), std::nullopt, settings, {}, control);
    KernelSpec spec = inspection.task().variant(inspection.configuration());
    if (change) {
        change(spec);
    }
    const Compiled compiled =
        CachedCompiler({project.folder()}).compile({presetDevice("h100"), spec, inspection.task().kernel.files});
    if (!compiled.binary) {
        throw Error::badInput(compiled.log);
    }
    const auto arguments = listOf(spec.arguments, [](const ArgumentSpec& one) {
        return one.isBuffer() ? Argument(BufferRange{.size = one.bytes()}) : argumentOf(one.value);
    });
    loadVariant({spec, *compiled.binary}, device)->enqueue(device.queue(), arguments, std::nullopt);
}

template <typename Number>
bool holds(const Argument& argument, Number number) {
    return std::get<Bytes>(argument) == std::get<Bytes>(scalarArgument(number));
}

bool hasGpu() {
    return !discoverDevices({}, {"cuda"}, CompilerIs::Optional).devices.empty();
}

} // namespace

class TritonTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (errorOf(python::tritonCompiler) != "no error") {
            QSKIP("Triton is not installed.");
        }
    }

    void theCodeIsWhatTritonCompilesForThatSignature() {
        const ScaleProject project;
        const ScopedVariable cache("TRITON_CACHE_DIR", project.folder() / "triton");
        const auto ours = instructionsIn(project.inspect({"--assembly"}).json()["assembly"]);
        QVERIFY(ours.size() > 10);
        QCOMPARE(ours,
                 instructionsIn(outputOf({{python::interpreter(), "-B", project.folder() / "scale_by_hand.py"}})));
        for (const char* other : {"n=4097", "step=2"}) {
            QVERIFY(instructionsIn(project.inspect({"--assembly", "--set", other}).json()["assembly"]) != ours);
        }
    }

    void theExamplesCompileForBothVendors() {
        const TestProject scratch("");
        for (const char* example : {"projects/triton_matmul", "projects/triton_attention"}) {
            for (const auto& [preset, threads] : {std::pair("h100", 128), {"rtx4090", 128}, {"mi300x", 256}}) {
                const Output output = runTutti({"inspect", sourcePath(example), "--preset", preset, "--json"});
                QCOMPARE(output.errors, "");
                const Json json = output.json();
                QVERIFY2(json["status"] == "ok" && json["variant"]["block"] == Json::array({threads}),
                         output.out.c_str());
                QVERIFY(json["registers"] > 16 && json["shared_bytes"] > 4096 && json["occupancy"] > 0);
            }
        }
    }

    void theLaunchPassesWhatTheJitWould() {
        const ScaleProject project;
        RecordingDevice device;
        launchOn(device, project.folder());
        const KernelCall call = device.calls.at(0);
        QCOMPARE(call.launch.describe(), "grid 8, block 64");
        QCOMPARE(call.arguments.size(), 6U); // A step of 1 is a constant, and two pointers to scratch come last.
        QCOMPARE(std::get<BufferRange>(call.arguments[1]).size, 4096U * 4);
        QVERIFY(holds(call.arguments[2], 4096) && holds(call.arguments[3], 0.5F) && holds(call.arguments[5], 0L));

        launchOn(device, project.folder(), {{"step", "2"}, {"n", "2 ** 31"}});
        QVERIFY(holds(device.calls.at(1).arguments[2], 1L << 31) && holds(device.calls[1].arguments[3], 2));
    }

    void descriptorsBecomeTensorMapsAndProgramsClusters() {
        const TestProject project("");
        RecordingDevice device;
        launchOn(device, sourcePath("projects/triton_attention"));
        QCOMPARE(device.maps.size(), 4U);
        QCOMPARE(device.maps[1].box, (std::vector<std::size_t>{32, 64}));
        QCOMPARE(device.maps[1].swizzle, 128U); // A row of 64 halves.
        QVERIFY(holds(device.calls.at(0).arguments[1], 4 * 16 * 2048) && holds(device.calls[0].arguments[3], 64L));

        launchOn(device, sourcePath("projects/triton_matmul"), {{"TILE_M", "128"}}, [](KernelSpec& spec) {
            spec.defines.push_back({"num_ctas", 2L});
        });
        QCOMPARE(device.calls.at(1).launch.blocksPerCluster(), 2U);
        QCOMPARE(device.calls[1].launch.grid[0] % 4096, 0U);
    }

    void aGraphsTasksMayPassOtherNumbers() {
        const ScaleProject project;
        const auto planFor = [&](const Json& arguments) {
            Json file = Json::parse(textOf(project.folder() / "work.tutti"));
            const auto buffer = [](const char* name) {
                return Json{{"name", name}, {"type", "float32"}, {"length", 9000}};
            };
            file["graph"] = {
                {"buffers", {buffer("in"), buffer("out")}},
                {"tasks", Json::array({{{"for", {{"t", {1, 2}}}}, {"kernel", "scale"}, {"arguments", arguments}}})}};
            return GraphPlan::of(Project::parse(dumpJson(file), project.folder() / "work.tutti"));
        };
        RecordingDevice device;
        launchOn(device, project.folder(), {}, [&](KernelSpec& spec) {
            noteWhatTasksPass(spec, planFor({{"step", "t"}, {"in", "in + t"}}), 0);
            QCOMPARE(spec.arguments[0].multipleOf, 4U);
        });
        QCOMPARE(device.calls.at(0).arguments.size(), 7U); // The step is passed, though the kernel's own is 1.
        const auto differ = [&](KernelSpec& spec) { noteWhatTasksPass(spec, planFor({{"count", "1024 * t"}}), 0); };
        CHECK_CONTAINS(errorOf([&] { launchOn(device, project.folder(), {}, differ); }), "a heuristic reads it");
    }

    void aCrashAHangOrAnErrorCostsOneVariant() {
        const ScaleProject project;
        const Output staged = runTutti({"stage", project.folder(), "--for", "h100", "-o", project.folder() / "staged",
                                        "-j", "1", "--compile-timeout", "10", "--json"});
        QVERIFY2(staged.json()["compiled"] == 4 && staged.json()["failed"] == 3, staged.out.c_str());
        CHECK_CONTAINS(project.inspect({"-c", "BLOCK=8"}).json()["log"], "Python was ended by signal 6");
    }

    void anErrorLeadsToItsLine() {
        const ScaleProject project;
        const auto firstError = [&](const std::vector<std::string>& options) {
            return errorsInLog(project.inspect(options).json()["log"], project.folder()).at(0).diagnostic();
        };
        CHECK_CONTAINS(firstError({"-c", "BLOCK=4"}),
                       "scale_kernel.py:23:5: error: a static_assert is false. too small");
        QCOMPARE(project.inspect().status, 0);
        const std::string helper = textOf(project.folder() / "scale_helper.py");
        project.write("scale_helper.py", replaced(helper, "* by", "* bz"));
        CHECK_CONTAINS(firstError({}), "scale_helper.py:6:20: error: NameError");
        project.write("scale_helper.py", helper + "int('x')");
        CHECK_CONTAINS(firstError({}), "scale_helper.py:7: error: ValueError");
        project.write("scale_helper.py", helper);
        project.write("work.lanai", "BLOK = [512]\nBLOCK = 512" + scaleRest);
        CHECK_CONTAINS(project.inspect().errors, "did you mean 'BLOK'");
    }

    void tooMuchSharedMemoryIsAFailure() {
        const TestProject scratch("");
        const Json json = runTutti({"inspect", sourcePath("projects/triton_matmul"), "--preset", "rtx4090", "--json",
                                    "-c", "TILE_K=256 num_stages=4"})
                              .json();
        QCOMPARE(json["status"].get<std::string>(), "runtime_error");
        CHECK_CONTAINS(json["log"], "196,608 bytes of shared memory, and NVIDIA");
    }

    void initFollowsTheScriptsLaunch() {
        const ScaleProject project;
        const Path folder = project.folder() / "made";
        const Output output =
            runTutti({"init", project.folder() / "row_script.py", "--preset", "h100", "-o", folder, "--json"});
        CHECK_CONTAINS(output.errors, "imports row_script.py, which runs its code");
        QCOMPARE(output.json()["trial"]["outcome"].get<std::string>(), "compiled");
        const Project made = Project::load(folder);
        const RunControl control;
        const Inspection inspection(made, {}, presetDevice("h100"), std::nullopt, {{"columns", "700"}, {"tokens", "5"}},
                                    {}, control);
        const TuningTask& task = inspection.task();
        const KernelSpec spec = task.variant(inspection.configuration());
        QCOMPARE(shellLine(spec.compilerArguments()),
                 shellLine({"BLOCK=128", "ACTIVATION=\"none\"", "num_stages=3", "num_warps=2"}));
        QCOMPARE(spec.describeLaunch(), "grid 20x6");
        const auto buffers =
            listOf(thoseWhere(spec.arguments, std::mem_fn(&ArgumentSpec::isBuffer)), [](const auto& one) {
                return fmt::format("{} {} {}{}", traitsOf(one.type).name, one.length, one.isInput() ? "r" : "",
                                   one.isOutput() ? "w" : "");
            });
        QCOMPARE(join(buffers, ", "), "bfloat16 14000 r, float32 700 r, bfloat16 14000 w, float32 20 rw");
        QCOMPARE(toText(task.tryFirst.at(0)), "BLOCK=256 num_warps=4 num_stages=3");
        CHECK_CONTAINS(textOf(folder / "weigh_rows.lanai"), "BLOCK = [64, 128, 256, 512]");
    }

    void initGuessesALaunchThatTheFileLacks() {
        const TestProject project("");
        QCOMPARE(runTutti({"init", sourcePath("projects/triton_matmul/matmul.py"), "--preset", "mi300x", "-D", "K=96",
                           "-D", "A=bfloat16", "-D", "B=bfloat16", "-o", project.folder() / "made"})
                     .status,
                 0);
        const Json kernel = Json::parse(textOf(project.folder() / "made/matmul.tutti"))["kernels"][0];
        QCOMPARE(dumpJson({kernel["size"]["K"], kernel["arguments"][1], kernel["implementations"][0]["grid"]}),
                 R"x([96,{"name":"B","type":"bfloat16","shape":["K","N"]},["cdiv(M, TILE_M) * cdiv(N, TILE_N)"]])x");
        project.write("plain.py", "import triton\ndef f(): pass");
        CHECK_CONTAINS(runTutti({"init", project.folder() / "plain.py"}).errors, "it has no @triton.jit");
    }

    void exportedConfigsNeedOnlyTriton() {
        const TestProject project("");
        const auto winnerAt = [](std::int64_t size, const std::string& block) {
            Winner winner{.experiment = Experiment{.kernel = "my kernel", .size = {{"in", size}}}};
            winner.experiment.conditions = {{"language", "triton"}, {"tuned", {"BLOCK", "KIND"}}};
            winner.result.variant.flags = {"WIDTH=64", block, "KIND=\"tl.float16\"", "num_warps=8", "maxnreg=0"};
            return winner;
        };
        project.write("tuned.py",
                      formatWinners({{{winnerAt(1, "BLOCK=32"), winnerAt(2, "BLOCK=64")}}}, exportFormatOf("x.py")));
        project.write("use.py", "from tuned import *\nc = my_kernel_config(2)\n"
                                "print(c.kwargs, c.num_warps, c.maxnreg, my_kernel_config(3), len(my_kernel_configs))");
        QCOMPARE(trimmed(outputOf({{python::interpreter(), "-B", project.folder() / "use.py"}})),
                 "{'BLOCK': 64, 'KIND': triton.language.float16} 8 None None 2");
        QVERIFY(!wouldReplaceOthersCode(project.folder() / "tuned.py", ExportFormat::Triton));
        QVERIFY(wouldReplaceOthersCode(project.folder() / "use.py", ExportFormat::Triton));
    }

    void thePackageWritesDownLiveKernels() {
        const Finished finished =
            runToEnd({{python::interpreter(), "-B", sourcePath("tests/app/python/live_kernels.py")},
                      {{"PYTHONPATH", sourcePath("app/python")}}});
        QVERIFY2(finished.exit.succeeded(), finished.output.c_str());
    }

    void theExamplesAreRightOnAGpu() {
        if (!hasGpu()) {
            QSKIP("There is no GPU.");
        }
        const TestProject scratch("");
        for (const char* example : {"projects/triton_matmul", "projects/triton_attention"}) {
            const Json json =
                runTutti({"tune", sourcePath(example), "--db", scratch.database(), "--budget", "6", "--json"}).json();
            QVERIFY(json["best"]["verified"] == true && json["counts"]["wrong_result"] == 0);
        }
    }

    void theDecoratorWorksOnAGpu() {
        if (!hasGpu()) {
            QSKIP("There is no GPU.");
        }
        const Finished finished =
            runToEnd({{python::interpreter(), "-B", sourcePath("tests/app/python/decorator_on_gpu.py")},
                      {{"PYTHONPATH", sourcePath("app/python")}}});
        QVERIFY2(finished.exit.succeeded(), finished.output.c_str());
    }
};

QTEST_GUILESS_MAIN(TritonTest)
#include "triton_test.moc"
