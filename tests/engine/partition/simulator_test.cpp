// The simulator against hand calculations, against a naive second one, and against its invariants.
#include "core/random.h"
#include "engine/partition/naive_simulator.h"
#include "support/scenarios.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

Simulation simulated(const partition::Scenario& scenario) {
    return Simulation::of(scenario, {.historyLimit = 1'000'000});
}

/// "0-20 10-30": each kernel's start and end in microseconds, or else the deadlock.
std::string spansOf(const std::string& kernels, const std::string& changes = "{}") {
    const Simulation simulation = simulated(scenarioOf(kernels, changes));
    std::string text = simulation.outcome.deadlock;
    for (const auto& kernel : simulation.assessment.value_or(partition::Assessment()).kernels) {
        text += fmt::format("{}{:g}-{:g}", text.empty() ? "" : " ", kernel.start / 1e3, kernel.end / 1e3);
    }
    return text;
}

/// Few distinct times, so that many things happen at one instant.
partition::Scenario randomScenario(std::uint64_t seed, int& mostPerUnit) {
    Random random(seed);
    const auto pick = [&](std::initializer_list<double> values) { return values.begin()[random.below(values.size())]; };
    const bool plain = seed % 2 == 0; // Only the keys that every scenario may have.
    Json subDevices = Json::array();
    std::size_t units = 1 + random.below(5);
    for (std::size_t count = 1 + random.below(3); subDevices.size() < count;) {
        const std::size_t own = random.below(2) * (1 + random.below(3));
        subDevices.push_back({{"name", std::to_string(subDevices.size())},
                              {own > 0 ? "compute_units" : "adaptive", own > 0 ? Json(own) : Json(true)}});
        units += own;
    }
    mostPerUnit = static_cast<int>(pick({0, 0, 1, 3}));
    Json json{{"gpu", {{"preset", "hd7970"}, {"compute_units", units}}},
              {"workgroup_scheduling", random.below(2) == 0 ? "latency" : "occupancy"},
              {"sub_devices", subDevices}};
    if (mostPerUnit > 0) {
        json["gpu"]["max_workgroups_per_cu"] = mostPerUnit;
    }
    for (std::size_t number = 0, count = 1 + random.below(6); number < count; ++number) {
        Json kernel{{"name", std::to_string(number)},
                    {"sub_device", std::to_string(random.below(subDevices.size()))},
                    {"queue", random.below(3)},
                    {"arrival_us", pick({0, 0, 5, 10, 12.5, 40})},
                    {"workgroups", 1 + random.below(50)},
                    {"workgroup_size", pick({32, 64, 100, 256, 512})},
                    {"registers", pick({8, 25, 48, 84, 128})},
                    {"local_bytes", pick({0, 0, 1000, 16384, 30000})},
                    {"workgroup_us", pick({2.5, 5, 10, 7.001})},
                    {"cu_share", pick({1, 0.5, 0.25, 0.1, 0.3})}};
        if (!plain) {
            kernel.update({{"repeats", pick({1, 1, 3})},
                           {"period_us", pick({0, 30})},
                           {"priority", random.below(3)},
                           {"workgroup_bytes", pick({0, 300, 20000, 50000})}});
            kernel["after"] =
                number > 0 && random.below(3) == 0 ? Json{std::to_string(random.below(number))} : Json::array();
        }
        json["kernels"].push_back(kernel);
    }
    if (!plain) {
        json["policy"] = std::array{"partitions", "leftover", "priority"}[random.below(3)];
        json["gpu"].update({{"launch_us", pick({0, 2.5})}, {"memory_gb_s", pick({7, 1e6})}});
    }
    if (seed % 8 == 3 || seed % 8 == 5) {
        json["gpu"].update(
            {{"cold_launch_us", pick({0, 3, 300})}, {"launch_jitter_us", 700}, {"loaded_launch_us", pick({0, 4})}});
        json["kernels"][0].update(
            {{"repeats", 10}, {"period_us", pick({0, 900, 9000})}, {"workgroups", 1 + random.below(5)}});
    }
    if (seed % 8 == 5 || seed % 8 == 7) {
        json["gpu"].update({{"memory_gb_s", pick({7, 40})}, {"memory_knee", pick({2, 5})}});
        for (Json& kernel : json["kernels"]) {
            kernel.update({{"bandwidth_sensitivity", pick({0.01, 0.4, 1})},
                           {"latency_sensitivity", pick({0, 0.5, 3})},
                           {"memory_knee", pick({1, 2.5, 20})}});
        }
    }
    return parseScenario(json.dump(), "random.json");
}

std::string brokenInvariant(const Simulation& simulation) {
    const partition::Scenario& scenario = simulation.scenario;
    std::vector<std::int64_t> counts(scenario.kernels.size());
    for (std::size_t unit = 0; unit < simulation.history->stays.size(); ++unit) {
        for (const partition::Stay& stay : simulation.history->stays[unit]) {
            const partition::Domain& domain = simulation.layout.domains[simulation.layout.kernels[stay.kernel].domain];
            counts[stay.kernel] += stay.count;
            if (unit < domain.first || unit >= domain.first + domain.count ||
                stay.start < scenario.kernels[stay.kernel].arrival) {
                return "a workgroup ran outside its sub-device, or too early";
            }
        }
        for (const partition::Phase& phase : simulation.history->phases[unit]) {
            std::array<std::int64_t, 3> used{};
            for (const partition::Resident& resident : phase.residents) {
                const partition::Kernel& kernel = scenario.kernels[resident.kernel];
                const std::int64_t waves = resident.count * ((kernel.workgroupSize + 63) / 64);
                used = {used[0] + waves, used[1] + 64 * waves * kernel.registers,
                        used[2] + resident.count * kernel.localBytes};
            }
            if (used[0] > 40 || used[1] > 65'536 || used[2] > 65'536 ||
                (phase.owner != partition::nobody && phase.residents.size() > 1)) {
                return "a CU is over its limits";
            }
        }
    }
    for (std::size_t kernel = 0; kernel < counts.size(); ++kernel) {
        if (counts[kernel] != scenario.kernels[kernel].workgroups * scenario.kernels[kernel].repeats) {
            return "a kernel starved, or a workgroup ran twice";
        }
    }
    return {};
}

std::string pipeBetween(int capacity, int packets, const std::string& more = "") {
    return fmt::format(
        R"({{"pipes": [{{"name": "p", "from": "k0", "to": "k1", "type": "int32", "capacity": {}, "packets": {}}}{}]}})",
        capacity, packets, more);
}

const std::uint64_t randomScenarios = std::stoul(environmentVariable("TUTTI_RANDOM_SCENARIOS").value_or("200"));

} // namespace

class SimulatorTest : public QObject {
    Q_OBJECT

private slots:
    void anIdleFixedSubDeviceKeepsItsUnits() {
        // 64 workgroups on 6 CUs are 11 waves. They fill 640 of 8 × 110 µs.
        const Simulation simulation = simulated(scenarioOf(
            R"({"sub_device": "b", "workgroups": 64, "workgroup_size": 256, "cu_share": 0.25})",
            R"({"gpu": {"compute_units": 8}, "sub_devices": [{"name": "a", "compute_units": 2}, {"name": "b", "adaptive": true}]})"));
        QCOMPARE(simulation.outcome.makespan, 110'000);
        QCOMPARE(simulation.outcome.utilization, 640.0 / 880);
    }

    void aUnitIsHandedOverOnlyWhenItIsEmpty() {
        // At 5, the two spare CUs go 1.5 : 0.5, and the tie goes to the first: 3 and 1. CU 3 is blocked until 10.
        // k0 runs 4 + 3 + 3 + 2 and ends at 40. k1 runs one at 10, 20 and 30, and its last at 40.
        const std::string kernels = R"({"workgroups": 12}, {"workgroups": 4, "arrival_us": 5})";
        QCOMPARE(spansOf(kernels), "0-40 10-50");
        const Simulation simulation = simulated(scenarioOf(kernels));
        QCOMPARE(simulation.outcome.handOvers, 1U);
        QCOMPARE(simulation.outcome.blocked, 5'000);
        QVERIFY(simulation.history->phases[3][1].blocked());
        // Alone they take 30 and 10.
        QCOMPARE(simulation.assessment->kernels[1].slowdown, 4.5);
        QCOMPARE(simulation.assessment->fairness, 40.0 / 30 / 4.5);
        QCOMPARE(simulation.history->allocation(simulation.scenario, simulation.layout)[1],
                 (partition::Steps{{5'000, 1}, {40'000, 4}, {50'000, 0}}));
    }

    void kernelsBeyondThePoolWait() {
        QCOMPARE(spansOf("{}, {}, {}", R"({"gpu": {"compute_units": 2}})"), "0-10 0-10 10-20");
    }

    void aQueueGoesInFileOrder() { QCOMPARE(spansOf(R"({"arrival_us": 7}, {"queue": 0})"), "7-17 17-27"); }

    void sharesSlowAUnitDown() {
        const std::string kernel = R"({"workgroups": 6, "cu_share": 0.5})";
        QCOMPARE(spansOf(kernel, R"({"gpu": {"max_workgroups_per_cu": 8}})"), "0-10");
        QCOMPARE(spansOf(kernel, R"({"gpu": {"max_workgroups_per_cu": 8}, "workgroup_scheduling": "occupancy"})"),
                 "0-30");
        // From 4 they share a CU, so k0's last 6 µs take 12, and k1 then has 4 left.
        QCOMPARE(
            spansOf(R"({}, {"arrival_us": 4})",
                    R"({"gpu": {"max_workgroups_per_cu": 2}, "sub_devices": [{"name": "a", "compute_units": 1}]})"),
            "0-16 4-20");
    }

    void policiesDiffer() {
        const std::string kernels = R"({"workgroups": 16}, {"workgroups": 2, "arrival_us": 5, "deadline_us": 20})";
        QCOMPARE(spansOf(kernels, R"({"policy": "leftover"})"), "0-40 40-50");
        QCOMPARE(spansOf(kernels, R"({"policy": "Priority"})"), "0-50 10-20");
        QCOMPARE(spansOf(kernels, R"({"policy": "fixed"})"), "0-80 5-15");
    }

    void launchesDependenciesAndPeriods() {
        QCOMPARE(spansOf(R"({}, {"after": "k0", "launch_us": 1})", R"({"gpu": {"launch_us": 3}})"), "3-13 14-24");
        QCOMPARE(spansOf(R"({"repeats": 3, "period_us": 50}, {"after": "k0", "repeats": 3}, {"after": "k0"})"),
                 "0-110 10-120 110-120");
        // Arrivals at 0, 6, 12 and 18 end at 10, 20, 30 and 40.
        const auto verdict =
            simulated(scenarioOf(R"({"repeats": 4, "period_us": 6, "deadline_us": 14})")).assessment->kernels[0];
        QCOMPARE(std::tuple(verdict.medianLatency, verdict.latency95, verdict.missedDeadlines),
                 std::tuple(14'000, 22'000, 2U));
    }

    void memoryIsShared() {
        // Each CU wants 10 GB/s, and four get 20.
        const std::string heavy = R"({"workgroups": 2, "workgroup_bytes": 100000})";
        QCOMPARE(spansOf(heavy, R"({"gpu": {"memory_gb_s": 20}})"), "0-10");
        QCOMPARE(spansOf(heavy + "," + heavy, R"({"gpu": {"memory_gb_s": 20}})"), "0-20 0-20");
        // One that wants 2 gets it, and leaves 18 of the 30 wanted. So at 10 the others have 4 µs left, at 1.5 times.
        QCOMPARE(spansOf(R"({"workgroups": 3, "workgroup_bytes": 100000}, {"workgroup_bytes": 20000})",
                         R"({"gpu": {"memory_gb_s": 20}})"),
                 "0-16 0-10");
        // At the bandwidth itself, a knee of 1 delivers half.
        QCOMPARE(spansOf(heavy, R"({"gpu": {"memory_gb_s": 20, "memory_knee": 1}})"), "0-20");
        // The two want 40 of 30. Under a knee of 2 that is 5/3 times slower, and under a hard limit 4/3.
        const Simulation soft =
            simulated(scenarioOf(R"({"workgroups": 600, "workgroup_bytes": 100000, "memory_knee": 2},
                                                        {"workgroups": 600, "workgroup_bytes": 100000})",
                                 R"({"gpu": {"memory_gb_s": 30}})"));
        QCOMPARE(std::pair(soft.history->stays[0][0].end, soft.history->stays[3][0].end), std::pair(16'667L, 13'333L));
    }

    void aFullPipeHoldsItsWriterBack() {
        // The writer makes a packet each 1 µs, and the reader takes one at 1, 6, 11 and 16. The third is written at 6,
        // and the fourth, which is ready at 7, at 11.
        const std::string kernels = R"({"workgroup_us": 4, "steps": 4}, {"workgroup_us": 20, "steps": 4})";
        QCOMPARE(spansOf(kernels, pipeBetween(1, 4)), "0-11 0-21");
        QCOMPARE(spansOf(kernels, pipeBetween(3, 4)), "0-4 0-21");
        const partition::PipeOutcome pipe = simulated(scenarioOf(kernels, pipeBetween(1, 4))).outcome.pipes[0];
        QCOMPARE(std::tuple(pipe.writersStalled, pipe.readersStalled, pipe.highestFill), std::tuple(7'000, 1'000, 1));
        QCOMPARE(pipe.meanFill, 14.0 / 21);
        QCOMPARE(spansOf("{}, {}", pipeBetween(1, 2'000'000'000)), "0-10 0-20");
    }

    void sensitivitiesDecideWhoGivesWay() {
        // Each would move all of the bandwidth. Under a load of 3 they are slowed 3 and 1.5 times, and then move it all
        // between them. When k1 has ended at 15, k0 has half of its work left, and the memory to itself.
        const std::string memory = R"({"gpu": {"memory_gb_s": 1}})";
        QCOMPARE(spansOf(R"({"workgroup_bytes": 10000, "bandwidth_sensitivity": 1},
                            {"workgroup_bytes": 10000, "bandwidth_sensitivity": 0.5})",
                         memory),
                 "0-20 0-15");
        // k0 keeps the memory saturated under a load of about 2, so k1 is slowed 0.001 * 2 + 3 times.
        QCOMPARE(spansOf(R"({"workgroup_us": 100, "workgroup_bytes": 200000, "bandwidth_sensitivity": 1},
                            {"workgroup_bytes": 0.001, "bandwidth_sensitivity": 0.001, "latency_sensitivity": 3})",
                         memory),
                 "0-200 0-30.02");
    }

    void aLaunchTakesLongerWhenColdOrUnderLoad() {
        const std::string costs = R"({"gpu": {"memory_gb_s": 1, "launch_us": 5, "cold_launch_us": 12,
                                              "launch_jitter_us": 30, "loaded_launch_us": 20}})";
        QCOMPARE(spansOf("{}", costs), "5-15");
        // k1 follows k0 at once, and k2 after half of the time in which a queue cools.
        QCOMPARE(spansOf(R"({}, {"queue": 0}, {"queue": 0, "arrival_us": 1542}, {})", costs),
                 "17-27 32-42 1553-1563 17-27");
        QCOMPARE(spansOf(R"({"workgroup_us": 100, "workgroup_bytes": 200000}, {"arrival_us": 50})", costs),
                 "17-217 87-97");
        const partition::KernelVerdict periodic =
            simulated(scenarioOf(R"({"repeats": 40, "period_us": 4000}, {})", costs)).assessment->kernels[0];
        QCOMPARE(periodic.medianLatency, 27'000);
        QCOMPARE(periodic.latency95, 57'000);
    }

    void aDeadlockSaysWhoWaitsForWhom() {
        QCOMPARE(
            spansOf(
                R"({}, {}, {"after": "k1"})",
                pipeBetween(
                    4, 4, R"(, {"name": "q", "from": "k1", "to": "k0", "type": "int8", "capacity": 1, "packets": 1})")),
            "deadlock at 0 ns: 'k0' waits to read from 'q', which 'k1' writes; 'k1' waits to read from 'p', which 'k0' "
            "writes; "
            "'k2' waits for 'k1' to end");
        QCOMPARE(spansOf(R"({"workgroups": 8}, {"arrival_us": 1})", pipeBetween(1, 80)),
                 "deadlock at 10.00 µs: 'k0' waits for room in 'p', which 'k1' reads; 'k1' waits for a CU, behind the "
                 "workgroups of 'k0'");
    }

    void agreesWithTheNaiveSimulator() {
        for (std::uint64_t seed = 0; seed < randomScenarios; ++seed) {
            int mostPerUnit = 0;
            const Simulation simulation = simulated(randomScenario(seed, mostPerUnit));
            const NaiveSimulator naive(simulation.scenario, mostPerUnit);
            std::vector<std::tuple<int, int, Time, Time>> expected;
            std::ranges::transform(naive.ended, std::back_inserter(expected), &NaiveSimulator::Workgroup::key);
            decltype(expected) found;
            for (int unit = 0; unit < simulation.scenario.gpu.units; ++unit) {
                for (const partition::Stay& stay : simulation.history->stays[unit]) {
                    found.insert(found.end(), stay.count, {unit, stay.kernel, stay.start, stay.end});
                }
            }
            std::ranges::sort(expected);
            std::ranges::sort(found);
            QVERIFY2(found == expected, formatScenario(simulation.scenario).c_str());
            QCOMPARE(simulation.outcome.makespan, naive.makespan());
            QCOMPARE(simulation.outcome.utilization, naive.utilization());
            QCOMPARE(brokenInvariant(simulation), "");
        }
    }

    void pipesKeepTheInvariants() {
        std::size_t finished = 0;
        for (std::uint64_t seed = 0; seed < randomScenarios; ++seed) {
            int mostPerUnit = 0;
            Random random(seed);
            partition::Scenario scenario = partition::withQueuesApart(randomScenario(2 * seed, mostPerUnit));
            scenario.gpu.units = 24;
            scenario.subDevices.assign(scenario.kernels.size(), {"own", 4});
            for (std::size_t kernel = 0; kernel < scenario.kernels.size(); ++kernel) {
                scenario.kernels[kernel].subDevice = kernel;
                scenario.kernels[kernel].steps = 1 + static_cast<std::int64_t>(random.below(3));
                if (kernel > 0) { // A tree, which cannot deadlock.
                    scenario.pipes.push_back({"p", random.below(kernel), kernel, "int32", 4,
                                              1 + static_cast<std::int64_t>(random.below(20)),
                                              1 + static_cast<std::int64_t>(random.below(500))});
                }
            }
            const Simulation simulation = simulated(scenario);
            QCOMPARE(simulation.outcome.deadlock + brokenInvariant(simulation), "");
            for (std::size_t pipe = 0; pipe < scenario.pipes.size(); ++pipe, ++finished) {
                const partition::Steps& fills = simulation.history->fills[pipe];
                QVERIFY(std::ranges::all_of(fills, [&](auto fill) {
                    return fill.second >= 0 && fill.second <= scenario.pipes[pipe].capacity;
                }));
                QCOMPARE(fills.back().second, 0);
            }
        }
        QVERIFY(finished > randomScenarios);
    }

    void theShortCutForTimesAloneIsExact() {
        for (std::uint64_t seed = 1; seed < 80; seed += 2) {
            int mostPerUnit = 0;
            partition::Scenario scenario = randomScenario(seed, mostPerUnit);
            scenario.kernels.resize(1);
            scenario.kernels[0].repeats = 1;
            scenario.kernels[0].workgroups *= 7;
            scenario.policy = "leftover";
            scenario.scheduling = partition::Scheduling::Latency;
            QCOMPARE(simulated(scenario).assessment->kernels[0].slowdown, 1);
        }
    }
};

QTEST_GUILESS_MAIN(SimulatorTest)
#include "simulator_test.moc"
