// The analysis against traces worked out by hand, and against counting microsecond by microsecond.
#include "core/random.h"
#include "core/text.h"
#include "support/traces.h"
#include "trace/analysis/tables.h"
#include "trace/slice_search.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

/// Busy, and then idle for the host, a copy, a dependency, latency and no work, in microseconds.
std::string useOf(const DeviceUse& device) {
    std::string text = fmt::format("{}: {} |", device.name, device.busy / 1000);
    for (const DeviceUse::Idle& idle : device.idle) {
        text += fmt::format(" {}", idle.total / 1000);
    }
    return text;
}

std::string pathOf(const Trace& trace) {
    std::vector<std::string> steps;
    for (const CriticalPath::Step& step : analyse(trace).path.steps) {
        steps.push_back(
            fmt::format("{} {}-{}", trace.labelOf(step.slice).name, step.range.start / 1000, step.range.end / 1000));
    }
    return join(steps, ", ");
}

Trace pajeInMicroseconds(const std::string& events) {
    return traceFrom(pajeHeader() + events, {.pajeUnit = Unit::Microsecond});
}

} // namespace

class AnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void aHostThatLaunchesKernels() {
        const Trace original = traceFrom(chromeText(launchesTrace));
        for (const char* ending : {".json", ".paje"}) {
            const Trace trace = converted(original, ending);
            const Analysis analysis = analyse(trace);
            // Busy 15-45 and 63-90, whatever the annotation says. It waits for the host over 0-4 and 45-60, for the
            // upload over 4-15, and for the launch to take effect over 60-63.
            QCOMPARE(analysis.use.devices.size(), 1);
            QCOMPARE(useOf(analysis.use.devices[0]), "gpu: 57 | 19 11 0 3 10");
            const CopyUse& copy = analysis.use.copies.at(0);
            QVERIFY(copy.total == 16'000 && copy.overlapped == 5'000 && copy.gigabytesPerSecond() == 2.0);
            QCOMPARE(pathOf(trace),
                     "step 0-2, cudaMemcpyAsync 2-4, step 4-5, launchA 5-8, step 8-9, launchB 9-10, step 10-58, "
                     "launchC 58-60, C 63-90, cudaDeviceSynchronize 90-92, step 92-100");
            QCOMPARE(analysis.kernels().at(0).name, "B");
            QVERIFY(analysis.names.at(0).name == "step" && analysis.names[0].self == 62'000);
        }
    }

    void findingsNameTheLargestLossesAndPointAtThem() {
        const Trace trace = traceFrom(chromeText(launchesTrace));
        const std::vector<Finding> findings = analyse(trace).findings;
        QCOMPARE(findings.at(0).sentence,
                 "On the host, step holds up the critical path most, for 60.00 µs (60.0% of the trace).");
        QCOMPARE(findings.at(1).sentence,
                 "B takes 40.0% of all kernel time: 30.00 µs in 1 run. It is launched by step.");
        QCOMPARE(trace.labelOf(findings[1].evidence.slice).name, "B");
        CHECK_CONTAINS(findings.at(2).sentence, "gpu is idle for 19.00 µs (19.0% of the trace), waiting for the host");
        QVERIFY(findings[2].evidence.range == Range(45'000, 60'000));
        CHECK_CONTAINS(findings.at(3).sentence, "The largest part is upload, at 2.0 GB/s.");
    }

    void aGraphOverTwoDevices() {
        const Trace trace = traceFrom(chromeText(R"(
            d0 q kernel a    0  10
            d0 q kernel b    10 20
            d0 q kernel e    70 80
            d1 q kernel c    12 50
            dma q copy back  55 68
            > a c
            > b e
            > c back
            > back e)"));
        const Analysis analysis = analyse(trace);
        // e waits for c until 50, and for the copy over 55-68.
        QCOMPARE(useOf(analysis.use.devices.at(0)), "d0: 30 | 0 13 30 7 0");
        QCOMPARE(useOf(analysis.use.devices.at(1)), "d1: 38 | 0 13 10 2 17");
        QCOMPARE(pathOf(trace), "a 0-10, c 12-50, back 55-68, e 70-80");
        QVERIFY(analysis.path.working == 71'000 && analysis.path.jumps.size() == 3);
    }

    void aStreamThatWaitsForAnother() {
        const Trace trace = traceFrom(chromeText(R"(
            host t cuda_runtime one 0 1
            host t cuda_runtime two 1 2
            gpu 7 kernel first 2 50
            gpu 8 kernel second 51 60
            > one first
            > two second)"));
        QCOMPARE(pathOf(trace), "one 0-1, first 2-50, second 51-60");
    }

    void ranksThatWaitForMessages() {
        const Trace trace = pajeInMicroseconds(R"(
            Create 0 r0 0 r0
            Create 0 r1 0 r1
            Push 0 r0 S main
            Push 0 r1 S main
            Push 5 r1 S MPI_Recv
            Start 30 r0 L k
            End 32 r1 L k
            Pop 33 r1 S
            Pop 40 r0 S
            Pop 50 r1 S
)");
        QCOMPARE(useOf(analyse(trace).use.devices.at(1)), "r1: 22 | 0 0 28 0 0");
        QCOMPARE(pathOf(trace), "main 0-30, MPI_Recv 30-33, main 33-50");
    }

    void aStarPuWorkerIsExplainedByItsThread() {
        const Trace trace = pajeInMicroseconds(R"(
            Type T W "Thread State"
            Type WS W "Worker State"
            Create 0 t 0 1234
            Create 0 w t CPU0
            Set 0 w WS Idle
            Set 0 t T Sleeping
            Set 10 t T Scheduling
            Set 11 t T FetchingInput
            Set 15 t T Executing
            Set 15 w WS potrf
            Set 40 w WS Idle
            Set 40 t T Overhead
            Destroy 42 t
)");
        QCOMPARE(useOf(analyse(trace).use.devices.at(0)), "CPU0: 25 | 1 4 10 0 2");
        QCOMPARE(pathOf(trace), "Sleeping 0-10, Scheduling 10-11, FetchingInput 11-15, potrf 15-40, Overhead 40-42");
    }

    void aStarPuTaskThatOverlapsItsThreadsOverheadIsOnThePath() {
        const Trace trace = pajeInMicroseconds(R"(
            Type T W "Thread State"
            Type WS W "Worker State"
            Create 0 t 0 1234
            Create 0 w t CPU0
            Set 0 t T Overhead
            Set 4 w WS potrf
            Set 5 t T Executing
            Set 39 t T Overhead
            Set 40 w WS Idle
            Destroy 42 t
)");
        QCOMPARE(pathOf(trace), "Overhead 0-4, potrf 4-39, Overhead 39-42");
    }

    void statisticsOfARangeAndAComparison() {
        const Trace before = traceFrom(
            chromeText("g q kernel k 0 10\ng q kernel k 10 30\ng q kernel k 30 130\ng q kernel gone 130 135"));
        const NameStatistics whole = statisticsOf(before).at(0);
        QVERIFY(whole.count == 3 && whole.total == 130'000 && whole.median == 20'000 && whole.shortest == 10'000);
        QVERIFY(whole.histogram == std::vector<std::size_t>({2, 0, 1})); // The edges are 10, 21.5, 46.4 and 100.
        const NameStatistics part = statisticsOf(before, {10'000, 40'000}).at(0);
        QVERIFY(part.count == 2 && part.total == 30'000 && part.median == 15'000);

        const Trace after = traceFrom(chromeText("g q kernel k 0 10\ng q kernel k 10 26\ng q kernel new 30 50"));
        const Comparison comparison = compare(analyse(before), analyse(after));
        CHECK_CONTAINS(
            comparison.sentence(),
            "50.00 µs, where the baseline takes 135.0 µs. The largest change is in k, which takes 104.0 µs less.");
        const Table table = comparisonTable(after, comparison);
        QCOMPARE(join({table.text(0, 6), table.text(1, 0), table.text(1, 5), table.text(2, 0), table.text(2, 6)}, " "),
                 "3.33× new +20.00 µs gone –");
    }

    void randomTracesAgreeWithCounting() {
        for (std::uint64_t seed = 0; seed < 60; ++seed) {
            Random random(seed);
            std::string lines = "h t annotation all 0 250\n";
            std::array<int, 250> doing{}; // Bit 0 is a kernel, and bit 1 a copy.
            for (int i = 0; i < 25; ++i) {
                const std::size_t start = random.below(200);
                const std::size_t end = start + random.below(20);
                const int kind = i == 0 ? 0 : static_cast<int>(random.below(3));
                lines +=
                    fmt::format("{} {} {} s{} {} {}\n> s{} s{}\n", kind == 2 ? "h" : "g", random.below(3),
                                std::array{"kernel", "copy", "runtime"}[kind], i, start, end, random.below(i + 1), i);
                std::for_each(&doing[start], &doing[end], [kind](int& bits) { bits |= (1 << kind) & 3; });
            }
            const Trace trace = traceFrom(chromeText(lines));
            const Analysis analysis = analyse(trace);
            const DeviceUse& use = analysis.use.devices.at(0);
            const auto timeWith = [&](int bits) { return 1000 * std::ranges::count(doing, bits); };
            QVERIFY(use.busy == timeWith(1) + timeWith(3) && use.overlapped == timeWith(3) &&
                    use.idleFor(IdleCause::Copy).total == timeWith(2));
            Time all = use.busy;
            std::ranges::for_each(use.idle, [&](const DeviceUse::Idle& idle) { all += idle.total; });
            QCOMPARE(all, 250'000);
            Time reached = 0;
            for (const CriticalPath::Step& step : analysis.path.steps) {
                QVERIFY(step.range.start >= std::max(reached, trace[step.slice].start) &&
                        step.range.end <= trace[step.slice].end);
                reached = step.range.end;
            }
        }
    }

    void summariesLoseNothing() {
        Random random(3);
        Lane lane;
        Counter counter;
        for (Time time = 0; lane.slices.size() < 3000;
             time = lane.slices.back().end + static_cast<Time>(random.below(9))) {
            lane.slices.add({time, time + static_cast<Time>(random.below(9)), 0, 0});
            counter.samples.push_back({time, random.unit()});
        }
        lane.summarise();
        counter.summarise();
        Time total = 0;
        std::ranges::for_each(lane.slices, [&](const Slice& slice) { total += slice.length(); });
        for (const Time grain : {0, 100, 5000}) {
            Time seen = 0;
            std::size_t calls = 0;
            lane.visit(
                allTime, grain, [&](const Slice& slice) { seen += slice.length(), ++calls; },
                [&](const Fold& fold) { seen += static_cast<Time>(fold.covered), ++calls; });
            QVERIFY(seen == total &&
                    (grain == 0 ? calls == 3000 : calls <= 8 * 24'000 / static_cast<std::size_t>(grain)));
        }
        for (int i = 0; i < 200; ++i) {
            const std::size_t first = random.below(3000);
            const auto some = std::span(counter.samples).subspan(first, 1 + random.below(3000 - first));
            QCOMPARE(counter.extremes(first, first + some.size()).most,
                     std::ranges::max(some, {}, &Sample::value).value);
        }
    }

    void searchVisitsEveryMatchBothWays() {
        const Trace trace =
            traceFrom(chromeText("p 1 c Gemm 5 9\np 2 c gemm2 5 7\np 2 c other 8 9\np 1 c sgemm 20 22"));
        const SliceSearch search(trace, "GEMM", {0, 1});
        std::string order;
        SliceRef at;
        for (const int step : {1, 1, 1, 1, -1, -1}) {
            at = search.next(at, 5000, step > 0 ? SliceSearch::Direction::Forward : SliceSearch::Direction::Backward);
            order += trace.labelOf(at).name + ' ';
        }
        QCOMPARE(order, "Gemm gemm2 sgemm Gemm sgemm gemm2 ");
        QCOMPARE(search.count(), 3);
    }
};

QTEST_GUILESS_MAIN(AnalysisTest)
#include "analysis_test.moc"
