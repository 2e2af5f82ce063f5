// Paje and Nsight Systems, the limits on all formats, and what Tutti writes as other programs read it.
#include "core/process.h"
#include "core/random.h"
#include "core/run_control.h"
#include "core/text.h"
#include "support/traces.h"
#include "trace/crop.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

constexpr Time second = 1'000'000'000;

Trace paje(const std::string& events) {
    return traceFrom(pajeHeader() + events);
}

std::string lineOfEvent(int number) {
    return std::to_string(std::ranges::count(pajeHeader(), '\n') + number);
}

/// Slices that nest, cross, touch and have no length, at times since 1970, with arrows between some.
Trace randomTrace(std::uint64_t seed) {
    Random random(seed);
    std::string text = "[";
    for (int i = 0; i < 60; ++i) {
        const std::string place = fmt::format("\"pid\":{},\"tid\":{},\"ts\":1712195495519689.{:03}", random.below(2),
                                              random.below(2), random.below(90));
        text +=
            fmt::format(R"({{"ph":"X",{},"dur":0.{:03},"name":"n {}","cat":"{}","args":{{"q":{}}}}},)", place,
                        random.below(30), random.below(9), random.below(3) == 0 ? "kernel" : "op", jsonString("\"5%"));
        text += i < 20 ? fmt::format(R"({{"ph":"{}",{},"id":{},"bp":"e"}},)", "sf"[i % 2], place, i / 2) : "";
    }
    return traceFrom(text + "{}]");
}

std::string gzipped(const Path& folder, const std::string& text) {
    saveFile(folder / "plain", text);
    runToEnd({{"gzip", "-f", folder / "plain"}});
    return readRawFile(folder / "plain.gz", 64 * mebibyte);
}

constexpr const char* nsightTables = R"(
    CREATE TABLE StringIds(id, value);
    INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'saxpy'), (3, 'scale'), (4, 'named');
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, (5 << 24) + 1, 77, 1), (40, 50, (6 << 24) + 2, 77, 1), (9, 8, 0, 0, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, globalPid, correlationId, shortName);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (60, 70, 1, 7, 6 << 24, 77, 3), (25, 35, 0, 7, 5 << 24, 77, 2);
    CREATE TABLE NVTX_EVENTS(start, end, eventType, globalTid, text, textId);
    INSERT INTO NVTX_EVENTS VALUES (5, NULL, 59, (5 << 24) + 1, NULL, 4), (6, NULL, 34, (5 << 24) + 1, 'mark', NULL),
                                   (0, NULL, 75, 0, 'domain', NULL);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, streamId, globalPid, bytes, copyKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (70, 80, 0, 7, 5 << 24, 4096, 2);)";

} // namespace

class FormatsTest : public QObject {
    Q_OBJECT

private slots:
    void pajeStatesFollowTheirStack() {
        const Trace trace = paje(R"(# A comment.
            Create 0 n 0 node
            Create 0 a n "worker a"
            Create 0 b n b
            Set 1 a S x
            Push 2 "worker a" State y
            Pop 3 a S
            Push 3 a S y
            Set 4 a S z   # It ends both.
            Reset 5 a S
            Push 6 b S y
            Value x S "in full"
            Destroy 7 n
            Event 9 0 S late)");
        QCOMPARE(slicesOf(trace, second),
                 "b:y 6-7; worker a:>y 2-3; worker a:>y 3-4; worker a:in full 1-4; worker a:z 4-5");
        QVERIFY(trace.warnings.empty() && trace.trackCount() == 2 && trace.span.length() == 9 * second);
        QCOMPARE(trace.pathOf(trace.lanes[0].track), "node / worker a");
        QCOMPARE(
            traceFrom(pajeHeader() + "Create 1 a 0 a\nSet 3,5 a S x\n", {.pajeUnit = Unit::Millisecond}).span.length(),
            2'500'000);
    }

    void pajeMayComeInAnyOrder() {
        std::vector<std::string> lines{"Create 0 n 0 n", "Create 0 a n a",  "Create 0 b n b", "Push 1 a S x",
                                       "Push 2 a S y",   "Pop 3 a S",       "Pop 4 a S",      "Set 5 b S z",
                                       "Set 6 b S w",    "Start 4 a L k",   "End 5 b L k",    "SetVar 1 a V 10",
                                       "AddVar 2 a V 5", "SubVar 3 a V 12", "Destroy 8 b"};
        Random random(1);
        for (int round = 0; round < 100; ++round) {
            const Trace trace = paje(join(lines, "\r\n"));
            QCOMPARE(slicesOf(trace, second), "a:>y 2-3; a:x 1-4; b:w 6-8; b:z 5-6");
            QCOMPARE(linksOf(trace) + warningsOf(trace), "x>z");
            QCOMPARE(trace.counters.at(0).samples.at(2).value, 3);
            for (std::string& line : lines) {
                std::swap(line, lines[random.below(lines.size())]);
            }
        }
    }

    void pajesOlderNamesAndUsersFields() {
        const Trace trace = traceFrom("A title\n" + pajeHeader() + R"(
            % EventDef pajePushState 111
            %   Time date
            %   EntityType string
            %   Container string
            %   Value string
            %   Size int
            % EndEventDef
            Create 0 a / a
            111 1 S a x 64
            Pop 2 a S)");
        QCOMPARE(slicesOf(trace, second), "a:x 1-2");
        QCOMPARE(trace.details[trace.lanes[0].slices[0].details], "{\"Size\":\"64\"}");
    }

    void badPajeLinesAreCountedAndPlaced() {
        const Trace trace =
            paje("Create 0 a 0 a\nPop 1 a S\nPush soon a S x\nPush 2 ghost S x\nJump 3\nPush 4 a\nPush 5 a S \"x\n"
                 "SetVar 5 a V much\nPush 6 a S good\nPop 7 a S\nPush 8 a");
        QCOMPARE(slicesOf(trace, second), "a:good 6-7");
        CHECK_CONTAINS(warningsOf(trace), "skipped 7 bad events; the first is on line " + lineOfEvent(2) +
                                              ": it ends a slice that never began");
        CHECK_CONTAINS(warningsOf(trace), "in.txt:" + lineOfEvent(11) + ": it is truncated");
    }

    void limitsAreMetQuickly() {
        std::string states = "Create 0 a 0 a\n";
        std::string containers = "Create 0 c0 0 c\n";
        for (int i = 0; i <= 10'000; ++i) {
            states += fmt::format("Push {} a S x\n", i);
            containers += fmt::format("Create 0 c{} c{} c\n", i + 1, i);
        }
        CHECK_CONTAINS(errorOf([&] { paje(states + "Pop 20000 a S"); }),
                       "in.txt: its slices nest deeper than the limit of 10,000");
        CHECK_CONTAINS(errorOf([&] { paje(containers); }), "in.txt: its containers nest deeper than the limit of 200");
        const TemporaryFolder folder;
        for (const std::string& start : {pajeHeader(), std::string("["), std::string("{\"a\":\"")}) {
            const std::string bomb = gzipped(folder.path(), start + std::string(4 * mebibyte, ' '));
            CHECK_CONTAINS(errorOf([&] { traceFrom(bomb, {.largestFile = 2 * mebibyte}); }),
                           "larger than the limit of 2 MiB, unpacked");
            CHECK_CONTAINS(errorOf([&] { traceFrom(bomb, {.largestEvent = mebibyte}); }),
                           "limit of 1 MiB without completing an event");
        }
    }

    void aCutGzipFileOpensAndReadingCanBeStopped() {
        std::string text = pajeHeader() + "Create 0 a 0 a\n";
        for (int i = 0; i < 5000; ++i) {
            text += fmt::format("Set {} a S x{}\n", i, i);
        }
        const TemporaryFolder folder;
        const std::string packed = gzipped(folder.path(), text);
        const Trace trace = traceFrom(packed.substr(0, packed.size() / 2));
        QVERIFY(trace.sliceCount() > 2000 && trace.sliceCount() < 3000 && trace.truncated && trace.badEvents == 0);
        const std::stop_source stop;
        QVERIFY_THROWS_EXCEPTION(
            Stopped, traceFrom(packed, {.progress = [&](double) { stop.request_stop(); }, .stop = stop.get_token()}));
    }

    void nsightLaunchesFindTheirOwnKernels() {
        const TemporaryFolder folder;
        const Path file = folder.path() / "report.sqlite";
        querySqlite(file, nsightTables);
        const std::string bytes = readRawFile(file, mebibyte);
        checkNsight(readTrace(file));
        checkNsight(traceFrom(gzipped(folder.path(), bytes)));
        QCOMPARE(readRawFile(file, mebibyte), bytes);
        const Trace cut = traceFrom(bytes.substr(0, bytes.size() - 4096));
        QVERIFY(cut.truncated && cut.sliceCount() == 5);
        const MemoryFile nameless(bytes);
        CHECK_CONTAINS(errorOf([&] { readTrace(nameless.path()); }), "a database must be a file in a folder");
        querySqlite(folder.path() / "other.sqlite", "CREATE TABLE results(x)");
        CHECK_CONTAINS(errorOf([&] { readTrace(folder.path() / "other.sqlite"); }),
                       "other.sqlite: it is not a trace: it is an SQLite");
    }

    void conversionKeepsEverySlice() {
        for (std::uint64_t seed = 0; seed < 15; ++seed) {
            const Trace trace = randomTrace(seed);
            for (const char* ending : {".json", ".paje"}) {
                const Trace again = converted(trace, ending);
                QCOMPARE(slicesOf(again, 1, false) + warningsOf(again), slicesOf(trace, 1, false));
                QVERIFY(again.span == trace.span && again.trackCount() == trace.trackCount() &&
                        again.links.size() == 10);
                QCOMPARE(membersOf(again.details[again.lanes[0].slices[0].details]).at(0).value, "\"5%");
            }
        }
        const Trace launches = traceFrom(chromeText(launchesTrace));
        QCOMPARE(linksOf(converted(converted(launches, ".paje"), ".json")), linksOf(launches));
    }

    void conversionKeepsTheFarthestTimes() {
        const Trace trace = traceFrom(R"([{"ph":"B","ts":-3e15,"name":"a"},{"ph":"E","ts":3e15},
            {"ph":"C","ts":0,"name":"Add to each time, in nanoseconds: 5","args":{"value":1}}])");
        for (const char* ending : {".json", ".paje"}) {
            const Trace again = converted(trace, ending);
            QCOMPARE(slicesOf(again, second) + warningsOf(again), "Thread:a -3000000000-3000000000");
            QVERIFY(again.span == trace.span);
        }
    }

    void pjDumpAndViteReadWhatWeWrite() {
        const Trace trace = randomTrace(1);
        const TemporaryFolder folder;
        const Path file = folder.path() / "out.trace";
        saveTrace(trace, file);
        std::vector<std::pair<Time, Time>> theirs;
        std::vector<std::pair<Time, Time>> ours;
        for (const QString& line :
             QString::fromStdString(runToEnd({{"pj_dump", "-l", "9", file}}).output).split('\n')) {
            if (const QStringList cells = line.split(", "); cells[0] == "State") {
                theirs.emplace_back(std::llround(cells[3].toDouble() * 1e9), std::llround(cells[4].toDouble() * 1e9));
            }
        }
        for (const Lane& lane : trace.lanes) {
            for (const Slice& slice : lane.slices) {
                ours.emplace_back(slice.start - trace.span.start, slice.end - trace.span.start);
            }
        }
        QVERIFY(theirs.size() == 60 && std::ranges::is_permutation(theirs, ours));
        const Finished vite = runToEnd(
            {{"env", "-C", folder.path(), "vite", "-f", file, "-e", "out.svg"}, {{"QT_QPA_PLATFORM", "offscreen"}}});
        CHECK_CONTAINS(vite.output, "\n0 errors and 0 warnings");
    }

    void aRangeIsCutOut() {
        const Trace trace = paje("Create 0 a 0 a\nSetVar 0 a V 4\nPush 1 a S x\nPush 2 a S y\nPop 3 a S\nPush 4 a S "
                                 "z\nSetVar 5 a V 6\nReset 9 a S");
        const Trace part = crop(trace, {3 * second, 6 * second});
        QCOMPARE(slicesOf(part, second), "a:>z 4-6; a:x 3-6");
        QVERIFY(part.sliceCount() == 2 && part.span == Range(3 * second, 6 * second));
        QVERIFY(part.counters.at(0).samples.size() == 2 && part.counters[0].samples[0].value == 4);
    }

    void publicTracesHaveTheirCounts() {
        const auto expected = sharedData("traces/expected.csv");
        if (!expected) {
            QSKIP("The public test data is absent.");
        }
        for (const QString& row : QString::fromStdString(textOf(*expected)).trimmed().split('\n').mid(1)) {
            const Trace trace = readTrace(expected->parent_path() / row.section(',', 0, 0).toStdString());
            QVERIFY2(trace.sliceCount() == row.section(',', 1).toULong() && trace.badEvents == 0, qPrintable(row));
            for (const char* ending : {".json", ".paje"}) {
                const Trace again = converted(trace, ending);
                QVERIFY2(again.sliceCount() == trace.sliceCount() && again.trackCount() == trace.trackCount() &&
                             again.span == trace.span && again.links.size() == trace.links.size() &&
                             again.warnings.empty(),
                         qPrintable(row + ending));
            }
        }
    }

private:
    static void checkNsight(const Trace& trace) {
        QCOMPARE(slicesOf(trace, 1), "Stream 7 of process 5:Memcpy DtoH 70-80; Stream 7 of process 5:saxpy 25-35; "
                                     "Stream 7 of process 6:scale 60-70; Thread 1:>cudaLaunchKernel 10-20; "
                                     "Thread 1:named 5-80; Thread 2:cudaLaunchKernel 40-50");
        QVERIFY(trace.links.size() == 2 && trace.links[0].to.time == 25 && trace.links[1].to.time == 60);
        QCOMPARE(linksOf(trace), "cudaLaunchKernel>saxpy; cudaLaunchKernel>scale");
        CHECK_CONTAINS(warningsOf(trace), "row 3 of CUPTI_ACTIVITY_KIND_RUNTIME");
    }
};

QTEST_GUILESS_MAIN(FormatsTest)
#include "formats_test.moc"
