// Coherence across the host and two OpenCL devices.
#include "core/random.h"
#include "device/opencl/opencl_api.h"
#include "doctor/random_graphs.h"
#include "graph/run_graph.h"
#include "runtime/memory/interval_map.h"
#include "support/support.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::runtime;
using namespace tutti::profiling;

namespace {

/// A runtime with a kernel that adds 1 to each int, and a list of what it copies and allocates.
class Watched {
public:
    explicit Watched(std::uint64_t limit = 0, const std::string& devices = "opencl,openmp")
        : runtime({.devices = devices, .memoryLimit = limit, .history = ""}) {
        saveFile(folder_.path() / "k.cl", "__kernel void bump(__global int* x) { x[get_global_id(0)] += 1; }");
        bump_ = runtime.kernel("bump", {{folder_.path() / "k.cl"}});
        subscription_ =
            runtime.profiler().subscribe({Copies | Allocations, Completed}, [this](const profiling::Event& event) {
                const auto name = [this](profiling::DeviceId device) { return runtime.profiler().deviceName(device); };
                const std::scoped_lock lock(mutex_);
                log_ += event.what() == Copies ? fmt::format("{} {}>{}; ", event.copy.bytes, name(event.copy.source),
                                                             name(event.copy.destination))
                                               : fmt::format("{} {}; ", event.name, event.allocation.bytes);
            });
    }

    void bump(const std::string& device, const Memory& memory) {
        runtime.wait(runtime.submit(Task(bump_, {memory.size() / 4}, {inOut(memory)}).on(device)));
    }
    std::string takeLog() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(log_, {});
    }

    Runtime runtime;

private:
    TemporaryFolder folder_;
    runtime::Kernel bump_;
    std::mutex mutex_;
    std::string log_;
    Subscription subscription_;
};

} // namespace

class MemoryTest : public QObject {
    Q_OBJECT

    TemporaryFolder folder_;
    ScopedVariable cache_{"TUTTI_CACHE_DIR", folder_.path()};
    ScopedVariable twoDevices_{"POCL_DEVICES", "pthread pthread"};

private slots:
    void onlyWhatIsStaleMoves() {
        Watched watched;
        std::vector<int> data(100);
        const Memory memory = watched.runtime.memory(data);
        watched.bump("opencl:0", memory);
        QCOMPARE(watched.takeLog(), "allocate 400; 400 host>opencl:0; ");
        watched.bump("opencl:0", memory);
        QCOMPARE(watched.takeLog(), "");
        watched.bump("opencl:1", memory.part(4, 40)); // No driver aligns to that.
        QCOMPARE(watched.takeLog(), "allocate 400; 40 opencl:0>host; 40 host>opencl:1; ");
        watched.bump("opencl:0", memory);
        QCOMPARE(watched.takeLog(), "40 opencl:1>host; 40 host>opencl:0; ");
        watched.runtime.fetch(memory);
        watched.runtime.fetch(memory);
        QCOMPARE(watched.takeLog(), "400 opencl:0>host; ");
        QVERIFY(data[0] == 3 && data[1] == 4 && data[10] == 4 && data[11] == 3);

        data[99] = 50;
        watched.runtime.changed(memory.part(396, 4));
        watched.bump("opencl:0", memory);
        QCOMPARE(watched.takeLog(), "4 host>opencl:0; ");
        QCOMPARE(static_cast<int*>(watched.runtime.fetch(memory))[99], 51);
    }

    void thePartsOfADeviceShareItsMemory() {
        if (usableCores() < 2) {
            QSKIP("One core cannot be divided.");
        }
        Watched watched(0, "opencl:0/1+1");
        std::vector<int> data(100);
        const Memory memory = watched.runtime.memory(data);
        watched.bump("opencl:0.1", memory);
        watched.bump("opencl:0.0", memory);
        watched.bump("opencl:0.1", memory.part(4, 40));
        watched.runtime.fetch(memory);
        QCOMPARE(watched.takeLog(), "allocate 400; 400 host>opencl:0.0; 400 opencl:0.0>host; ");
        QVERIFY(data[0] == 2 && data[1] == 3 && data[10] == 3 && data[11] == 2);
    }

    void theLongestUnusedMakesRoom() {
        Watched watched(1000);
        std::vector<int> a(100);
        std::vector<int> b(101);
        std::vector<int> c(102);
        const std::array memory{watched.runtime.memory(a), watched.runtime.memory(b), watched.runtime.memory(c)};
        for (const int which : {0, 1, 0}) {
            watched.bump("opencl:0", memory[which]);
        }
        watched.takeLog();
        watched.bump("opencl:0", memory[2]);
        QCOMPARE(watched.takeLog(), "404 opencl:0>host; free 404; allocate 408; 408 host>opencl:0; ");
        QCOMPARE(static_cast<int*>(watched.runtime.fetch(memory[1]))[100], 1);
        CHECK_CONTAINS(errorOf([&] { watched.bump("opencl:0", watched.runtime.memory(1004)); }),
                       "opencl:0 holds 1,000 bytes, and it needs 1,004");
    }

    void anEvictionLeavesWhatTheProgramHasJustWritten() {
        Watched watched(1000);
        std::vector<int> a(100);
        std::vector<int> b(100);
        std::vector<int> c(100);
        const std::array memory{watched.runtime.memory(a), watched.runtime.memory(b), watched.runtime.memory(c)};
        watched.bump("opencl:0", memory[0]);
        std::fill_n(a.begin(), 50, 7);
        watched.bump("opencl:0", memory[1]);
        watched.bump("opencl:0", memory[2]);
        CHECK_CONTAINS(watched.takeLog(), "free 400");
        watched.runtime.changed(memory[0].part(0, 200));
        watched.bump("opencl:1", memory[0]);
        watched.runtime.fetch(memory[0]);
        QVERIFY(a[0] == 8 && a[49] == 8 && a[50] == 2 && a[99] == 2);
    }

    void aGpuCopiesWhileItComputes() {
        std::vector<DeviceInfo> devices = tasks::chooseDevices(tasks::presentDevices(), "opencl:0");
        devices[0].type = DeviceType::Gpu;
        tasks::Core core(devices, {.history = ""});
        // The first kernel ends only once the second task's input has come.
        struct Waiting : tasks::Code, tasks::Executable {
            std::unique_ptr<tasks::Executable> load(tasks::DeviceContext&, const tasks::Step&) override {
                return std::make_unique<Waiting>(copies);
            }
            void run(const tasks::Invocation&) override {
                while (copies.count(Copies, Completed).events < 2) {
                    std::this_thread::yield();
                }
            }
            explicit Waiting(const Subscription& copies) : copies(copies) {}
            const Subscription& copies;
        };
        const Subscription copies = core.machine->profiler.subscribe({.how = Counters});
        std::vector<std::unique_ptr<tasks::Code>> variants;
        variants.push_back(std::make_unique<Waiting>(copies));
        const runtime::Kernel kernel = core.kernel("wait", std::move(variants));
        std::array<int, 2> inputs{};
        for (int& input : inputs) {
            core.submit(Task(kernel, {1}, {in(core.memory(4, &input))}));
        }
        QCOMPARE(core.scheduler().waitForAll(), "");
        QCOMPARE(copies.count(Copies, Completed).bytes, 8U);
    }

    void aStreamFunctionGetsAnOpenClQueueAndBuffers() {
        Runtime runtime({.devices = "opencl:0", .history = ""}, runtime::Settings().queues(2));
        const runtime::Kernel fill = runtime.libraryKernel(
            "fill", {StreamVariant("opencl", [](const StreamCall& call) {
                const int value = call.value<int>(0);
                opencl::check(opencl::api().clEnqueueFillBuffer(static_cast<cl_command_queue>(call.stream()),
                                                                static_cast<cl_mem>(call.address(1)), &value,
                                                                sizeof value, 0, call.bytes(1), 0, nullptr, nullptr),
                              "fill");
            })});
        constexpr std::size_t part = 1024;
        std::vector<int> data(10 * part);
        const Memory memory = runtime.memory(data);
        std::vector<int> expected;
        for (int i = 0; i < 10; ++i) {
            runtime.submit(Task(fill, {1}, {i + 1, out(memory.part(4 * part * i, 4 * part))}));
            expected.insert(expected.end(), part, i + 1);
        }
        runtime.fetch(memory);
        QCOMPARE(data, expected);
        CHECK_CONTAINS(errorOf([&] {
                           runtime.wait(runtime.submit(Task(fill, {1}, {0, out(memory.part(4, 4))})));
                       }),
                       "only those parts of memory that start at a multiple of");
    }

    void anIntervalMapAgreesWithAnArray() {
        Random random(1);
        tasks::IntervalMap<int> map(64);
        std::vector<int> plain(64);
        for (int round = 0; round < 2000; ++round) {
            const std::size_t first = random.below(64);
            const std::size_t size = random.below(65 - first);
            const auto change = [turn = static_cast<int>(random.below(3))](int& value) {
                value = turn == 0 ? 0 : (value + turn) % 3;
            };
            map.update(first, size, change);
            std::for_each_n(plain.begin() + static_cast<int>(first), size, change);
            std::vector<int> read;
            map.read(0, 64,
                     [&](std::size_t, std::size_t length, int value) { read.insert(read.end(), length, value); });
            QCOMPARE(read, plain);
            QCOMPARE(map.runs(), std::size_t(std::unique(read.begin(), read.end()) - read.begin()));
        }
    }

    void randomGraphsGiveWhatPlainLoopsGive() {
        std::vector<DeviceInfo> devices = tasks::chooseDevices(tasks::presentDevices(), "opencl,openmp");
        QCOMPARE(devices.size(), 3U);
        std::ranges::find(devices, "opencl:0", &DeviceInfo::id)->type = DeviceType::Gpu; // Which gives it two lanes.
        const std::uint64_t graphs = RandomGraphs::howMany(100);
        for (const std::size_t half : {0, 1}) {
            tasks::Core core(devices,
                             {.cpuWorkers = 2, .memoryLimit = half * 3 * RandomGraphs::bufferBytes, .history = ""});
            RandomGraphs random(core);
            std::vector<std::string> policies = usualPolicies();
            policies.insert(policies.end(), {"cpu", "gpu", "openmp:0"});
            for (const std::string& policy : policies) {
                for (std::uint64_t seed = half * graphs / 2; seed < (half + 1) * graphs / 2; ++seed) {
                    QCOMPARE(errorOf([&] { random.check(seed, policy); }), "no error");
                }
            }
            for (std::uint64_t seed = half * graphs / 10; seed < (half + 1) * graphs / 10; ++seed) {
                QCOMPARE(errorOf([&] { random.checkRepeated(seed, "opencl:0"); }), "no error");
            }
        }
    }
};

QTEST_GUILESS_MAIN(MemoryTest)
#include "memory_test.moc"
