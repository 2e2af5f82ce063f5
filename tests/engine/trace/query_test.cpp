// SQL over traces, against answers worked out by hand and against the same rows in ordinary tables.
#include "core/lists.h"
#include "core/random.h"
#include "core/run_control.h"
#include "core/text.h"
#include "support/traces.h"
#include "trace/building/builder.h"
#include "trace/query/query.h"

#include <fmt/format.h>
#include <sqlite3.h>
#include <thread>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

using Texts = std::vector<std::string>;

/// Such as "a 1; b NULL".
std::string answerOf(const Trace& trace, const std::string& query) {
    const auto cellText = [](const Json& cell) {
        return cell.is_string() ? cell.get<std::string>() : replaced(cell.dump(), "null", "NULL");
    };
    const Json rows = toJson(runQuery(trace, query)).at("rows");
    return join(listOf(rows, [&](const Json& row) { return join(listOf(row, cellText), " "); }), "; ");
}

/// The names of the slices that the rows stand for.
std::string slicesFor(const Trace& trace, const std::string& query) {
    const auto name = [&](SliceRef slice) { return slice ? trace.labelOf(slice).name : "-"; };
    return join(listOf(runQuery(trace, query).slices, name), " ");
}

std::string refusalOf(const std::string& query, const QueryOptions& options = {}) {
    try {
        runQuery(traceFrom(chromeText(launchesTrace)), query, options);
    } catch (const Error& error) {
        return error.kind() == Error::Kind::BadInput ? error.diagnostic() : "a failure: " + error.cause();
    }
    return "no error";
}

const std::string endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";

/// Its slices nest, overlap, touch and have no length, and some names differ only by case or look like numbers.
Trace randomTrace(Random& random) {
    TraceBuilder builder("test", "random");
    const Texts names{"a", "A", "a ", "b", "5", "5.0", "", "é", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8"};
    const Texts categories{"", "kernel", "Kernel", "cpu_op"};
    const TrackId process = builder.addTrack(Trace::root, "process");
    const std::vector tracks{builder.addTrack(process, "one"), builder.addTrack(process, "two"), process};
    const auto track = [&] { return tracks[random.below(tracks.size())]; };
    const auto time = [&] { return static_cast<Time>(random.below(70)) - 10; };
    const auto label = [&] {
        const std::string& name = names[random.below(names.size())];
        return builder.label(name, categories[random.below(categories.size())]);
    };
    for (std::uint64_t count = random.below(120); count > 0; --count) {
        const Time start = time();
        const auto length = static_cast<Time>(random.below(random.below(2) == 0 ? 4 : 30));
        TraceBuilder::Group& group = builder.group(track());
        builder.addSlice(group, {start, start + length, label(), 0});
    }
    for (int count = 0; count < 20; ++count) {
        const Link link{{time(), track()}, {time(), track()}, label()};
        builder.addLink(link, {});
        builder.addInstant(link.to.track, link.to.time, link.label);
        builder.series(link.from.track, "level").set(link.from.time, count);
    }
    return std::move(builder).finish();
}

/// The trace in ordinary tables, where ids are counted and parents are found by looking at every slice.
class PlainTables {
public:
    explicit PlainTables(const Trace& trace) : database_(folder_.path() / "plain.sqlite", sql::Database::Mode::Write) {
        database_.run("BEGIN; CREATE TABLE slice(id INTEGER, ts INTEGER, dur INTEGER, name TEXT, category TEXT, "
                      "track_id INTEGER, depth INTEGER, parent_id INTEGER, ts_end INTEGER, kind TEXT);"
                      "CREATE TABLE flow(id INTEGER, slice_out INTEGER, slice_in INTEGER, ts_out INTEGER);"
                      "CREATE TABLE counter(id INTEGER, ts INTEGER, track_id INTEGER, value REAL);"
                      "PRAGMA automatic_index = OFF");
        std::map<SliceRef, sql::Parameter> ids;
        std::int64_t id = 0;
        for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
            for (std::uint32_t i = 0; !trace.lanes[lane].instants && i < trace.lanes[lane].slices.size(); ++i) {
                ids[{lane, i}] = id++;
            }
        }
        for (const auto& [ref, own] : ids) {
            const Slice& slice = trace[ref];
            const Lane& lane = trace.lanes[ref.lane];
            sql::Parameter parent;
            for (const auto& [other, otherId] : ids) {
                if (lane.depth > 0 && other.lane + 1 == ref.lane && trace[other].start <= slice.start &&
                    slice.start < trace[other].end) {
                    parent = otherId;
                }
            }
            const Label& label = trace.labelOf(ref);
            insert("slice VALUES (?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?)",
                   {own, slice.start, slice.length(), label.name, label.category, lane.track, lane.depth, parent,
                    slice.end, std::string(nameOf(label.kind))});
        }
        id = 0;
        for (const Link& link : trace.links) {
            insert("flow VALUES (?, ?, ?, ?)", {id++, ids[link.from.slice], ids[link.to.slice], link.from.time});
        }
        id = 0;
        std::int64_t track = std::ssize(trace.tracks);
        for (const Counter& counter : trace.counters) {
            for (const Sample& sample : counter.samples) {
                insert("counter VALUES (?, ?, ?, ?)", {id++, sample.time, track, sample.value});
            }
            ++track;
        }
    }

    QueryResult answer(const std::string& query, std::size_t columns) const {
        QueryResult result;
        for (sql::Rows rows = database_.query(query); rows.next();) {
            result.rows.emplace_back(columns);
            for (std::size_t column = 0; column < columns; ++column) {
                result.rows.back()[column] = rows.value(static_cast<int>(column));
            }
        }
        return result;
    }

private:
    void insert(const std::string& values, const std::vector<sql::Parameter>& row) {
        database_.integer("INSERT INTO " + values, row);
    }

    TemporaryFolder folder_;
    sql::Database database_;
};

class RandomQueries {
public:
    explicit RandomQueries(Random& random) : random_(random) {}

    /// If it has an ORDER BY at its end, that is by its first column.
    std::string next() {
        const std::string where = " WHERE " + conditions("s");
        const std::string key = "s." + pick({"name", "category", "kind", "ts", "id", "track_id", "parent_id"});
        const std::string order = pick({" ", " ORDER BY 1", " ORDER BY 1 DESC", " ORDER BY 1 NULLS LAST"});
        const std::string join = pick({" JOIN ", " LEFT JOIN ", " CROSS JOIN "});
        switch (random_.below(12)) {
        case 0:
            return "SELECT " + key + ", count(*), sum(dur) FROM slice s" + where + " GROUP BY 1" + order;
        case 1:
            return "SELECT " + key + ", category, count(*) FROM slice s" + where + " GROUP BY 1, 2" + order;
        case 2:
            return "SELECT DISTINCT " + key + " FROM slice s" + where + order;
        case 3:
            return "SELECT " + key + ", t.id FROM slice s" + join + "slice t ON " + relation() + where + order;
        case 4:
            return "SELECT s.id, (SELECT " + pick({"max(t.ts)", "min(t.category)", "count(*)"}) +
                   " FROM slice t WHERE " + relation() + " AND " + conditions("t") + ") FROM slice s" + order;
        case 5:
            return "SELECT " + key + ", f.id FROM slice s" + join + "flow f ON s.id = f." +
                   pick({"slice_in", "slice_out"}) + where + order;
        case 6:
            return "SELECT id, slice_out, slice_in, ts_out FROM flow WHERE " +
                   test(pick({"id", "slice_in", "slice_out", "ts_out"})) + order;
        case 7:
            return "SELECT * FROM counter WHERE " + test("track_id") + " AND " + test(pick({"id", "ts"})) + order;
        case 8:
            return "SELECT " + pick({"track_id", "depth"}) + ", " + key + ", count(*) FROM slice s" + where +
                   " GROUP BY 1, 2" + order;
        case 9:
            return "SELECT id, rank() OVER (PARTITION BY " + pick({"track_id", "depth, track_id", "name"}) +
                   " ORDER BY " + key + pick({"", " DESC"}) + ") FROM slice s" + where + order;
        default:
            return "SELECT " + key + ", id, ts, dur, name, category, depth, parent_id FROM slice s" + where + order;
        }
    }

private:
    std::string pick(const Texts& choices) { return choices[random_.below(choices.size())]; }

    std::string operand(bool isForText) {
        if (random_.below(4) == 0) {
            return pick({"NULL",
                         "2.5",
                         "-0.5",
                         "3.0",
                         "'3'",
                         "' 3 '",
                         "'2.5'",
                         "'1e1'",
                         "'x'",
                         "x'61'",
                         "5",
                         "5.0",
                         "1e300",
                         "-1e999",
                         "9223372036854775807",
                         "-9223372036854775808",
                         "CAST(5 AS INTEGER)",
                         "'a' COLLATE NOCASE",
                         "'a' COLLATE RTRIM",
                         "(SELECT 2)"});
        }
        if (isForText) {
            return pick({"'a'", "'b'", "'5'", "''", "'é'", "'r1'", "'kernel'", "'work'"});
        }
        return std::to_string(random_.below(random_.below(2) == 0 ? 7 : 60));
    }

    std::string test(const std::string& column, bool isText = false) {
        const std::string first = operand(isText);
        const std::string second = operand(isText);
        const std::string comparison = pick({" = ", " = ", " < ", " <= ", " > ", " >= ", " IS ", " != "});
        return pick({column + comparison + first, column + comparison + first, first + comparison + column,
                     column + " BETWEEN " + first + " AND " + second, column + " IN (" + first + ", " + second + ")",
                     column + " IS NULL", column + " COLLATE NOCASE" + comparison + first});
    }

    std::string conditions(const std::string& table) {
        std::string text;
        for (std::uint64_t count = 1 + random_.below(3); count > 0; --count) {
            const bool isText = random_.below(3) == 0;
            const std::string column =
                isText
                    ? pick({"@.name", "@.category", "@.kind"})
                    : pick({"@.id", "@.ts", "@.dur", "@.track_id", "@.depth", "@.parent_id", "@.ts_end", "@.ts + @.dur",
                            "(@.dur + @.ts)", "2 * @.ts + @.dur", "@.ts + @.dur * 2", "9 - @.ts + @.dur"});
            text += test(replaced(column, "@", table), isText);
            text += count > 1 ? pick({" AND ", " AND ", " OR "}) : "";
        }
        return "(" + text + ")";
    }

    std::string relation() {
        return pick({"t.id = s.parent_id", "t.parent_id = s.id", "t.parent_id IS s.parent_id", "t.name = s.name",
                     "t.name = s.name AND t.track_id = s.track_id AND t.ts < s.ts", "t.category IS s.category",
                     "t.name = s.dur", "t.id = s.name", "t.name = s.name COLLATE NOCASE",
                     "t.ts < s.ts + s.dur AND t.ts + t.dur > s.ts", "t.ts + s.dur > 40", "t.ts + t.dur > s.name",
                     "(t.id = s.parent_id OR t.parent_id = s.id)"});
    }

    Random& random_;
};

/// The rows in any order, and then their first column in the order given, if the query has one.
std::string comparable(const std::string& query, const QueryResult& result) {
    const Json rows = toJson(result).at("rows");
    Texts texts = listOf(rows, [](const Json& row) { return row.dump(); });
    std::ranges::sort(texts);
    if (!query.ends_with(' ')) {
        append(texts, listOf(rows, [](const Json& row) { return row[0].dump(); }));
    }
    return join(texts, " ");
}

} // namespace

class QueryTest : public QObject {
    Q_OBJECT

    const Trace launches_ = traceFrom(chromeText(launchesTrace));

    std::string answer(const std::string& query) const { return answerOf(launches_, query); }

private slots:
    void givesSlicesWithTheFilesTimes() {
        QCOMPARE(answer("SELECT count(*) FROM slice"), std::to_string(launches_.sliceCount()));
        QCOMPARE(answer("SELECT ts, dur, ts_end, category, cat, kind, depth, parent_id, rank, id = slice_id "
                        "FROM slice WHERE name = 'B'"),
                 "15000 30000 45000 kernel kernel kernel 0 NULL NULL 1");
        QCOMPARE(answer("SELECT p.name, p.self_dur, s.depth FROM slice s JOIN slice p ON p.id = s.parent_id "
                        "WHERE s.name = 'launchB'"),
                 "step 62000 1");
        QCOMPARE(answer("SELECT *, trace_start(), trace_end(), trace_dur() FROM trace_bounds"),
                 "0 100000 0 100000 100000");
    }

    void joinsTracksThreadsAndFlows() {
        QCOMPARE(answer("SELECT process.name, thread.name, count(*) FROM slice "
                        "JOIN thread_track ON thread_track.id = slice.track_id JOIN thread USING (utid) "
                        "JOIN process USING (upid) GROUP BY utid ORDER BY 3"),
                 "gpu Thread 8 1; gpu Thread 7 4; host main 6");
        QCOMPARE(answer("INCLUDE PERFETTO MODULE slices.with_context; "
                        "SELECT process_name, thread_name, path FROM thread_slice s JOIN track ON track.id = track_id "
                        "JOIN process USING (upid) WHERE s.name = 'launchA'"),
                 "host main host / main");
        QCOMPARE(answer("SELECT a.name, b.name FROM flow JOIN slice a ON a.id = slice_out "
                        "JOIN slice b ON b.id = slice_in ORDER BY a.ts"),
                 "cudaMemcpyAsync upload; launchA A; launchB B; launchC C");
    }

    void walksAncestorsAndDescendants() {
        const Trace trace = traceFrom(chromeText("p t c a 0 10\np t c b 1 5\np t c c 2 3\np t c d 5 10\n"
                                                 "p t c e 10 20\np t c f 10 11"));
        const auto relatives = [&](const std::string& table) {
            return answerOf(trace, "SELECT s.name, r.name FROM " + table + "(s.id) r, slice s ORDER BY 1, 2");
        };
        QCOMPARE(relatives("descendant_slice"), "a b; a c; a d; b c; e f");
        QCOMPARE(relatives("ancestor_slice"), "b a; c a; c b; d a; f e");
        QCOMPARE(answerOf(trace, "SELECT name FROM descendant_slice(0) WHERE depth = 2 OR ts = 5000 ORDER BY ts"),
                 "c; d");
        for (const std::string id : {"-1", "99", "NULL", "0.5", "'x'"}) {
            QCOMPARE(answerOf(trace, "SELECT name FROM descendant_slice(" + id + ")"), "");
        }
        CHECK_CONTAINS(refusalOf("SELECT * FROM ancestor_slice"), "needs the id of a slice");
    }

    void keepsInstantsAndCountersApart() {
        const Trace trace = traceFrom(replaced("[{'ph':'X','name':'work','pid':1,'tid':1,'ts':1,'dur':5},"
                                               "{'ph':'i','name':'mark','pid':1,'tid':1,'ts':2,'args':{'n':4}},"
                                               "{'ph':'C','name':'heap','pid':1,'ts':3,'args':{'value':1.5}},"
                                               "{'ph':'C','name':'heap','pid':1,'ts':4,'args':{'value':2}}]",
                                               "'", "\""));
        QCOMPARE(answerOf(trace, "SELECT id, name, category, arg_set_id FROM slice"), "0 work NULL NULL");
        QCOMPARE(answerOf(trace, "SELECT id, name, ts, extract_arg(arg_set_id, 'n') FROM instant"), "1 mark 2000 4");
        QCOMPARE(slicesFor(trace, "SELECT id FROM instant"), "mark");
        QCOMPARE(answerOf(trace, "SELECT ts, value, track.type FROM counter JOIN counter_track c ON c.id = track_id "
                                 "JOIN track ON track.id = c.id WHERE c.name LIKE 'heap%'"),
                 "3000 1.5 counter; 4000 2.0 counter");
    }

    void givesRanksAndCollectives() {
        Trace trace = traceFrom(chromeText("gpu 7 kernel ncclKernel_AllReduce 0 5\ngpu 8 kernel gemm 0 9"));
        const std::string query = "SELECT rank, is_collective FROM slice WHERE rank = 3 ORDER BY dur";
        trace.origin.rank = 3;
        QCOMPARE(answerOf(trace, query), "3 1; 3 0");
        trace.ranks.push_back({.number = 5});
        trace.tracks[trace.lanes[0].track].rank = 0;
        QCOMPARE(answerOf(trace, query), "3 0");
        QCOMPARE(answerOf(trace, "SELECT rank FROM thread ORDER BY 1"), "3; 5");
    }

    void takesArgumentsApart() {
        const Trace trace = traceFrom(chromeText(
            replaced("p t c a 0 1 {'n':9007199254740993,'s':'7','r':0.5,'b':true,'z':null,'grid':[4,2],'o':{'k':'v'}}",
                     "'", "\"")));
        QCOMPARE(answerOf(trace, "SELECT key, flat_key, value_type, int_value, real_value, string_value, display_value "
                                 "FROM slice JOIN args USING (arg_set_id)"),
                 "args.n args.n int 9007199254740993 NULL NULL 9007199254740993; "
                 "args.s args.s string NULL NULL 7 7; args.r args.r real NULL 0.5 NULL 0.5; "
                 "args.b args.b bool 1 NULL NULL true; args.z args.z null NULL NULL NULL NULL; "
                 "args.grid[0] args.grid int 4 NULL NULL 4; args.grid[1] args.grid int 2 NULL NULL 2; "
                 "args.o.k args.o.k string NULL NULL v v");
        QCOMPARE(answerOf(trace, "SELECT quote(EXTRACT_ARG(arg_set_id, column1)) FROM slice, (VALUES ('args.r'), "
                                 "('debug.s'), ('b'), ('grid'), ('grid[1]'), ('o.k'), ('gri'), ('nn'), (''), (NULL))"),
                 "0.5; '7'; 1; '[4,2]'; 2; 'v'; NULL; NULL; NULL; NULL");
        QCOMPARE(answerOf(trace, "SELECT extract_arg(1, 'n'), extract_arg(-1, 'n'), extract_arg(NULL, 'n'), "
                                 "(SELECT count(*) FROM args WHERE arg_set_id > 1e18)"),
                 "NULL NULL NULL 0");
    }

    void agreesWithOrdinaryTables() {
        const int traces = std::max(qEnvironmentVariableIntValue("TUTTI_RANDOM_QUERIES") / 200, 12);
        std::size_t rows = 0;
        for (int seed = 0; seed < traces; ++seed) {
            Random random(seed);
            const Trace trace = randomTrace(random);
            const PlainTables plain(trace);
            RandomQueries queries(random);
            for (int count = 0; count < 200; ++count) {
                const std::string query = queries.next();
                const QueryResult result = runQuery(trace, query);
                const std::string title = fmt::format("seed {}: {}: ", seed, query);
                QCOMPARE(title + comparable(query, result),
                         title + comparable(query, plain.answer(query, result.columns.size())));
                rows += result.rows.size();
            }
        }
        QVERIFY(rows > 10'000);
    }

    void searchesByTheSumOfStartAndLength() {
        // The first condition fails on any slice that SQLite is given and that ends too early.
        const auto overlapping = [this](const std::string& test) {
            return answer("SELECT name FROM slice s WHERE json(iif(ts_end > 92000, '1', 'bad')) AND " + test);
        };
        QCOMPARE(overlapping("ts < 3000 AND ts + dur > 92000"), "step");
        QCOMPARE(overlapping("92000 < (s.dur + s.ts) AND ts < 3000"), "step");
        // These are the subquery's own columns, though a table of slices is also in reach.
        QCOMPARE(answer("SELECT count(*) FROM slice WHERE EXISTS "
                        "(SELECT 1 FROM (SELECT 1 AS ts, 2 AS dur) WHERE ts + dur = 3)"),
                 "11");
        QCOMPARE(runQuery(launches_, "SELECT (ts + dur > 5) FROM slice").columns[0], "(ts + dur > 5)");
    }

    void knowsWhichSliceEachRowStandsFor() {
        QCOMPARE(slicesFor(launches_, "SELECT name, id AS x FROM slice WHERE kind = 'kernel' ORDER BY ts"), "B A C");
        QCOMPARE(slicesFor(launches_, "SELECT t.id, s.id FROM track t JOIN slice s ON track_id = t.id "
                                      "WHERE s.name = 'B'"),
                 "B");
        QCOMPARE(slicesFor(launches_, "SELECT max(id) AS id FROM slice WHERE name = 'A'"), "A");
        QCOMPARE(slicesFor(launches_, "SELECT parent_id AS id FROM slice WHERE name IN ('launchA', 'step') ORDER BY 1"),
                 "- step");
        QCOMPARE(slicesFor(launches_, "SELECT * FROM flow LIMIT 1"), "cudaMemcpyAsync");
        for (const char* query : {"SELECT id FROM track LIMIT 1", "SELECT min(id) AS id FROM track",
                                  "SELECT depth AS id FROM slice LIMIT 1", "SELECT 99 AS slice_id"}) {
            QCOMPARE(slicesFor(launches_, query), "-");
        }
    }

    void showsEveryKindOfValue() {
        const QueryResult result = runQuery(
            launches_, "SELECT 9007199254740993 AS n, 0.5 r, NULL z, -1e999 i, x'00ff' b, CAST(x'61ff' AS TEXT) t");
        QCOMPARE(replaced(toJson(result).dump(), "\"", ""),
                 "{columns:[n,r,z,i,b,t],rows:[[9007199254740993,0.5,null,-Inf,x'00ff',a\uFFFD]]}");
        CHECK_CONTAINS(join(wordsOf(formatTable(tableOf(result))), " "), "9007199254740993 0.5 – -Inf");
        QCOMPARE(toJson(runQuery(launches_, "SELECT 1 AS n WHERE 0")).dump(), "{\"columns\":[\"n\"],\"rows\":[]}");
    }

    void cutsLongResults() {
        const QueryResult cut = runQuery(launches_, endless + "SELECT i FROM n", {.mostRows = 11});
        QVERIFY(cut.isCut);
        QCOMPARE(cut.rows.size(), 11U);
        QCOMPARE(cut.slices.size(), 11U);
        QVERIFY(!runQuery(launches_, "SELECT id FROM slice", {.mostRows = 11}).isCut);
    }

    void onlyReads() {
        const TemporaryFolder folder;
        const std::string file = "'" + (folder.path() / "made").string() + "'";
        for (const std::string& query :
             Texts{"ATTACH " + file + " AS other", "EXPLAIN ATTACH " + file + " AS other", "VACUUM INTO " + file,
                   "DELETE FROM slice", "WITH t AS (SELECT 1) DELETE FROM slice", "CREATE TABLE t(x)", "BEGIN",
                   "WITH t AS (SELECT 1) UPDATE sqlite_master SET name = 'x'", "PRAGMA hard_heap_limit = 1",
                   "PRAGMA temp_store_directory = " + file, "SELECT * FROM pragma_database_list"}) {
            CHECK_CONTAINS(query + ": " + refusalOf(query), "a query can only read the trace");
        }
        CHECK_CONTAINS(refusalOf("SELECT load_extension(" + file + ")"), "not authorized to use function");
        CHECK_CONTAINS(refusalOf("SELECT fts3_tokenizer('simple')"), "function");
        QVERIFY(std::filesystem::is_empty(folder.path()));
        QCOMPARE(sqlite3_hard_heap_limit64(-1), 0);
        QCOMPARE(answer("SELECT name FROM pragma_table_info('trace_bounds')"), "start_ts; end_ts");
    }

    void takesOneStatement() {
        QCOMPARE(answer("/* ; */ SELECT ';' AS [;] -- ;\n ; ; -- the end"), ";");
        CHECK_CONTAINS(refusalOf("SELECT 'é';\n  SELECT 2"), "query:2:3: error: a query is one statement");
        CHECK_CONTAINS(refusalOf(" -- nothing"), "the query is empty");
        CHECK_CONTAINS(refusalOf(std::string("SELECT 1\0 + 1", 13)), "query:1:9: error: the query holds a zero byte");
        CHECK_CONTAINS(refusalOf("SELECT ?"), "has a parameter");
    }

    void explainsMistakes() {
        CHECK_CONTAINS(refusalOf("SELECT * FROM kernels"), "no such table: kernels; the tables are slice, instant,");
        CHECK_CONTAINS(refusalOf("SELECT length FROM slice"), "no such column: length; slice has id, ts, dur,");
        CHECK_CONTAINS(refusalOf("SELECT 'open"), "unrecognized token");
        CHECK_CONTAINS(refusalOf("SELECT sum(9223372036854775807) FROM slice"), "integer overflow");
        CHECK_CONTAINS(refusalOf("\n SELECT 'é' FORM slice"),
                       SQLITE_VERSION_NUMBER >= 3038000 ? "query:2:18: error: near" : "query: error: near");
    }

    void limitsMemory() {
        const QueryOptions small{.mostRows = SIZE_MAX, .mostBytes = 20'000'000};
        for (const char* rest : {"SELECT i, zeroblob(999) FROM n", "SELECT i, zeroblob(999) FROM n ORDER BY -i",
                                 "SELECT count(DISTINCT printf('%999d', i)) FROM n",
                                 "SELECT json_group_array(printf('%999d', i)) FROM n"}) {
            CHECK_CONTAINS(refusalOf(endless + rest, small), "more memory than the limit of 20 MB");
        }
        CHECK_CONTAINS(refusalOf("SELECT zeroblob(1e9)"), "larger than the limit of 10 MB");
    }

    void sortsMoreThanItsCacheHolds() {
        QCOMPARE(answer("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 40000) "
                        "SELECT count(*), sum(k = place - 1), count(DISTINCT pad) FROM "
                        "(SELECT k, pad, row_number() OVER (ORDER BY k) AS place FROM "
                        "(SELECT i * 7919 % 40000 AS k, printf('%999d', i) AS pad FROM n))"),
                 "40000 40000 40000");
    }

    void stopsWhenAsked() {
        const std::string product = " FROM slice a, slice b, slice c, slice d, slice e, slice f, slice g, slice h, "
                                    "slice i, slice j, slice k, slice l";
        for (const std::string& query : {endless + "SELECT count(*) FROM n", "SELECT count(*)" + product,
                                         "SELECT a.id" + product + " ORDER BY random()"}) {
            std::stop_source stop;
            const std::jthread stopper([&stop] {
                std::this_thread::sleep_for(std::chrono::milliseconds(30));
                stop.request_stop();
            });
            QVERIFY_THROWS_EXCEPTION(Stopped, runQuery(launches_, query, {.stop = stop.get_token()}));
            QVERIFY_THROWS_EXCEPTION(Stopped, runQuery(launches_, "SELECT 1", {.stop = stop.get_token()}));
        }
    }

    void runsEveryExample() {
        Random random(1);
        const Trace withCounters = randomTrace(random);
        const Trace empty = TraceBuilder("test", "empty").finish();
        for (const QueryExample& example : queryExamples()) {
            const Trace& trace = lacking(example.text, "counter").empty() ? withCounters : launches_;
            QVERIFY2(!runQuery(trace, example.text).rows.empty(), example.title.c_str());
            QVERIFY2(runQuery(empty, example.text).rows.empty(), example.title.c_str());
        }
    }

    void runsTheManualsQueries() {
        const std::string page = textOf(sourcePath("docs/trace-sql.md"));
        const std::string opening = "```sql\n";
        int queries = 0;
        for (std::size_t at = 0; (at = page.find(opening, at)) != std::string::npos; ++queries) {
            at += opening.size();
            const std::string query = page.substr(at, page.find("```", at) - at);
            QVERIFY2(!runQuery(launches_, query).rows.empty(), query.c_str());
        }
        QVERIFY(queries >= 3);
    }
};

QTEST_GUILESS_MAIN(QueryTest)
#include "query_test.moc"
