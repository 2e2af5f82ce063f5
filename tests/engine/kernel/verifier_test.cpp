// Variants that are wrong in ways that a plain comparison misses, and right ones that it refuses.
#include "core/text.h"
#include "kernel/verify/right_answer.h"
#include "support/test_project.h"
#include "tune/keep.h"

#include <rapidcheck.h>

using namespace tutti;
using namespace tutti::test;

namespace {

/// Its kernel has the usual arguments and this body, and its default, BUG = 0, is the reference.
struct BuggyProject : TestProject {
    explicit BuggyProject(const std::string& body) : TestProject("BUG = [0, 1]") {
        setKernel(body);
        edit([](Json& kernel) { kernel["implementations"][0]["reference"] = "default"; });
    }

    void setKernel(const std::string& body) const {
        write("work.c", "#include <math.h>\nvoid work(int n, const float* in, float* out) {\n" + body + "\n}\n");
    }

    void editOutput(const Json& keys) {
        edit([&](Json& kernel) { kernel["arguments"][2].update(keys); });
    }

    /// Gives it that many inputs, and one output.
    void reduce(int terms) {
        edit([&](Json& kernel) { kernel["size"]["n"] = terms; });
        editOutput({{"length", 1}});
    }

    Summary summary() const { return tune().devices.at(0).summary; }
    std::string notes() const { return join(summary().notes(), "\n"); }

    /// Of each variant, after a sweep.
    std::string statuses() const {
        tune();
        std::vector<std::string> names;
        for (const FullResult& result : results()) {
            names.emplace_back(nameOf(result.status));
        }
        return join(names, " ");
    }
};

std::string eachOutputIs(const std::string& value) {
    return "for (int i = 0; i < n; ++i) out[i] = " + value + ";";
}

} // namespace

class VerifierTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { setenv("RC_PARAMS", "seed=1 max_success=40", 0); }

    void refusesAWrongVariant_data() {
        QTest::addColumn<std::string>("body");
        QTest::newRow("zeros for tiny outputs") << eachOutputIs("BUG ? 0 : in[i] * 1e-9f");
        QTest::newRow("tiny outputs, 1% off") << eachOutputIs("in[i] * (BUG ? 1.01e-20f : 1e-20f)");
        QTest::newRow("behind an outlier") << eachOutputIs("i == 0 ? 1e12f : BUG ? 0 : in[i]");
        QTest::newRow("behind a mask") << eachOutputIs("i % 4 ? -1e30f : BUG ? 0 : in[i]");
        QTest::newRow("unwritten where NaN is right") << eachOutputIs("i % 8 ? in[i] : BUG ? out[i] : NAN");
        QTest::newRow("works on its first call")
            << "static int calls; if (BUG && calls++) return;" + eachOutputIs("in[i]");
        QTest::newRow("replays its first answer") << "static float saved[256]; static int calls; if (!BUG || !calls++) "
                                                     "for (int i = 0; i < n; ++i) saved[i] = "
                                                     "in[i];" +
                                                         eachOutputIs("saved[i]");
    }

    void refusesAWrongVariant() {
        QFETCH(std::string, body);
        const BuggyProject project(body);
        QCOMPARE(project.statuses(), "ok wrong_result");
        QCOMPARE(project.summary().verification().describe(), "verified: matches the default variant");
    }

    void acceptsALongSumInAnotherOrder() {
        BuggyProject project(R"(for (int row = 0; row < 256; ++row) {
            float sum = 0;
            for (int k = 0; k < n; ++k) sum += 1000 * in[(row * 131 + (BUG ? n - 1 - k : k) * (2L * row + 1)) % (n - 1)] * in[BUG ? n - 1 - k : k];
            out[row] = sum;
        })");
        project.edit([](Json& kernel) { kernel["size"]["n"] = 20000; });
        project.editOutput({{"length", 256}});
        QCOMPARE(project.statuses(), "ok ok");
        QVERIFY(project.summary().verification().verified);
    }

    void judgesALongSum_data() {
        QTest::addColumn<std::string>("term");
        QTest::addColumn<std::string>("lost");
        QTest::addColumn<std::string>("result");
        QTest::addColumn<QString>("statuses");
        const auto row = [](const char* name, const char* term, const char* lost, const char* result) -> QTestData& {
            return QTest::newRow(name) << std::string(term) << std::string(lost) << std::string(result);
        };
        row("squares, reordered", "in[i] * in[i]", "0", "sum") << "ok ok";
        row("a norm, reordered", "in[i] * in[i]", "0", "sqrtf(sum)") << "ok ok";
        row("both signs, reordered", "in[i]", "0", "sum / n") << "ok ok";
        row("zeros add something", "expf(in[i] - 1)", "0", "sum") << "ok ok";
        row("the last is lost", "in[i] * in[i]", "i == n - 1", "sum") << "ok wrong_result";
        row("the last of both signs is lost", "in[i]", "i == n - 1", "sum") << "ok wrong_result";
        row("the first is lost", "fabsf(in[i])", "i == 0", "sum") << "ok wrong_result";
        row("one in 1,024 is lost", "in[i] * in[i]", "i % 1024 == 7", "sum") << "ok wrong_result";
    }

    // The default adds in order, and so is the least accurate.
    void judgesALongSum() {
        QFETCH(std::string, term);
        QFETCH(std::string, lost);
        QFETCH(std::string, result);
        QFETCH(QString, statuses);
        BuggyProject project("float sum = 0, sums[64] = {0};"
                             "for (int i = 0; i < n; ++i) if (!(BUG && (" +
                             lost + "))) sums[BUG ? i % 64 : 0] += " + term +
                             ";"
                             "for (int i = 0; i < 64; ++i) sum += sums[i];"
                             "out[0] = " +
                             result + ";");
        project.reduce(1 << 20);
        QCOMPARE(project.statuses(), statuses.toStdString());
    }

    void theLastTermOfALongDistanceCounts() {
        BuggyProject project("");
        project.write("work.c", "#include <math.h>\n"
                                "void work(int n, const float* a, float* out, const float* b) {\n"
                                "double sum = 0;"
                                "for (int i = 0; i < n - BUG; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);"
                                "out[0] = sqrt(sum);\n}\n");
        project.edit([](Json& kernel) {
            kernel["arguments"].push_back({{"name", "b"}, {"type", "float32"}, {"length", "n"}});
        });
        project.reduce(1 << 20);
        QCOMPARE(project.statuses(), "ok wrong_result");
    }

    void anAccurateReferenceExcusesNoLoss() {
        BuggyProject project("double sum = 0; for (int i = 0; i < n; ++i) sum += in[i] * in[i];"
                             "out[0] = BUG && sum > 1e5 ? 0.999 * sum : sum;");
        project.reduce(1 << 21);
        QCOMPARE(project.statuses(), "ok wrong_result");
    }

    void aCheckThatProvesNothingSaysWhy_data() {
        QTest::addColumn<std::string>("body");
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("cause");
        QTest::newRow("partly written") << std::string("for (int i = 0; i < n / 4; ++i) out[i] = in[i];") << "{}"
                                        << "the reference wrote 25% of 'out'";
        QTest::newRow("not finite") << eachOutputIs("logf(in[i] - 0.9f)") << "{}"
                                    << "NaN or infinite";
        QTest::newRow("zeros") << eachOutputIs("0") << "{}"
                               << "only zeros";
        QTest::newRow("loose tolerance") << eachOutputIs("in[i]") << R"({"tolerance": {"absolute": 5}})"
                                         << "zeros would pass";
        QTest::newRow("untouched") << std::string() << R"({"access": "read_write"})"
                                   << "does nothing would pass";
        QTest::newRow("barely moved") << eachOutputIs("out[i] * (1 + 1e-6f)") << R"({"access": "read_write"})"
                                      << "leaves 'out' as it is would pass";
    }

    void aCheckThatProvesNothingSaysWhy() {
        QFETCH(std::string, body);
        QFETCH(QString, keys);
        QFETCH(QString, cause);
        BuggyProject project(body);
        project.editOutput(Json::parse(keys.toStdString()));
        QCOMPARE(project.summary().verification().describe(), "unverified");
        CHECK_CONTAINS(project.notes(), cause.toStdString()); // This sweep reuses every result.
    }

    void aSparseOutputIsVerifiedWithItsGaps() {
        BuggyProject project("for (int i = 0; i < n / 4 + BUG; ++i) out[i] = in[i];");
        project.editOutput({{"sparse", true}});
        QCOMPARE(project.statuses(), "ok wrong_result");
        QVERIFY(project.summary().verification().verified);
    }

    void aConstantInputIsTheSameInTheSecondInputs() {
        BuggyProject project(eachOutputIs("BUG ? i + 1 : in[i]"));
        project.edit([](Json& kernel) { kernel["arguments"][1]["fill"] = "i + 1"; });
        QCOMPARE(project.statuses(), "ok wrong_result");
        project.edit([](Json& kernel) { kernel["arguments"][1]["constant"] = true; });
        QCOMPARE(project.statuses(), "ok ok");
    }

    void anEditThatChangesTheDefaultsOutputsIsReported() {
        const BuggyProject project(eachOutputIs("3 * in[i]"));
        const auto changedBy = [&](const std::string& value) {
            project.setKernel(eachOutputIs(value));
            return project.summary().experiment.check.value().defaultChanged;
        };
        QVERIFY(!changedBy("3 * in[i]"));
        QVERIFY(!changedBy("in[i] / 7 * 21"));
        QVERIFY(changedBy("3 * in[i ^ 1]"));
        CHECK_CONTAINS(project.notes(), "tutti keep");
    }

    void keptOutputsJudgeTheDefaultToo() {
        const BuggyProject project(eachOutputIs("3 * in[i]"));
        const RunControl control;
        QCOMPARE(keepOutputs(Project::load(project.folder()), "", "openmp:0", {}, control).size(), 1U);
        project.setKernel(eachOutputIs("(2 + BUG) * in[i]"));
        QCOMPARE(project.statuses(), "wrong_result ok");
        QCOMPARE(project.summary().verification().describe(), "verified: matches the kept outputs");
    }

    void theTypicalMagnitudeIsTheMedian() {
        QVERIFY(rc::check([](std::uint8_t exponent, std::uint16_t extra) {
            const double scale = std::pow(10.0, exponent - 128);
            std::vector<double> values{0, 0, NAN, INFINITY, 1e300};
            const std::size_t count = 101 + extra;
            for (std::size_t i = 1; i <= count; ++i) {
                values.push_back((i % 2 == 0 ? scale : -scale) * static_cast<double>(i));
            }
            const double found = typicalMagnitude(ElementType::Float64, std::as_bytes(std::span(values)));
            RC_ASSERT(std::abs(found / (scale * static_cast<double>(count) / 2) - 1) < 0.08);
        }));
    }
};

QTEST_GUILESS_MAIN(VerifierTest)
#include "verifier_test.moc"
