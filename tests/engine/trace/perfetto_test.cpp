// Perfetto's binary format: packets written by hand, and what Tutti writes as it and a plain decoder read it.
#include "core/random.h"
#include "core/text.h"
#include "support/protobuf.h"
#include "support/traces.h"
#include "trace/analysis/topology.h"
#include "trace/building/builder.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::test::proto;
using namespace tutti::trace;

// It comes first, and only declares its tests, because moc cannot follow the raw strings in them.
class PerfettoTest : public QObject {
    Q_OBJECT

private slots:
    void tracksFormATreeWhereverTheyAreDescribed();
    void eachSequenceHasItsOwnNamesAndDefaults();
    void clocksAreBroughtTogether();
    void annotationsBecomeDetails();
    void countersHaveUnitsAndSums();
    void flowsRunInOrderOfTime();
    void chromesOlderEventsAreRead();
    void gpuStagesAreKernels();
    void compressedPacketsAreBounded();
    void badInputIsNamed();
    void everyCutOpensUpToTheCut();
    void aWrittenTraceReadsBackWhole();
    void aWrittenTraceNestsForOtherReaders();
};

namespace {

std::string deflated(const std::string& plain) {
    return qCompress(QByteArray::fromStdString(plain)).mid(4).toStdString(); // Qt puts the length first.
}

std::string clockAt(int id, std::int64_t time, const std::string& more = {}) {
    return bytes(1, number(1, id) + number(2, time) + more);
}

std::string entryOf(int table, int id, const std::string& text) {
    return bytes(table, number(1, id) + bytes(2, text));
}

/// All that the trace holds, in an order that does not depend on its ids.
std::string everythingIn(const Trace& trace, TrackId id = Trace::root) {
    const Track& track = trace.tracks[id];
    const auto labelled = [&](LabelId label) { return trace.labels[label].name + '|' + trace.labels[label].category; };
    const auto placeOf = [&](const Link::End& end) {
        return fmt::format("{}@{} in {}", trace.pathOf(end.track), end.time,
                           end.slice ? labelled(trace[end.slice].label) : "");
    };
    std::string text = fmt::format("({} stream {} rank {}\n", track.name, track.isStream, track.rank);
    for (const LaneId lane : track.lanes) {
        for (const Slice& slice : trace.lanes[lane].slices) {
            text += fmt::format("{} {} {} {} {} {}\n", trace.lanes[lane].group, trace.lanes[lane].depth, slice.start,
                                slice.end, labelled(slice.label), trace.details[slice.details]);
        }
    }
    for (const std::uint32_t counter : track.counters) {
        for (const Sample& sample : trace.counters[counter].samples) {
            text += fmt::format("{} {}={}\n", trace.counters[counter].name, sample.time, sample.value);
        }
    }
    for (const Link& link : trace.links) {
        if (link.from.track == id) {
            text += fmt::format("{}: {} > {}\n", labelled(link.label), placeOf(link.from), placeOf(link.to));
        }
    }
    for (const TrackId child : track.children) {
        text += everythingIn(trace, child);
    }
    return text + ")";
}

/// Ranks, processes and streams of one name, with slices that nest, cross, touch and have no length.
Trace randomJob(std::uint64_t seed) {
    Random random(seed);
    TraceBuilder builder("made", "");
    std::vector<TrackId> tracks{Trace::root};
    for (int rank = 0; rank < 2; ++rank) {
        tracks.push_back(builder.addTrack(Trace::root, fmt::format("Rank {}", 3 * rank)));
        builder.addRank({3 * rank, "file", tracks.back(), -rank});
        const TrackId process = builder.addTrack(tracks.back(), "GPU");
        tracks.insert(tracks.end(), {process, builder.addTrack(process, "s", true), builder.addTrack(process, "s")});
    }
    const Time base = seed % 3 == 0 ? -50 : seed % 3 == 1 ? 1'712'195'495'519'689'000 : 0;
    const auto anyTrack = [&] { return tracks[random.below(tracks.size())]; };
    const auto anyTime = [&] { return base + static_cast<Time>(random.below(90)); };
    constexpr const char* details[] = {"", R"({"grid":[1,2,3],"x":-0.5,"big":18446744073709551615,"corr_id":1})",
                                       R"({"a":{"b":[[],{},null,true,"\"é"]},"":""})"};
    constexpr const char* categories[] = {"", "kernel", "hip_api", "a,b"};
    for (int i = 0; i < 120; ++i) {
        const Time start = anyTime();
        const Slice slice{start, start + static_cast<Time>(random.below(30)),
                          builder.label(i == 0 ? "" : fmt::format("n{}", i), categories[random.below(4)]),
                          builder.details().add(details[random.below(3)])};
        builder.addSlice(builder.group(anyTrack(), random.below(4) == 0 ? asyncGroup : ""), slice);
        if (i % 6 == 0) {
            builder.addInstant(anyTrack(), anyTime(), slice.label, slice.details);
            builder.series(anyTrack(), i % 12 == 0 ? "load" : "").set(start, i / 4.0);
            builder.addLink({{start, anyTrack()}, {anyTime(), anyTrack()}, slice.label},
                            {i % 12 == 0 ? AtBorder::Ending : AtBorder::Starting});
        }
    }
    builder.reach(base - 7);
    builder.reach(base + 200);
    builder.origin() = {2, 8, 1000};
    return std::move(builder).finish();
}

struct Decoded {
    std::multimap<int, std::uint64_t> numbers;
    std::multimap<int, std::string> texts;

    explicit Decoded(std::string_view message) {
        const auto next = [&message] {
            std::uint64_t value = 0;
            for (int shift = 0, byte = 128; byte >= 128; shift += 7, message.remove_prefix(1)) {
                byte = static_cast<unsigned char>(message.at(0));
                value += static_cast<std::uint64_t>(byte % 128) << shift;
            }
            return value;
        };
        while (!message.empty()) {
            const std::uint64_t key = next();
            if (key % 8 == 0) {
                numbers.emplace(key / 8, next());
            } else {
                const std::size_t size = key % 8 == 1 ? 8 : next();
                texts.emplace(key / 8, message.substr(0, size));
                message = message.substr(size);
            }
        }
    }
    std::uint64_t number(int field) const { return numbers.contains(field) ? numbers.find(field)->second : 0; }
    std::string text(int field) const { return texts.contains(field) ? texts.find(field)->second : ""; }
};

} // namespace

void PerfettoTest::tracksFormATreeWhereverTheyAreDescribed() {
    const std::string kernel = bytes(22, "kernel");
    const std::string events = eventAt(10, 1, 2, bytes(23, "outer")) + slice(12, 15, 2, "inner") + eventAt(20, 2, 2) +
                               slice(30, 40, 5, "a", kernel) + slice(35, 50, 6, "b", kernel) +
                               slice(31, 32, 7, "c", kernel) + slice(1, 2, 8, "late") + slice(3, 4, 99, "lost") +
                               eventAt(5, 3, 0, bytes(23, "mark"));
    const std::string tracks = track(1, "", 0, bytes(3, number(1, 40) + bytes(6, "app"))) +
                               track(2, "", 0, bytes(4, number(1, 40) + number(2, 41) + bytes(5, "main"))) +
                               track(4, "GPU 0", 1, number(11, 3)) + track(5, "s", 4, number(12, 9)) +
                               track(6, "s", 4) + track(7, "t", 4, number(12, 2)) + track(8, "loop", 8) +
                               track(9, "empty");
    for (const std::string& file : {tracks + events, events + tracks}) {
        const Trace trace = traceFrom(file);
        QCOMPARE(slicesOf(trace, 1) + warningsOf(trace), "Track 99:lost 3-4; loop:late 1-2; main:>inner 12-15; "
                                                         "main:outer 10-20; s:a 30-40; s:b 35-50; t:c 31-32");
        QCOMPARE(trace.trackCount(), 5U);
        const Topology topology(trace);
        QCOMPARE(topology.devices().size(), 1U);
        QCOMPARE(trace.pathOf(topology.devices()[0].track), "app / GPU 0");
        QCOMPARE(trace.tracks[trace.tracks[topology.devices()[0].track].children.at(0)].name, "t");
        QCOMPARE(trace.labels[trace.lanes[trace.tracks[Trace::root].lanes.at(0)].slices[0].label].name, "mark");
    }
}

void PerfettoTest::eachSequenceHasItsOwnNamesAndDefaults() {
    const auto restart = [](int sequence, int uuid, const std::string& name) {
        return packet(number(13, 1) + bytes(59, bytes(11, number(11, uuid))) +
                          bytes(12, entryOf(2, 1, name) + entryOf(1, 1, "x") + entryOf(1, 2, "y")),
                      sequence);
    };
    const auto run = [](int sequence, int start, const std::string& more = {}) {
        return packet(number(8, start) + number(13, 2) + more +
                          bytes(11, number(9, 1) + number(10, 1) + bytes(3, "\1\2")),
                      sequence) +
               packet(number(8, start + 1) + number(13, 2) + bytes(11, number(9, 2)), sequence);
    };
    const std::string file = track(1, "a") + track(2, "b") + restart(5, 1, "five") + restart(6, 2, "six") + run(5, 10) +
                             run(6, 20) + restart(5, 2, "again") + run(5, 30);
    const Trace trace = traceFrom(file);
    QCOMPARE(slicesOf(trace, 1) + warningsOf(trace), "a:five 10-11; b:again 30-31; b:six 20-21");
    QCOMPARE(trace.labels.at(0).category, "x,y");

    const Trace lossy = traceFrom(file + run(6, 40, number(42, 1)) + restart(6, 1, "back") + run(6, 50) +
                                  packet(number(13, 1), 5) + run(5, 60));
    QCOMPARE(slicesOf(lossy, 1), "Whole trace:(unknown) 60-61; a:back 50-51; a:five 10-11; b:again 30-31; b:six 20-21");
    CHECK_CONTAINS(warningsOf(lossy), "skipped 2 bad events; the first is event 12: it relies on earlier packets");
    CHECK_CONTAINS(warningsOf(lossy), "its recorder dropped packets");
    CHECK_CONTAINS(warningsOf(lossy), "never defined, and show as (unknown); the first is in event 18");
}

void PerfettoTest::clocksAreBroughtTogether() {
    const auto on = [](const std::string& clock, std::int64_t stamp, int type, int uuid, int sequence = 1) {
        return packet(number(8, stamp) + clock + bytes(11, number(9, type) + number(11, uuid) + bytes(23, "x")),
                      sequence);
    };
    // The monotonic clock is 9,000 ns behind the boot clock, and later 9,500. Clock 64 counts steps in microseconds.
    const std::string snapshots = packet(bytes(6, clockAt(3, 1000) + clockAt(6, 10'000))) +
                                  packet(bytes(6, clockAt(3, 50'000) + clockAt(6, 59'500)));
    const std::string events =
        track(1, "a") + track(2, "b") + track(3, "c") + on(number(58, 3), 2000, 1, 1) +
        on(number(58, 3), 60'000, 2, 1) + slice(11'000, 12'000, 2, "x") +
        packet(bytes(59, number(58, 64)) + bytes(6, clockAt(3, 5000) + clockAt(64, 7, number(3, 1) + number(4, 1000))),
               2) +
        on("", 2, 1, 3, 2) + packet(number(8, 1), 2) + on("", 3, 2, 3, 2);
    for (const std::string& file : {snapshots + events, events + snapshots}) {
        const Trace trace = traceFrom(file);
        QCOMPARE(slicesOf(trace, 1) + warningsOf(trace), "a:x 11000-69500; b:x 11000-12000; c:x 16000-20000");
    }
    CHECK_CONTAINS(warningsOf(traceFrom(events)), "no snapshot relates some of its clocks");
    CHECK_CONTAINS(warningsOf(traceFrom(snapshots + events + on(number(58, 64), 1, 3, 1, 3))),
                   "on a clock that the trace defines");
}

void PerfettoTest::annotationsBecomeDetails() {
    const auto named = [](const std::string& name, const std::string& value, int field = 4) {
        return bytes(field, bytes(10, name) + value);
    };
    const std::string all = named("b", number(2, 1)) + named("i", number(4, -3)) + named("r", real(5, 0.25)) +
                            named("nan", real(5, NAN)) + named("p", number(7, 255)) + named("j", bytes(9, "[1]")) +
                            named("broken", bytes(9, "[1")) + bytes(4, number(1, 7) + number(17, 8)) +
                            named("d", named("a", bytes(12, number(3, 1)) + bytes(12, bytes(6, "\"")), 11)) +
                            named("old", bytes(8, number(1, 1) + bytes(2, "k") + bytes(3, number(5, 2))));
    const Trace trace = traceFrom(packet(bytes(12, entryOf(3, 7, "name") + entryOf(29, 8, "text"))) +
                                  eventAt(1, 1, 1, all) + eventAt(2, 2, 1, annotation("end", 9)));
    QCOMPARE(trace.details[trace.lanes.at(0).slices[0].details],
             R"({"b":true,"i":-3,"r":0.25,"nan":"nan","p":"0xff","j":[1],"broken":"[1","name":"text",)"
             R"("d":{"a":[1,"\""]},"old":{"k":2},"end":9})");

    std::string deep = number(3, 1);
    for (int i = 0; i < 200; ++i) {
        deep = bytes(12, deep);
    }
    CHECK_CONTAINS(warningsOf(traceFrom(track(1, "a") + eventAt(1, 3, 1, named("deep", deep)))), "limit of 100");
}

void PerfettoTest::countersHaveUnitsAndSums() {
    const Trace trace = traceFrom(
        track(1, "a") + track(2, "memory", 1, bytes(8, number(3, 3) + number(4, 1024))) +
        track(3, "sum", 1, bytes(8, number(5, 1))) + track(4, "heat", 0, bytes(8, bytes(6, "K"))) +
        eventAt(1, 4, 2, number(30, 2)) + eventAt(2, 4, 3, number(30, 5)) + eventAt(3, 4, 3, number(30, -2)) +
        packet(number(13, 1)) + eventAt(4, 3, 1, number(31, 3) + number(12, 1) + number(45, 4) + real(46, 0.5)));
    QCOMPARE(everythingIn(trace), "(Whole trace stream false rank 4294967295\nheat (K) 4=0.5\n"
                                  "(a stream false rank 4294967295\nevents 0 4 4 (no name)| \n"
                                  "memory (bytes) 1=2048\nsum 2=5\nsum 3=3\nsum 4=1\n))");
}

void PerfettoTest::flowsRunInOrderOfTime() {
    const Trace trace = traceFrom(
        slice(30, 40, 2, "c", fixed(48, 7)) + slice(1, 5, 1, "a", fixed(47, 7) + number(36, 8)) +
        slice(10, 20, 2, "b", fixed(47, 7)) + eventAt(50, 1, 1, bytes(23, "d")) + eventAt(60, 2, 1, fixed(47, 7)) +
        slice(60, 65, 1, "next") + slice(70, 80, 2, "e", fixed(47, 7) + bytes(42, "\x08")));
    QCOMPARE(linksOf(trace) + warningsOf(trace), "a>b; a>e; b>c; d>e");
}

void PerfettoTest::chromesOlderEventsAreRead() {
    const auto after = [](int microseconds, char phase, const std::string& name, const std::string& legacy = {},
                          const std::string& more = {}) {
        return packet(
            bytes(11, number(1, microseconds) + bytes(23, name) + bytes(6, number(2, phase) + legacy) + more));
    };
    const Trace trace =
        traceFrom(packet(bytes(44, number(1, 3) + number(2, 4) + bytes(5, "main") + number(6, 100))) +
                  after(1, 'B', "outer") + after(1, 'X', "inner", number(3, 2)) + after(0, 's', "f", number(6, 1)) +
                  after(5, 'E', "") + after(1, 'f', "f", number(6, 1) + number(19, 5)) +
                  after(1, 'X', "other", number(3, 1) + number(19, 5)) + after(0, 'b', "job", number(6, 2)) +
                  after(4, 'e', "job", number(6, 2)) + after(0, 'C', "load", "", annotation("value", 6)) +
                  after(0, 'M', "process_name", "", annotation("name", "app")));
    QCOMPARE(slicesOf(trace) + warningsOf(trace),
             "Thread 5:other 109-110; app:job 109-113; main:>inner 102-104; main:outer 101-107");
    QCOMPARE(linksOf(trace), "inner>other");
    QCOMPARE(trace.counters.at(0).samples.at(0).value, 6);
}

void PerfettoTest::gpuStagesAreKernels() {
    const Trace trace =
        traceFrom(packet(bytes(12, entryOf(24, 1, "queue") + entryOf(24, 2, "draw") + entryOf(1000, 1, "saxpy"))) +
                  packet(number(8, 10) + bytes(53, number(2, 5) + number(13, 1) + number(14, 2) + number(11, 1))) +
                  packet(number(8, 20) + bytes(53, number(2, 7) + number(13, 1) + number(19, 1) + number(11, 1) +
                                                       bytes(21, bytes(1, number(1, 8)) + bytes(2, number(1, 64))))));
    QCOMPARE(slicesOf(trace, 1), "queue:draw 10-15; queue:saxpy 20-27");
    QCOMPARE(trace.pathOf(trace.lanes[0].track), "GPU 1 / queue");
    QCOMPARE(trace.labelOf({0, 1}).kind, Kind::Kernel);
    QCOMPARE(trace.details[trace.lanes[0].slices[1].details], R"({"grid":[8,1,1],"block":[64,1,1]})");
}

void PerfettoTest::compressedPacketsAreBounded() {
    const auto packed = [](const std::string& packets) { return bytes(1, bytes(50, deflated(packets))); };
    const Trace trace = traceFrom(packed(track(1, "a") + slice(1, 2, 1, "x")) + slice(3, 4, 1, "y") +
                                  packed(packed(slice(5, 6, 1, "twice"))) + bytes(1, bytes(50, "junk")));
    QCOMPARE(slicesOf(trace, 1), "a:x 1-2; a:y 3-4");
    CHECK_CONTAINS(warningsOf(trace), "skipped 2 bad events; the first is event 8: it is compressed twice");
    const std::string bomb = packed(packet(bytes(36, std::string(3 * mebibyte, ' '))));
    CHECK_CONTAINS(errorOf([&] { traceFrom(bomb, {.largestEvent = mebibyte}); }), "in.txt: it goes on past the limit");
    CHECK_CONTAINS(errorOf([&] { traceFrom(bomb + bomb, {.largestFile = 4 * mebibyte}); }), "limit of 4 MiB");
}

void PerfettoTest::badInputIsNamed() {
    const Trace trace =
        traceFrom(slice(1, 2, 1, "x") + packet(bytes(1, "")) + packet(bytes(66, "")) + packet(bytes(1, "")) +
                  packet(bytes(11, "\xff")) + eventAt(-1, 3, 1) + eventAt(3, 2, 1) +
                  eventAt(4, 1, 1, bytes(23, "open")) + slice(5, 9, 2, "y") + packet("") + "junk");
    QCOMPARE(slicesOf(trace, 1), "Track 1:open 4-9; Track 1:x 1-2; Track 2:y 5-9");
    CHECK_CONTAINS(warningsOf(trace), "data that Tutti does not read: ftrace events, stack samples\n");
    CHECK_CONTAINS(warningsOf(trace), "skipped 3 bad events; the first is event 6: it is not a well-formed packet");
    CHECK_CONTAINS(warningsOf(trace), "read up to the cut: no packet begins at byte");
    CHECK_CONTAINS(warningsOf(traceFrom(packet(number(8, 1)))), "it holds no events");
    CHECK_CONTAINS(errorOf([] { traceFrom(bytes(1, number(1, 1) + bytes(2, "/host:CPU"))); }), "XProf");

    std::string chain;
    for (int uuid = 1; uuid < 2000; ++uuid) {
        chain += track(uuid, "t", uuid + 1);
    }
    CHECK_CONTAINS(errorOf([&] { traceFrom(chain + slice(1, 2, 1, "x")); }), "deeper than the limit of 200");
}

void PerfettoTest::everyCutOpensUpToTheCut() {
    std::string file = track(1, "a");
    std::map<std::size_t, std::size_t> begun{{file.size(), 0}}; // By the end of each packet.
    for (int i = 0; i < 12; ++i) {
        file += eventAt(i, 1 + i % 2, 1, bytes(23, "x"));
        begun[file.size()] = i / 2 + 1;
    }
    for (std::size_t size = begun.begin()->first; size <= file.size(); ++size) {
        const Trace trace = traceFrom(file.substr(0, size));
        QCOMPARE(trace.sliceCount(), std::prev(begun.upper_bound(size))->second);
        QCOMPARE(trace.truncated, !begun.contains(size));
    }
}

void PerfettoTest::aWrittenTraceReadsBackWhole() {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        const Trace trace = randomJob(seed);
        const Trace again = converted(trace, seed % 2 == 0 ? ".pftrace" : ".perfetto-trace");
        QCOMPARE(everythingIn(again) + warningsOf(again), everythingIn(trace));
        QVERIFY(again.span == trace.span && again.origin.rank == 2 && again.origin.baseTime == 1000);
        QVERIFY(again.ranks.size() == 2 && again.ranks[1].number == 3 && again.ranks[1].shift == -1);
    }
    const Trace marked = traceFrom(R"([{"ph":"X","ts":0,"dur":9,"name":"PyTorch Profiler"},
                                       {"ph":"X","ts":2,"dur":1,"name":"x","args":{"n":1,"bad":NaN}}])");
    const Trace again = converted(marked, ".pftrace");
    QVERIFY(again.span == marked.span && again.extent == marked.extent && again.span != again.extent);
    QCOMPARE(again.details[again.lanes.at(1).slices[0].details], R"({"n":1,"text":"{\"n\":1,\"bad\":NaN}"})");
}

void PerfettoTest::aWrittenTraceNestsForOtherReaders() {
    const TemporaryFolder folder;
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        const Trace trace = randomJob(seed);
        saveTrace(trace, folder.path() / "t.pftrace");
        std::map<std::uint64_t, std::string> names;
        std::map<std::uint64_t, std::string> tracks;
        std::map<std::uint64_t, std::vector<std::pair<Time, std::string>>> open;
        std::map<std::uint64_t, Time> latest;
        std::map<std::string, std::array<Time, 2>> flows;
        std::vector<std::string> slices;
        for (const auto& [field, content] : Decoded(readRawFile(folder.path() / "t.pftrace", mebibyte)).texts) {
            const Decoded packet(content);
            for (const auto& [table, entry] : Decoded(packet.text(12)).texts) {
                names[table == 2 ? Decoded(entry).number(1) : 0] = Decoded(entry).text(2);
            }
            tracks[Decoded(packet.text(60)).number(1)] = Decoded(packet.text(60)).text(2);
            const Decoded event(packet.text(11));
            const std::uint64_t uuid = event.number(11);
            const Time time = static_cast<Time>(packet.number(8)) + std::min<Time>(trace.extent.start, 0);
            if (event.number(9) == 1 || event.number(9) == 2) {
                QVERIFY(std::exchange(latest.try_emplace(uuid, time).first->second, time) <= time);
            }
            if (event.number(9) == 1) {
                open[uuid].emplace_back(time, names.at(event.number(10)));
            } else if (event.number(9) == 2) {
                const auto [start, name] = open[uuid].at(open[uuid].size() - 1);
                slices.push_back(fmt::format("{}:{} {}-{}", tracks.at(uuid), name, start, time));
                open[uuid].pop_back();
            }
            for (const auto& [number, flow] : event.texts) {
                if (number == 47 || number == 48) {
                    flows[flow][number - 47] = time;
                }
            }
        }
        std::ranges::sort(slices);
        QCOMPARE(join(slices, "; "), slicesOf(trace, 1, false));
        QVERIFY(!flows.empty());
        QVERIFY(std::ranges::all_of(flows, [](const auto& flow) { return flow.second[0] < flow.second[1]; }));
    }
}

QTEST_GUILESS_MAIN(PerfettoTest)
#include "perfetto_test.moc"
