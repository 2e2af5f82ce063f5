#include "doctor/conformance.h"

#include "core/error.h"
#include "core/lists.h"
#include "device/backends.h"
#include "device/built_in.h"
#include "device/division.h"
#include "kernel/verify/comparer.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <span>
#include <utility>

namespace tutti {
namespace {

constexpr std::string_view selftestSource =
#include "conformance.text"
    ;

using Arguments = std::vector<Argument>;
using enum ElementType;

void require(bool condition, const std::string& complaint) {
    if (!condition) {
        throw Error::failure(complaint);
    }
}

template <typename Action>
void requireRefusal(Action action, const std::string& complaint) {
    try {
        action();
    } catch (const Error&) {
        return;
    }
    throw Error::failure(complaint);
}

/// A module's only kernel, and the queue on which it runs.
struct TestKernel {
    std::unique_ptr<Module> module;
    Queue& queue;

    KernelCall call(const Launch& launch, const Arguments& arguments) const {
        return {&module->kernel(0), launch, arguments};
    }
    Nanoseconds run(const Launch& launch, const Arguments& arguments) const {
        return queue.launch(std::array{call(launch, arguments)}).duration();
    }
    Nanoseconds measure(const Arguments& arguments, Batching batching) const {
        return queue.measure(std::array{call({}, arguments)}, batching);
    }
};

/// An open device with the self-test's kernels, and buffers that last as long as it does.
class TestDevice {
public:
    explicit TestDevice(const DeviceInfo& info)
        : language(findBackend(info.backend).languages.front()), device(openDevice(info)),
          compiler(makeCompiler(info)) {}

    CompileResult compile(const std::string& name, const std::vector<ElementType>& scalars, std::size_t buffers,
                          std::string_view source = selftestSource) {
        KernelSpec spec;
        for (const ElementType type : scalars) {
            spec.arguments.push_back({.type = type});
        }
        spec.arguments.resize(scalars.size() + buffers, {.access = Access::ReadWrite});
        return compile(spec.addStep(name), source);
    }

    CompileResult compile(KernelSpec spec, std::string_view source = selftestSource) {
        spec.language = language;
        spec.defines.push_back({"FACTOR", std::int64_t{3}});
        if (!usesGrid(language)) {
            spec.defines.push_back({"HOST", true});
        }
        return compileBuiltIn(*compiler, spec, source);
    }

    TestKernel load(const CompileResult& result) const {
        require(result.binary.has_value(), "the kernel did not compile:\n" + result.log);
        return {device->load(*result.binary), device->queue()};
    }

    TestKernel kernel(const std::string& name, const std::vector<ElementType>& scalars, std::size_t buffers) {
        return load(compile(name, scalars, buffers));
    }

    /// The range does not start its buffer, as in a sweep, where guard bytes come first.
    template <typename T>
    BufferRange upload(const std::vector<T>& values) {
        const auto bytes = std::as_bytes(std::span(values));
        Buffer& buffer = *buffers_.emplace_back(device->allocate(BufferRange::alignment + bytes.size()));
        const BufferRange range{&buffer, BufferRange::alignment, bytes.size()};
        device->queue().write(range, bytes.data()).wait();
        return range;
    }

    template <typename T>
    void expect(const BufferRange& range, const std::vector<T>& expected) const {
        std::vector<T> found(expected.size());
        device->queue().read(range, reinterpret_cast<std::byte*>(found.data())).wait();
        const auto [wrong, right] = std::ranges::mismatch(found, expected);
        if (wrong != found.end()) {
            throw Error::failure(fmt::format("element {} is {}, not {}", wrong - found.begin(), *wrong, *right));
        }
    }

    Language language;
    std::unique_ptr<Device> device;
    std::unique_ptr<Compiler> compiler;

private:
    std::vector<std::unique_ptr<Buffer>> buffers_;
};

void movesMemory(const DeviceInfo& info) {
    TestDevice test(info);
    const BufferRange source = test.upload<std::uint8_t>({1, 2, 3, 4, 5, 6});
    const BufferRange target = test.upload<std::uint8_t>({9, 9, 9, 9, 9, 9});
    test.device->queue().fill(target.part(1, 2), std::byte{7});
    test.device->queue().copy(target.part(3, 2), source.part(1, 2));
    test.expect<std::uint8_t>(target, {9, 7, 7, 2, 3, 9});
}

/// Large enough to go through a staging buffer in several pieces, the last of them short.
void copiesThroughStaging(const DeviceInfo& info) {
    TestDevice test(info);
    const auto queue = test.device->openQueue();
    std::vector<std::uint32_t> values(queue->stagingBytes() * 3 / 8 + 1001);
    const BufferRange range = test.upload(values);
    std::iota(values.begin() + 1, values.end(), 7);
    queue->write(range.part(4, range.size - 4), reinterpret_cast<const std::byte*>(&values[1])).wait();
    test.expect(range, values);
    std::vector<std::uint32_t> back(values.size());
    queue->read(range, reinterpret_cast<std::byte*>(back.data())).wait();
    require(back == values, "what was read back differs");
}

void runsWithDefines(const DeviceInfo& info) {
    TestDevice test(info);
    constexpr int count = 1000;
    std::vector<float> x(count);
    std::iota(x.begin(), x.end(), 0.0F);
    const BufferRange y = test.upload(std::vector(count + 1, 5.0F));
    test.kernel("axpy", {Int32, Float32}, 2)
        .run({.grid = {16, 1, 1}, .block = {64, 1, 1}},
             Arguments{scalarArgument(count), scalarArgument(2.0F), test.upload(x), y});
    std::vector expected(count + 1, 5.0F);
    std::ranges::transform(x, expected.begin(), [](float value) { return 2 * value + 15; });
    test.expect(y, expected);
}

/// Two functions of one module, launched as one piece of work, with nothing waited for in between.
void runsStepsInOrder(const DeviceInfo& info) {
    TestDevice test(info);
    const ArgumentSpec buffer{.access = Access::ReadWrite};
    const TestKernel kernel = test.load(test.compile({.arguments = {{.type = Int32}, {.type = Float32}, buffer, buffer},
                                                      .steps = {{"axpy", {0, 1, 2, 3}}, {"spin", {0, 2}}}}));
    const BufferRange x = test.upload(std::vector(64, 1.0F));
    const BufferRange y = test.upload(std::vector(64, 0.0F));
    const KernelCall first = kernel.call({.block = {64, 1, 1}}, {scalarArgument(64), scalarArgument(1.0F), x, y});
    const KernelCall second = kernel.call({.block = {64, 1, 1}}, {scalarArgument(64), scalarArgument(2.0F), y, x});
    const KernelCall slow{&kernel.module->kernel(1), {}, {scalarArgument(4'000'000), test.upload<std::uint32_t>({1})}};
    kernel.queue.launch(std::array{first, second});
    test.expect(x, std::vector(64, 5.0F));
    const auto shortest = [&](const std::vector<KernelCall>& calls) {
        const auto once = [&] { return kernel.queue.measure(calls, Batching::Never); };
        return std::min({once(), once(), once()});
    };
    const Nanoseconds alone = shortest({slow});
    require(shortest({slow, first, slow, slow}) > alone * 3 / 2, "the time of several steps leaves some out");
}

/// The second queue would copy the old contents if it did not wait for the slow kernel before the fill.
void ordersQueuesByEvents(const DeviceInfo& info) {
    TestDevice test(info);
    const TestKernel spin = test.kernel("spin", {Int32}, 1);
    const BufferRange source = test.upload<std::uint8_t>({1, 2});
    const BufferRange target = test.upload<std::uint8_t>({0, 0});
    const KernelCall slow = spin.call({}, {scalarArgument(4'000'000), test.upload<std::uint32_t>({1})});
    const std::unique_ptr<Queue> other = test.device->openQueue();
    spin.queue.launch({&slow, 1});
    const QueueEvent filled = spin.queue.fill(source, std::byte{9});
    other->waitFor(filled);
    other->copy(target, source).wait();
    test.expect<std::uint8_t>(target, {9, 9});
}

void sharesBuffersWithItsParts(const DeviceInfo& info) {
    TestDevice test(info);
    const std::int64_t step = divisionStep(info);
    const std::vector<std::int64_t> counts{step, (info.limits.computeUnits / step - 1) * step};
    const std::unique_ptr<Division> whole = test.device->divide({});
    const std::unique_ptr<Division> parts = test.device->divide(counts);
    require(parts->granted == counts, fmt::format("it granted parts of {}", fmt::join(parts->granted, " + ")));
    const CompileResult axpy = test.compile("axpy", {Int32, Float32}, 2);
    const BufferRange x = test.upload(std::vector(64, 1.0F));
    const BufferRange y = test.upload(std::vector(64, 0.0F));
    test.load(axpy);
    test.device->usable();
    for (const auto& part : {parts->open(0), parts->open(1), whole->open(0, 1)}) {
        TestKernel{part->load(*axpy.binary), part->queue()}.run({.block = {64, 1, 1}},
                                                                {scalarArgument(64), scalarArgument(1.0F), x, y});
    }
    test.expect(y, std::vector(64, 13.0F)); // Each made it 1 + 3y.
}

void passesScalars(const DeviceInfo& info) {
    TestDevice test(info);
    const BufferRange out = test.upload(std::vector<std::int64_t>(5));
    test.kernel("widths", {Int8, Int16, Int32, Int64, Float32}, 1)
        .run({}, Arguments{scalarArgument<std::int8_t>(-3), scalarArgument<std::int16_t>(-300), scalarArgument(70000),
                           scalarArgument<std::int64_t>(-5'000'000'000), scalarArgument(42.0F), out});
    test.expect<std::int64_t>(out, {-3, -300, 70000, -5'000'000'000, 42});
}

void timesKernels(const DeviceInfo& info) {
    TestDevice test(info);
    const auto kernel = test.kernel("spin", {Int32}, 1);
    const BufferRange state = test.upload<std::uint32_t>({1});
    const auto fastest = [&](int rounds) {
        Nanoseconds least = Nanoseconds::max();
        for (int i = 0; i < 5; ++i) {
            const Stopwatch wall;
            const Nanoseconds time = kernel.run({}, Arguments{scalarArgument(rounds), state});
            require(time.count() > 0 && time <= wall.elapsed() * 11 / 10,
                    "a time of " + formatDuration(time) + " is wrong");
            least = std::min(least, time);
        }
        return least;
    };
    require(fastest(4'000'000) > fastest(1000), "more work was not given a longer time");
    const auto measured = [&](int rounds) {
        return kernel.measure(Arguments{scalarArgument(rounds), state}, Batching::Never);
    };
    require(std::min({measured(1), measured(1), measured(1)}) < measured(4'000'000),
            "more work was not given a longer sample");
    const auto inBatch = [&] { return kernel.measure(Arguments{scalarArgument(200'000), state}, Batching::Allowed); };
    const Nanoseconds ofBatch = std::min({inBatch(), inBatch(), inBatch()});
    require(ofBatch > std::min({measured(1), measured(1), measured(1)}) && ofBatch < measured(4'000'000) / 2,
            "a batch was not given the time of one launch");
}

void reportsCompileErrors(const DeviceInfo& info) {
    TestDevice test(info);
    const CompileResult result = test.compile("axpy", {}, 0, "int x = undeclared_name;\n");
    require(!result.binary, "a broken source compiled");
    require(result.log.find("undeclared_name") != std::string::npos, "the log lacks the cause:\n" + result.log);
    requireRefusal([&] { test.kernel("absent", {}, 0); }, "a kernel that does not exist was loaded");
}

void refusesWrongArguments(const DeviceInfo& info) {
    TestDevice test(info);
    const BufferRange state = test.upload<std::uint32_t>({1});
    requireRefusal([&] { test.kernel("spin", {}, 1).run({}, Arguments{state}); }, "a missing argument went unnoticed");
    if (usesGrid(test.language)) { // C converts a scalar to the type that the function declares.
        requireRefusal(
            [&] {
                test.kernel("spin", {Int64}, 1).run({}, Arguments{scalarArgument(1L), state});
            },
            "an argument of the wrong size went unnoticed");
    }
}

void launchesInThreeDimensions(const DeviceInfo& info) {
    TestDevice test(info);
    std::vector<int> expected;
    expected.reserve(8 * 6 * 4);
    for (int i = 0; i < 8 * 6 * 4; ++i) {
        expected.push_back(i % 8 / 4 + 10 * (i / 8 % 6 / 2) + 100 * (i / 48));
    }
    const BufferRange out = test.upload(std::vector(expected.size(), -1));
    test.kernel("coordinates", {}, 1).run({{2, 3, 4}, {4, 2, 1}, 3}, Arguments{out});
    test.expect(out, expected);
}

void sharesMemoryInABlock(const DeviceInfo& info) {
    TestDevice test(info);
    std::vector<int> values(128);
    std::iota(values.begin(), values.end(), 0);
    const BufferRange data = test.upload(values);
    test.kernel("mirror", {}, 1).run({.grid = {2, 1, 1}, .block = {64, 1, 1}}, Arguments{data});
    std::reverse(values.begin(), values.begin() + 64);
    std::reverse(values.begin() + 64, values.end());
    test.expect(data, values);
}

void passesStructsAndSymbols(const DeviceInfo& info) {
    struct Mixed {
        char small;
        float real;
        std::int64_t large;
    };
    TestDevice test(info);
    const std::vector<int> table{11, 22};
    Arguments arguments{scalarArgument(Mixed{7, -9, 5'000'000'000}), test.upload(std::vector<std::int64_t>(4))};
    const CompileResult result = test.compile(
        KernelSpec{.arguments = {{.value = {std::get<Bytes>(arguments[0])}, .aggregate = true, .cType = "struct Mixed"},
                                 {.access = Access::Write},
                                 {.name = "table", .access = Access::Read, .symbol = true}}}
            .addStep("lookup"));
    const auto kernel = test.load(result);
    if (test.language == Language::OpenCl) {
        arguments.emplace_back(test.upload(table));
    } else {
        kernel.module->setSymbol(result.binary->symbols.at(2), std::as_bytes(std::span(table)));
        requireRefusal([&] { kernel.module->setSymbol(result.binary->symbols.at(2), Bytes(9)); },
                       "a symbol was overfilled");
    }
    kernel.run({}, arguments);
    test.expect<std::int64_t>(std::get<BufferRange>(arguments[1]), {7, -9, 5'000'000'000, 22});
}

void givesAllItsSharedMemory(const DeviceInfo& info) {
    TestDevice test(info);
    const bool local = test.language == Language::OpenCl; // There, drivers keep a little for themselves.
    const std::size_t bytes = info.limits.maxDynamicSharedBytesPerBlock - (local ? 1024 : 0);
    const BufferRange data = test.upload<int>({3, 4});
    Arguments arguments{scalarArgument(static_cast<int>(bytes / sizeof(int) - 1)), data, LocalMemory{bytes}};
    arguments.resize(local ? 3 : 2);
    test.kernel("roomy", {}, 0).run({.block = {2, 1, 1}, .sharedBytes = local ? 0 : bytes}, arguments);
    test.expect<int>(data, {4, 3});
}

void agreesOnOccupancy(const DeviceInfo& info) {
    TestDevice test(info);
    const ComputeUnit unit = ComputeUnit::of(info.architecture, info.limits).value();
    for (const std::int64_t live : {4, 30, 60, 100, 200}) {
        const CompileResult result = test.compile(KernelSpec{.defines = {{"LIVE", live}}}.addStep("hungry"));
        const auto kernel = test.load(result);
        require(result.resources.at(0).registers >= live, "the compiler's report on registers was not read");
        for (std::size_t shared = 0; std::cmp_less(shared, info.limits.maxDynamicSharedBytesPerBlock); shared += 3331) {
            for (std::size_t threads = 16; threads <= 1024; threads += 24) {
                const KernelResources used{.registers = result.resources.at(0).registers, .sharedBytes = shared};
                const std::int64_t ours = occupancyOf(unit, used, static_cast<std::int64_t>(threads)).blocks;
                const auto theirs =
                    kernel.module->kernel(0).residentBlocks({.block = {threads, 1, 1}, .sharedBytes = shared});
                require(theirs == ours,
                        fmt::format("with {} registers, {} threads and {} shared bytes, the driver fits "
                                    "{} blocks, and Tutti {}",
                                    *used.registers, threads, shared, theirs.value_or(-1), ours));
            }
        }
    }
}

void survivesARefusedLaunch(const DeviceInfo& info) {
    TestDevice test(info);
    const auto kernel = test.kernel("spin", {Int32}, 1);
    const Arguments arguments{scalarArgument(0), test.upload<std::uint32_t>({1})};
    const auto tooMany = static_cast<std::size_t>(info.limits.maxThreadsPerBlock) * 2;
    requireRefusal([&] { kernel.run({.block = {tooMany, 1, 1}}, arguments); }, "an oversized block was not refused");
    require(test.device->usable(), "a refused launch spoilt the device");
    kernel.run({}, arguments);
}

void comparesEveryType(const DeviceInfo& info) {
    TestDevice test(info);
    Comparer comparer(*test.device, info, Comparer::compileFor(info));
    require(comparer.onDevice() || !usesGrid(test.language) || test.language == Language::OpenCl,
            "the comparison kernel did not compile");
    constexpr std::size_t count = 5000;
    constexpr std::size_t odd = 4321;
    for (int code = 0; code <= static_cast<int>(Float64); ++code) {
        const auto type = static_cast<ElementType>(code);
        const ElementTraits& traits = traitsOf(type);
        const auto onesWith = [&](long double value) {
            std::vector<std::byte> bytes(count * traits.size);
            for (std::size_t i = 0; i < count; ++i) {
                storeElement(type, i == odd ? value : 1, &bytes[i * traits.size]);
            }
            return test.upload(bytes);
        };
        const auto check = [&](long double found, long double expected, bool right) {
            const auto mismatch = comparer.compare(onesWith(found), onesWith(expected), type, {0, 0.02});
            require(right ? !mismatch : mismatch && mismatch->index == odd && mismatch->count == 1,
                    fmt::format("{} {} against {} was judged wrongly", traits.name, found, expected));
        };
        check(8, 8, true);
        const bool isFloat8 = isFloating(type) && traits.size == 1; // It holds neither 9 nor the tiniest numbers.
        const long double tiny = isFloat8 ? 0x1p-6 : 0x1p-20;
        check(isFloat8 ? 10 : 9, 8, false);
        if (isFloating(type)) {
            check(8.125, 8, true);
            check(-8, 8, false);
            check(tiny, tiny / 2, false);
            check(NAN, 8, false);
            check(8, NAN, false);
            check(8, INFINITY, false);
            check(NAN, NAN, true);
        }
    }
}

} // namespace

SelftestCases conformanceCases(const DeviceInfo& device) {
    SelftestCases cases{
        {"writes, fills, copies and reads memory", movesMemory},
        {"copies beside its kernels", copiesThroughStaging},
        {"runs a kernel with a define", runsWithDefines},
        {"runs and times several steps as one", runsStepsInOrder},
        {"orders its queues by events", ordersQueuesByEvents},
        {"passes scalars of each width", passesScalars},
        {"times kernels", timesKernels},
        {"reports compile errors", reportsCompileErrors},
        {"refuses arguments that do not match", refusesWrongArguments},
        {"passes structs and sets symbols", passesStructsAndSymbols},
        {"compares results of every type", comparesEveryType},
    };
    const Capabilities can = capabilitiesOf(device);
    if (!can.callsHostFunctions) {
        append(cases, {{"launches in three dimensions", launchesInThreeDimensions},
                       {"shares memory within a block", sharesMemoryInABlock},
                       {"gives a block all of its shared memory", givesAllItsSharedMemory},
                       {"survives a refused launch", survivesARefusedLaunch}});
    }
    if (isDivisible(device)) {
        cases.push_back({"shares its buffers with its parts and with an urgent queue", sharesBuffersWithItsParts});
    }
    if (can.tellsOccupancy && ComputeUnit::of(device.architecture, device.limits)) {
        cases.push_back({"agrees with the driver on occupancy", agreesOnOccupancy});
    }
    return cases;
}

} // namespace tutti
