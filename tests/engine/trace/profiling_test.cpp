// The profiling interface, by itself and fed by a sweep.
#include "support/test_project.h"
#include "support/traces.h"
#include "trace/analysis/analysis.h"
#include "trace/profiling/recording.h"

#include <thread>

using namespace tutti;
using namespace tutti::profiling;
using namespace tutti::test;

class ProfilingTest : public QObject {
    Q_OBJECT

private slots:
    void eachToolHearsWhatItsMasksSelect() {
        Profiler profiler;
        const profiling::DeviceId gpu = profiler.device("gpu");
        std::vector<Event> copies;
        std::vector<Event> failures;
        const Subscription first = profiler.subscribe({.what = Copies | Timestamps, .devices = {gpu}},
                                                      [&](const Event& event) { copies.push_back(event); });
        const Subscription second =
            profiler.subscribe({.what = Actions, .states = Failed | Killed, .how = Callbacks | Counters},
                               [&](const Event& event) { failures.push_back(event); });
        const Subscription counter =
            profiler.subscribe({.how = Counters}, [](const Event&) { QFAIL("It asked only for counters."); });
        const std::int64_t before = now();
        for (std::uint32_t state = OnHold; state <= Suspended; state *= 2) {
            profiler.emitEvent({.state = static_cast<State>(state), .device = gpu, .user = state});
        }
        profiler.emitEvent({.operation = Operation::Copy, .copy = {host, gpu, 100, CopyKind::HostToDevice}});
        profiler.emitEvent({.operation = Operation::Copy, .copy = {host, host, 20}});
        profiler.emitEvent({.operation = Operation::Allocate, .device = gpu, .allocation = {3, Pinned}});

        QVERIFY(copies.size() == 1 && copies[0].copy.bytes == 100 && copies[0].time >= before &&
                copies[0].time <= now());
        QVERIFY(failures.size() == 2 && failures[1].user == Killed && failures[1].time == 0);
        QVERIFY(first.count().events == 0 && second.count().events == 2 && counter.count().events == 11);
        QVERIFY(counter.count(Copies).bytes == 120 && counter.count(Allocations).bytes == 3);
        QCOMPARE(counter.count(Actions, Suspended | OnHold).events, 2);
    }

    void toolsComeAndGoWhileEventsFlow() {
        Profiler profiler;
        const Subscription steady = profiler.subscribe({.how = Counters});
        std::atomic<std::uint64_t> emitted = 0;
        {
            std::vector<std::jthread> threads(4);
            for (std::jthread& thread : threads) {
                thread = std::jthread([&](const std::stop_token& stop) {
                    for (; !stop.stop_requested(); ++emitted) {
                        profiler.emitEvent({});
                        std::this_thread::yield();
                    }
                });
            }
            for (int round = 0; round < 100; ++round) {
                auto calls = std::make_unique<std::atomic<std::uint64_t>>(); // A late call would touch freed memory.
                Subscription brief = profiler.subscribe({.how = Callbacks | Counters},
                                                        [count = calls.get()](const Event&) { ++*count; });
                while (*calls < 3) {
                    std::this_thread::yield();
                }
                brief.leave();
                QCOMPARE(brief.count().events, calls->load());
            }
        }
        QCOMPARE(steady.count().events, emitted.load());
    }

    void aCallbackMayEmitLeaveOrThrow() {
        auto profiler = std::make_unique<Profiler>();
        int calls = 0;
        Subscription own;
        own = profiler->subscribe({}, [&](const Event&) { ++calls == 1 ? profiler->emitEvent({}) : own.leave(); });
        const Subscription thrower =
            profiler->subscribe({.how = Callbacks | Counters}, [](const Event&) { throw Stopped(); });
        const Subscription other = profiler->subscribe({.how = Counters});
        profiler->emitEvent({});
        profiler->emitEvent({});
        profiler.reset();
        QVERIFY(calls == 2 && thrower.count().events == 1 && other.count().events == 3);
    }

    void theRecorderMakesSlicesArrowsAndCounters() {
        Profiler profiler;
        Recorder recorder(profiler);
        const profiling::DeviceId gpu = profiler.device("gpu");
        const std::uint64_t first = 1;
        const auto at = [&](std::int64_t time, State state, std::uint64_t action, const char* name) {
            profiler.emitEvent({.state = state,
                                .device = gpu,
                                .queue = action == 2 ? 1U : 0U,
                                .action = action,
                                .name = name,
                                .time = time,
                                .after = std::span(&first, action == 2 && state == PendingInputs ? 1 : 0)});
        };
        at(1, Executing, 1, "a");
        at(2, PendingInputs, 2, "b");
        at(3, Suspended, 1, "a");
        at(5, Executing, 1, "a");
        at(7, Completed, 1, "a");
        at(8, Executing, 2, "b");
        at(9, Failed, 2, "b");
        at(10, Executing, 0, "unnamed");
        profiler.emitEvent(
            {.operation = Operation::Allocate, .device = gpu, .action = 9, .time = 12, .allocation = {64}});
        const trace::Trace trace = finishRecording(recorder);
        QCOMPARE(slicesOf(trace, 1), "Queue 0:a 1-3; Queue 0:a 5-7; Queue 0:unnamed 10-12; Queue 1:b 8-9");
        QCOMPARE(linksOf(trace), "a>b");
        CHECK_CONTAINS(std::string(trace.details[trace[trace.links[0].to.slice].details]), "failed");
        QVERIFY(trace.counters.at(0).name == "allocated bytes" && trace.counters[0].samples.at(0).value == 64);
        QVERIFY(trace.counters.at(1).name == "pending inputs" && trace.counters[1].samples.at(1).time == 8);
    }

    void aSweepReportsEveryState() {
        TestProject project("x = [0, 1, 2, 3]",
                            "if (x == 1) out[0] = 9;\nif (x == 2) usleep(5000000);\n#if x == 3\n#error no\n#endif");
        Profiler profiler;
        Recorder recorder(profiler);
        const Subscription all = profiler.subscribe({.how = Counters});
        project.request.sweep.profiler = &profiler;
        project.request.runLimit = std::chrono::milliseconds(400);
        // It is paused once before a measurement, and once between two.
        RunControl control;
        std::atomic<int> pauses = 0;
        const Subscription pauser =
            profiler.subscribe({.devices = {profiler.device("openmp:0")}}, [&](const Event& event) {
                const bool measures = event.name == std::string_view("measure");
                if (measures && event.state == (pauses == 0 ? Schedulable : Completed) && pauses++ < 2) {
                    control.setPaused(true);
                } else if (event.state == OnHold || event.state == Suspended) {
                    control.setPaused(false);
                }
            });
        project.tune(control);

        for (std::uint32_t state = OnHold; state <= Suspended; state *= 2) {
            QVERIFY2(all.count(Actions, state).events > 0, nameOf(static_cast<State>(state)));
        }
        QVERIFY(all.count(Copies, Completed).bytes > 0 && all.count(Allocations, Completed).bytes > 0);
        const trace::Trace trace = finishRecording(recorder);
        const trace::Analysis analysis = trace::analyse(trace);
        const auto named = [&](const char* name) {
            return *std::ranges::find(analysis.names, name, &trace::NameStatistics::name);
        };
        QVERIFY(named("compile").count >= 5 && named("measure").count >= 3 && named("reference").count >= 1);
        QVERIFY(named("work x=0").count > project.results().at(0).samples.size());
        CHECK_CONTAINS(linksOf(trace), "compile>measure");
        QCOMPARE(analysis.use.devices.at(0).name, "openmp:0");
        QCOMPARE(std::ranges::find(trace.counters, "allocated bytes", &trace::Counter::name)->samples.back().value, 0);
    }
};

QTEST_GUILESS_MAIN(ProfilingTest)
#include "profiling_test.moc"
