// Many files as one trace, against jobs that are simulated here, so that every wait and every clock is known.
#include "core/lists.h"
#include "core/random.h"
#include "core/text.h"
#include "support/traces.h"
#include "trace/analysis/tables.h"
#include "trace/crop.h"
#include "trace/formats/many_files.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

constexpr const char* allReduce = "ncclDevKernel_AllReduce_Sum_f32_RING_LL";

std::string rankText(const std::string& lines, int rank, int ranks, Time base = 0) {
    Json whole = Json::parse(chromeText(lines)); // So the rank follows the events.
    whole.update({{"distributedInfo", {{"rank", rank}, {"world_size", ranks}}}, {"baseTimeNanoseconds", base}});
    return whole.dump();
}

/// Ranks compute and then meet in an all-reduce, round after round. Times are in microseconds.
struct Job {
    Job(std::uint64_t seed, int ranks, int slow) : lines(ranks), clocks(ranks), waiting(ranks), computing(ranks) {
        Random random(seed);
        const auto upTo = [&random](std::size_t most) { return static_cast<Time>(random.below(most)); };
        std::ranges::generate(clocks, [&] { return 5'000'000 + upTo(seed % 2 == 0 ? 2000 : 4'000'000); });
        Time now = 0;
        for (int round = 0; round < 40; ++round) {
            std::vector<Time> arrivals(ranks);
            for (int rank = 0; rank < ranks; ++rank) {
                arrivals[rank] = now + 300 + upTo(200) + (rank == slow ? 150 : 0);
            }
            const Time last = std::ranges::max(arrivals);
            const Time end = last + 20 + upTo(300);
            for (int rank = 0; rank < ranks; ++rank) {
                // One recording starts late, and loses a record on the way.
                if (rank == (slow + 1) % ranks && (round < 3 || round == 17)) {
                    continue;
                }
                const Time clock = clocks[rank];
                lines[rank] += fmt::format("gpu 7 kernel gemm {} {}\ngpu 9 kernel {} {} {}\n", clock + now,
                                           clock + arrivals[rank], allReduce, clock + arrivals[rank], clock + end);
                computing[rank] += arrivals[rank] - now;
                waiting[rank] += last - arrivals[rank];
                if (round < 3 || round == 17) { // If the last to arrive went unrecorded, less of the wait is known.
                    std::vector<Time> recorded = arrivals;
                    recorded[(slow + 1) % ranks] = 0;
                    waiting[rank] -= last - std::ranges::max(recorded);
                }
            }
            now = end + 5;
        }
    }

    std::vector<std::string> lines;
    std::vector<Time> clocks;
    std::vector<Time> waiting;
    std::vector<Time> computing;
};

std::string numbersOf(const Trace& trace) {
    return join(listOf(trace.ranks,
                       [](const JobRank& rank) {
                           return fmt::format("{}={}", rank.number, Path(rank.file).filename().string());
                       }),
                " ");
}

} // namespace

class RanksTest : public QObject {
    Q_OBJECT

private slots:
    void simulatedJobsAreLinedUpAndTheirWaitsFound() {
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            const int ranks = 3 + static_cast<int>(seed % 4);
            const int slow = static_cast<int>(seed) % ranks;
            const Job job(seed, ranks, slow);
            const TemporaryFolder folder;
            for (int rank = 0; rank < ranks; ++rank) { // Named in the other order.
                saveFile(folder.path() / fmt::format("host{}.json", 20 - rank), rankText(job.lines[rank], rank, ranks));
            }
            const Trace trace = readTraces({folder.path()});
            QCOMPARE(warningsOf(trace), "");
            const Analysis analysis = analyse(trace);
            for (int rank = 0; rank < ranks; ++rank) {
                QCOMPARE(trace.ranks.at(rank).shift, 1000 * (job.clocks[0] - job.clocks[rank]));
                QCOMPARE(analysis.use.devices.at(rank).rank, rank);
                QCOMPARE(analysis.use.devices[rank].computing, 1000 * job.computing[rank]);
                QCOMPARE(analysis.communication.devices[rank].waiting, 1000 * job.waiting[rank]);
            }
            QCOMPARE(analysis.communication.matched, 40);
            const Straggler slowest = analysis.communication.slowest.value_or(Straggler{none});
            QCOMPARE(slowest.device, slow);
            CHECK_CONTAINS(slowest.cause, "The largest difference is in gemm");
        }
    }

    void exposedCommunicationAndThePathThroughTheSlowRank() {
        const TemporaryFolder folder;
        const std::string fast = fmt::format(
            "g 7 kernel gemm 0 400\ng 9 kernel {} 400 1000\ng 7 kernel relu 450 550\ng 7 kernel tail 1000 1200",
            allReduce);
        saveFile(folder.path() / "a.json", rankText(fast, 0, 2));
        saveFile(folder.path() / "b.json",
                 rankText(fmt::format("g 7 kernel gemm 500 900\ng 9 kernel {} 900 1000", allReduce), 1, 2));
        const Trace trace = readTraces({folder.path() / "b.json", folder.path() / "a.json"});
        const Analysis analysis = analyse(trace);
        const DeviceUse& use = analysis.use.devices.at(0);
        QCOMPARE(use.name, "Rank 0 / g");
        QCOMPARE(fmt::format("{} {} {} {}", use.busy, use.computing, use.communicating, use.exposed()),
                 "1200000 700000 600000 500000");
        CHECK_CONTAINS(
            describeRanks(analysis),
            "rank 1: 500.0 µs each. Its GPU is idle for 500.0 µs longer than the others, waiting for the host");
        const Analysis early = analyse(trace, {0, 1'000'000});
        QCOMPARE(
            join(listOf(early.path.steps, [&](const auto& step) { return trace.pathOf(trace.trackOf(step.slice)); }),
                 ", "),
            "Rank 1 / g / Thread 7, Rank 0 / g / Thread 9");

        const Analysis part = analyse(trace, {800'000, 950'000});
        QVERIFY(part.communication.devices.at(0).waiting == 100'000 &&
                part.communication.devices[0].transfer == 50'000);
        QCOMPARE(numbersOf(crop(trace, {800'000, 950'000})), "0=a.json 1=b.json");
        QCOMPARE(analyse(converted(trace, ".json")).communication.slowest.value_or(Straggler{none}).device, 1);
    }

    void stepsTellWhichOfManyEqualCollectivesMatch() {
        const TemporaryFolder folder;
        for (const int rank : {0, 1}) { // Rank 1 began to record two steps later, and its clock is 30 µs ahead.
            std::string lines;
            for (int step = 2 * rank; step < 2 * rank + 8; ++step) {
                const int start = 1000 * step + 30 * rank;
                lines += fmt::format("h 1 user_annotation ProfilerStep#{} {} {}\ng 9 kernel {} {} {}\n", step, start,
                                     start + 1000, allReduce, start + 500, start + 900);
            }
            saveFile(folder.path() / fmt::format("{}.json", rank), rankText(lines, rank, 2));
        }
        const Trace trace = readTraces({folder.path()});
        QCOMPARE(trace.ranks.at(1).shift, -30'000);
        const Analysis analysis = analyse(trace);
        QVERIFY(analysis.communication.matched == 6 && analysis.steps.size() == 10);
    }

    void endsThatScatterStillMatchAndShiftNoClock() {
        Random random(2);
        std::array<std::string, 2> lines;
        for (std::size_t round = 0; round < 30; ++round) { // Rank 1 comes 2 ms late, and either ends up to 9 ms later.
            for (const std::size_t rank : {0, 1}) {
                const std::size_t start = 20'000 * round + 2000 * rank;
                lines[rank] += fmt::format("g 9 kernel {} {} {}\n", allReduce, start,
                                           20'000 * round + 10'000 + random.below(9000));
            }
        }
        const TemporaryFolder folder;
        for (const int rank : {0, 1}) {
            saveFile(folder.path() / fmt::format("{}.json", rank), rankText(lines[rank], rank, 2));
        }
        const Trace trace = readTraces({folder.path()});
        QCOMPARE(trace.ranks.at(1).shift, 0);
        const Communication communication = analyse(trace).communication;
        QCOMPARE(communication.matched, 30);
        QVERIFY(communication.devices[1].waiting == 0 &&
                std::abs(communication.devices[0].waiting - 60'000'000) < 500'000);
    }

    void aRankThatOnlyPassesADelayOnIsNotBlamed() {
        // Rank 2 holds up rank 1 in a pair of their own, and rank 1 is then the last at the all-reduce of all three.
        const TemporaryFolder folder;
        const std::array<std::string, 3> lines{
            "g 7 kernel gemm 0 100\ng 9 kernel ncclAll 100 1000",
            "g 7 kernel gemm 0 100\ng 9 kernel ncclPair 100 810\ng 7 kernel relu 810 900\ng 9 kernel ncclAll 900 1000",
            "g 7 kernel gemm 0 800\ng 9 kernel ncclPair 800 810\ng 7 kernel relu 810 890\ng 9 kernel ncclAll 890 1000"};
        for (const int rank : {0, 1, 2}) {
            saveFile(folder.path() / fmt::format("{}.json", rank), rankText(lines[rank], rank, 3));
        }
        const Trace trace = readTraces({folder.path()});
        CHECK_CONTAINS(describeRanks(analyse(trace)), "rank 2: 350.0 µs each. It computes for 735.0 µs longer");
    }

    void collectivesMatchOnlyWithinTheirProcessGroup() {
        const TemporaryFolder folder;
        for (int rank = 0; rank < 4; ++rank) {
            Json whole =
                Json::parse(rankText(fmt::format("g 9 kernel {} {} 1000", allReduce, 100 + 200 * rank), rank, 4));
            whole["traceEvents"][0]["args"]["Process Group Name"] = rank < 2 ? "1001" : "1002";
            saveFile(folder.path() / fmt::format("{}.json", rank), whole.dump());
        }
        const Trace trace = readTraces({folder.path()});
        QCOMPARE(listOf(analyse(trace).communication.devices, &DeviceWaits::waiting),
                 std::vector<Time>({200'000, 0, 200'000, 0}));
    }

    void clocksWithNoCollectiveGoByTheirBaseOrElseTheirStart() {
        const TemporaryFolder folder;
        saveFile(folder.path() / "0.json", rankText("g 7 kernel k 5000 6000", 0, 3, 1'000'000));
        saveFile(folder.path() / "1.json", rankText("g 7 kernel k 1200 2000", 1, 3, 5'000'000));
        saveFile(folder.path() / "2.json", rankText("g 7 kernel k 900000 900500", 2, 3, 1'000'000));
        const Trace trace = readTraces({folder.path()});
        QCOMPARE(listOf(trace.ranks, &JobRank::shift), std::vector<Time>({0, 4'000'000, -895'000'000}));
        CHECK_CONTAINS(warningsOf(trace), "are shown as starting at once");
        QVERIFY(trace.warnings.size() == 1 && Path(trace.warnings[0].where.file).filename() == "2.json");
        QVERIFY(!analyse(trace).communication.slowest);
    }

    void badAndMissingRanksAreNamedAndTheOthersOpen() {
        const TemporaryFolder folder;
        const auto save = [&](const char* name, const std::string& text) { saveFile(folder.path() / name, text); };
        save("w0.json", rankText("g 7 kernel k 0 10", 0, 6));
        save("w0_again.json", rankText("g 7 kernel other 0 10", 0, 6));
        save("w1.json", "");
        save("w2.json.gz", "not a trace");
        save("w4.json", rankText("g 7 kernel k 0 10", 4, 6));
        save("README.txt", "What these are.");
        const Trace trace = readTraces({folder.path(), folder.path() / "w4.json", folder.path() / "absent.json"});
        QCOMPARE(numbersOf(trace), "0=w0.json 4=w4.json");
        const std::string said =
            join(listOf(trace.warnings, [](const Warning& one) { return located(one.where, one.text); }), "\n");
        for (const char* part :
             {"w0_again.json: it is left out, since w0.json holds rank 0 too",
              "w1.json: it is left out: it is not a trace: it is empty", "w2.json.gz: it is left out",
              "absent.json: it is left out: cannot read it", "ranks 1 to 3, 5 of 6 are missing"}) {
            CHECK_CONTAINS(said, part);
        }
        QCOMPARE(trace.warnings.size(), 5);
        CHECK_CONTAINS(errorOf([&] {
                           readTraces({folder.path() / "w1.json", folder.path() / "w2.json.gz"});
                       }),
                       "w1.json");
    }

    void filesThatStateNoRankGoByTheirNames() {
        const TemporaryFolder folder;
        const Path deep = folder.path() / "plugins/profile/run";
        create_directories(deep);
        CHECK_CONTAINS(errorOf([&] { readTraces({folder.path()}); }), "it is a folder that holds no trace");
        QVERIFY(!holdsTraces(folder.path()));
        for (const char* name : {"node10.json", "node9.json", "RANK_0.json"}) {
            saveFile(deep / name, chromeText("g 7 kernel k 0 10"));
        }
        QVERIFY(holdsTraces(folder.path()));
        QCOMPARE(numbersOf(readTraces({folder.path()})), "0=RANK_0.json 1=node9.json 2=node10.json");
    }

    void mergingKeepsEverySliceLinkAndDetail() {
        const TemporaryFolder folder;
        for (const int rank : {0, 1}) {
            saveFile(folder.path() / fmt::format("{}.json", rank), rankText(launchesTrace, rank, 2));
        }
        const Trace one = readTrace(folder.path() / "0.json");
        const Trace both = readTraces({folder.path()});
        QVERIFY(both.sliceCount() == 2 * one.sliceCount() && both.links.size() == 2 * one.links.size());
        for (LaneId lane = 0; lane < both.lanes.size(); ++lane) {
            for (std::uint32_t index = 0; index < both.lanes[lane].slices.size(); ++index) {
                const SliceRef own{lane, index};
                const SliceRef original{static_cast<LaneId>(lane % one.lanes.size()), index};
                QCOMPARE(both.labelOf(own).name, one.labelOf(original).name);
                QCOMPARE(both.details[both[own].details], one.details[one[original].details]);
                QCOMPARE(both.linksOf(own).size(), one.linksOf(original).size());
            }
        }
        const Analysis analysis = analyse(both);
        QCOMPARE(analysis.use.devices.at(1).idleFor(IdleCause::Host).total, 19'000);
        QCOMPARE(analysis.path.working, analyse(one).path.working);
    }

    void onlyKernelsThatExchangeDataAreCollectives() {
        for (const char* name :
             {"ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(ncclDevComm*)", "void rccl_main_kernel<1>(int)",
              "void vllm::cross_device_reduce_1stage<half, 8>(int)", "all-reduce.12",
              "void (anonymous namespace)::multimem_all_reduce_kernel<float>(int)"}) {
            QVERIFY2(isCollectiveName(name), name);
        }
        for (const char* name :
             {"block_all_reduce_sum", "void pack<ncclFloat>(ncclComm*)", "vectorized_gather_kernel", "reduce_kernel"}) {
            QVERIFY2(!isCollectiveName(name), name);
        }
    }
};

QTEST_GUILESS_MAIN(RanksTest)
#include "ranks_test.moc"
