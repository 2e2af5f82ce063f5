// Scenario files and their edits, fitting, planning, and the threads that run a scenario for real.
#include "device/backends.h"
#include "partition/file/scenario_edits.h"
#include "partition/on_device/contention_fit.h"
#include "partition/on_device/core_pool.h"
#include "partition/on_device/queue_threads.h"
#include "partition/planner.h"
#include "support/scenarios.h"

#include <latch>

using namespace tutti;
using namespace tutti::test;
using partition::Scenario;

namespace {

std::string refusalOf(const std::string& kernels, const std::string& changes = "{}") {
    return errorOf([&] { Simulation::of(scenarioOf(kernels, changes), {}); });
}

const char* const twoFixed =
    R"({"sub_devices": [{"name": "a", "compute_units": 2}, {"name": "b", "compute_units": 2}]})";

std::string withPipe(const char* changes) {
    Json json = Json::parse(changes);
    json["pipes"] = {{{"name", "p"}, {"from", "k0"}, {"to", "k1"}, {"type", "int32"}, {"capacity", 4}, {"packets", 8}}};
    return json.dump();
}

} // namespace

class ScenarioTest : public QObject {
    Q_OBJECT

private slots:
    void aWorkgroupThatFitsNoUnitNamesTheResource() {
        CHECK_CONTAINS(refusalOf(R"({"local_bytes": 32769})"), "32,769 bytes of local memory");
        CHECK_CONTAINS(refusalOf(R"({"registers": 257})"), "needs 257 registers, and may have 256");
        CHECK_CONTAINS(refusalOf(R"({"registers": 200, "workgroup_size": 320})"),
                       "registers hold 4 wavefronts, and it has 5");
        CHECK_CONTAINS(refusalOf(R"({"workgroup_size": 4096})"), "needs 64 wavefront slots");
        QCOMPARE(refusalOf(R"({"local_bytes": 32768, "registers": 256, "workgroup_size": 256})"), "no error");
    }

    void faultsHaveTheirPlace() {
        const auto faultIn = [](const std::string& from, const std::string& to) {
            std::string text =
                "{\"gpu\": {\"preset\": \"HD 7970\"},\n"
                "\"sub_devices\": [{\"name\": \"a\", \"compute_units\": 32}],\n"
                "\"kernels\": [{\"name\": \"k\", \"workgroups\": 1, \"workgroup_size\": 1, \"workgroup_us\": 1,\n"
                "\"sub_device\": \"a\", \"arrival_us\": 0}]}";
            return errorOf(
                [&] { Simulation::of(parseScenario(text.replace(text.find(from), from.size(), to), "s.json"), {}); });
        };
        QCOMPARE(faultIn("32", "32"), "no error");
        QCOMPARE(faultIn("32", "33"),
                 "s.json:2:31: with 'a', the fixed sub-devices need 33 compute units, and the GPU has 32");
        CHECK_CONTAINS(faultIn("a\", \"arr", "zz\", \"arr"), "s.json:4:1: there is no sub-device 'zz'");
        CHECK_CONTAINS(faultIn("arrival_us", "arival_us"),
                       "s.json:4:20: unknown key \"arival_us\"; did you mean 'arrival_us'?");
        CHECK_CONTAINS(faultIn(": 0", ": -1"),
                       "s.json:4:20: \"arrival_us\" must be a time in microseconds that is not negative");
        CHECK_CONTAINS(faultIn("7970", "9000"), "s.json:1:10: unknown GPU preset");
    }

    void whatCannotRunIsRefused() {
        CHECK_CONTAINS(
            refusalOf("{}", R"({"sub_devices": [{"name": "a", "adaptive": true}, {"name": "b", "compute_units": 4}]})"),
            "leaves none");
        CHECK_CONTAINS(refusalOf("{}", R"({"sub_devices": [{"name": "a"}]})"), "needs either");
        CHECK_CONTAINS(refusalOf(R"({"after": "k1"}, {"queue": 0})"), "'k0' waits for 'k1' waits for 'k0'");
        CHECK_CONTAINS(refusalOf(R"({"name": "k"}, {"name": "k"}, {"after": "k"})"), "several kernels are called 'k'");
        CHECK_CONTAINS(refusalOf("{}", R"({"policy": "leftovr"})"), "did you mean 'leftover'");
        CHECK_CONTAINS(refusalOf(R"({"workgroups": 1e9, "repeats": 3})"), "limit of 2,000,000,000 workgroups");
        CHECK_CONTAINS(refusalOf(R"({"workgroups": 1e9, "workgroup_us": 1e9})"), "30 years");
        CHECK_CONTAINS(refusalOf(R"({"workgroup_us": null, "run": {"project": "p"}})"), "calibrate");
    }

    void aPipeNeedsBothEndsResident() {
        CHECK_CONTAINS(refusalOf(R"({}, {"queue": 0})", withPipe("{}")), "they are on one queue");
        CHECK_CONTAINS(refusalOf(R"({}, {"after": "k2"}, {"after": "k0"})", withPipe("{}")),
                       "only after the other has ended");
        CHECK_CONTAINS(refusalOf("{}, {}", withPipe(R"({"gpu": {"compute_units": 1}})")), "which has 1 CU");
        CHECK_CONTAINS(refusalOf(R"({"workgroups": 2}, {})", withPipe(twoFixed)), "leave no room");
        QCOMPARE(refusalOf(R"({}, {"workgroups": 2})", withPipe(twoFixed)), "no error");
        QCOMPARE(refusalOf(R"({"workgroups": 8, "after": "k2"}, {"arrival_us": 1}, {})", withPipe(twoFixed)),
                 "no error");
    }

    void theFirstFormatStillOpens() {
        const Path file = sourcePath("tests/data/scenario_v1.json");
        const Json stored = Json::parse(textOf(file));
        QCOMPARE(nlohmann::json(toJson(parseScenario(textOf(file), file))).dump(), nlohmann::json(stored).dump());
    }

    void anEditChangesOnlyItsOwnText() {
        const std::string text =
            "{ // Mine.\n\"gpu\": {\"preset\": \"h100\"}, \"kernels\": [\n"
            "{\"name\": \"k\", \"workgroups\": 1, \"workgroup_size\": 1, \"workgroup_us\": 1.50}]}";
        const Scenario before = parseScenario(text, "s.json");
        std::string expected = text;
        QCOMPARE(rewriteScenario(text, before, ScenarioList{"kernels"}.withValue(before, 0, "arrival_us", " .5")),
                 expected.insert(text.size() - 3, ", \"arrival_us\": 0.5"));
        const Scenario two =
            parseScenario(rewriteScenario(text, before, ScenarioList{"sub_devices"}.withNewRow(before, {})), "s.json");
        QCOMPARE(std::pair(two.subDevices.size(), two.kernels[0].subDevice), std::pair(std::size_t{2}, std::size_t{0}));
    }

    void commentsSurviveRemovalsAndAdditions() {
        const std::string body = R"(, "workgroups": 1, "workgroup_size": 1, "workgroup_us": 1})";
        const std::string text =
            "{\r\n \"gpu\": {\"preset\": \"h100\"}, // One.\r\n \"policy\": \"fixed\", // Two.\r\n \"kernels\": [\r\n"
            "  /* Three. */ {\"name\": \"a\"" +
            body + ", // Four.\r\n  {\"name\": \"b\"" + body + " // Five.\r\n ]\r\n}";
        const Scenario before = parseScenario(text, "s.json");
        const ScenarioList kernels{"kernels"};
        for (Scenario after :
             {kernels.withoutRow(before, 0), kernels.withoutRow(before, 1), kernels.withNewRow(before, {})}) {
            after.policy = "partitions";
            const std::string changed = rewriteScenario(text, before, after);
            QCOMPARE(formatScenario(parseScenario(changed, "s.json")), formatScenario(after));
            for (const char* comment :
                 {"}, // One.\r\n", "// Two.\r\n", "/* Three. */", "// Four.\r\n", "// Five.\r\n"}) {
                CHECK_CONTAINS(changed, comment);
            }
            QCOMPARE(std::ranges::count(changed, '\r'), std::ranges::count(changed, '\n'));
        }
    }

    void editsKeepReferencesRight() {
        const ScenarioList kernels{"kernels"};
        Scenario scenario = scenarioOf(R"({}, {}, {"after": ["k0", "k1"]})", withPipe(twoFixed));
        const Json renamed = toJson(kernels.withValue(scenario, 1, "name", "12"));
        QVERIFY(renamed["pipes"][0]["to"] == "12" && renamed["kernels"][2]["after"][1] == "12");
        const Json fewer = toJson(kernels.withoutRow(scenario, 0));
        QVERIFY(!fewer.contains("pipes") && fewer["kernels"][1]["after"] == Json{"k1"});
        CHECK_CONTAINS(errorOf([&] { kernels.withValue(scenario, 0, "cu_share", "0,5"); }),
                       "\"cu_share\" must be a share");
        moveBoundary(scenario, 0, 9);
        QVERIFY(scenario.subDevices[0].units == 3 && scenario.subDevices[1].units == 1);
    }

    void aFitFindsWhatMadeTheTimes() {
        // 6,400 workgroups of 1 µs and 40 kB: n CUs take 6,400 / n µs, until 500 GB/s makes it 512 µs.
        std::vector<partition::Timing> timings;
        for (const std::int64_t units : {2, 4, 8, 10, 16, 20, 32}) {
            timings.push_back({units, 3000 + std::max<Time>(6'400'000 / units, 512'000)});
        }
        Scenario scenario =
            scenarioOf(R"({"workgroups": 6400})", R"({"gpu": {"compute_units": 32, "memory_gb_s": 500}})");
        partition::Kernel& kernel = scenario.kernels[0];
        QVERIFY(fitKernel(scenario.gpu, kernel, timings, 3000) < 0.01);
        QVERIFY(std::abs(kernel.work - 1000) < 10 && std::abs(kernel.bytes - 40'000) < 400);
        fitMemory(scenario.gpu, 6400 * 40'000.0, timings);
        QVERIFY(std::abs(scenario.gpu.bytesPerNanosecond - 500) < 10 && scenario.gpu.knee > 10);
        // One that never saturates the memory, but is slowed by 1 + n / 32 on n CUs, wants all of it on 32.
        std::vector<partition::Timing> soft = timings;
        std::ranges::for_each(soft, [](auto& timing) { timing.time = 6'400'000 / timing.units + 200'000; });
        fitKernel(scenario.gpu, kernel, soft);
        QVERIFY(kernel.knee == 1 && std::abs(kernel.bytes / (scenario.gpu.bytesPerNanosecond * 1000 / 32) - 1) < 0.02);
        // Times that show no traffic keep what was declared, unless 10 CUs could not have moved it.
        timings.resize(4);
        for (const auto& [declared, kept] : {std::pair(0.0, 0.0), {40'000, 40'000}, {90'000, 0}}) {
            kernel.bytes = declared;
            fitKernel(scenario.gpu, kernel, timings, 3000);
            QVERIFY(kernel.work == 1000 && kernel.bytes == kept);
        }
    }

    void trafficThatTimesAloneHideIsFoundBesideProbes() {
        // The simulator plays the device. Alone, k0 is never slowed by as much as 1%.
        const Scenario truth = scenarioOf(
            R"({"workgroups": 2880, "workgroup_us": 4, "workgroup_bytes": 30000, "memory_knee": 4,
                "bandwidth_sensitivity": 0.4, "latency_sensitivity": 1.5},
               {"workgroups": 28800, "workgroup_us": 1, "workgroup_bytes": 60000, "bandwidth_sensitivity": 1})",
            R"({"gpu": {"compute_units": 32, "memory_gb_s": 500, "memory_knee": 5}})");
        const partition::Gpu& gpu = truth.gpu;
        std::vector<partition::Timing> alone;
        std::vector<partition::TimingBeside> beside;
        for (const std::int64_t units : {8, 12, 16, 20, 24, 30}) {
            alone.push_back({units, timeAlone(gpu, truth.kernels[0], units)});
            Scenario pair = truth;
            pair.subDevices = {{"own", units}, {"rest", 32 - units}};
            pair.kernels[1].subDevice = 1;
            // Each is timed while the other has far more to do.
            std::array<double, 2> times{};
            for (const std::size_t timed : {0, 1}) {
                Scenario uneven = pair;
                uneven.kernels[1 - timed].workgroups *= timed == 0 ? 5 : 50;
                times[timed] = static_cast<double>(Simulation::of(uneven, {}).assessment->kernels[timed].end);
            }
            beside.push_back({0, units, 32 - units, static_cast<Time>(times[0]),
                              times[1] / static_cast<double>(timeAlone(gpu, truth.kernels[1], 32 - units))});
        }
        partition::Kernel kernel = truth.kernels[0];
        kernel.bytes = 0;
        fitKernel(gpu, kernel, alone);
        QCOMPARE(kernel.bytes, 0.0);
        const std::array probes{partition::ProbeModel{28'800'000, 28'800 * 60'000.0, {0.2, 1, 0}}};
        QVERIFY(fitContention(gpu, kernel, probes, alone, 0, beside) < 0.005);
        for (const auto& [found, right] : {std::pair(static_cast<double>(kernel.work), 4000.0),
                                           {kernel.bytes, 30'000},
                                           {kernel.bandwidthSensitivity, 0.4},
                                           {kernel.latencySensitivity, 1.5}}) {
            QVERIFY2(std::abs(found / right - 1) < 0.03, qPrintable(QString("%1 for %2").arg(found).arg(right)));
        }
    }

    void thePlannerFindsTheBestSplit() {
        const Scenario scenario =
            scenarioOf(R"({"workgroups": 20}, {"workgroups": 30}, {"workgroups": 35, "workgroup_us": 20})",
                       R"({"gpu": {"compute_units": 12}})");
        const auto plans = planPartitions(scenario, {});
        const auto fixed = std::ranges::find(plans, "fixed", &partition::Plan::kind);
        QCOMPARE(fixed->describe(), "a.0 2 CUs, a.1 3 CUs, a.2 7 CUs");
        QCOMPARE(fixed->assessment.makespan, 100'000);
        QVERIFY(std::ranges::is_sorted(plans, {}, [](const auto& plan) { return plan.assessment.makespan; }));
        // Alone they take 20, 30 and 60, so even that split gives slowdowns of 5 and 1.67.
        QVERIFY(planPartitions(scenario, {partition::Goal::Kind::Fairness})[0].assessment.fairness > 0.75);
    }

    void prioritiesAreRecommendedWhereTheyWin() {
        const auto bestBeside = [](const std::string& kernel) {
            const Scenario scenario =
                scenarioOf(kernel + R"(, {"arrival_us": 5, "repeats": 5, "period_us": 170, "deadline_us": 15})");
            return planPartitions(scenario, {partition::Goal::Kind::Deadline, 1},
                                  {partition::Abilities::of("cuda:0")})[0]
                .describe();
        };
        QCOMPARE(bestBeside(R"({"workgroups": 2000, "workgroup_us": 2})"), "k1 first");
        QCOMPARE(bestBeside(R"({"workgroups": 40, "workgroup_us": 100})"), "a.0 3 CUs, a.1 1 CU");
    }

    void aDeadlinePlanFavoursWhatTheKernelAwaits() {
        const Scenario scenario = scenarioOf(
            R"({"workgroups": 400}, {"workgroups": 8, "arrival_us": 10}, {"after": "k1", "deadline_us": 45})");
        const partition::Goal goal{partition::Goal::Kind::Deadline, 2};
        QCOMPARE(planPartitions(scenario, goal)[0].recommendation(goal), "Recommended: k1, k2 first.");
        CHECK_CONTAINS(planPartitions(scenario, goal, {partition::Abilities::of("opencl")})[0].recommendation(goal),
                       "No plan meets");
    }

    void coresAreHandedOverBetweenWorkgroups() {
        // k2 comes when k0 has ended, which needs both cores to be in k1. It must then get one while k1 has work left.
        const Scenario scenario = scenarioOf(
            R"({"sub_device": "b"}, {"workgroups": 50}, {"workgroups": 50, "after": "k0"})",
            R"({"gpu": {"compute_units": 3}, "sub_devices": [{"name": "a", "adaptive": true}, {"name": "b", "compute_units": 1}]})");
        std::latch bothBusy(2);
        std::latch handedOver(1);
        std::array<std::array<int, 50>, 3> times{};
        const PassRecord run = runOnCores(
            *openDevice({.id = "openmp:0", .backend = "openmp"}), scenario, partition::Layout::of(scenario),
            [&](std::int64_t units, const auto& claims) {
                if (claims.size() == 2) {
                    handedOver.count_down();
                }
                return std::vector(claims.size(), units / std::ssize(claims));
            },
            [&](std::size_t kernel, const Kernel::NextWorkgroup& next) {
                for (std::int64_t group = 0; (group = next(0)) >= 0; ++times[kernel][group]) {
                    if (kernel == 1 && group < 2) {
                        bothBusy.count_down();
                    }
                    if (kernel == 0) {
                        bothBusy.wait();
                    } else {
                        handedOver.wait();
                    }
                }
            });
        QCOMPARE(run.handOvers, 1U);
        QVERIFY(run.workgroupsByCore[0][0] == 1 && run.workgroupsByCore[1][2] >= 1 && run.workgroupsByCore[2][0] == 0);
        for (const std::size_t kernel : {1, 2}) {
            QCOMPARE(std::ranges::count(times[kernel], 1), 50);
        }
    }

    void queuesKeepTheOrderAndPassOnFailures() {
        const Scenario scenario = scenarioOf(R"({"arrival_us": 3000, "repeats": 2}, {"queue": 0}, {"after": "k1"})");
        const partition::Layout layout = partition::Layout::of(scenario);
        std::string order;
        KernelStarter launcher{[](std::size_t) {},
                               [&](std::size_t kernel) { return order += std::to_string(kernel), Nanoseconds(1); }};
        QVERIFY(runOnQueues(scenario, layout, launcher)[0][0].start >= 3'000'000);
        QCOMPARE(order, "0012");
        launcher.launch = [](std::size_t kernel) { return kernel == 0 ? throw Error::failure("no") : Nanoseconds(1); };
        QCOMPARE(errorOf([&] { runOnQueues(scenario, layout, launcher); }), "no");
    }
};

QTEST_GUILESS_MAIN(ScenarioTest)
#include "scenario_test.moc"
