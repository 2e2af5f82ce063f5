// Text, files and processes.
#include "core/csv.h"
#include "core/duration.h"
#include "core/process.h"
#include "core/random.h"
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
        QCOMPARE(formatDuration(Nanoseconds(70)), "70 ns");
        QCOMPARE(formatDuration(Nanoseconds(12'346)), "12.35 µs");
        QCOMPARE(formatDuration(Nanoseconds(999'960)), "1.000 ms");
        QCOMPARE(formatDuration(Nanoseconds(2'500'000'000)), "2.500 s");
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
