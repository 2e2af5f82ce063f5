// Text, files and processes.
#include "core/csv.h"
#include "core/duration.h"
#include "core/parallel.h"
#include "core/process.h"
#include "core/random.h"
#include "core/statistics.h"
#include "core/table.h"
#include "core/text.h"
#include "support/support.h"

#include <csignal>

using namespace tutti;
using namespace tutti::test;

class CoreTest : public QObject {
    Q_OBJECT

private slots:
    void valuesAsText() {
        QCOMPARE(toText(2.0), "2.0");
        QCOMPARE(toText(1e-7), "1e-07");
        QCOMPARE(toText(true), "true");
        QCOMPARE(toMacroBody(true), "1");
        QCOMPARE(toMacroBody(std::string("float4")), "float4");
    }

    void timesAsText() {
        QCOMPARE(formatDuration(70), "70 ns");
        QCOMPARE(formatDuration(12'346), "12.35 µs");
        QCOMPARE(formatDuration(999'960), "1.000 ms");
        QCOMPARE(formatDuration(2'500'000'000), "2.500 s");
        QCOMPARE(formatWait(std::chrono::seconds(200)), "3 min 20 s");
    }

    void csvKeepsTextAsText() {
        QCOMPARE(csvRow({"=1+1", "-O3", std::int64_t{-3}, "a,\"b\"", 0.5}), "'=1+1,'-O3,-3,\"a,\"\"b\"\"\",0.5\n");
    }

    void suggestsOnlyNearNames() {
        QCOMPARE(suggestion("Lenght", {"fill", "length"}), "; did you mean 'length'?");
        QCOMPARE(suggestion("x", {"y"}), "");
    }

    void randomNumbersAreSplitMix64() {
        // The generator's published first output for a seed of 0. Stored searches depend on it.
        QCOMPARE(Random(0).next(), 0xe220a8397b1dcdafULL);
    }

    void readsGzipAndEnforcesTheLimit() {
        const TemporaryFolder folder;
        saveFile(folder.path() / "big", std::string(2 * mebibyte, 'x'));
        QVERIFY(runToEnd({{"gzip", folder.path() / "big"}}).exit.succeeded());
        const Path packed = folder.path() / "big.gz";
        QCOMPARE(readFile(packed, 2 * mebibyte).size(), 2 * mebibyte);
        CHECK_CONTAINS(errorOf([&] { readFile(packed, mebibyte); }), "big.gz: it is larger than the limit of 1 MiB");
        resize_file(packed, 100);
        CHECK_CONTAINS(errorOf([&] { readFile(packed, 2 * mebibyte); }), "cut short");
        CHECK_CONTAINS(errorOf([&] { readFile(folder.path(), 1); }), "Is a directory");
    }

    void aTableHasOnePrinterForEachForm() {
        Table table{{"Name", {"Time", Table::Unit::Time, "time_ns"}, {"Share", Table::Unit::Share, "share"}}};
        table.add({"=sum", Nanoseconds(-1500), 0.125});
        table.add({"b", "deadlock", Table::Cell()});
        table.add({"c"});
        QCOMPARE(formatTable(table.withColumns({2, 0}), 1), " Share  Name\n 12.5%  =sum\n –      b\n        c");
        QCOMPARE(table.text(0, 1), "-1.500 µs");
        QCOMPARE(toJson(table)[0].dump(), (Json{{"Name", "=sum"}, {"time_ns", -1500}, {"share", 0.125}}).dump());
        QVERIFY(toJson(table)[1]["share"].is_null());
        QCOMPARE(csvOf(table), "Name,time_ns,share\n'=sum,-1500,0.125\nb,deadlock,\nc,,\n");
    }

    void quantilesAgreeWithSorting() {
        Random random(1);
        for (std::size_t count = 1; count < 40; ++count) {
            std::vector<double> values(count);
            std::ranges::generate(values, [&] { return static_cast<double>(random.below(20)); });
            std::vector<double> sorted = values;
            std::ranges::sort(sorted);
            QCOMPARE(median(values), (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
            QCOMPARE(percentile(values, 50), sorted[(count - 1) / 2]);
            QCOMPARE(quantile(values, 1), sorted.back());
        }
        QCOMPARE(quantile(std::vector<Time>{40, 0, 100}, 0.25), 20);
    }

    void anErrorInAParallelLoopStopsTheOthersAndIsThrown() {
        RunControl control;
        const auto step = [&](std::size_t i) {
            if (i == 2) {
                throw Error::failure("the cause");
            }
            while (true) {
                throwIfStopped(control.stopToken());
                std::this_thread::yield();
            }
        };
        CHECK_CONTAINS(errorOf([&] { forEachInParallel(3, 3, control, step); }), "the cause");
    }

    void anAbandonedSaveLeavesTheOldFile() {
        const TemporaryFolder folder;
        saveFile(folder.path() / "file", "old");
        AtomicFile(folder.path() / "file").write("new");
        QCOMPARE(textOf(folder.path() / "file"), "old");
        QCOMPARE(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
        CHECK_CONTAINS(errorOf([] { saveFile("/dev/full", "x"); }), "No space left");
    }

    void argumentsNeverMeetAShell() {
        QCOMPARE(runToEnd({{"echo", "$HOME; `id` *"}}).output, "$HOME; `id` *\n");
        QCOMPARE(runToEnd({{"printenv", "HOME"}, {{"HOME", "a b"}}}).output, "a b\n");
        CHECK_CONTAINS(errorOf([] { runToEnd({{"no-such-program"}}); }), "cannot start 'no-such-program'");
        QCOMPARE(Process({{"sleep", "100"}}, {}).kill().signal, SIGKILL);
    }
};

QTEST_GUILESS_MAIN(CoreTest)
#include "core_test.moc"
