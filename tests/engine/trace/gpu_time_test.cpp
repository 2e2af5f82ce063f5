// GPU time by what launched it, steps, and ranges, against answers worked out by hand or slice by slice.
#include "core/lists.h"
#include "core/random.h"
#include "core/statistics.h"
#include "core/text.h"
#include "support/traces.h"
#include "trace/analysis/tables.h"
#include "trace/building/builder.h"

#include <fmt/format.h>
#include <numeric>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

/// Writes a trace as PyTorch does, with correlation ids and no arrows. Times are in microseconds.
class Program {
public:
    void add(const std::string& category, const std::string& name, Time start, Time end,
             const Json& arguments = Json::object(), int thread = 1) {
        const bool onDevice = category == "kernel";
        events_.push_back({{"ph", "X"},
                           {"cat", category},
                           {"name", name},
                           {"pid", onDevice ? 0 : 50},
                           {"tid", onDevice ? 7 : thread},
                           {"ts", start},
                           {"dur", end - start},
                           {"args", arguments}});
    }

    void launch(Time at, const std::string& kernel, Time start, Time end, int thread = 1) {
        const Json id{{"correlation", events_.size()}};
        add("cuda_runtime", "cudaLaunchKernel", at, at + 1, id, thread);
        add("kernel", kernel, start, end, id);
    }

    /// An aten::mm of halves that launches one kernel at once.
    void multiply(Time at, std::array<int, 3> sizes, const std::string& kernel, Time length, int thread = 1) {
        const auto [m, k, n] = sizes;
        add("cpu_op", "aten::mm", at, at + 4,
            {{"Input Dims", {{m, k}, {k, n}}}, {"Input type", {"c10::Half", "c10::Half"}}}, thread);
        launch(at + 1, kernel, at + 5, at + 5 + length, thread);
    }

    Trace trace() const { return traceFrom(Json{{"traceEvents", events_}}.dump()); }

private:
    Json events_ = Json::array();
};

/// "name shapes: calls total self", in microseconds.
std::string rowsOf(const Trace& trace, const Analysis& analysis, Role role) {
    return join(listOf(analysis.gpuTime.of(role),
                       [&](const LauncherTime& row) {
                           return fmt::format("{}: {} {} {}",
                                              trimmed(trace.families[row.family].name + ' ' + row.shapes), row.calls,
                                              row.work.total / 1000, row.self / 1000);
                       }),
                "; ");
}

std::string sentencesOf(const Analysis& analysis) {
    return join(listOf(analysis.findings, &Finding::sentence), "\n");
}

/// Steps of 5 ms, after a first one of 100 ms in which the GPU mostly waits.
Program training(int vocabulary, const std::string& head, Time headLength, bool marksSteps) {
    Program program;
    program.launch(0, "init", 10, 20);
    for (Time step = 0; step < 5; ++step) {
        const Time start = 100'000 + 5000 * step;
        if (marksSteps) {
            program.add("user_annotation", fmt::format("ProfilerStep#{}", step), step == 0 ? 100 : start, start + 5000);
        }
        for (Time layer = 0; layer < 3; ++layer) {
            program.multiply(start + 510 * layer, {1000, 1000, 1000}, "gemm", 500);
        }
        program.multiply(start + 1530, {1000, 1000, vocabulary}, head, headLength);
    }
    return program;
}

/// Kernels, collectives and copies on three streams, and nested slices on a host. There are enough for many blocks.
Trace randomTrace(Random& random) {
    TraceBuilder builder("test", "");
    const TrackId gpu = builder.addTrack(Trace::root, "gpu");
    const auto upTo = [&random](std::size_t most) { return static_cast<Time>(random.below(most)); };
    for (const auto& [name, category, pause] :
         {std::tuple("k", "kernel", 12), {"ncclKernel", "kernel", 300}, {"c", "gpu_memcpy", 200}}) {
        TraceBuilder::Group& stream = builder.group(builder.addTrack(gpu, name, true));
        for (Time time = upTo(50); time < 60'000; time += upTo(pause)) {
            const Time start = std::exchange(time, time + upTo(pause == 12 ? 20 : 150));
            builder.addSlice(stream,
                             {start, time, builder.label(name + std::string(random.below(3), 'x'), category), 0});
        }
    }
    TraceBuilder::Group& thread = builder.group(builder.addTrack(builder.addTrack(Trace::root, "host"), "t", true));
    for (Time time = 0; time < 60'000; time += 3) {
        builder.addSlice(thread, {time, time + 3, builder.label("outer", "cpu_op"), 0});
        builder.addSlice(thread, {time + 1, time + 2 + upTo(2), builder.label("inner", "cpu_op"), 0});
    }
    return std::move(builder).finish();
}

} // namespace

class GpuTimeTest : public QObject {
    Q_OBJECT

private slots:
    void kernelsGoToTheOperatorsRangesAndFramesRoundTheirLaunches() {
        Program program;
        program.add("python_function", "train.py(3): main", 0, 400);
        program.add("user_annotation", "forward", 1, 100);
        program.add("python_function", "net.py(9): block", 2, 90);
        program.add("python_function", "net.py(9): block", 3, 80);
        program.add("cpu_op", "aten::linear", 9, 30);
        program.multiply(10, {100, 200, 300}, "gemm", 30);
        program.launch(20, "bias", 45, 50);
        program.multiply(50, {100, 200, 400}, "gemm", 40);
        program.add("user_annotation", "backward", 110, 300);
        program.add("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 119, 140, Json::object(), 2);
        program.multiply(120, {100, 200, 300}, "gemm", 90, 2);
        program.launch(350, "loose", 360, 367);
        const Trace trace = program.trace();
        const Analyser analyser(trace);
        const Analysis analysis = analyser.measure(allTime);
        QCOMPARE(rowsOf(trace, analysis, Role::Operator),
                 "aten::mm [100, 200], [200, 300] half: 2 120 120; aten::mm [100, 200], [200, 400] half: 1 40 40; "
                 "aten::linear: 1 35 5; autograd::engine::evaluate_function: MmBackward0: 1 90 0");
        QCOMPARE(rowsOf(trace, analysis, Role::Range), "backward: 1 90 90; forward: 1 75 75");
        QCOMPARE(rowsOf(trace, analysis, Role::Frame), "train.py(3): main: 1 172 97; net.py(9): block: 1 75 75");
        QCOMPARE(analysis.gpuTime.operators[0].teraflops().value_or(0), 0.2); // 24 million operations in 120 µs.

        const SliceRef launcher = analyser.launches().operatorOf(analysis.gpuTime.operators[1].work.longestSlice);
        QCOMPARE(analyser.launches().shapesOf(launcher).text(), "[100, 200], [200, 400] half");
        // The launches lie before this range, and it cuts both kernels.
        const Analysis part = analyser.measure({90'000, 135'000});
        QCOMPARE(rowsOf(trace, part, Role::Range), "backward: 1 10 10; forward: 0.3333333333333333 5 5");
        QCOMPARE(part.gpuTime.operators.at(1).teraflops().value_or(0), 0.4);
    }

    void productsAreReadFromTheirShapes() {
        const auto operationsOf = [](const char* name, const std::string& sizes) {
            const auto product = matrixProductOf(name, Shapes::of(name + (", op_id = 4, sizes = " + sizes), ""));
            return product ? product->operations() : 0;
        };
        QCOMPARE(operationsOf("aten::addmm", "[[7], [2, 3], [3, 7], [], []]"), 84);
        QCOMPARE(operationsOf("aten::bmm", "[[5, 2, 3], [5, 3, 7]]"), 420);
        QCOMPARE(operationsOf("aten::linear", "[[5, 2, 3], [7, 3], [7]]"), 420);
        QCOMPARE(operationsOf("aten::matmul", "[[4, 1, 2, 3], [5, 3, 7]]"), 1680);
        for (const char* unfit : {"[[2, 3], [4, 7]]", "[[2, 3]]", "[[2, 3], [3, \"x\"]]", "[[[[[[[[", "7"}) {
            QCOMPARE(operationsOf("aten::mm", unfit), 0);
        }
        QCOMPARE(operationsOf("aten::add", "[[3, 3], [3, 3]]"), 0);
    }

    void findingsLeaveStartUpOutUnlessAsked() {
        for (const bool marksSteps : {true, false}) {
            const Trace trace = training(1024, "head", 3400, marksSteps).trace();
            const Analysis analysis = analyse(trace);
            QCOMPARE(analysis.steps.size(), 5);
            for (const Step& step : analysis.steps) {
                QVERIFY(step.work.count == 4 && step.work.total == 4'900'000);
                QCOMPARE(step.isStartUp, marksSteps && &step == &analysis.steps.front());
            }
            QCOMPARE(analysis.findingsSpan.start, marksSteps ? 105'000'000 : 100'005'000);
            QVERIFY(analysis.findings.at(0).sentence.starts_with("head takes 69.4% of all kernel time"));
            QCOMPARE(analysis.use.devices.at(0).busy, 24'510'000); // Totals cover all.
            CHECK_CONTAINS(describeStartUp(analysis), "of start-up");
            CHECK_CONTAINS(sentencesOf(analyse(trace, allTime, StartUp::Included)), "is idle for 100.");
            CHECK_CONTAINS(sentencesOf(analyse(trace, {0, 50'000'000})), "of the range), waiting for the host");
        }
    }

    void aSinglePassOverLayersLosesNothing() {
        Program program;
        program.launch(0, "embed", 2, 50);
        for (Time layer = 0; layer < 12; ++layer) {
            program.launch(2 + 4 * layer, "attention", 50 + 100 * layer, 90 + 100 * layer);
            program.launch(4 + 4 * layer, "mlp", 90 + 100 * layer, 150 + 100 * layer);
        }
        program.launch(60, "head", 1250, 3000);
        const Trace trace = program.trace();
        QCOMPARE(analyse(trace).findingsSpan, trace.span);

        Time now = 3000;
        for (int layer = 0; layer < 12; ++layer) { // A backward pass repeats more kernels than all before it.
            for (const char* kernel : {"dmlp", "dweights", "dattention", "dnorm"}) {
                program.launch(100 + now / 20, kernel, now, now + 60);
                now += 60;
            }
        }
        const Trace training = program.trace();
        QCOMPARE(analyse(training).findingsSpan, training.span);

        const Trace solver = traceFrom(chromeText(
            "g 7 kernel factor 0 900\ng 7 kernel solve 900 910\ng 7 kernel solve 910 920\ng 7 kernel solve 920 930"));
        QCOMPARE(analyse(solver).findingsSpan, solver.span);
    }

    void anOddVocabularyIsFound() {
        const std::string kernel = "cutlass::Kernel2<cutlass_75_tensorop_f16_s1688gemm_f16_128x128_tn_align1>";
        const Analysis odd = analyse(training(1025, kernel, 3400, true).trace());
        CHECK_CONTAINS(
            sentencesOf(odd),
            "1 kernel ending in align1 takes 69.4% of all kernel time (13.60 ms). The cause is the size 1,025 in "
            "aten::mm "
            "[1000, 1000], [1000, 1025] half, which is no multiple of 8. Pad it to 1,088. These products reach 0.603 "
            "TFLOP/s. At the 4 of the aligned ones, they would take 11.55 ms less.");
        CHECK_CONTAINS(sentencesOf(analyse(training(1025, "Cijk_Ailk", 3400, true).trace())), "Pad it to 1,088");
        CHECK_CONTAINS(sentencesOf(analyse(training(1024, kernel, 3400, true).trace())), "must be a view");
        for (const auto& [size, name, length] : {std::tuple(1024, "gemm_align16", 3400),
                                                 {1025, "head", 520},
                                                 {1024, "cutlass_80_simt_sgemm_align1", 3400}}) {
            QVERIFY(sentencesOf(analyse(training(size, name, length, true).trace())).find("of all kernel time (") ==
                    std::string::npos);
        }
    }

    void namesThatDifferByAnIdAreGrouped() {
        Program program;
        for (Time i = 0; i < 12; ++i) {
            program.add("nvtx", fmt::format("aten::to, seq = {}, op_id = {}", i / 2, 900 + i), 10 * i, 10 * i + 1);
            program.add("python_function", fmt::format("<built-in method view of Tensor object at 0x7f{:04x}>", i),
                        10 * i + 1, 10 * i + 2);
            program.add("nvtx", fmt::format("request {}", i), 10 * i + 2, 10 * i + 3);
            program.add("kernel", fmt::format("triton_poi_fused_{}", i), 10 * i, 10 * i + 1);
            for (Time step = 0; step < 3; ++step) {
                program.add("nvtx", fmt::format("layer {}", i), 10 * i + 3 + step, 10 * i + 4 + step);
            }
        }
        const std::vector<NameStatistics> names = statisticsOf(program.trace());
        QCOMPARE(names.size(), 3 + 12 + 12);
        QCOMPARE(join(listOf(std::span(names).first(3), &NameStatistics::name), "; "),
                 "aten::to; <built-in method view of Tensor object>; request *");
        QCOMPARE(shortName("void " + std::string(50, 'a') + "ééé_align1", 20), "aaaaaaaaaaaa…_align1");
    }

    void randomRangesAgreeWithCounting() {
        Random random(5);
        const Trace trace = randomTrace(random);
        const Analyser analyser(trace);
        for (int i = 0; i < 12; ++i) {
            const auto start = static_cast<Time>(random.below(i % 2 == 0 ? 50'000 : 2000));
            const Range range =
                i == 0 ? trace.span : Range{start, start + 1 + static_cast<Time>(random.below(59'000 - start))};
            std::vector<int> doing(range.length()); // Bit 0 is computation, bit 1 a collective, and bit 2 a copy.
            std::map<std::string, std::vector<Time>> lengths;
            for (const Lane& lane : trace.lanes) {
                for (const Slice& slice : lane.slices) {
                    const Label& label = trace.labels[slice.label];
                    const Range part = clipped(slice.range(), range);
                    if (part.length() > 0 || (slice.length() == 0 && slice.start == part.start)) {
                        lengths[label.name].push_back(part.length());
                    }
                    const int bit = label.isCollective           ? 2
                                    : label.kind == Kind::Kernel ? 1
                                    : label.kind == Kind::Copy   ? 4
                                                                 : 0;
                    std::for_each_n(doing.begin() + (part.start - range.start), part.length(),
                                    [bit](int& bits) { bits |= bit; });
                }
            }
            const auto timeWith = [&](int any) {
                return std::ranges::count_if(doing, [any](int bits) { return (bits & any) != 0; });
            };
            const auto totalOf = [&](const std::string& name) {
                return std::reduce(lengths[name].begin(), lengths[name].end());
            };
            const Analysis analysis = analyser.measure(range);
            const DeviceUse& use = analysis.use.devices.at(0);
            QCOMPARE(
                std::vector<Time>({use.busy, use.computing, use.communicating, use.idleFor(IdleCause::Copy).total}),
                std::vector<Time>({timeWith(3), timeWith(1), timeWith(2), std::ranges::count(doing, 4)}));
            QCOMPARE(use.busy + std::transform_reduce(use.idle.begin(), use.idle.end(), Time{0}, std::plus(),
                                                      std::mem_fn(&DeviceUse::Idle::total)),
                     range.length());
            QCOMPARE(analysis.names.size(), lengths.size());
            std::size_t kernels = 0;
            for (const NameStatistics& own : analysis.names) {
                QCOMPARE(std::vector<Time>({static_cast<Time>(own.count), own.total, own.median, own.self}),
                         std::vector<Time>({std::ssize(lengths[own.name]), totalOf(own.name), median(lengths[own.name]),
                                            totalOf(own.name) - (own.name == "outer" ? totalOf("inner") : 0)}));
                kernels += own.kind == Kind::Kernel ? own.count : 0;
            }
            QCOMPARE(use.kernels, kernels);
            for (const CopyUse& copy : analysis.use.copies) {
                QVERIFY(copy.count == lengths[copy.name].size() && copy.total == totalOf(copy.name));
            }
        }
    }

    void packedDetailsComeBackAsTheyWent() {
        Random random(9);
        DetailsStore store;
        std::vector<std::pair<DetailsId, std::string>> added;
        for (int i = 0; i < 3000; ++i) {
            std::string text = "{\"a\":";
            for (std::size_t length = random.below(60); length > 0; --length) {
                constexpr std::string_view letters = "0019999999999[].x\x01\xff";
                text += letters[random.below(i % 2 == 0 ? letters.size() : 13)];
            }
            added.emplace_back(store.add(text), text);
        }
        DetailsStore other;
        other.add("{\"first\":12345}");
        DetailsStore::Copier copy(store, other);
        for (const auto& [id, text] : added) {
            QCOMPARE(store[id], text);
            QCOMPARE(other[copy(id)], text);
        }
    }
};

QTEST_GUILESS_MAIN(GpuTimeTest)
#include "gpu_time_test.moc"
