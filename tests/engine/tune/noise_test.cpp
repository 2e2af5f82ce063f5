// Disturbed samples, drift and ties, on made-up times whose truth is known; and what a sweep keeps of them.
#include "device/launch_cost.h"
#include "kernel/measure/sampler.h"
#include "support/test_project.h"
#include "tune/drift_watch.h"
#include "tune/levelling.h"

#include <random>

using namespace tutti;
using namespace tutti::test;
using namespace std::chrono_literals;

namespace {

/// A kernel of 10 ms that waits 30 ms more for a core in the launches that `waits` picks.
Samples sampleTenMilliseconds(const std::function<bool(int)>& waits, Neighbours neighbours) {
    int launches = 0;
    Nanoseconds elapsed{};
    const auto launch = [&](bool /*last*/) {
        const Nanoseconds lost = waits(launches++) ? 30ms : 0ms;
        elapsed += 10ms + lost;
        return Sample{10ms + lost, lost};
    };
    return takeSamples({launch, [=] { return neighbours; }, [&] { return elapsed; }}, 5, 10s);
}

Turns turnsOf(const std::vector<Nanoseconds>& times, std::optional<Nanoseconds> earlier = {}, bool disturbed = false) {
    Turns turns{.earlierTime = earlier, .earlierIsClean = earlier.has_value()};
    for (const Nanoseconds time : times) {
        turns.byRound[turns.byRound.size()] = {.samples = {time, time, time}, .disturbed = disturbed};
    }
    return turns;
}

/// In whole milliseconds.
std::vector<long> roundsOf(const std::vector<Measurement>& measurements) {
    std::vector<long> rounds(measurements.size());
    std::ranges::transform(measurements, rounds.begin(),
                           [](const Measurement& one) { return std::lround(1e3 * toSeconds(one.samples.at(0))); });
    return rounds;
}

} // namespace

class NoiseTest : public QObject {
    Q_OBJECT

private slots:
    void disturbedSamplesAreTakenAgain() {
        const Samples samples = sampleTenMilliseconds([](int launch) { return launch < 4; }, Neighbours::Busy);
        QVERIFY(samples.times == std::vector<Nanoseconds>(5, 10ms) && !samples.disturbed);
    }

    void lastingNoiseLeavesAMarkedEstimate() {
        const Samples samples = sampleTenMilliseconds([](int) { return true; }, Neighbours::Busy);
        QVERIFY(samples.times == std::vector<Nanoseconds>(5, 10ms) && samples.disturbed);
    }

    void aKernelsOwnWaitsArePartOfItsTime() {
        const Samples samples = sampleTenMilliseconds([](int) { return true; }, Neighbours::Quiet);
        QVERIFY(samples.times == std::vector<Nanoseconds>(5, 40ms) && !samples.disturbed);
    }

    void aSlowProbeMarksTheResultsOnBothSidesOfIt() {
        DriftWatch watch;
        for (std::int64_t id = 1; id <= 8; ++id) {
            watch.noteResult({.id = id, .timing = {.median = 10ms}}, id * 1s);
            watch.noteProbe(id == 5 ? 15ms : 11ms, 50ms, id * 1s);
        }
        QCOMPARE(watch.disturbedResults(), (std::set<std::int64_t>{5, 6}));
    }

    void aSlowRoundIsScaledBack() {
        const auto counted = levelled({turnsOf({100ms, 200ms, 100ms, 100ms}), turnsOf({110ms, 220ms, 110ms, 110ms})});
        QCOMPARE(roundsOf(counted[0]), (std::vector<long>{100, 100, 100, 100}));
        QCOMPARE(roundsOf(counted[1]), (std::vector<long>{110, 110, 110, 110}));
        QVERIFY(!counted[0][0].disturbed);
    }

    void aFarShorterVariantsJitterScalesNothing() {
        const auto counted = levelled({turnsOf({40ns, 100ns, 70ns}, 30ns), turnsOf({20ms, 20ms, 20ms})});
        QCOMPARE(roundsOf(counted[1]), (std::vector<long>{20, 20, 20}));
    }

    void aSlowFinalIsScaledToEarlierTimesAndMarked() {
        for (const bool clean : {true, false}) {
            std::vector turns{turnsOf({200ms, 200ms, 200ms}, 100ms), turnsOf({300ms, 300ms, 300ms}, 150ms)};
            turns[0].earlierIsClean = turns[1].earlierIsClean = clean;
            const auto counted = levelled(turns);
            QCOMPARE(roundsOf(counted[1]), (std::vector<long>{150, 150, 150}));
            QVERIFY(counted[1][0].disturbed);
        }
    }

    void aScatteredEstimateReplacesOnlyASlowerDoubtfulTime() {
        const auto replaces = [](Nanoseconds earlier, bool clean) {
            const Measurement scattered{.samples = {100ms, 200ms, 400ms}, .disturbed = true};
            return !levelled({{earlier, clean, {{0, scattered}}}}).at(0).empty();
        };
        QVERIFY(!replaces(150ms, true) && !replaces(500ms, true) && !replaces(150ms, false) && replaces(500ms, false));
    }

    void anIntervalHoldsTheTrueSpeedUp() {
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
        for (const double noise : {0.01, 0.1, 0.4}) {
            for (const std::size_t count : {3, 5, 10}) {
                const auto roundsNear = [&](double seconds) {
                    std::vector<Nanoseconds> rounds(count);
                    std::lognormal_distribution<> spread(std::log(seconds), noise);
                    std::ranges::generate(rounds, [&] { return fromSeconds(spread(random)); });
                    return rounds;
                };
                int misses = 0;
                int ties = 0;
                for (int trial = 0; trial < 1000; ++trial) {
                    const std::vector<Nanoseconds> slow = roundsNear(1.5);
                    const std::vector<Nanoseconds> fast = roundsNear(1);
                    const SpeedUp gain = SpeedUp::of({Timing::of(slow).median, slow}, {Timing::of(fast).median, fast});
                    misses += gain.low > 1.5 || gain.high < 1.5 ? 1 : 0;
                    ties += gain.isTie() ? 1 : 0;
                }
                QVERIFY2(misses <= 20, qPrintable(QString::number(misses)));
                QVERIFY(noise > 0.01 || ties == 0);
                QVERIFY(noise < 0.4 || ties > 500);
            }
        }
    }

    void aSpeedUpIsWordedByItsInterval() {
        QCOMPARE((SpeedUp{1.45, 0.9, 2.3}.describe("it")), "a tie with it (0.90 to 2.30)");
        QCOMPARE((SpeedUp{1.45, 1.4, 1.5}.describe("it")), "1.45× faster than it (1.40 to 1.50)");
        QCOMPARE((SpeedUp{0.5, 0.4, 0.8}.describe("it")), "2.00× slower than it (1.25 to 2.50)");
    }

    void oneStepOfAGpusTimerIsATie() {
        const auto isTie = [](DeviceType type, Nanoseconds usual) {
            Summary summary{.experiment = {.device = {.type = type}}};
            summary.best = {.id = 1, .timing = {.median = 1370ns}, .rounds = {1370ns, 1370ns, 1370ns}};
            summary.defaultResult = {.id = 2, .timing = {.median = usual}, .rounds = {usual, usual, usual}};
            return summary.speedUp().value().isTie();
        };
        QVERIFY(isTie(DeviceType::Gpu, 1560ns));
        QVERIFY(!isTie(DeviceType::Gpu, 1750ns));
        QVERIFY(!isTie(DeviceType::Cpu, 1560ns));
    }

    void theTimersOwnCostIsTakenOff() {
        int readings = 0;
        Nanoseconds own = 2250ns;
        const auto interruption = [&] { return ++readings % 7 == 0 ? 80us : 0us; };
        LaunchCost cost([&] { return 900ns + own + interruption(); },
                        [&] { return LaunchCost::batchSize * 900ns + own; });
        QCOMPARE(cost.takeOff(1200ns + own).count(), 1200);
        QVERIFY(cost.takeOff(100ns) > 0ns);
        own = 3us; // As after a change of the clock.
        for (int sample = 0; sample < 400; ++sample) {
            cost.takeOff(5us);
        }
        QCOMPARE(cost.takeOff(1200ns + own).count(), 1200);

        bool flushed = true;
        LaunchCost afterFlush(
            [&] { return 900ns + own; },
            [&] { return LaunchCost::batchSize * (std::exchange(flushed, false) ? 2us : 900ns) + own; });
        for (int sample = 0; sample < 400; ++sample) {
            flushed = true;
            QCOMPARE(afterFlush.takeOff(1200ns + own).count(), 1200);
        }

        LaunchCost none([] { return 900ns; }, [] { return LaunchCost::batchSize * 2us; });
        QCOMPARE(none.takeOff(1200ns).count(), 1200);
    }

    void remeasuringReplacesBadSamples() {
        TestProject project("x = [0, 1, 2]",
                            R"(usleep(x == 1 && access("noise", F_OK) == 0 ? 90000 : x == 1 ? 100 : 20000);)");
        project.write("noise", "");
        QVERIFY(project.tune().devices.at(0).summary.best.value().configuration != Configuration{1L});
        remove(project.folder() / "noise");
        project.request.sweep.remeasure = true;
        QCOMPARE(project.tune().devices.at(0).summary.best.value().configuration, Configuration{1L});
        QVERIFY(project.results().at(1).timing.upperQuartile < 90ms);
    }

    void theNextSweepMeasuresADisturbedResultAgain() {
        const TestProject project("x = [0, 1]", "usleep(x == 1 ? 100 : 20000);");
        project.tune();
        querySqlite(project.database(), "UPDATE results SET disturbed = 1, finalist = 0, time_ns = 9e8, samples_ns = "
                                        "'[900000000]' WHERE json_extract(configuration, '$.x') = 1");
        QCOMPARE(project.tune().devices.at(0).summary.best.value().configuration, Configuration{1L});
    }

    void aPassingFailureIsNotStored() {
        const TestProject project(
            "x = [0, 1]", R"(if (x == 1 && access("full", F_OK) == 0) { fputs("out of memory\n", stderr); abort(); })");
        project.write("full", "");
        project.tune();
        QCOMPARE(project.rows(), 1U);
        remove(project.folder() / "full");
        QCOMPARE(project.tune().devices.at(0).summary.counts[Status::Ok], 2U);
    }

    void sweepsOnOneDeviceTakeTurns() {
        const TemporaryFolder shared;
        const std::string busy = '"' + (shared.path() / "busy").string() + '"';
        const std::string body =
            "if (mkdir(" + busy + ", 0700)) mkdir(\"clash\", 0700); else { usleep(20000); rmdir(" + busy + "); }";
        const TestProject first("x = range(6)", body);
        const TestProject second("x = range(6)", body);
        Run one({"tune", first.folder(), "--device", "openmp:0"});
        Run other({"tune", second.folder(), "--device", "openmp:0"});
        QVERIFY(one.finish().status == 0 && other.finish().status == 0);
        QVERIFY(!exists(first.folder() / "clash") && !exists(second.folder() / "clash"));
    }
};

QTEST_GUILESS_MAIN(NoiseTest)
#include "noise_test.moc"
