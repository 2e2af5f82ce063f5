// Ceilings, the share of the limit, and the explanation of a winner.
#include "device/backends.h"
#include "device/built_in.h"
#include "kernel/ceilings/ceiling_kernels.h"
#include "kernel/ceilings/ceilings_service.h"
#include "support/test_project.h"
#include "tune/explain/causes.h"
#include "tune/explain/explain.h"
#include "tune/explain/next_steps.h"
#include "tune/explain/widening.h"
#include "tune/explain/work.h"
#include "worker/discovery.h"

using namespace tutti;
using namespace tutti::test;
using namespace std::chrono_literals;

namespace {

/// A GPU with 1,000 GB/s of memory, a cache of 32 MB at 4,000 GB/s, 10 TFLOP/s and a launch of 1 µs.
Experiment onRoundGpu(double flops, double bytes, bool cold = false) {
    Experiment experiment{.device = presetDevice("h100")};
    experiment.conditions = {{"timing", {{"flush_cache", cold}}}};
    Roofline& roofline = experiment.roofline.emplace();
    roofline.ceilings.bandwidths = {{4'000'000, 4000}, {32'000'000, 4000}, {45'000'000, 1100}, {400'000'000, 1000}};
    roofline.ceilings.arithmetic = {{"float32", 10'000}, {"float64", 500}};
    roofline.ceilings.tensorCores = {{"float16", 100'000}};
    roofline.ceilings.launch = 1us;
    roofline.flops = {flops, flops > 0 ? WorkSource::Project : WorkSource::Unknown};
    roofline.bytes = {bytes, WorkSource::Project};
    roofline.footprint = bytes;
    roofline.type = "float32";
    return experiment;
}

std::string limitAt(const Experiment& experiment, Nanoseconds time) {
    return ShareOfLimit::of(experiment, {}, time).value().describe();
}

/// A launch that fills the GPU and takes 1 ms, with whatever `change` makes of it.
std::string firstCause(const std::function<void(VariantProfile&)>& change) {
    Experiment experiment = onRoundGpu(0, 2e8);
    experiment.device.limits.vectorBytes = 64;
    FullResult result{.variant = {.grid = {132'000}, .block = {256}}};
    result.timing.median = 1ms;
    result.resources = {.registers = 32, .spillBytes = 0, .sharedBytes = 0};
    result.occupancy = 1;
    VariantProfile profile(result, {}, experiment.device);
    profile.mix = InstructionMix{.widestLoad = 4, .widestStore = 4};
    profile.counts = {.computeBusy = 0.2,
                      .memoryBusy = 0.9,
                      .cycles = 2e8,
                      .activeLanes = 32,
                      .loadRequests = 1e6,
                      .loadSectors = 4e6,
                      .storeRequests = 1e6,
                      .storeSectors = 4e6,
                      .localSectors = 0,
                      .bankConflicts = 1e4,
                      .sharedPasses = 1e6};
    change(profile);
    const std::vector<Cause> causes = causesOf(profile, experiment);
    return causes.empty() ? "" : causes.front().key;
}

/// The first step for a kernel of 1 ms with buffers of 200 MB, whose project gives no work.
std::string firstStep(const Counts& counts) {
    const TestProject project("T = [1]");
    Experiment experiment = onRoundGpu(0, 2e8);
    experiment.roofline->bytes.source = WorkSource::Buffers;
    addCountedWork(*experiment.roofline, {}, counts);
    FullResult result{.variant = {.grid = {132'000}, .block = {256}}};
    result.timing.median = 1ms;
    VariantProfile profile(result, {}, experiment.device);
    profile.counts = counts;
    return nextStepsFor(Project::load(project.folder()), experiment, profile, {}).at(0).key;
}

Json explained(const TestProject& project, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"explain", project.folder(), "--device", "openmp:0", "--json"});
    const Output output = runTutti(more);
    return output.status == 0 ? output.json() : Json(output.errors);
}

} // namespace

class ExplainTest : public QObject {
    Q_OBJECT

    TemporaryFolder measured_;
    ScopedVariable ceilings_{ceilingsVariable, measured_.path()};

private slots:
    void theShareIsThatOfTheNearestCeiling() {
        QCOMPARE(limitAt(onRoundGpu(1e9, 4.1e8), 1ms),
                 "41% of the memory's bandwidth (410.0 of 1,000 GB/s); bound by memory");
        QCOMPARE(limitAt(onRoundGpu(8e9, 1e8), 1ms),
                 "80% of the float32 arithmetic rate (8,000 of 10,000 GFLOP/s); bound by compute");
        QCOMPARE(limitAt(onRoundGpu(0, 1e8), 1ms), "9.1% of the memory's bandwidth (100.0 of 1,100 GB/s); bound by "
                                                   "latency, or by arithmetic that is not counted");
        QCOMPARE(limitAt(onRoundGpu(1e8, 1e8), 1ms),
                 "9.1% of the memory's bandwidth (100.0 of 1,100 GB/s); bound by latency");
        QCOMPARE(limitAt(onRoundGpu(0, 1e3), 2us),
                 "50% of the speed of an empty kernel (which takes 1.000 µs); bound by latency");
        QCOMPARE(limitAt(onRoundGpu(0, 2e7), 10us),
                 "50% of the cache's bandwidth (2,000 of 4,000 GB/s); bound by memory");
        CHECK_CONTAINS(limitAt(onRoundGpu(0, 2e7, true), 40us), "50% of the memory's bandwidth");

        Experiment halves = onRoundGpu(5e10, 1e8);
        halves.roofline->type = "float16";
        halves.roofline->usesTensorCores = true;
        CHECK_CONTAINS(limitAt(halves, 1ms), "50% of the tensor cores' float16 rate");
    }

    void onlyATimeThatNoCacheExplainsIsSuspect() {
        CHECK_CONTAINS(limitAt(onRoundGpu(0, 2e9), 1ms),
                       "200% of the memory's bandwidth (2,000 of 1,000 GB/s), which is suspect");
        CHECK_CONTAINS(limitAt(onRoundGpu(3e10, 1e8), 1ms), "which is suspect");
        CHECK_CONTAINS(limitAt(onRoundGpu(0, 1.05e9), 1ms), "bound by memory");
        // With cold caches, the half that is written can stay in the cache.
        CHECK_CONTAINS(limitAt(onRoundGpu(0, 3e7, true), 20us),
                       "150% of the memory's bandwidth (1,500 of 1,000 GB/s); bound");
    }

    void countersGiveTheWorkThatTheProjectDoesNot() {
        const Counts counts{.computeBusy = 0.3,
                            .memoryBusy = 0.9,
                            .busiestMemoryUnit = "the L2 cache",
                            .memoryBytes = 3e8,
                            .singleFlops = 1e9,
                            .doubleFlops = 0};
        Experiment given = onRoundGpu(0, 2e8);
        addCountedWork(*given.roofline, {}, counts);
        QCOMPARE(given.roofline->describeWork(), "operations from counters, bytes from the project");
        QCOMPARE(limitAt(given, 1ms), "18% of the memory's bandwidth (200.0 of 1,100 GB/s); bound by memory, and "
                                      "busiest in the L2 cache, at 90%");

        Experiment guessed = onRoundGpu(0, 2e8);
        guessed.roofline->bytes.source = WorkSource::Buffers;
        addCountedWork(*guessed.roofline, {}, counts);
        guessed.roofline = rooflineFromJson(toJson(*guessed.roofline));
        QCOMPARE(guessed.roofline->describeWork(), "operations and bytes from counters");
        QCOMPARE(limitAt(guessed, 1ms),
                 "90% of the peak of the L2 cache (but 30% of the memory's bandwidth); bound by memory");
    }

    void eachSymptomNamesItsCause() {
        QCOMPARE(firstCause([](VariantProfile&) {}), "");
        QCOMPARE(firstCause([](VariantProfile& one) { one.counts.loadSectors = 32e6; }), "uncoalesced_access");
        QCOMPARE(firstCause([](VariantProfile& one) {
                     one.counts.loadSectors = 16e6;
                     one.mix->widestLoad = 16;
                 }),
                 "");
        QCOMPARE(firstCause([](VariantProfile& one) { one.counts.bankConflicts = one.counts.sharedPasses = 1e8; }),
                 "bank_conflicts");
        QCOMPARE(firstCause([](VariantProfile& one) {
                     one.result.resources.spillBytes = 200;
                     one.counts = {};
                 }),
                 "spills");
        QCOMPARE(firstCause([](VariantProfile& one) {
                     one.mix = InstructionMix::of(
                         {InstructionSet::X86,
                          {{.text = "vaddps %xmm0, %xmm1, %xmm2", .kind = InstructionKind::Arithmetic, .loops = 1}}});
                 }),
                 "narrow_vectors");
        QCOMPARE(firstCause([](VariantProfile& one) { one.filling->blocks = 20; }), "too_few_blocks");
        QCOMPARE(firstCause([](VariantProfile& one) {
                     one.filling->blocks = 140;
                     one.filling->waves = 140.0 / 132;
                 }),
                 "last_wave");
    }

    void aUnitThatIsBusyWithWasteIsNoLimit() {
        const auto stepAt = [](double compute, double memory, const char* unit, double bytes, double flops) {
            return firstStep({.computeBusy = compute,
                              .memoryBusy = memory,
                              .busiestMemoryUnit = unit,
                              .memoryBytes = bytes,
                              .singleFlops = flops,
                              .doubleFlops = 0});
        };
        QCOMPARE(stepAt(0.25, 0.99, "the L2 cache", 2e8, 1e8), "more_reuse");
        QCOMPARE(stepAt(0.1, 0.9, mainMemoryUnit, 9.2e8, 1e8), "more_reuse");
        QCOMPARE(stepAt(0.95, 0.2, mainMemoryUnit, 2e8, 1e9), "fewer_instructions");
        QCOMPARE(stepAt(0.95, 0.2, mainMemoryUnit, 2e8, 9.6e9), "at_the_limit");
        QCOMPARE(stepAt(0.45, 0.2, mainMemoryUnit, 2e8, 5e9), "more_independent_work");
    }

    void aCpusCeilingsAreMeasuredOnceAndInProportion() {
        const Json first = runTutti({"ceilings", "--device", "openmp:0", "--json"}).json();
        const Ceilings ceilings = ceilingsFromJson(first);
        QVERIFY(ceilings.bandwidthFor(0) > ceilings.memoryBandwidth());
        QCOMPARE(ceilings.arithmetic.size(), 3U);
        QVERIFY(ceilings.tensorCores.empty() && ceilings.launch > 0ns);
        const Ceilings again = ceilingsFromJson(runTutti({"ceilings", "--device", "openmp:0", "--json"}).json());
        QVERIFY(ceilings.disturbed ? again.memoryBandwidth() >= ceilings.memoryBandwidth()
                                   : toJson(again) == toJson(ceilings));
    }

    void theKernelsForGpusCompile_data() {
        QTest::addColumn<int>("tensorTypes");
        QTest::newRow("h100") << 6;
        QTest::newRow("rtx4090") << 6;
        QTest::newRow("a100") << 5;
        QTest::newRow("mi250x") << 4;
    }

    void theKernelsForGpusCompile() {
        const DeviceInfo device = presetDevice(QTest::currentDataTag());
        if (device.isNvidiaGpu() && errorOf([&] { withCompiler(device); }) != "no error") {
            QSKIP("NVRTC is not installed.");
        }
        QTEST(static_cast<int>(tensorCeilingKernels(device).kernels.size()), "tensorTypes");
        for (const CeilingSource& source : {plainCeilingKernels(device), tensorCeilingKernels(device)}) {
            KernelSpec spec{.language = source.language};
            std::ranges::for_each(source.kernels, [&](const CeilingKernel& kernel) { spec.addStep(kernel.function); });
            const CompileResult result = compileBuiltIn(*makeCompiler(device), spec, source.text);
            QVERIFY2(result.binary, result.log.c_str());
            QVERIFY(std::ranges::none_of(result.resources,
                                         [](const KernelResources& used) { return used.spillBytes > 0; }));
        }
    }

    void theHeadlineSaysWhereTheWorkComesFrom() {
        TestProject project("COST = [0]", "usleep(2000);");
        CHECK_CONTAINS(runTutti({"tune", project.folder(), "--device", "openmp:0"}).out,
                       "bytes from the buffers' sizes");
        const Roofline guessed = ResultReader(project.database()).experiments().at(0).roofline.value();
        QCOMPARE(guessed.bytes.amount,
                 8 * toNumber(ResultReader(project.database()).experiments().at(0).size.at(0).value).value());

        project.edit([](Json& kernel) { kernel["flops"] = "1e6"; });
        const Json best = runTutti({"tune", project.folder(), "--device", "openmp:0", "--json"}).json()["best"];
        const double peak =
            ResultReader(project.database()).experiments().at(0).roofline.value().ceilings.arithmetic.at("float32");
        QCOMPARE(best.value("flops_from", ""), "project");
        QVERIFY(best.value("share_of_limit", 0.0) >= 0.999 * best.value("gflop_per_s", 0.0) / peak);
        QVERIFY(best["suspect"] == false);
    }

    // Its repeats take a quarter of a true call, which is too little for the check that every variant gets.
    void aTimeThatBeatsTheLimitIsCheckedAgain() {
        TestProject project("COST = [0]", "static float last; usleep(last == in[0] ? 1000 : 6000); last = in[0];");
        QVERIFY(project.tune().devices.at(0).summary.best.value().timing.median < 3ms);

        project.edit([](Json& kernel) { kernel["flops"] = "1e15"; });
        project.request.sweep.remeasure = true;
        const Summary summary = project.tune().devices.at(0).summary;
        QVERIFY(summary.best.value().timing.median > 5ms);
        CHECK_CONTAINS(summary.notes().at(0), "The winner's time is suspect");
        const Json answer = explained(project);
        QVERIFY(answer["share_of_limit"] == 1 && answer["next_steps"][0]["cause"] == "check_work");
    }

    void explainTunesFirstAndWidensTheSpace() {
        TestProject project(
            "TILE = [1, 2, 4]  # Items.\nMODE = [0, 1]\n@condition\ndef c(TILE):\n    return TILE > 8\n",
            "usleep(16000 / TILE + 8000 * MODE);");
        const Json answer = explained(project, {"--widen"});
        QVERIFY2(answer.is_object(), answer.dump().c_str());
        QCOMPARE(answer.value("bound", ""), "latency");
        QCOMPARE(answer["neighbours"][0]["config"].dump(), R"({"TILE":4,"MODE":1})");
        QCOMPARE(answer["neighbours"][1]["config"].dump(), R"({"TILE":2,"MODE":0})");
        QVERIFY(std::abs(answer["neighbours"][1].value("time_lost", 0.0) - 1) < 0.4);
        CHECK_CONTAINS(answer["next_steps"].dump(), "The best TILE is the largest in the space; widen it with 8.");
        CHECK_CONTAINS(textOf(project.folder() / "work.lanai"), "TILE = [1, 2, 4, 8]  # Items.\nMODE = [0, 1]\n");

        const ResultReader reader(project.database());
        const Experiment experiment = reader.experiments().at(0);
        QVERIFY(Explanation::stored(reader, experiment, Setting::valuesOf("MODE=0 TILE=4")));
        QVERIFY(!Explanation::stored(reader, experiment, Setting::valuesOf("MODE=0 TILE=8")));
    }

    void theMachineCodeTellsArithmeticFromWaiting_data() {
        QTest::addColumn<QString>("turn");
        QTest::addColumn<QString>("bound");
        QTest::newRow("an iterated map") << "const float next = x * x - y * y - 0.1f; y = 2 * x * y + 0.2f; x = next;"
                                         << "compute";
        QTest::newRow("a library's function") << "x += __builtin_cosf(x + in[at]);"
                                              << "compute";
        QTest::newRow("a chase of indices") << "at = links[at];"
                                            << "latency";
        QTest::newRow("a strided sum") << "x += links[turn * 4099 & 0xfffff];"
                                       << "latency";
    }

    void theMachineCodeTellsArithmeticFromWaiting() {
        if (hostDevice().architecture.find("x86") == std::string::npos) {
            QSKIP("Its code is for x86-64.");
        }
        QFETCH(QString, turn);
        const TestProject project("T = [1]", "static int links[1 << 20]; links[n] = n; int at = n / 2;\n"
                                             "float x = in[0] / 8, y = 0;\n"
                                             "for (unsigned turn = 0; turn < 500000; ++turn) {" +
                                                 turn.toStdString() + "}\nvolatile float kept = x + y + at;");
        QTEST(QString::fromStdString(explained(project).value("bound", "")), "bound");
    }

    void aListIsWidenedAsItGoes() {
        const auto widened = [](const std::string& values, const std::string& best) {
            const TestProject project("T = " + values);
            const Project loaded = Project::load(project.folder());
            const Experiment experiment{.kernel = "work", .device = hostDevice(CompilerIs::Optional)};
            if (const auto widening = wideningFor(loaded, experiment, Setting::valuesOf("T=" + best), "T")) {
                widenSpace(loaded, experiment, "T", widening->values);
            }
            return textOf(project.folder() / "work.lanai").substr(4);
        };
        QCOMPARE(widened("[32, 64, 96]", "96"), "[32, 64, 96, 128, 160]");
        QCOMPARE(widened("[16, 8]", "8"), "[2, 4, 8, 16]");
        QCOMPARE(widened("[2, 4]", "2"), "[1, 2, 4]");
        QCOMPARE(widened("range(1, 4)", "3"), "list(range(1, 4)) + [4, 5]");
        QCOMPARE(widened("[1, 2, 4]", "2"), "[1, 2, 4]");
        QCOMPARE(widened("[0, 1, 2]", "2"), "[0, 1, 2]");
        QCOMPARE(widened("['a', 'b']", "b"), "['a', 'b']");
    }

    void scalarCodeIsNamedAsTheCause() {
        TestProject project("FLAGS = ['-fno-tree-vectorize', '-ftree-vectorize']",
                            "for (int turn = 0; turn < 300; ++turn) {\n"
                            "#pragma GCC ivdep\nfor (int i = 0; i < n; ++i) out[i] = (out[i] + 2 * in[i]) / 2;\n"
                            "__asm__ volatile(\"\" ::: \"memory\"); }");
        project.edit([](Json& kernel) {
            kernel["size"]["n"] = 2048;
            kernel["implementations"][0]["options"] = {"${FLAGS}"};
        });
        const Json answer = explained(project);
        QVERIFY2(answer.is_object(), answer.dump().c_str());
        if (hostDevice().architecture.find("x86") == std::string::npos) {
            QSKIP("Its code is for x86-64.");
        }
        QCOMPARE(answer["neighbours"][0].value("cause", ""), "not_vectorised");
        QVERIFY(answer["next_steps"].dump().find("not_vectorised") == std::string::npos);
    }
};

QTEST_GUILESS_MAIN(ExplainTest)
#include "explain_test.moc"
