// Arguments beyond plain numbers and buffers: pointers, tensor maps, narrow types and kinds of random data.
#include "core/lists.h"
#include "core/random.h"
#include "kernel/verify/buffer_contents.h"
#include "project/plan/plan.h"
#include "support/support.h"
#include "support/test_project.h"

#include <QTest>
#include <cmath>
#include <numeric>

using namespace tutti;
using namespace tutti::test;

namespace {

std::vector<double> numbersOf(ElementType type, std::size_t length, const Fill& fill) {
    const Bytes bytes = contentsOf({.type = type, .access = Access::Read, .length = length}, fill);
    std::vector<double> numbers(length);
    loadElements(type, bytes.data(), numbers);
    return numbers;
}

double meanOf(const std::vector<double>& numbers) {
    return std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(numbers.size());
}

/// Straight from the formats' definitions.
double valueOfBits(unsigned bits, int exponentBits, int fractionBits) {
    const int exponent = static_cast<int>(bits >> fractionBits) % (1 << exponentBits);
    const double fraction = static_cast<double>(bits % (1U << fractionBits)) / (1 << fractionBits);
    const int bias = (1 << (exponentBits - 1)) - 1;
    return exponent == 0 ? fraction * std::pow(2, 1 - bias) : (1 + fraction) * std::pow(2, exponent - bias);
}

std::string outcomeOf(const TestProject& project) {
    const DeviceOutcome done = project.tune().devices.at(0);
    return done.summary.counts.describe() + (done.summary.experiment.verified() ? "" : ", unverified");
}

/// The launch of a CUDA kernel with these arguments beside A and C, or why it has none.
std::string launchWith(const std::string& arguments, const std::string& launch = R"("grid": [4])") {
    TestProject project("TILE = [16]");
    project.write("work.cu", "");
    project.edit([&](Json& kernel) {
        kernel["arguments"] = Json::parse(R"([{"name": "A", "type": "float16", "length": "64 * 128"},
            {"name": "C", "type": "float32", "length": 1, "access": "write"})" +
                                          arguments + "]");
        kernel["implementations"][0] =
            Json::parse(R"({"source": "work.cu", "space": "work.lanai", "block": [32], )" + launch + "}");
    });
    try {
        const Project loaded = Project::load(project.folder());
        const KernelSpec spec = planTasks(loaded, loaded.kernel(""), presetDevice("h100"), {}).at(0).variant({16L});
        std::string passed;
        for (const std::size_t place : spec.steps.front().arguments) {
            passed += spec.arguments[place].name + " ";
        }
        return passed + spec.describeLaunch();
    } catch (const Error& error) {
        return error.cause();
    }
}

} // namespace

class ArgumentsTest : public QObject {
    Q_OBJECT

private slots:
    void shortFloatsRoundToTheNearestEvenNumber_data() {
        QTest::addColumn<int>("exponentBits");
        QTest::addColumn<int>("fractionBits");
        QTest::addColumn<double>("largest");
        QTest::newRow("float8_e4m3") << 4 << 3 << 448.0;
        QTest::newRow("float8_e5m2") << 5 << 2 << 57344.0;
        QTest::newRow("float16") << 5 << 10 << 65504.0;
        QTest::newRow("bfloat16") << 8 << 7 << 0x1.fep127;
    }

    void shortFloatsRoundToTheNearestEvenNumber() {
        QFETCH(int, exponentBits);
        QFETCH(int, fractionBits);
        QFETCH(double, largest);
        const ElementType type = findElementType(QTest::currentDataTag()).value();
        const auto bitsOf = [&](double value) {
            unsigned bits = 0;
            storeElement(type, value, reinterpret_cast<std::byte*>(&bits));
            return bits;
        };
        const unsigned sign = 1U << (exponentBits + fractionBits);
        for (unsigned bits = 0; valueOfBits(bits, exponentBits, fractionBits) < largest; ++bits) {
            const double value = valueOfBits(bits, exponentBits, fractionBits);
            const double middle = (value + valueOfBits(bits + 1, exponentBits, fractionBits)) / 2;
            QVERIFY(loadElement(type, reinterpret_cast<const std::byte*>(&bits)) == value);
            QCOMPARE(bitsOf(-value), bits + sign);
            QCOMPARE(bitsOf(std::nextafter(middle, 0)), bits);
            QCOMPARE(bitsOf(middle), bits + bits % 2);
            QCOMPARE(bitsOf(std::nextafter(middle, largest)), bits + 1);
        }
        QVERIFY(fitsIn(type, largest) && !fitsIn(type, 1.25 * largest) && !fitsIn(type, 1e300));
        const unsigned poison = 2 * sign - 1;
        QVERIFY(std::isnan(loadElement(type, reinterpret_cast<const std::byte*>(&poison))));
    }

    void normalAndSparseNumbersHaveTheirMoments() {
        std::vector<double> numbers =
            numbersOf(ElementType::Float32, 40'000, {.low = 3, .high = 7, .draw = Draw::Normal});
        QVERIFY(std::abs(meanOf(numbers) - 5) < 0.05);
        QVERIFY(std::abs(meanOf(listOf(numbers, [](double x) { return (x - 5) * (x - 5); })) - 4) < 0.15);
        QVERIFY(std::abs(meanOf(listOf(numbers, [](double x) { return x > 9 ? 1.0 : 0.0; })) - 0.02275) < 0.004);

        numbers = numbersOf(ElementType::Float32, 40'000, {.low = 1, .high = 2, .density = 0.1});
        QVERIFY(std::abs(std::ranges::count(numbers, 0) - 36'000) < 300);
    }

    void aLongBufferIsOneSequenceThoughThreadsShareIt() {
        const std::vector<double> numbers =
            numbersOf(ElementType::Float64, 1'100'000, {.low = 0, .high = 1, .seed = 5});
        Random random(5);
        QVERIFY(std::ranges::all_of(numbers, [&](double number) { return number == random.unit(); }));
    }

    void indicesKeepTheirArrangement() {
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            const std::size_t count = 1 + seed * 7;
            std::vector<double> all(count);
            std::iota(all.begin(), all.end(), 0);
            Fill fill{.high = all.back(), .seed = seed, .draw = Draw::Distinct};
            const std::vector<double> twice = numbersOf(ElementType::Int32, 2 * count, fill);
            QVERIFY(std::ranges::is_permutation(std::span(twice).first(count), all));
            QVERIFY(std::ranges::is_permutation(std::span(twice).last(count), all));
            QVERIFY(count < 10 || !std::ranges::equal(std::span(twice).first(count), all));

            fill.draw = Draw::Offsets;
            const std::vector<double> offsets = numbersOf(ElementType::Int32, 2 + seed, fill);
            QVERIFY(std::ranges::is_sorted(offsets) && offsets.front() == 0 && offsets.back() == fill.high);
        }
        const std::vector<double> sorted = numbersOf(ElementType::Int64, 10'000, {.high = 999, .draw = Draw::Sorted});
        QVERIFY(std::ranges::is_sorted(sorted) && sorted.back() <= 999);
        QVERIFY(std::abs(sorted[2500] - 250) < 20 && std::abs(sorted[7500] - 750) < 20);
    }

    void aStructCarriesPointersIntoBuffers() {
        TestProject project("WRONG = [0, 1, 2]");
        project.write("job.h", "struct Job { char tag; const float* table; const int* at; const bool* on; const float* "
                               "none; float* out; };\n");
        const auto source = [](const std::string& value) {
            return "#include \"job.h\"\nvoid work(int n, const Job* job) { while (n--) job->out[n] = " + value +
                   "; }\n";
        };
        project.write("work.cpp", source("job->none || job->tag != 7 ? 0 : job->on[n] || WRONG == 1 ? "
                                         "job->table[job->at[n] - (WRONG == 2)] : -1"));
        project.write("right.cpp", "void work(int n, const float* table, const int* at, const bool* on, float* out) { "
                                   "while (n--) out[n] = on[n] ? table[5 + at[n]] : -1; }\n");
        project.edit([](Json& kernel) {
            kernel["arguments"] = Json::parse(R"([
                {"name": "n", "type": "int32", "value": "n"},
                {"name": "table", "type": "float32", "length": 25, "normal": [10, 1]},
                {"name": "at", "type": "int32", "length": "n", "indices": 20},
                {"name": "on", "type": "bool", "length": "n"},
                {"name": "out", "type": "float32", "length": "n", "access": "write"},
                {"name": "job", "type": "struct", "fields": [{"type": "int8", "value": 7},
                    {"type": "pointer", "to": "table", "offset": 5}, {"type": "pointer", "to": "at"},
                    {"type": "pointer", "to": "on"}, {"type": "pointer"}, {"type": "pointer", "to": "out"}]},
                {"name": "in_memory", "type": "pointer", "to": "job"}])");
            kernel["implementations"][0] = Json::parse(R"({"source": "work.cpp", "space": "work.lanai",
                "reference": {"source": "right.cpp", "arguments": ["n", "table", "at", "on", "out"]}})");
        });
        QCOMPARE(outcomeOf(project), "1 ok, 2 wrong results");
    }

    void aNullPointerReachesOpenCl() {
        TestProject project("");
        project.write("work.cl",
                      "__kernel void work(int n, __global const float* in, __global float* out, __global float* none) {"
                      "    out[get_global_id(0)] = (none ? 3 : 2) * in[get_global_id(0)]; }");
        project.request.sweep.devices = {"opencl:0"};
        project.edit([](Json& kernel) {
            kernel["arguments"].push_back({{"name", "none"}, {"type", "pointer"}});
            kernel["implementations"][0] = Json::parse(R"({"source": "work.cl", "block": [1], "global": ["n"],
                "reference": {"source": "reference.c", "arguments": ["n", "in", "out"]}})");
        });
        QCOMPARE(outcomeOf(project), "1 ok");
    }

    void unalignedPointersIntoOneOpenClBufferShareItOrAreRefused() {
        TestProject project("");
        project.write("work.cl", "__kernel void work(__global float* a, __global float* b) { a[0] = 5; b[1] = a[0]; }");
        project.write("right.c", "void work(float* a, float* b) { a[0] = 5; b[1] = 5; }");
        project.request.sweep.devices = {"opencl:0"};
        project.edit([](Json& kernel) {
            kernel["arguments"] = Json::parse(R"([
                {"name": "all", "type": "float32", "length": 16, "access": "read_write", "sparse": true},
                {"name": "a", "type": "pointer", "to": "all", "offset": 3},
                {"name": "b", "type": "pointer", "to": "all", "offset": 3}])");
            kernel["implementations"][0] = Json::parse(R"({"source": "work.cl", "block": [1], "grid": [1],
                "arguments": ["a", "b"], "reference": {"source": "right.c", "arguments": ["a", "b"]}})");
        });
        QCOMPARE(outcomeOf(project), "1 ok");

        project.edit([](Json& kernel) { kernel["arguments"][2]["offset"] = 8; });
        const Output refused = runTutti({"tune", project.folder(), "--device", "opencl:0"});
        QCOMPARE(refused.status, 1);
        CHECK_CONTAINS(refused.errors, "arguments 1 and 2 overlap");
    }

    void aGraphsKernelGetsItsPointers() {
        TestProject project("");
        project.write("work.cpp",
                      "struct Job { const float* in; float* out; };\nvoid work(Job job) { job.out[0] = job.in[0]; }");
        project.write("work.tutti", R"({"tutti": 1, "kernels": [{"name": "work", "arguments": [
            {"name": "in", "type": "float32", "length": 4}, {"name": "out", "type": "float32", "length": 1, "access": "write"},
            {"name": "job", "type": "struct", "fields": [{"type": "pointer", "to": "in", "offset": 3}, {"type": "pointer", "to": "out"}]}],
            "implementations": [{"source": "work.cpp"}]}],
            "graph": {"tasks": [{"kernel": "work"}], "buffers": [{"name": "in", "type": "float32", "length": 4, "fill": "10 * i"},
                {"name": "out", "type": "float32", "length": 1, "expected": 30}]}})");
        const Output run = runTutti({"run", project.folder(), "--device", "openmp:0", "--json"});
        QVERIFY2(run.status == 0 && run.json()["verified"] == true, run.errors.c_str());
    }

    void aTensorMapStandsForItsBuffer() {
        QCOMPARE(
            launchWith(
                R"(, {"name": "map", "type": "tensor_map", "to": "A", "shape": [64, 128], "box": ["TILE", 64], "swizzle": 128})"),
            "C map grid 4, block 32, map=A as 64x128 in boxes of 16x64 swizzled by 128");
        QCOMPARE(launchWith("", R"("global": [100], "cluster": [3], "cooperative": true)"),
                 "A C grid 6, block 32, cluster 3, cooperative");
    }

    void whatNoDeviceTakesIsRefusedWithItsLimit_data() {
        QTest::addColumn<QString>("argument");
        QTest::addColumn<QString>("message");
        const QString map = R"("type": "tensor_map", "to": "A", )";
        const QString buffer = R"("length": 9, )";
        QTest::newRow("wide box") << map + R"("shape": [64, 128], "box": ["32 * TILE", 8])"
                                  << "512 elements wide, and the limit is 256";
        QTest::newRow("narrow box") << map + R"("shape": [64, 128], "box": [8, 4])"
                                    << "8 bytes, which must be a multiple of 16";
        QTest::newRow("swizzle") << map + R"("shape": [64, 128], "box": [8, 64], "swizzle": 64)"
                                 << "128 bytes, and the limit is its swizzle, 64";
        QTest::newRow("stride") << map + R"("shape": [64, 127], "box": [8, 8])"
                                << "a stride of 254 bytes";
        QTest::newRow("past the end") << map + R"("shape": [65, 128], "box": [8, 8])"
                                      << "reaches 16640 bytes into 'A', which has 16384";
        QTest::newRow("ranks") << map + R"("shape": [64, 128], "box": [8])"
                               << "needs 2 sizes";
        QTest::newRow("unknown") << R"("type": "pointer", "to": "B")"
                                 << "there is no buffer 'B'";
        QTest::newRow("far pointer") << R"("type": "pointer", "to": "A", "offset": 9000)"
                                     << "reaches 18000 bytes";
        QTest::newRow("circle") << R"("type": "pointer", "to": "x")"
                                << "in a circle";
        QTest::newRow("real indices") << buffer + R"("type": "float32", "indices": 4)"
                                      << "need an integer type";
        QTest::newRow("many indices") << buffer + R"("type": "uint8", "indices": 257)"
                                      << "cannot hold";
        QTest::newRow("density") << buffer + R"("type": "float32", "density": 2)"
                                 << "at most 1";
        QTest::newRow("bool") << R"("type": "bool", "value": 2)"
                              << "the type bool cannot hold";
    }

    void whatNoDeviceTakesIsRefusedWithItsLimit() {
        QFETCH(QString, argument);
        QFETCH(QString, message);
        CHECK_CONTAINS(launchWith(R"(, {"name": "x", )" + argument.toStdString() + "}"), message.toStdString());
    }

    void aGridMustHoldWholeClusters() {
        QCOMPARE(launchWith("", R"("grid": [4], "cluster": [3])"),
                 "a grid of 4 blocks cannot be divided into clusters of 3");
    }
};

QTEST_GUILESS_MAIN(ArgumentsTest)
#include "arguments_test.moc"
