// Tasks that run ahead of a GPU, against doubles of the CUDA and HIP drivers whose streams are threads.
#include "core/lists.h"
#include "core/shared_library.h"
#include "device/backends.h"
#include "doctor/random_graphs.h"
#include "graph/run_graph.h"
#include "loop/trace_scenario.h"
#include "runtime/policies/learning.h"
#include "support/support.h"
#include "trace/profiling/recording.h"

#include <fmt/format.h>
#include <latch>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::runtime;
using namespace tutti::profiling;
using namespace std::chrono_literals;

namespace {

#ifdef CUDA_DOUBLE
const std::string cudaDriver = CUDA_DOUBLE "/libcuda.so.1";
#else
const std::string cudaDriver;
#endif

#ifdef HIP_DOUBLE
const std::string hipDriver = HIP_DOUBLE;
#else
const std::string hipDriver;
#endif

/// A runtime on the doubles of the current row's back end, with the kernel slow_add.
class Gpus {
public:
    explicit Gpus(const tasks::RuntimeSettings& settings = {}, std::uint64_t memoryLimit = 0, bool hasGlobal = false)
        : backend(QTest::currentDataTag()), driver_({backend == "cuda" ? cudaDriver : hipDriver}, ""),
          core(devices(), {.cpuWorkers = 2, .memoryLimit = memoryLimit, .history = ""}, {}, settings) {
        driver_.bind(count, "doubleCount");
        count("faults");
        const Path source = folder_.path() / (backend == "cuda" ? "k.cu" : "k.hip");
        saveFile(
            source,
            fmt::format(
                "{} extern \"C\" __global__ void slow_add(int microseconds, int amount, int* x) {{ *x += amount; {} }}",
                hasGlobal ? "__device__ int calls;" : "", hasGlobal ? "++calls;" : ""));
        std::vector<std::unique_ptr<tasks::Code>> variants;
        variants.push_back(tasks::makeSourceCode({source}, "slow_add"));
        slowAdd = core.kernel("slow_add", std::move(variants));
    }

    /// Kernels of different times get different ranges, since times are learnt by size.
    Task adding(const Memory& x, int amount, std::chrono::microseconds time = 0us, int gpu = 0) const {
        return Task(slowAdd, {std::size_t{1} << std::bit_width<std::uint64_t>(time.count())},
                    {static_cast<int>(time.count()), amount, inOut(x)})
            .on(fmt::format("{}:{}", backend, gpu));
    }

    /// Makes the kernel count as having run, and as taking that time, however busy this machine is.
    void teach(const Task& task, Nanoseconds time) {
        const tasks::Submission submission = core.prepare(task);
        const tasks::Option& option = submission.job->optionsOn(tasks::firstOf(submission.devices)).front();
        core.machine->history.seed(*option.timing, time);
        option.executable->hasRun = true;
    }

    int valueOf(const Memory& x) { return *static_cast<int*>(core.fetch(x)); }
    Memory zero() { return core.memory(sizeof(int), &values_.emplace_back()); }
    std::string wait() { return core.scheduler().waitForAll(); }

    const std::string backend;

private:
    std::vector<DeviceInfo> devices() const {
        std::vector<DeviceInfo> all = listDevices(backend);
        all.resize(2); // HIP also lists the CUDA double's.
        all.push_back(hostDevice());
        return all;
    }

    TemporaryFolder folder_;
    SharedLibrary driver_;
    std::deque<int> values_;

public:
    tasks::Core core;
    runtime::Kernel slowAdd;
    long (*count)(const char*) = nullptr;
};

Graph graphOf(const std::vector<Task>& tasks) {
    Graph graph;
    std::ranges::for_each(tasks, [&](const Task& task) { graph.add(task); });
    return graph;
}

} // namespace

class StreamsTest : public QObject {
    Q_OBJECT

    TemporaryFolder folder_;
    ScopedVariable cache_{"TUTTI_CACHE_DIR", folder_.path()};
    ScopedVariable threads_{"DOUBLE_STREAMS", "1"};
    ScopedVariable two_{"DOUBLE_GPUS", "2"};
    ScopedVariable hip_{"TUTTI_HIP_RUNTIME", hipDriver};
    std::optional<SharedLibrary> cuda_; ///< Once it is loaded, its name finds it.

    static void addBackends() {
        QTest::addColumn<bool>("countsInHostMemory");
        if (!cudaDriver.empty()) {
            QTest::newRow("cuda") << true;
        }
        if (!hipDriver.empty()) {
            QTest::newRow("hip") << false;
        }
        if (cudaDriver.empty() && hipDriver.empty()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
    }

private slots:
    void initTestCase() {
        if (!cudaDriver.empty()) {
            cuda_.emplace(std::vector{cudaDriver}, "");
        }
    }

    void randomGraphsGiveWhatPlainLoopsGive_data() { addBackends(); }
    void randomGraphsGiveWhatPlainLoopsGive() {
        const std::uint64_t graphs = RandomGraphs::howMany(100) / 10; // Each runs six times here.
        for (const std::size_t half : {0, 1}) {
            Gpus gpus({}, half * 3 * RandomGraphs::bufferBytes);
            RandomGraphs random(gpus.core);
            std::vector<std::string> policies = usualPolicies();
            policies.insert(policies.end(), {"gpu", gpus.backend + ":0"});
            for (const std::string& policy : policies) {
                for (std::uint64_t seed = half * graphs / 2; seed < (half + 1) * graphs / 2; ++seed) {
                    QCOMPARE(errorOf([&] { random.check(seed, policy); }), "no error");
                    QCOMPARE(errorOf([&] { random.checkRepeated(seed, policy); }), "no error");
                }
            }
        }
    }

    void aChainOfShortKernelsSharesItsMarks_data() { addBackends(); }
    void aChainOfShortKernelsSharesItsMarks() {
        Gpus gpus;
        const Memory x = gpus.zero();
        const Task task = gpus.adding(x, 1);
        gpus.teach(task, 5us);
        gpus.core.submit(task);
        QCOMPARE(gpus.wait(), "");
        gpus.core.scheduler().setPaused(true);
        // A GPU that keeps up with the host gets a mark after every task, so this one holds it back.
        gpus.core.submit(Task(gpus.slowAdd, {1}, {500'000, 1, inOut(x)}).on(gpus.backend + ":0"));
        for (int i = 0; i < 150; ++i) {
            gpus.core.submit(task);
        }
        gpus.count("events");
        gpus.count("values");
        gpus.core.scheduler().setPaused(false);
        QCOMPARE(gpus.valueOf(x), 152);
        QCOMPARE_LT(gpus.count("events") + gpus.count("values"), 50);
    }

    void independentKernelsOverlapIfTheySafelyCan_data() { addBackends(); }
    void independentKernelsOverlapIfTheySafelyCan() {
        for (const auto& [queues, hasGlobal] : {std::pair(8U, false), {0U, false}, {8U, true}}) {
            Gpus gpus({.queues = queues}, 0, hasGlobal);
            const std::array memory{gpus.zero(), gpus.zero(), gpus.zero(), gpus.zero()};
            gpus.teach(gpus.adding(memory[0], 1, 20ms), 20ms);
            gpus.count("most running");
            for (int i = 0; i < 8; ++i) {
                gpus.core.submit(gpus.adding(memory[i % 4], 1, 20ms));
            }
            QVERIFY(std::ranges::all_of(memory, [&](const Memory& x) { return gpus.valueOf(x) == 2; }));
            QCOMPARE(gpus.count("most running") > 1, queues > 0 && !hasGlobal);
        }
    }

    void heftCountsOnSmallKernelsOverlapping_data() { addBackends(); }
    void heftCountsOnSmallKernelsOverlapping() {
        Gpus gpus;
        std::vector<std::unique_ptr<tasks::Code>> variants;
        variants.push_back(tasks::makeStreamCode({gpus.backend + ":0", [](const StreamCall&) {}}));
        variants.push_back(tasks::makeHostCode({.host = [](const Call&) {}}));
        const runtime::Kernel either = gpus.core.kernel("either", std::move(variants));
        const auto tasksOnHost = [&](std::size_t size, Nanoseconds onGpu) {
            const Task task(either, {size}, {});
            const tasks::Submission submission = gpus.core.prepare(task);
            gpus.core.machine->history.seed(*submission.job->optionsOn(0).front().timing, onGpu);
            gpus.core.machine->history.seed(*submission.job->optionsOn(2).front().timing, 4 * onGpu);
            std::vector<tasks::PlannedJob> plan(8);
            std::vector<tasks::Submission> submissions;
            for (tasks::PlannedJob& one : plan) {
                one = {.job = submissions.emplace_back(gpus.core.prepare(task)).job.get(), .free = true};
            }
            tasks::planGraph(*gpus.core.machine, plan);
            return std::ranges::count_if(plan, [](const auto& one) { return one.job->plannedDevice == 2U; });
        };
        QCOMPARE(tasksOnHost(1, 100us), 0); // Eight streams end them all before the host would end one.
        QCOMPARE(tasksOnHost(1000, 10ms), 2);
    }

    void aTraceOfOverlappingTasksGivesAScenarioTheirTimesAlone_data() { addBackends(); }
    void aTraceOfOverlappingTasksGivesAScenarioTheirTimesAlone() {
        Gpus gpus;
        gpus.teach(gpus.adding(gpus.zero(), 1, 200ms), 500us);
        Recorder recorder(gpus.core.machine->profiler);
        gpus.core.submit(gpus.adding(gpus.zero(), 1, 200ms));
        gpus.core.submit(gpus.adding(gpus.zero(), 1, 200ms));
        QCOMPARE(gpus.wait(), "");
        const partition::Scenario scenario = scenarioOfTrace(finishRecording(recorder), trace::allTime, "two").scenario;
        QCOMPARE(listOf(scenario.kernels, &partition::Kernel::work), (std::vector<Time>{500'000, 500'000}));
    }

    void aKernelThatHasBecomeLongIsLearntAgain_data() { addBackends(); }
    void aKernelThatHasBecomeLongIsLearntAgain() {
        Gpus gpus;
        const Memory x = gpus.zero();
        const Task task = gpus.adding(x, 1, 20ms);
        gpus.teach(task, 5us);
        for (int i = 0; i < 25; ++i) {
            gpus.core.scheduler().wait(gpus.core.submit(task));
        }
        QCOMPARE_GE(gpus.core.prepare(task).job->optionsOn(0).front().timing->kernel.median(), 20ms);
    }

    void toolsHearEveryStateInOrderWithItsTime_data() { addBackends(); }
    void toolsHearEveryStateInOrderWithItsTime() {
        Gpus gpus;
        const Memory x = gpus.zero();
        gpus.teach(gpus.adding(x, 1, 2ms), 100us); // So they are all enqueued at once.
        std::mutex mutex;
        std::string heard;
        const Subscription tool = gpus.core.machine->profiler.subscribe(
            {.what = Actions, .states = Schedulable | Executing | Completed}, [&](const profiling::Event& event) {
                const std::scoped_lock lock(mutex);
                heard += fmt::format("{} {}; ", event.user, nameOf(event.state));
            });
        std::vector<std::shared_ptr<runtime::Record>> records;
        std::string expected;
        gpus.core.scheduler().setPaused(true);
        for (int i = 0; i < 4; ++i) {
            gpus.core.submit(
                gpus.adding(x, 1, 2ms).user(i).record(records.emplace_back(std::make_shared<runtime::Record>())));
            expected += fmt::format("{0} schedulable; {0} executing; {0} completed; ", i);
        }
        gpus.core.scheduler().setPaused(false);
        QCOMPARE(gpus.wait(), "");
        QCOMPARE(heard, expected);
        for (std::size_t i = 1; i < records.size(); ++i) {
            const runtime::Record& own = *records[i];
            QVERIFY(std::ranges::is_sorted(
                std::array{records[i - 1]->ended, own.ready, own.taken, own.started, own.ended}));
        }
        QCOMPARE_GE(records.back()->ended - records.front()->started, 8'000'000);
    }

    void aLongKernelsSuccessorCanStillBePausedAndCancelled_data() { addBackends(); }
    void aLongKernelsSuccessorCanStillBePausedAndCancelled() {
        Gpus gpus;
        tasks::Scheduler& scheduler = gpus.core.scheduler();
        const Memory x = gpus.zero();
        gpus.teach(gpus.adding(x, 1, 200ms), 200ms);
        gpus.teach(gpus.adding(x, 1), 5us);
        gpus.count("launches");
        scheduler.setPaused(true);
        const TaskId first = gpus.core.submit(gpus.adding(x, 1, 200ms));
        const TaskId second = gpus.core.submit(gpus.adding(x, 1));
        const TaskId third = gpus.core.submit(gpus.adding(x, 1));
        scheduler.setPaused(false);
        while (gpus.count("launches") == 0) {
            std::this_thread::sleep_for(1ms);
        }
        scheduler.setPaused(true);
        QCOMPARE(scheduler.wait(first).state, Completed);
        QCOMPARE(scheduler.state(second), Schedulable);
        scheduler.cancel(second);
        scheduler.setPaused(false);
        QCOMPARE(scheduler.wait(third).state, Killed);
        QCOMPARE(gpus.count("launches"), 0);
    }

    void aFaultIsTracedToItsTask_data() { addBackends(); }
    void aFaultIsTracedToItsTask() {
        QFETCH(bool, countsInHostMemory);
        Gpus gpus;
        tasks::Scheduler& scheduler = gpus.core.scheduler();
        const Memory x = gpus.zero();
        const Task good = gpus.adding(x, 1).named("good");
        gpus.teach(good, 5us);
        gpus.core.submit(good);
        QCOMPARE(gpus.wait(), "");
        scheduler.setPaused(true);
        std::vector<TaskId> ids(100);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            ids[i] = gpus.core.submit(i == 70 ? gpus.adding(x, -1000).named("bad") : good);
        }
        scheduler.setPaused(false);
        const std::string failure = gpus.wait();
        CHECK_CONTAINS(failure, "'bad'");
        QCOMPARE(scheduler.state(ids[99]), Killed);
        if (countsInHostMemory) {
            CHECK_CONTAINS(failure, "task 'bad' on cuda:0 failed: cannot run the kernel");
            QVERIFY(failure.find("good") == std::string::npos);
            QVERIFY(scheduler.state(ids[69]) == Completed && scheduler.state(ids[70]) == Failed);
            QCOMPARE(scheduler.wait(ids[71]).error, failure);
        }
    }

    void aFaultAmongOverlappingTasksNamesThemAll_data() { addBackends(); }
    void aFaultAmongOverlappingTasksNamesThemAll() {
        Gpus gpus;
        gpus.teach(gpus.adding(gpus.zero(), 1, 300ms), 300us);
        gpus.core.submit(gpus.adding(gpus.zero(), 1, 500ms).named("bystander"));
        gpus.core.submit(gpus.adding(gpus.zero(), -1, 300ms).named("bad"));
        const std::string failure = gpus.wait();
        for (const char* part : {"one of 2 tasks", "'bad'", "'bystander'", "TUTTI_QUEUES=0"}) {
            CHECK_CONTAINS(failure, part);
        }
    }

    void aGraphThatComesAgainIsReplayed_data() { addBackends(); }
    void aGraphThatComesAgainIsReplayed() {
        Gpus gpus;
        const Memory x = gpus.zero();
        gpus.teach(gpus.adding(x, 1), 5us);
        const Graph graph = graphOf(std::vector(1500, gpus.adding(x, 1)));
        const auto launchesFor = [&](const Graph& submitted) {
            gpus.count("launches");
            gpus.count("graph launches");
            const std::vector<TaskId> ids = gpus.core.submit(submitted);
            const bool completed =
                std::ranges::all_of(ids, [&](TaskId id) { return gpus.core.scheduler().wait(id).state == Completed; });
            return fmt::format("{} {} {}", completed && std::set(ids.begin(), ids.end()).size() == ids.size(),
                               gpus.count("launches"), gpus.count("graph launches"));
        };
        QCOMPARE(launchesFor(graph), "true 1500 0");
        QCOMPARE(launchesFor(graph), "true 0 2");
        QCOMPARE(gpus.valueOf(x), 3000);
        *static_cast<int*>(gpus.core.fetch(x)) = 7; // A replay brings what the program has changed.
        gpus.core.changed(x);
        QCOMPARE(launchesFor(graphOf(std::vector(1500, gpus.adding(x, 1)))), "true 0 2");
        QCOMPARE(gpus.valueOf(x), 1507);
        QCOMPARE(launchesFor(graphOf(std::vector(1500, gpus.adding(x, 2)))), "true 1500 0");
        {
            const Subscription tool = gpus.core.machine->profiler.subscribe({.how = Counters});
            QCOMPARE(launchesFor(graph), "true 1500 0");
            QCOMPARE(tool.count(Actions, Completed).events, 1500U);
        }
        QCOMPARE(gpus.valueOf(x), 6007);
    }

    void aReplayFollowsMemoryThatWasEvicted_data() { addBackends(); }
    void aReplayFollowsMemoryThatWasEvicted() {
        for (const char* refusal : {"", "1"}) { // The driver may also refuse to make a graph.
            const ScopedVariable refuses("DOUBLE_NO_GRAPHS", refusal);
            Gpus gpus({}, 2 * sizeof(int));
            const std::array memory{gpus.zero(), gpus.zero(), gpus.zero()};
            gpus.teach(gpus.adding(memory[0], 1), 5us);
            const Graph graph = graphOf(std::vector(10, gpus.adding(memory[0], 1)));
            gpus.count("graph launches");
            for (int round = 0; round < 4; ++round) {
                gpus.core.submit(graph);
                QCOMPARE(gpus.wait(), "");
                for (const std::size_t other : {1, 2}) {
                    gpus.core.submit(gpus.adding(memory[other], 1));
                    QCOMPARE(gpus.wait(), "");
                }
            }
            QVERIFY(gpus.valueOf(memory[0]) == 40 && gpus.valueOf(memory[1]) == 4 && gpus.valueOf(memory[2]) == 4);
            QCOMPARE(gpus.count("graph launches"), *refusal == '\0' ? 3 : 0);
        }
    }

    void aGraphIsNotReplayedBehindWhatMayWaitOrHasFailed_data() { addBackends(); }
    void aGraphIsNotReplayedBehindWhatMayWaitOrHasFailed() {
        Gpus gpus;
        tasks::Scheduler& scheduler = gpus.core.scheduler();
        const Memory x = gpus.zero();
        const Memory y = gpus.zero();
        gpus.teach(gpus.adding(x, 1), 5us);
        const Graph graph = graphOf({gpus.adding(x, 1), gpus.adding(x, 1), gpus.adding(y, 1), gpus.adding(y, 1)});
        for (int round = 0; round < 2; ++round) {
            gpus.core.submit(graph);
            QCOMPARE(gpus.wait(), "");
        }
        const TaskId held = gpus.core.submit(gpus.adding(x, 1).held());
        for (int round = 0; round < 4; ++round) {
            const std::vector<TaskId> ids = gpus.core.submit(graph);
            QCOMPARE(scheduler.wait(ids[3]).state, Completed);
            scheduler.cancel(held);
            QCOMPARE(scheduler.wait(ids[1]).state, Killed);
            QCOMPARE(gpus.wait(), "");
        }
        QCOMPARE(gpus.valueOf(y), 12);
    }

    void largeMemoryIsPinnedWhileItLasts_data() { addBackends(); }
    void largeMemoryIsPinnedWhileItLasts() {
        std::vector<int> data(mebibyte);
        for (const bool pins : {true, false}) {
            Gpus gpus({.pinsHostMemory = pins});
            gpus.count("pinned bytes");
            const Memory stale = gpus.core.memory(4 * mebibyte, data.data());
            gpus.core.submit(gpus.adding(stale, 1));
            gpus.core.submit(gpus.adding(stale, 1, 0us, 1));
            gpus.valueOf(stale);
            QCOMPARE(gpus.count("pinned bytes"), pins ? 8 * long{mebibyte} : 0);
            // As if the program had freed those bytes, and had been given their address again.
            const Memory fresh = gpus.core.memory(4 * mebibyte, data.data());
            gpus.core.submit(gpus.adding(fresh, 1));
            QCOMPARE(gpus.valueOf(fresh), pins ? 3 : 6);
            QCOMPARE(gpus.count("pinned ranges"), pins ? 1 : 0);
        }
        QCOMPARE(Gpus().count("pinned ranges"), 0);
    }

    void linkedGpusCopyDirectly_data() { addBackends(); }
    void linkedGpusCopyDirectly() {
        for (const char* unlinked : {"", "1"}) {
            const ScopedVariable link("DOUBLE_UNLINKED", unlinked);
            Gpus gpus;
            const Subscription copies = gpus.core.machine->profiler.subscribe({.how = Counters});
            const Memory x = gpus.zero();
            gpus.count("peer bytes");
            for (const int gpu : {0, 1, 0}) {
                gpus.core.submit(gpus.adding(x, 1, 0us, gpu));
            }
            QCOMPARE(gpus.valueOf(x), 3);
            QCOMPARE(gpus.count("peer bytes"), *unlinked == '\0' ? 8 : 0);
            QCOMPARE(copies.count(Copies, Completed).events, *unlinked == '\0' ? 4U : 6U);
        }
    }

    void freedBuffersAreUsedAgain_data() { addBackends(); }
    void freedBuffersAreUsedAgain() {
        Gpus gpus;
        gpus.count("allocations");
        for (int i = 0; i < 50; ++i) {
            const Memory x = gpus.zero();
            gpus.core.submit(gpus.adding(x, i));
            QCOMPARE(gpus.valueOf(x), i);
        }
        QCOMPARE_LT(gpus.count("allocations"), 10);
    }

    void inputsTravelWhileTheirTaskWaitsForTheHost_data() { addBackends(); }
    void inputsTravelWhileTheirTaskWaitsForTheHost() {
        Gpus gpus;
        std::vector<int> data(mebibyte / 4);
        const Memory x = gpus.core.memory(mebibyte, data.data());
        gpus.teach(gpus.adding(x, 1), 5us);
        std::latch arrived(1);
        const Subscription tool = gpus.core.machine->profiler.subscribe(
            {Copies, Completed}, [&](const profiling::Event&) { arrived.count_down(); });
        const auto record = std::make_shared<runtime::Record>();
        std::vector<std::unique_ptr<tasks::Code>> variants;
        variants.push_back(tasks::makeHostCode({.host = [&](const Call&) { arrived.wait(); }}));
        const Task waiting(gpus.core.kernel("wait", std::move(variants)), {1}, {});
        gpus.teach(waiting, 1ms);
        Graph graph = graphOf({waiting, gpus.adding(x, 1).record(record)});
        graph.order(0, 1);
        gpus.core.submit(graph);
        QCOMPARE(gpus.wait(), "");
        QCOMPARE(record->bytesMoved, mebibyte);
    }

    void inputsDoNotTravelPastAHostFunctionThatMayFillThem_data() { addBackends(); }
    void inputsDoNotTravelPastAHostFunctionThatMayFillThem() {
        Gpus gpus;
        std::vector<int> data(mebibyte / 4);
        const Memory x = gpus.core.memory(mebibyte, data.data());
        gpus.teach(gpus.adding(x, 1), 5us);
        const Task filling = Task().host([&](const Call&) {
            std::this_thread::sleep_for(50ms);
            data[0] = 41;
        });
        Graph graph = graphOf({filling, gpus.adding(x, 1)});
        graph.order(0, 1);
        gpus.core.submit(graph);
        QCOMPARE(gpus.valueOf(x), 42);
    }

    void aStreamFunctionIsGivenItsStreamAndDevicePointers_data() { addBackends(); }
    void aStreamFunctionIsGivenItsStreamAndDevicePointers() {
        Gpus gpus;
        int (*fill)(void*, unsigned char, std::size_t, void*) = nullptr;
        SharedLibrary({gpus.backend == "cuda" ? cudaDriver : hipDriver}, "")
            .bind(fill, gpus.backend == "cuda" ? "cuMemsetD8Async" : "hipMemsetD8Async");
        std::vector<std::unique_ptr<tasks::Code>> variants;
        variants.push_back(tasks::makeStreamCode({gpus.backend + ":0", [&](const StreamCall& call) {
                                                      if (call.stream() == nullptr || call.value<int>(0) < 0) {
                                                          throw std::runtime_error("no luck");
                                                      }
                                                      fill(call.address(1), call.value<int>(0), 1, call.stream());
                                                  }}));
        const runtime::Kernel library = gpus.core.kernel("library", std::move(variants));
        for (int i = 0; i < 10; ++i) { // The first few run alone.
            const Memory x = gpus.zero();
            gpus.core.submit(Task(library, {1}, {i, inOut(x)}));
            gpus.core.submit(gpus.adding(x, 100));
            QCOMPARE(gpus.valueOf(x), 100 + i);
        }
        gpus.core.submit(Task(library, {1}, {-1, inOut(gpus.zero())}));
        QCOMPARE(gpus.wait(), fmt::format("task 'library' on {}:0 failed: no luck", gpus.backend));
    }

    void settingsAreChecked() {
        CHECK_CONTAINS(errorOf([] { runtime::Settings().queues(9); }), "at most 8 queues");
        CHECK_CONTAINS(errorOf([] { StreamVariant("cuba", [](const StreamCall&) {}); }), "'cuba' is not a device's id");
        const ScopedVariable queues("TUTTI_QUEUES", "many");
        CHECK_CONTAINS(errorOf([] { tasks::Core({hostDevice()}, {.history = ""}); }), "TUTTI_QUEUES is 'many'");
    }
};

QTEST_GUILESS_MAIN(StreamsTest)
#include "streams_test.moc"
