// Dependencies and states, through the public interface, with host functions.
#include "core/random.h"
#include "support/support.h"

#include <latch>
#include <thread>
#include <tutti/runtime.hpp>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::runtime;
using namespace tutti::profiling;
using namespace std::chrono_literals;

namespace {

Options onHost(std::size_t workers = 3) {
    return {.devices = "openmp", .cpuWorkers = workers, .history = ""};
}

Task doing(const std::string& name, const std::function<void()>& work = {},
           std::vector<runtime::Argument> arguments = {}) {
    return Task(name).host(
        [work](const Call&) {
            if (work) {
                work();
            }
        },
        std::move(arguments));
}

Task failing(std::vector<runtime::Argument> arguments = {}) {
    return doing(
        "bad", [] { throw std::runtime_error("no luck"); }, std::move(arguments));
}

/// The states that each named task goes through.
class StateLog {
public:
    explicit StateLog(Runtime& runtime)
        : subscription_(runtime.profiler().subscribe({.what = Actions}, [this](const Event& event) {
              const std::scoped_lock lock(mutex_);
              states_[event.name] += (states_[event.name].empty() ? "" : ", ") + std::string(nameOf(event.state));
          })) {}

    std::string of(const std::string& task) {
        const std::scoped_lock lock(mutex_);
        return states_[task];
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::string> states_;
    Subscription subscription_;
};

} // namespace

class SchedulerTest : public QObject {
    Q_OBJECT

private slots:
    void explicitDependenciesHold() {
        for (const std::size_t workers : {1, 2, 5}) {
            Runtime runtime(onHost(workers));
            Random random(workers);
            std::vector<std::atomic<int>> runs(2000);
            std::atomic<int> early = 0;
            std::vector<TaskId> ids;
            for (std::size_t number = 0; number < runs.size(); ++number) {
                std::vector<std::size_t> before(number == 0 ? 0 : random.below(12));
                std::ranges::generate(before,
                                      [&] { return number - 1 - random.below(std::min<std::size_t>(number, 30)); });
                Task task = doing("t", [&, number, before] {
                    std::ranges::for_each(before, [&](std::size_t other) { early += runs[other] == 1 ? 0 : 1; });
                    ++runs[number];
                });
                std::ranges::for_each(before, [&](std::size_t other) { task.after(ids[other]); });
                ids.push_back(runtime.submit(task));
            }
            runtime.wait();
            QCOMPARE(early.load(), 0);
            QVERIFY(std::ranges::all_of(runs, [](const auto& count) { return count == 1; }));
        }
    }

    void readersAndDisjointWritersRunAtOnce() {
        Runtime runtime(onHost(4));
        const Memory shared = runtime.memory(8);
        const Memory halves = runtime.memory(8);
        std::latch together(4); // It opens only if all four are running.
        std::atomic<int> met = 0;
        for (const auto& argument : {in(shared), in(shared), out(halves.part(0, 4)), out(halves.part(4, 4))}) {
            runtime.submit(doing("meet",
                                 [&] {
                                     together.arrive_and_wait();
                                     ++met;
                                 },
                                 {argument}));
        }
        int seen = 0;
        runtime.wait(runtime.submit(doing("after", [&] { seen = met; }, {out(shared), in(halves.part(3, 2))})));
        QCOMPARE(seen, 4);
    }

    void manyThreadsSubmit() {
        Runtime runtime(onHost());
        std::vector<int> counter(1);
        const Memory memory = runtime.memory(counter);
        const Task increment = Task().host([](const Call& call) { ++call.memory<int>(0)[0]; }, {inOut(memory)});
        std::vector<std::jthread> threads;
        std::generate_n(std::back_inserter(threads), 6, [&] {
            return std::jthread([&] {
                for (int i = 0; i < 500; ++i) {
                    const TaskId id = runtime.submit(increment);
                    if (i % 100 == 0) {
                        void(runtime.wait(id));
                    }
                }
            });
        });
        threads.clear();
        runtime.fetch(memory);
        QCOMPARE(counter[0], 3000);
    }

    void aGraphRunsAgainAndAgain() {
        Runtime runtime(onHost());
        std::string order;
        Graph graph;
        for (const char letter : {'c', 'a', 'b'}) {
            graph.add(doing({letter}, [&order, letter] { order += letter; }));
        }
        graph.order(1, 2);
        graph.order(2, 0);
        for (int round = 0; round < 3; ++round) {
            runtime.wait(runtime.submit(graph)[0]);
        }
        QCOMPARE(order, "abcabcabc");
        graph.order(0, 1);
        CHECK_CONTAINS(errorOf([&] { runtime.submit(graph); }), "cycle: 'c' (0) → 'b' (2) → 'a' (1) → 'c' (0)");
        runtime.wait();
        QCOMPARE(order.size(), 9U);
    }

    void aHeldTaskWaitsForItsRelease() {
        Runtime runtime(onHost());
        StateLog log(runtime);
        const TaskId held = runtime.submit(doing("held").held());
        const TaskId next = runtime.submit(doing("next").after(held));
        runtime.wait(runtime.submit(doing("free")));
        QVERIFY(runtime.state(held) == OnHold && runtime.state(next) == PendingInputs);
        runtime.release(held);
        QCOMPARE(runtime.wait(next), Completed);
        QCOMPARE(log.of("held"), "on hold, pending inputs, schedulable, executing, completed");
        runtime.submit(doing("never released").held()); // The runtime must still end.
    }

    void aPauseSuspendsARunningTask() {
        Runtime runtime(onHost());
        StateLog log(runtime);
        std::atomic<bool> finish = false;
        const TaskId running = runtime.submit(Task("long").host([&](const Call& call) {
            while (call.proceed() && !finish) {
                std::this_thread::sleep_for(1ms);
            }
        }));
        QTRY_COMPARE(log.of("long"), "pending inputs, schedulable, executing");
        runtime.pause();
        const TaskId queued = runtime.submit(doing("queued"));
        QTRY_COMPARE(runtime.state(running), Suspended);
        QCOMPARE(runtime.state(queued), Schedulable);
        finish = true;
        runtime.resume();
        runtime.wait();
        QCOMPARE(log.of("long"), "pending inputs, schedulable, executing, suspended, executing, completed");
    }

    void cancellingKillsWhatDependsOnIt() {
        Runtime runtime(onHost());
        StateLog log(runtime);
        const TaskId running = runtime.submit(Task("endless").host([](const Call& call) {
            while (call.proceed()) {
                std::this_thread::sleep_for(1ms);
            }
        }));
        const TaskId next = runtime.submit(doing("next").after(running));
        QTRY_COMPARE(log.of("endless"), "pending inputs, schedulable, executing");
        runtime.cancel(running);
        QCOMPARE(runtime.wait(next), Killed);
        QCOMPARE(runtime.wait(runtime.submit(doing("late").after(running))), Killed);
        QCOMPARE(log.of("endless"), "pending inputs, schedulable, executing, killed");
        QCOMPARE(log.of("next"), "pending inputs, killed");
    }

    void aFailureKillsOnlyThoseThatNeedItsResult() {
        Runtime runtime(onHost());
        const Memory read = runtime.memory(4);
        const Memory written = runtime.memory(4);
        const TaskId bad = runtime.submit(failing({in(read), out(written)}).held());
        const TaskId reader = runtime.submit(doing("reader", {}, {in(written)}));
        const TaskId chained = runtime.submit(doing("chained").after(reader));
        const TaskId overwriter = runtime.submit(doing("overwriter", {}, {out(read)}));
        runtime.release(bad);
        CHECK_CONTAINS(errorOf([&] { runtime.wait(chained); }), "task 'bad' on openmp:0 failed: no luck");
        QCOMPARE(runtime.wait(overwriter), Completed);
        QVERIFY(runtime.state(bad) == Failed && runtime.state(reader) == Killed);
        CHECK_CONTAINS(errorOf([&] { runtime.fetch(written); }), "no luck");
        CHECK_CONTAINS(errorOf([&] { runtime.wait(); }), "no luck");
        QCOMPARE(errorOf([&] { runtime.wait(); }), "no error");
        runtime.submit(doing("rewriter", {}, {out(written)}));
        QCOMPARE(errorOf([&] { runtime.fetch(written); }), "no error");
    }

    void noWaitHangsWhateverFailsOrIsCancelled() {
        Runtime runtime(onHost());
        for (std::uint64_t seed = 0; seed < 60; ++seed) {
            Random random(seed);
            const Memory memory = runtime.memory(16);
            std::vector<TaskId> ids;
            std::vector<std::size_t> awaited;
            for (int number = 0; number < 40; ++number) {
                const Memory part = memory.part(random.below(12), 4);
                const std::vector arguments{random.below(2) == 0 ? in(part) : inOut(part)};
                Task task = random.below(15) == 0 ? failing(arguments) : doing("t", {}, arguments);
                awaited.push_back(ids.empty() ? 0 : random.below(ids.size()));
                ids.push_back(runtime.submit(ids.empty() ? task.held() : task.after(ids[awaited.back()])));
                if (random.below(12) == 0) {
                    runtime.cancel(ids[random.below(ids.size())]);
                }
                if (number == 20) {
                    runtime.release(ids[0]);
                }
            }
            errorOf([&] { runtime.wait(); });
            for (std::size_t number = 1; number < ids.size(); ++number) {
                QVERIFY((runtime.state(ids[number]) & (Completed | Failed | Killed)) != 0);
                QVERIFY(runtime.state(ids[awaited[number]]) == Completed || runtime.state(ids[number]) == Killed);
            }
        }
    }

    void higherPrioritiesGoFirst() {
        Runtime runtime(onHost(1));
        std::string order;
        runtime.pause();
        for (const int priority : {0, 5, -1, 9, 5}) {
            runtime.submit(
                doing("t", [&order, priority] { order += std::to_string(priority) + ' '; }).priority(priority));
        }
        runtime.resume();
        runtime.wait();
        QCOMPARE(order, "9 5 5 0 -1 ");
    }

    void aTaskThatCannotRunIsRefused() {
        Runtime runtime(onHost());
        Runtime other(onHost());
        CHECK_CONTAINS(errorOf([&] { runtime.submit(doing("t").on("gpu")); }),
                       "no device can run task 't': it is allowed only on 'gpu'");
        CHECK_CONTAINS(errorOf([&] { runtime.submit(doing("t").policy("hefty")); }), "did you mean 'heft'?");
        CHECK_CONTAINS(errorOf([&] { runtime.submit(doing("t", {}, {in(other.memory(4))})); }), "did not make");
        CHECK_CONTAINS(errorOf([&] { runtime.memory(4).part(2, 3); }), "do not lie within");
        CHECK_CONTAINS(errorOf([&] { runtime.wait(runtime.submit(doing("t", [&] { runtime.wait(); }))); }),
                       "a task cannot wait");
        CHECK_CONTAINS(
            errorOf([&] { runtime.wait(runtime.submit(doing("t", [&] { runtime.fetch(runtime.memory(4)); }))); }),
            "or fetch");
    }

    void aStreamOutlastsATaskThatWaitsForItsEnd() {
        Runtime runtime(onHost(2));
        std::latch submitted(1);
        TaskId last = runtime.submit(doing("first", [&] { submitted.wait(); }));
        for (int i = 0; i < 20'000; ++i) { // More than a submitter may usually be ahead.
            last = runtime.submit(Task().after(last));
        }
        submitted.count_down();
        QCOMPARE(runtime.wait(last), Completed);
    }
};

QTEST_GUILESS_MAIN(SchedulerTest)
#include "scheduler_test.moc"
