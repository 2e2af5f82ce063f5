// The database, and what is computed from it.
#include "core/process.h"
#include "store/explanation.h"
#include "store/formats/formats.h"
#include "store/merge.h"
#include "store/result_writer.h"
#include "store/summary.h"
#include "support/test_project.h"

using namespace tutti;
using namespace tutti::test;

namespace {

using namespace std::chrono_literals;

Experiment example() {
    Experiment experiment{.kernel = "k", .device = {.id = "openmp:0"}, .parameters = {"x", "t"}, .flops = 1e6};
    experiment.conditions = Json::object();
    return experiment;
}

void save(ResultWriter& writer, const Experiment& experiment, Configuration configuration,
          std::vector<Nanoseconds> samples) {
    FullResult result{{.configuration = std::move(configuration)}, std::move(samples)};
    writer.save(experiment, result);
}

} // namespace

class StoreTest : public QObject {
    Q_OBJECT

private slots:
    void quartilesInterpolate() {
        const Timing timing = Timing::of({40ns, 10ns, 80ns, 20ns}); // As numpy.percentile gives them, rounded down.
        QCOMPARE(timing.median, 30ns);
        QCOMPARE(timing.lowerQuartile, 17ns);
        QCOMPARE(timing.upperQuartile, 50ns);
        QCOMPARE(formatSpread(timing), "±55.0%");
    }

    void aSummaryNeverCrownsAFailure() {
        Experiment experiment = example();
        experiment.defaultConfiguration = Configuration{1L, "a"};
        const std::vector<Result> results{{1, {1L, "a"}, Status::Ok, false, Timing::of({1000ns})},
                                          {2, {2L, "a"}, Status::WrongResult, false, Timing::of({1ns})},
                                          {3, {3L, "it's"}, Status::Ok, false, Timing::of({250ns})}};
        const Summary summary = Summary::of(experiment, results);
        QCOMPARE(summary.best->id, 3);
        QCOMPARE(summary.comparison(), "4.00× faster than the default (3.28 to 4.88), which takes 1.000 µs");
        QCOMPARE(describeThroughput(experiment, 250ns), "4,000 GFLOP/s");
    }

    void savingAgainReplacesAndIsNoticed() {
        const TemporaryFolder folder;
        const Path file = folder.path() / "odd ?#% name";
        ResultWriter writer(file);
        Experiment experiment = example();
        writer.begin(experiment);
        save(writer, experiment, {1L, "'); DROP TABLE results; --"}, {5ns});
        save(writer, experiment, {2.0, "=b"}, {7ns});
        const ResultReader reader(file);
        std::int64_t revision = 0;
        QCOMPARE(reader.changes(experiment, revision, 10).size(), 2U);
        save(writer, experiment, {2.0, "=b"}, {7ns, 9ns});
        const std::vector<Result> changed = reader.changes(experiment, revision, 10);
        QCOMPARE(changed.size(), 1U);
        QCOMPARE(changed[0].configuration, (Configuration{2.0, "=b"}));
        QCOMPARE(querySqlite(file, "SELECT id, time_ns, samples_ns FROM current_results"), "1|5|[5]\n2|8|[7,9]");
        exportCsv(readResults(file).sets, folder.path() / "out.csv");
        CHECK_CONTAINS(textOf(folder.path() / "out.csv"), "\n2.0,'=b,8e-06,ok,false,2,k,openmp:0,");
    }

    void newConditionsSupersedeButLoseNothing() {
        const TemporaryFolder folder;
        const Path file = folder.path() / "db";
        ResultWriter writer(file);
        Experiment first = example();
        Experiment second = example();
        second.device.driver = "newer";
        writer.begin(first);
        save(writer, first, {1L, "a"}, {5ns});
        writer.begin(second);
        QVERIFY(!writer.find(second, {1L, "a"}));
        save(writer, second, {1L, "a"}, {9ns});
        QCOMPARE(resultsIn(file).at(0).timing.median, 9ns);
        QCOMPARE(ResultReader(file).supersededResults(), 1U);
        writer.begin(first);
        QCOMPARE(resultsIn(file).at(0).timing.median, 5ns);
    }

    void opensVersion1_data() {
        QTest::addColumn<bool>("gzipped");
        QTest::newRow("plain") << false;
        QTest::newRow("gzipped") << true;
    }

    void opensVersion1() {
        QFETCH(bool, gzipped);
        const TemporaryFolder folder;
        const std::string file = folder.path() / "db";
        QCOMPARE(querySqlite(file, ".read '" + sourcePath("tests/data/results_v1.sql").string() + "'"), "wal");
        QVERIFY(!gzipped || runToEnd({{"gzip", file}}).exit.succeeded());
        const std::vector<FullResult> results = resultsIn(gzipped ? file + ".gz" : file);
        QCOMPARE(results.size(), 3U);
        QCOMPARE(results[0].configuration, (Configuration{"SOUND"}));
        QCOMPARE(results[0].samples.size(), 28U);
        QCOMPARE(results[1].status, Status::Timeout);
        CHECK_CONTAINS(results[2].log, "out[7]");
    }

    void upgradesVersion1OnlyToWriteIt() {
        const TemporaryFolder folder;
        const std::string file = folder.path() / "db";
        querySqlite(file, ".read '" + sourcePath("tests/data/results_v1.sql").string() + "'");
        QCOMPARE(readResults(file).sets.at(0).size(), 3U);
        QCOMPARE(querySqlite(file, "PRAGMA user_version"), "1");
        { const ResultWriter writer(file); }
        QCOMPARE(querySqlite(file, "PRAGMA user_version; SELECT configuration FROM fastest"), "5\n"
                                                                                              R"({"FAULT":"SOUND"})");
        QCOMPARE(resultsIn(file).at(0).samples.size(), 28U);
    }

    void opensVersion2() {
        const TemporaryFolder folder;
        const std::string file = folder.path() / "db";
        querySqlite(file, ".read '" + sourcePath("tests/data/results_v2.sql").string() + "'");
        const ResultSet set = std::move(readResults(file).sets.at(0));
        QCOMPARE(set.goal.describe(), "lowest time_ms and lowest error with error < 0.001");
        QVERIFY(set.size() == 5 && set.metric("error")->values[0] > 0 && set.metric(tuningColumn)->values[0] > 0);
        QVERIFY(set.strategy == "pro" && set.lastSweep.value().rows.size() == 5 &&
                !set.lastSweep.value().moves.empty());
    }

    void opensVersion3() {
        const TemporaryFolder folder;
        const std::string file = folder.path() / "db";
        querySqlite(file, ".read '" + sourcePath("tests/data/results_v3.sql").string() + "'");
        const std::vector<FullResult> results = resultsIn(file);
        QCOMPARE(results.size(), 6U);
        QVERIFY(results[0].finalist && results[0].rounds.size() >= 3 && results[0].otherCacheTime);
        QCOMPARE(results[2].passedOver, PassedOver::OutsideSpace);
        const Experiment experiment = ResultReader(file).experiments().back();
        QCOMPARE(experiment.verification().describe(), "verified: matches the default variant");
        QVERIFY(experiment.check.value().secondInputs);
    }

    void opensVersion4() {
        const TemporaryFolder folder;
        const std::string file = folder.path() / "db";
        querySqlite(file, ".read '" + sourcePath("tests/data/results_v4.sql").string() + "'");
        QCOMPARE(resultsIn(file).size(), 2U);
        const Baseline baseline = ResultReader(file).experiments().back().baseline.value();
        QCOMPARE(baseline.name, "Rival");
        QVERIFY(baseline.time >= std::chrono::milliseconds(1) && baseline.rounds.size() >= 3);
    }

    void opensVersion5() {
        const TemporaryFolder folder;
        const std::string file = folder.path() / "db";
        querySqlite(file, ".read '" + sourcePath("tests/data/results_v5.sql").string() + "'");
        QCOMPARE(resultsIn(file).size(), 2U);
        const std::vector<Experiment> runs = ResultReader(file).experiments(true);
        QCOMPARE(runs.size(), 2U);
        QVERIFY(runs[1].roofline.value().flops.amount == 4096 && runs[1].roofline.value().bytes.amount == 8 * 4096);
        const std::string history = runTutti({"history", file, "--diff", "2"}).out;
        CHECK_CONTAINS(history, "-        out[i] = 2 * in[i];");
        CHECK_CONTAINS(history, "+        out[i] = in[i] + in[i];");
        const Explanation explanation =
            Explanation::stored(ResultReader(file), runs[1], Setting::valuesOf("STEP=1")).value();
        QCOMPARE(explanation.nextSteps.at(0).key, "launch_bound");
    }

    void theViewsAnswerPlainQuestions() {
        const TemporaryFolder folder;
        const Path file = folder.path() / "db";
        ResultWriter writer(file);
        Experiment experiment = example();
        writer.begin(experiment);
        save(writer, experiment, {1L, "a"}, {4ms});
        save(writer, experiment, {1L, "b"}, {2ms});
        FullResult result{{.configuration = {2L, "a"}, .metrics = {{"joules", 0.5}}}, {1ms}};
        writer.save(experiment, result);
        QCOMPARE(
            querySqlite(file, "SELECT value, results, best_ms, mean_ms FROM parameter_effects WHERE parameter = 'x'"),
            "1|2|2.0|3.0\n2|1|1.0|1.0");
        QCOMPARE(querySqlite(file, "SELECT configuration, time_ms FROM fastest"), R"({"t":"a","x":2}|1.0)");
        QCOMPARE(querySqlite(file, "SELECT gflop_per_s, value FROM measurements JOIN metric_values ON result = id"),
                 "1.0|0.5");
    }

    void mergingPoolsWhatIsAlikeAndRepeatsNothing() {
        const TemporaryFolder folder;
        const auto make = [&](const char* name, const std::string& device, std::int64_t x, Nanoseconds time) {
            ResultWriter writer(folder.path() / name);
            Experiment experiment = example();
            experiment.device.name = device;
            writer.begin(experiment);
            save(writer, experiment, {1L, "a"}, {time});
            save(writer, experiment, {x, "a"}, {time});
            return folder.path() / name;
        };
        const std::vector sources{make("one", "Left", 2, 10ns), make("two", "Left", 3, 20ns),
                                  make("three", "Right", 2, 70ns)};
        const Path target = folder.path() / "all";
        const MergeOutcome first = mergeDatabases(sources, target);
        QVERIFY(first.added == 5 && first.extended == 1 && first.known == 0);
        const MergeOutcome again = mergeDatabases(sources, target);
        QVERIFY(again.added == 0 && again.extended == 0 && again.known == 6);
        const std::string listing = "SELECT device_name, json_extract(configuration, '$.x'), round(time_ms * 1e6) FROM "
                                    "measurements ORDER BY 1, 2";
        const std::string merged = "Left|1|15.0\nLeft|2|10.0\nLeft|3|20.0\nRight|1|70.0\nRight|2|70.0";
        QCOMPARE(querySqlite(target, listing), merged);
        mergeDatabases({sources[1], sources[0]}, folder.path() / "reversed");
        QCOMPARE(mergeDatabases({folder.path() / "reversed"}, target).extended, 0U);
        saveFile(folder.path() / "notes", "not a database");
        CHECK_CONTAINS(errorOf([&] {
                           mergeDatabases({make("four", "Other", 2, 5ns), folder.path() / "notes"}, target);
                       }),
                       "notes");
        QCOMPARE(querySqlite(target, listing), merged);
    }

    void refusesWhatIsNotItsOwnAndLeavesItAlone() {
        const TemporaryFolder folder;
        const Path file = folder.path() / "db";
        const auto refused = [&](const std::string& cause) {
            const std::string before = textOf(file);
            CHECK_CONTAINS(errorOf([&] { const ResultReader reader(file); }), cause);
            CHECK_CONTAINS(errorOf([&] { const ResultWriter writer(file); }), cause);
            QVERIFY(textOf(file) == before);
            remove(file);
        };
        saveFile(file, "my notes, which are not a database");
        refused("db: it is not a database of results");
        querySqlite(file, "CREATE TABLE contacts (name)");
        refused("not one of Tutti's");
        { const ResultWriter writer(file); }
        querySqlite(file, "PRAGMA user_version = 99");
        refused("version 99");
    }
};

QTEST_GUILESS_MAIN(StoreTest)
#include "store_test.moc"
