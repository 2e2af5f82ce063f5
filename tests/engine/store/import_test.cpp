// Files of results, as other tuners write them and as people save them.
#include "core/random.h"
#include "store/formats/formats.h"
#include "support/support.h"

#include <algorithm>
#include <cmath>
#include <rapidcheck.h>

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

/// "x=1 mode=a: 1.5; x=2 mode=b: runtime_error".
std::string listing(const ResultSet& set) {
    std::string text;
    for (Row row = 0; row < set.size(); ++row) {
        text += fmt::format("{}{}: {}", row > 0 ? "; " : "", toText(set.configuration(row)),
                            set.statuses[row] == Status::Ok ? fmt::format("{}", set.times()[row])
                                                            : nameOf(set.statuses[row]));
    }
    return text;
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

    ImportedResults read(const std::string& text, const ImportOptions& options = {}) const {
        saveFile(folder_.path() / "in", text);
        return readResults(folder_.path() / "in", options);
    }
    std::string listed(const std::string& text, const ImportOptions& options = {}) const {
        return listing(read(text, options).sets.at(0));
    }
    std::string refusal(const std::string& text) const {
        return errorOf([&] { read(text); });
    }

    TemporaryFolder folder_;

private slots:
    void initTestCase() { setenv("RC_PARAMS", "seed=1 max_success=60", 0); }

    void thePublicFilesMatchTheirKnownAnswers() {
        const auto expected = sharedData("results/expected.csv");
        if (!expected) {
            QSKIP("The public test data is absent.");
        }
        for (const QString& line : QString::fromStdString(textOf(*expected)).split('\n', Qt::SkipEmptyParts).mid(1)) {
            const QStringList cells = line.trimmed().split(',');
            const ResultSet set = std::move(readResults(expected->parent_path() / cells[0].toStdString()).sets.at(0));
            QCOMPARE(set.size(), cells[1].toULong());
            QCOMPARE(std::ssize(set.statuses) - std::ranges::count(set.statuses, Status::Ok), cells[2].toLong());
            QCOMPARE(set.times()[set.best({}).value()], cells[3].toDouble());
        }
    }

    void aCsvReadsTheSameHoweverItWasSaved_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("clean") << "x,mode,time_ms\n1,a,1.5\n2,b,\n3,a,1234.25\n";
        QTest::newRow("semicolons") << "x;mode;time_ms\r\n1;a;1,5\r\n2;b;\r\n3;a;1.234,25\r\n";
        QTest::newRow("tabs") << "x\tmode\tTime (ms)\n1\ta\t1.5\n2\tb\tn/a\n3\ta\t1,234.25";
        QTest::newRow("title")
            << "\uFEFFRuns of 3 May, second try\n\nx,mode,TIME_MS\n\n1,a,1.5\n,,\n2,b,NaN\n3,a,1234.25\n\n";
        QTest::newRow("quotes") << "\"x\", \"mode\", \"time_ms\"\n1, \"a\", \"1,5\"\n2, b, 0\n3, a, \"1234,25\"\n";
        QTest::newRow("seconds") << "x,mode,time [s]\n1,a,1.5e-3\n2,b,-1\n3,a,1.23425\n";
        QTest::newRow("a row of units") << "x,mode,time\n-,,[us]\n1.0,a,1500\n2.0,b,crashed\n3.0,a,1234250\n";
        QTest::newRow("units") << "time,x,mode\n1500 us,1,a\ninf,2,b\n1234.25 ms,3,a\n";
    }

    void aCsvReadsTheSameHoweverItWasSaved() {
        QFETCH(QString, text);
        QCOMPARE(listed(text.toStdString()), "x=1 mode=a: 1.5; x=2 mode=b: runtime_error; x=3 mode=a: 1234.25");
    }

    void aRowThatIsMarkedWrongCannotWin() {
        for (const char* text :
             {"x,time_ms,verified\n1,2,true\n2,1,false\n", "x,Correct,time_ms\n1,True,2\n2,False,1\n",
              "x,time_ms,valid\n1,2,1\n2,1,0\n# 3,0.5,1\n"}) {
            QCOMPARE(listed(text), "x=1: 2; x=2: wrong_result");
        }
        QVERIFY(read("x,time_ms,verified\n1,2,false\n").sets.at(0).verification.value().verified == false);
        QVERIFY(!read("x,time_ms,verified\n1,2,\n").sets.at(0).verification);
        CHECK_CONTAINS(refusal("x,time_ms,status\n1,2,0\n2,1,1\n"), "does not say which rows worked");
        CHECK_CONTAINS(read("x,time_ms,status\n1,2,fine\n2,1,failed\n").warnings.at(0).text,
                       "'fine' is no known status");
    }

    void measurementsDoNotBecomeParameters() {
        QCOMPARE(listed("x,time_ms,watts\n1,2.5,150\n1,2.4,151\n2,1.5,180\n"), "x=1: 2.45; x=2: 1.5");
        QCOMPARE(listed("time_ms,x,y,watts\n1.5,1,1,10\n2.5,1,2,7\n3.5,2,1,5\n"),
                 "x=1 y=1: 1.5; x=1 y=2: 2.5; x=2 y=1: 3.5");
        QCOMPARE(listed("x,time_ms,y\n1,1,1\n1,2,2\n2,3,1\n2,4,2\n"), "x=1 y=1: 1; x=1 y=2: 2; x=2 y=1: 3; x=2 y=2: 4");
    }

    void whatIsAmbiguousIsAskedFor() {
        const std::string two = "x,cpu_time_ms,gpu_time_ms\n1,1.5,2.5\n2,3.5,0.5\n";
        CHECK_CONTAINS(refusal(two), "in:1: several columns could be the time; name one of cpu_time_ms, gpu_time_ms");
        QCOMPARE(listed(two, {.timeColumn = "GPU_time_ms"}), "x=1: 2.5; x=2: 0.5");
        CHECK_CONTAINS(refusal("x,y\n1,2\n"), "no column is named as a time");
        const std::string thousands = "x\ttime_ms\n1\t1,234\n2\t2,500\n";
        CHECK_CONTAINS(refusal(thousands), "--decimal");
        QCOMPARE(listed(thousands, {.decimalMark = "comma"}), "x=1: 1.234; x=2: 2.5");
        QCOMPARE(listed(thousands, {.decimalMark = "point"}), "x=1: 1234; x=2: 2500");
    }

    void faultsAreNamedWithTheirPlace() {
        CHECK_CONTAINS(refusal("x,time_ms\n1,1.5\n2,1.5.2\n"), "in:3");
        CHECK_CONTAINS(refusal("x,y,time_ms\n1,2,1.5\n2\n"), "in:3");
        CHECK_CONTAINS(refusal("x,time_ms\n1,\"1.5\n2,3\n"), "in:2");
        CHECK_CONTAINS(refusal("{\"tune_params_keys\": [\"x\"],\n\"cache\": {\n\"1\": {\"time\": 2}}}"),
                       "in:3:6: this result has no value for 'x'");
        CHECK_CONTAINS(refusal("{\"other\": 1}"), "it holds no results");
    }

    void aCacheThatWasNeverClosedKeepsItsWholeEntries() {
        const std::string start = R"({"kernel_name": "k", "tune_params_keys": ["x"], "cache": {
            "1": {"x": 1, "time": "2.5", "GFLOP/s": 8}, "2": {"x": 2, "time": "CompilationFailedConfig"},
            "3": {"x": 3, "time": NaN}, "4": {"x": 4, "time": 1e20},)";
        const std::string whole = "x=1: 2.5; x=2: compile_error; x=3: runtime_error; x=4: runtime_error";
        QCOMPARE(listed(start), whole);
        const ImportedResults cut = read(start + R"("5": {"x": 5, "time": 0.)");
        QCOMPARE(listing(cut.sets.at(0)), whole);
        CHECK_CONTAINS(cut.warnings.at(0).text, "the file ends within this result");
        QCOMPARE(cut.sets[0].metric("GFLOP/s")->values[0], 8);
    }

    void formulasStayTextInAnExport() {
        const ImportedResults results = read("op,shift,time_ms\n=1+1,-2,1.5\n@sum,-0.5,2\n-O3,3,4\n+x,4,5\n");
        exportCsv(results.sets, folder_.path() / "out.csv");
        for (const char* row : {"\n'=1+1,-2,1.5,", "\n'@sum,-0.5,", "\n'-O3,3,", "\n'+x,4,"}) {
            CHECK_CONTAINS(textOf(folder_.path() / "out.csv"), row);
        }
    }

    void anyResultsSurviveBothExports() {
        QVERIFY(rc::check([this](std::uint64_t seed) {
            const std::vector<Value> values{-3L,          0.25,         true,    "a,b",   "=x",
                                            "say \"hi\"", "two\nlines", "größe", 1L << 40};
            Random random(seed);
            std::vector<ResultSet> sets;
            std::vector<Warning> warnings;
            for (const char* device : {"cuda:0", "cuda:1"}) {
                ResultSet::Builder builder("made", {"k", device, "GPU", "n=1"}, {"id_of", "p"});
                for (std::int64_t row = 0, rows = 2 + static_cast<std::int64_t>(random.below(6)); row < rows; ++row) {
                    builder.set(0, row);
                    builder.set(1, values[random.below(values.size())]);
                    builder.measure(0, std::pow(1.37, static_cast<double>(random.below(80)) - 40));
                    builder.measure(builder.metric("joules"), static_cast<double>(random.below(9)) - 4.5);
                    builder.endRow(allStatuses.at(random.below(2) * random.below(5)), row);
                }
                sets.push_back(std::move(builder).finish(warnings));
                sets.back().defaultRow = 1;
            }
            for (const auto write : {exportCsv, exportT4}) {
                write(sets, folder_.path() / "out");
                const std::vector<ResultSet> back = readResults(folder_.path() / "out").sets;
                RC_ASSERT(back.size() == 2U);
                for (std::size_t i = 0; i < 2; ++i) {
                    RC_ASSERT(listing(back[i]) == listing(sets[i]));
                    RC_ASSERT(back[i].title() == sets[i].title());
                    RC_ASSERT(back[i].defaultRow.value_or(0) == 1U);
                    RC_ASSERT(back[i].metric("joules")->values == sets[i].metric("joules")->values);
                }
            }
        }));
    }

    void aPartKeepsItsSamples() {
        const ImportedResults results = read(R"({"results": [{"configuration": {"x": 1}, "times": {"runtimes": [1, 3]}},
                                                             {"configuration": {"x": 2}, "times": {"runtimes": [4, 6]}}]})");
        const ResultSet part = partOf(results.sets.at(0), std::vector<Row>{1}, {.withSamples = true});
        QCOMPARE(listing(part), "x=2: 5");
        QCOMPARE(part.samples.at(0), (std::vector<double>{4, 6}));
    }
};

QTEST_GUILESS_MAIN(ImportTest)
#include "import_test.moc"
