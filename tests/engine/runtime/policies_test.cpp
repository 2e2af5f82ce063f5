// Where each policy puts tasks. The times that policies learn from are put into the history, and dwarf real ones.
#include "runtime/core.h"
#include "runtime/policies/learning.h"
#include "support/support.h"

using namespace tutti;
using namespace tutti::test;
using namespace tutti::runtime;
using namespace std::chrono_literals;

namespace {

/// Kernels that do nothing, on "a GPU" (0) and "a CPU" (1) of OpenCL, and on the host (2).
class TestRuntime {
public:
    explicit TestRuntime(const std::string& history = "") : core(devices(), {.cpuWorkers = 1, .history = history}) {}

    runtime::Kernel kernel(const std::string& name, const std::vector<std::string>& variants = {"only"}) {
        struct Idle : tasks::Code, tasks::Executable {
            std::unique_ptr<tasks::Executable> load(tasks::DeviceContext&, const tasks::Step&) override {
                return std::make_unique<Idle>();
            }
            void run(const tasks::Invocation&) override {}
        };
        std::vector<std::unique_ptr<tasks::Code>> codes;
        for (const std::string& variant : variants) {
            codes.emplace_back(std::make_unique<Idle>())->name = variant;
        }
        return core.kernel(name, std::move(codes));
    }

    tasks::Timing& timing(const Task& task, std::size_t device, std::size_t variant = 0) {
        return *core.prepare(task).job->optionsOn(device)[variant].timing;
    }
    void teach(const Task& task, std::size_t device, Nanoseconds time, int times = 9, std::size_t variant = 0) {
        while (times-- > 0) {
            core.machine->history.add(timing(task, device, variant), &tasks::Timing::kernel, time);
        }
    }
    void teach(const Task& task, const std::array<Nanoseconds, 3>& times) {
        for (std::size_t device = 0; device < times.size(); ++device) {
            teach(task, device, times[device]);
        }
    }

    Record run(Task task) {
        const auto record = std::make_shared<Record>();
        last = core.submit(task.record(record));
        core.scheduler().wait(last);
        return *record;
    }
    /// The devices of that many runs, as digits.
    std::string places(const Task& task, int runs) {
        std::string digits;
        std::generate_n(std::back_inserter(digits), runs, [&] { return '0' + run(task).device.value(); });
        return digits;
    }
    std::string places(std::vector<Task> tasks) {
        Graph graph;
        std::vector<std::shared_ptr<Record>> records;
        for (Task& task : tasks) {
            graph.add(task.record(records.emplace_back(std::make_shared<Record>())));
        }
        core.scheduler().setPaused(true);
        core.submit(graph);
        core.scheduler().setPaused(false);
        core.scheduler().waitForAll();
        std::string digits;
        std::ranges::for_each(records, [&](const auto& record) { digits += std::to_string(record->device.value()); });
        return digits;
    }

    tasks::Core core;
    TaskId last{};

private:
    static std::vector<DeviceInfo> devices() {
        std::vector<DeviceInfo> all = tasks::chooseDevices(tasks::presentDevices(), "opencl,openmp");
        std::ranges::sort(all, {}, &DeviceInfo::id);
        all.at(0).type = DeviceType::Gpu;
        for (DeviceInfo& device : all) {
            device.name = device.hardware = device.driver = device.id;
            device.limits.computeUnits = 4;
        }
        return all;
    }
};

} // namespace

class PoliciesTest : public QObject {
    Q_OBJECT

    ScopedVariable twoDevices_{"POCL_DEVICES", "pthread pthread"};

private slots:
    void simplePoliciesDoWhatTheySay() {
        TestRuntime runtime_;
        Task task(runtime_.kernel("k"), {8}, {});
        QCOMPARE(runtime_.places(task.policy("roundrobin"), 7), "0120120");
        QCOMPARE(runtime_.places(Task(task).on("cpu"), 4), "1212");
        QCOMPARE(runtime_.places(task.policy("gpu"), 3), "000");
        QCOMPARE(runtime_.places(task.policy("openmp:0"), 2), "22");
        QCOMPARE(runtime_.places(task.policy("cpu"), 20).find('0'), std::string::npos);
        const std::string drawn = runtime_.places(task.policy("random"), 90);
        QVERIFY(std::ranges::all_of(std::string("012"),
                                    [&](char device) { return std::ranges::count(drawn, device) > 15; }));
        QCOMPARE(runtime_.places(std::vector(6, task.policy("sdq"))), "012012");

        runtime_.run(task.policy("opencl:1"));
        const Record follower = runtime_.run(Task(task).policy("depend").after(runtime_.last));
        QCOMPARE(follower.reason, "depend: its predecessors ran on opencl:1");
        QCOMPARE(follower.device, 1U);
    }

    void dataGoesWhereMostBytesAre() {
        TestRuntime runtime_;
        const runtime::Kernel kernel = runtime_.kernel("k");
        const Memory small = runtime_.core.memory(100);
        const Memory large = runtime_.core.memory(300);
        runtime_.run(Task(kernel, {1}, {out(small)}).on("opencl:0"));
        runtime_.run(Task(kernel, {1}, {out(large)}).on("opencl:1"));
        const Record record = runtime_.run(Task(kernel, {1}, {in(small), in(large)}).policy("data"));
        QCOMPARE(record.reason, "data: opencl:1 held 300 of its 400 bytes of input");
        QCOMPARE(record.bytesMoved, 200U); // By way of the host.
    }

    void ftfTakesTheDeviceThatIsFree() {
        TestRuntime runtime_;
        std::atomic<bool> release = false;
        std::atomic<int> busy = 0;
        for (const char* device : {"opencl:0", "openmp:0"}) {
            runtime_.core.submit(Task().on(device).host([&](const Call&) {
                ++busy;
                release.wait(false);
            }));
        }
        QTRY_COMPARE(busy.load(), 2);
        const std::string places = runtime_.places(Task().host({}).policy("ftf"), 3);
        release = true;
        release.notify_all();
        runtime_.core.scheduler().waitForAll();
        QCOMPARE(places, "111");
    }

    void profileTriesEachAndThenTakesTheFastestForTheSize() {
        TestRuntime runtime_;
        const runtime::Kernel kernel = runtime_.kernel("k");
        const Task small = Task(kernel, {8}, {}).policy("profile");
        const Task large = Task(kernel, {1 << 20}, {}).policy("profile");
        QCOMPARE(runtime_.places(small, 3), "012");
        runtime_.teach(small, 0, 9ms, 9);
        runtime_.teach(small, 1, 2ms, 9);
        runtime_.teach(small, 2, 5ms, 9);
        runtime_.teach(large, {1ms, 50ms, 60ms});
        QCOMPARE(runtime_.places(small, 3) + runtime_.places(large, 3), "111000");
        QCOMPARE(runtime_.run(large).reason,
                 "profile: its median is 1.000 ms on opencl:0, 50.00 ms on opencl:1, 60.00 ms on openmp:0");
    }

    void oneSpikeDoesNotMoveTheMedian() {
        TestRuntime runtime_;
        const Task task = Task(runtime_.kernel("k"), {8}, {}).policy("profile");
        runtime_.places(task, 3);
        runtime_.teach(task, 0, 1ms, 8);
        runtime_.teach(task, 1, 10ms, 9);
        runtime_.teach(task, 2, 10ms, 9);
        runtime_.teach(task, 0, 5s, 1);
        QCOMPARE(runtime_.places(task, 3), "000");
    }

    void aDeviceThatOnceLookedSlowIsTriedAgain() {
        for (const char* policy : {"profile", "heft"}) {
            TestRuntime runtime_;
            const Task task = Task(runtime_.kernel("k"), {8}, {}).policy(policy);
            runtime_.teach(task, {20s, 10s, 1000s});
            // After a hundred times its own time has gone elsewhere. It then proves fast, and is kept.
            std::string places;
            while (places.size() < 210) {
                places += runtime_.places(task, 1);
                runtime_.teach(task, 1, 10s);
            }
            QCOMPARE(places.substr(places.find('0') - 1, 8), "10000000");
            QVERIFY(places.find('0') >= 199);
        }
    }

    void heftSharesWorkOnlyWhereThatPays() {
        TestRuntime runtime_;
        const Task even(runtime_.kernel("even"), {8}, {});
        runtime_.teach(even, {10ms, 20ms, 20ms});
        const std::string shared = runtime_.places(std::vector(8, even));
        QCOMPARE(std::ranges::count(shared, '0'), 4); // All three then end at 40 ms.
        QCOMPARE(std::ranges::count(shared, '1'), 2);

        const Task lopsided(runtime_.kernel("lopsided"), {8}, {});
        runtime_.teach(lopsided, {1ms, 30ms, 30ms});
        QCOMPARE(runtime_.places(std::vector(8, lopsided)), "00000000");

        const Memory memory = runtime_.core.memory(64);
        const Task wide(runtime_.kernel("wide"), {8}, {inOut(memory)});
        const Task serial(runtime_.kernel("serial"), {8}, {inOut(memory)});
        runtime_.teach(wide, {1ms, 40ms, 40ms});
        runtime_.teach(serial, {40ms, 40ms, 1ms});
        QCOMPARE(runtime_.places({wide, serial, wide, serial}), "0202");
    }

    void heftCountsTheCopies() {
        TestRuntime runtime_;
        std::vector<char> bytes(1 << 20);
        const Task task(runtime_.kernel("k"), {8}, {in(runtime_.core.memory(bytes.size(), bytes.data()))});
        runtime_.teach(task, {1ms, 9ms, 5ms});
        runtime_.core.machine->contexts[0]->noteCopy(tasks::Direction::ToDevice, bytes.size(), 20ms);
        QCOMPARE(runtime_.places(task, 1), "2");
        QCOMPARE(runtime_.places({task}), "2");
    }

    void variantsAreChosenToo() {
        TestRuntime runtime_;
        Task task = Task(runtime_.kernel("k", {"slow", "quick"}), {8}, {}).on("openmp");
        runtime_.teach(task, 2, 9ms, 5, 0);
        runtime_.teach(task, 2, 1ms, 5, 1);
        QCOMPARE(runtime_.run(task).variant, "slow");
        QCOMPARE(runtime_.run(task.variantPolicy("fastest")).variant, "quick");
    }

    void aProgramLoadsAPlugin() {
        runtime::Runtime runtime({.devices = "openmp", .history = ""});
        const Task task = Task().host([](const runtime::Call&) {}, {}).policy("threshold");
        CHECK_CONTAINS(errorOf([&] { runtime.submit(task); }), "threshold");
        QCOMPARE(runtime.loadPlugin(tuttiPrefix() / "plugins/libthreshold.so"), "threshold");
        QCOMPARE(errorOf([&] { runtime.wait(runtime.submit(task)); }), "no error");
    }

    void theShippedPluginsDecide() {
        TestRuntime runtime_;
        for (const char* name : {"threshold", "locality", "by_size"}) {
            runtime_.core.policies.add(describePlugin(tuttiPrefix() / "plugins" / (std::string("lib") + name + ".so")));
        }
        const runtime::Kernel kernel = runtime_.kernel("k", {"narrow", "wide"});
        const auto typeFor = [&](std::size_t size, const char* policy) {
            return runtime_.core.machine->facts[*runtime_.run(Task(kernel, {size}, {}).policy(policy)).device].type;
        };
        QCOMPARE(typeFor(8, "threshold"), policy::DeviceType::Cpu);
        QCOMPARE(typeFor(16, "threshold:limit=16"), policy::DeviceType::Cpu);
        QCOMPARE(typeFor(32, "threshold:limit=16"), policy::DeviceType::Gpu);
        QCOMPARE(typeFor(32, "Threshold: limit = 1e2"), policy::DeviceType::Cpu);
        CHECK_CONTAINS(errorOf([&] { typeFor(8, "threshold:limit=-1"); }), "must be a whole number from 0, not '-1'");
        CHECK_CONTAINS(errorOf([&] { typeFor(8, "threshold:size=1"); }), "takes limit=VALUE");

        const Memory memory = runtime_.core.memory(1 << 20);
        runtime_.run(Task(kernel, {1}, {out(memory)}).on("opencl:1"));
        QCOMPARE(runtime_.places(Task(kernel, {1}, {inOut(memory)}).policy("locality"), 3), "111");
        QCOMPARE(runtime_.run(Task(kernel, {100}, {}).variantPolicy("by_size:limit=100")).variant, "narrow");
        QCOMPARE(runtime_.run(Task(kernel, {101}, {}).variantPolicy("by_size:limit=100")).variant, "wide");
    }

    void historyLastsBetweenRuns() {
        const TemporaryFolder folder;
        const Path file = folder.path() / "new/history.sqlite";
        for (const bool first : {true, false}) {
            TestRuntime runtime_(file);
            const Task task = Task(runtime_.kernel("k"), {1000}, {}).policy("profile");
            if (first) {
                runtime_.teach(task, {3ms, 1ms, 2ms});
            } else {
                QCOMPARE(runtime_.places(task, 1), "1");
            }
        }
        QCOMPARE(
            querySqlite(
                file, "SELECT work_items, json_extract(kernel_ns, '$[8]') FROM timings WHERE device LIKE '%openmp:0%'"),
            "960|2000000");
    }

    void historyOfVersion1Opens() {
        const TemporaryFolder folder;
        const Path file = folder.path() / "history.sqlite";
        querySqlite(file, ".read " + sourcePath("tests/data/history_v1.sql").string());
        tasks::History history(file);
        const tasks::Timing& timing =
            history.of({"gemm", "tiles.cu", "abc", "cuda, A GPU, 13.0, 132 units", 4096, 1 << 20});
        QVERIFY(timing.kernel.median() == 20us && timing.toDevice.median() == 90us && timing.toHost.count() == 0);
        QVERIFY(timing.passedOver == 7 && !history.save());

        querySqlite(file, "PRAGMA user_version = 2");
        tasks::History newer(file);
        newer.add(newer.of({"k"}), &tasks::Timing::kernel, 1ms);
        CHECK_CONTAINS(newer.save().value().cause(), "version 2 of the history format");
        QCOMPARE(querySqlite(file, "SELECT count(*) FROM timings"), "1");
    }
};

QTEST_GUILESS_MAIN(PoliciesTest)
#include "policies_test.moc"
