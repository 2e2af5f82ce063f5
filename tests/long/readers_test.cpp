// Every reader, on ten times its usual input and past the limits of docs/limits.md, under caps on memory and time.
#include "core/text.h"
#include "support/graph_project.h"
#include "support/protobuf.h"
#include "support/test_project.h"

#include <numeric>

using namespace tutti;
using namespace tutti::test;

/// The program ends with status 2, names the file, and gives the cause.
#define CHECK_REFUSED(...) QCOMPARE(complaintUnlessRefused(__VA_ARGS__), "")

using Words = std::vector<std::string>;

constexpr std::size_t gibibyte = 1024 * mebibyte;

// It comes first, and only declares its tests, because moc cannot follow the raw strings in them.
class ReadersTest : public QObject {
    Q_OBJECT

    std::optional<TemporaryFolder> folder_;
    const TemporaryFolder home_;
    const ScopedVariable cache_{"TUTTI_CACHE_DIR", home_.path() / "cache"};
    const Words space_{"space", "FILE", "--preset", "h100"};
    const Words run_{"run", "FILE", "--device", "openmp:0"};
    const Words results_{"results", "FILE"};
    const Words trace_{"trace", "FILE"};
    const Words winner_{"/rows", "/failed", "/best/config/a", "/best/time_ms"};
    const Words extent_{"/slices", "/tracks", "/duration_ns"};

    Path write(const std::string& name, const std::string& text) const {
        AtomicFile file(folder_->path() / name);
        file.write(text);
        file.commit(AtomicFile::Sync::No);
        return folder_->path() / name;
    }

    /// One byte past the limit, which takes no room on the disk.
    Path oversized(const std::string& name, const std::string& start, std::size_t limit) const {
        Path file = write(name, start + std::string(2 * mebibyte, ' '));
        resize_file(file, limit + 1);
        return file;
    }

    std::string gzipped(const std::string& text) const {
        runToEnd({{"gzip", "-f1", write("packed", text)}});
        return readRawFile(folder_->path() / "packed.gz", gibibyte);
    }

    /// `start`, and then 64 GiB of blanks.
    Path bomb(const std::string& name, const std::string& start) const {
        runToEnd({{"gzip", "-f9", write("blanks", std::string(64 * mebibyte, ' '))}});
        const std::string member = readRawFile(folder_->path() / "blanks.gz", mebibyte);
        std::string bytes = gzipped(start);
        for (int i = 0; i < 1024; ++i) {
            bytes += member;
        }
        return write(name, bytes);
    }

private slots:
    void init() { folder_.emplace(); }
    void lanai();
    void t1();
    void project();
    void irisGraph();
    void scenario();
    void dataFiles();
    void kernelSource();
    void csv();
    void otherTuners();
    void database();
    void paje();
    void chrome();
    void nsight();
    void rocprofv3();
    void perfetto();
    void gzipBombs();
    void aLongGzippedFileIsReadWhole();
    void hosts();
    void stagedManifest();
    void pluginMetadata();
};

namespace {

/// In the pattern, {0} is the item's number and {1} the next.
std::string repeated(std::size_t count, const std::string& pattern, const std::string& separator = {}) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
        text.append(i > 0 ? separator : "").append(fmt::format(fmt::runtime(pattern), i, i + 1));
    }
    return text;
}

std::string nested(std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
}

/// The caps are several times what is needed, and far below what a quadratic reader or an unpacked bomb would take.
Output capped(Words words, std::size_t memory, int seconds) {
    words.insert(words.begin(), {fmt::format("--data={}", memory), fmt::format("--cpu={}", seconds), "--core=0",
                                 findTuttiProgram("tutti").value()});
    return Run(words, "/usr/bin/prlimit").finish();
}

/// The values at the pointers, with spaces between, or else what went wrong.
std::string answerOf(Words command, const Words& pointers) {
    command.emplace_back("--json");
    const Output output = capped(command, 3 * gibibyte, 60);
    if (output.status != 0) {
        return fmt::format("status {}: {}", output.status, abridged(output.errors, 500));
    }
    const Json json = output.json();
    Words values;
    for (const std::string& pointer : pointers) {
        values.push_back(json.contains(Json::json_pointer(pointer)) ? dumpJson(json.at(Json::json_pointer(pointer)))
                                                                    : "absent");
    }
    return join(values, " ");
}

std::string complaintUnlessRefused(Words command, const Path& file, const std::string& cause,
                                   std::size_t memory = gibibyte) {
    std::ranges::replace(command, std::string("FILE"), file.string());
    const Output output = capped(command, memory, 30);
    const bool right = output.status == 2 && output.errors.size() < 1000 &&
                       (lacking(output.errors, file.filename()) + lacking(output.errors, cause)).empty();
    return right ? "" : fmt::format("status {}: {}", output.status, abridged(output.errors, 500));
}

std::string projectOf(const std::string& kernels, const std::string& graph = {}) {
    return R"({"tutti": 1, "kernels": [)" + kernels + "]" + (graph.empty() ? "" : R"(, "graph": {)" + graph + "}") +
           "}";
}

std::string cudaKernel(const std::string& body) {
    return "__global__ void k(int n, float* x) {\nint i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i < n) {\n" +
           body + "}}\n";
}

std::string pajeOf(const std::string& events) {
    const std::string seed = textOf(sourcePath("tests/fuzz/seed.paje"));
    return seed.substr(0, seed.rfind("%EndEventDef")) + "%EndEventDef\n0 S S\n" + events;
}

} // namespace

void ReadersTest::lanai() {
    const auto count = [&](const std::string& text) {
        return answerOf({"space", write("a.lanai", text), "--preset", "h100"}, {"/valid"});
    };
    QCOMPARE(count("c0 = 0\n" + repeated(9998, "c{1} = c{0} + 1\n") + "x = range(c9998)\n"), "9998");
    QCOMPARE(count("x = [" + repeated(140'000, "{0}", ",") + "]\n"), "140000");
    QCOMPARE(count("x = range(6000)\n" + repeated(5000, "@condition\ndef not{0}(x):\n    return x == {0}\n")), "1000");
    QCOMPARE(count(repeated(256, "p{0} = [0, 1]\n") +
                   repeated(255, "@condition\ndef falls{0}(p{0}, p{1}):\n    return p{0} > p{1}\n")),
             "257");

    CHECK_REFUSED(space_, oversized("a.lanai", "x = 1", mebibyte), "limit of 1 MiB");
    CHECK_REFUSED(space_, write("a.lanai", repeated(10'001, "c{0} = 0\n")), "10,000 definitions");
    CHECK_REFUSED(space_, write("a.lanai", repeated(257, "p{0} = [0]\n")), "256 parameters");
    CHECK_REFUSED(space_, write("a.lanai", "x = " + nested(400'000)), "100");
    CHECK_REFUSED(space_, write("a.lanai", "x = " + repeated(400'000, "1", "+")), "300 operations");
    CHECK_REFUSED(space_, write("a.lanai", "def f(n):\n    return f(n + 1)\nx = f(0)"), "200");
    CHECK_REFUSED(space_, write("a.lanai", "x = list(range(10**12))"), "1,000,000");
    CHECK_REFUSED(space_, write("a.lanai", "x = range(10**12)"), "100,000,000");
}

void ReadersTest::t1() {
    const auto file = [&](const std::string& parameters, const std::string& conditions = {}) {
        return write("t1.json", R"({"ConfigurationSpace": {"TuningParameters": [)" + parameters +
                                    R"(], "Conditions": [)" + conditions + "]}}");
    };
    const std::string x = R"({"Name": "x", "Values": [)" + repeated(100'000, "{0}", ",") + "]}";
    QCOMPARE(answerOf({"space", file(x, repeated(100, R"("x != {0}")", ","))}, {"/valid"}), "99900");

    CHECK_REFUSED(space_, file(repeated(257, R"({{"Name": "x{0}", "Values": [1]}})", ",")), "256 parameters");
    CHECK_REFUSED(space_, file(repeated(300'000, R"({{"Name": "x{0}", "Values": [1]}})", ",")), "10,000 definitions");
    CHECK_REFUSED(space_, file(x, repeated(500'000, R"("x != {0}")", ",")), "10,000 definitions");
    CHECK_REFUSED(space_, file(nested(1'000'000)), "at most 64 deep");
    CHECK_REFUSED(space_, oversized("t1.json", "{", 16 * mebibyte), "limit of 16 MiB");
}

void ReadersTest::project() {
    write("k.c", "void k(int* x) { x[0]++; }\n");
    const std::string pattern = R"({{"name": "k{0}", "implementations": [{{"source": "k.c", "function": "k"}}],
        "arguments": [{{"name": "x", "type": "int32", "length": 1, "access": "read_write"}}]}})";
    const auto graph = [&](const std::string& buffers, const std::string& tasks) {
        return write("p.tutti", projectOf(repeated(1000, pattern, ","),
                                          R"("buffers": [)" + buffers + R"(], "tasks": [)" + tasks + "]"));
    };
    const std::string x = R"({"name": "x", "type": "int32", "length": 1, "expected": 200000})";
    const Path most = graph(x, repeated(200'000, R"({{"kernel": "k999", "name": "t{0}"}})", ","));
    QCOMPARE(answerOf({"run", most, "--device", "openmp:0", "--policy", "roundrobin"}, {"/tasks", "/verified"}),
             "200000 true");

    CHECK_REFUSED(run_, graph(x, repeated(200'001, R"({{"kernel": "k0"}})", ",")), "200,000 tasks");
    CHECK_REFUSED(run_, graph(x, R"~({"for": {"i": "range(10**12)"}, "if": "i < 0", "kernel": "k0"})~"), "20,000,000");
    CHECK_REFUSED(
        run_,
        graph(R"~({"name": "x", "for": {"n": "range(10**6)"}, "type": "int8", "length": 1})~", R"({"kernel": "k0"})"),
        "200,000 buffers");
    CHECK_REFUSED(space_, write("p.tutti", projectOf(repeated(50'000, pattern, ","))), "1 to 1000 kernels");
    CHECK_REFUSED(space_, write("p.tutti", "{" + repeated(1'000'000, R"("{0}":0)", ",") + "}"), "1000 keys");
    CHECK_REFUSED(space_, write("p.tutti", projectOf(nested(1'000'000))), "at most 64 deep");
    CHECK_REFUSED(space_, oversized("p.tutti", "{", 16 * mebibyte), "limit of 16 MiB");
    // What is kept for each value must not grow with the keys above it.
    CHECK_REFUSED(
        space_,
        write("p.tutti", "{\"" + std::string(mebibyte, 'k') + "\": [" + repeated(2'000'000, "{{}}", ",") + "]}"),
        "not a Tutti project");
}

void ReadersTest::irisGraph() {
    const auto file = [&](std::size_t tasks, const std::string& size) {
        const std::string task =
            R"({{"name": "t{1}", "depends": ["t{0}"], "commands": [{{"kernel": {{"name": "k",
            "global_size": [)" +
            size + R"(], "parameters": [{{"type": "memory_object", "value": "m", "permissions": "rw"}}]}}}}]}})";
        return write("graph.json", R"({"iris-graph": {"inputs": ["m", )" + repeated(tasks, R"("n{0}")", ",") +
                                       R"(], "graph": {"tasks": [{"name": "t0"}, )" + repeated(tasks, task, ",") +
                                       "]}}}");
    };
    QCOMPARE(answerOf({"import", file(50'000, "8"), "-o", folder_->path() / "made"}, {"/tasks"}), "50001");

    const Words import{"import", "FILE", "-o", folder_->path() / "other"};
    CHECK_REFUSED(import, file(50'000, R"("n{0}")"), "1000 inputs");
    CHECK_REFUSED(import, write("graph.json", nested(1'000'000)), "at most 64 deep");
    CHECK_REFUSED(import, oversized("graph.json", "{", 16 * mebibyte), "limit of 16 MiB");
}

void ReadersTest::scenario() {
    const auto file = [&](std::size_t kernels, const std::string& workgroups, const std::string& more = {}) {
        const std::string kernel = R"({{"name": "k{0}", "workgroup_size": 64, "workgroup_us": 10, "workgroups": )";
        return write("s.json", R"({"gpu": {"compute_units": 8, "max_workgroups_per_cu": 1}, )" + more +
                                   R"("kernels": [)" + repeated(kernels, kernel + workgroups + "}}", ",") + "]}");
    };
    // One after another, each in 100 waves.
    QCOMPARE(answerOf({"simulate", file(10'000, "800")}, {"/makespan_us"}), "10000000.0");

    const Words simulate{"simulate", "FILE"};
    CHECK_REFUSED(simulate, file(100'000, "1"), "10,000 kernels");
    CHECK_REFUSED(simulate, file(10, "1000000000"), "2,000,000,000");
    CHECK_REFUSED(simulate, file(10, R"(1, "repeats": 1000000)"), "1,000,000");
    CHECK_REFUSED(
        simulate,
        file(1, "1", R"("sub_devices": [)" + repeated(300'000, R"({{"name": "s{0}", "adaptive": true}})", ",") + "],"),
        "4,096 sub-devices");
    CHECK_REFUSED(simulate, oversized("s.json", "{", 16 * mebibyte), "limit of 16 MiB");
}

void ReadersTest::dataFiles() {
    constexpr std::size_t count = 20'000'000;
    const auto npy = [](const std::string& shape) {
        std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (" + shape + ",), }";
        header.resize(117, ' ');
        return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n";
    };
    std::vector<std::int32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    write("x.npy", npy(std::to_string(count)).append(reinterpret_cast<const char*>(numbers.data()), 4 * count));
    write("sum.c",
          "void sum(double* x, double* total) { *total = 0; for (int i = 0; i < 20000000; ++i) *total += x[i]; }\n");
    const Path project = write("p.tutti", projectOf(R"({"name": "sum", "samples": 1, "tolerance": {"relative": 1e-15},
        "arguments": [{"name": "x", "type": "float64", "length": 20000000, "file": "x.npy"},
                      {"name": "total", "type": "float64", "length": 1, "access": "write", "expected": 199999990000000}],
        "implementations": [{"source": "sum.c"}]})"));
    const Words tune{"tune", project, "--device", "openmp:0"};
    QCOMPARE(answerOf(tune, {"/counts/ok"}), "1");

    CHECK_REFUSED(tune, write("x.npy", npy("1000000000000")), "cut short");
    CHECK_REFUSED(tune, write("x.npy", npy("10000000000, 10000000000")), "too large");
    CHECK_REFUSED(tune, oversized("x.npy", npy("1"), 32 * gibibyte), "limit of 32768 MiB");
}

void ReadersTest::kernelSource() {
    const auto propose = [&](const std::string& name, const std::string& text, const char* pointer) {
        const TemporaryFolder made;
        const std::string answer = answerOf({"init", write(name, text), "--no-trial", "-o", made.path()}, {"/project"});
        return answer.starts_with('"')
                   ? dumpJson(
                         Json::parse(textOf(Json::parse(answer).get<std::string>())).at(Json::json_pointer(pointer)))
                   : answer;
    };
    QCOMPARE(
        propose("k.cu", cudaKernel(repeated(50'000, "int a{0} = i; x[a{0}] += 1;\n")), "/kernels/0/arguments/1/length"),
        R"("n")");
    // It is the one that no other calls.
    QCOMPARE(propose("k.c", repeated(20'000, "void f{1}(int n, float* x) {{ x[n - 1] = 0; f{0}(n, x); }}\n"), "/name"),
             R"("f20000")");
    QCOMPARE(propose("k.cu",
                     "#define F(a) " + repeated(10'000, "a", "+") + "\n" + cudaKernel("x[i] = 1;") +
                         repeated(10'000, "int g{0}(int b) {{ return F(b) * F(b); }}\n"),
                     "/name"),
             R"("k")");

    const Words init{"init", "FILE"};
    CHECK_REFUSED(init, write("k.cu", cudaKernel(repeated(100'000, "x[") + "i" + repeated(100'000, "]"))), "64 deep");
    CHECK_REFUSED(init, write("k.cu", repeated(100'000, "#if 1\n") + cudaKernel("")), "64 deep");
    CHECK_REFUSED(init, write("k.cu", "int t[] = {" + repeated(2'000'000, "1,") + "};"), "2,000,000 tokens");
    CHECK_REFUSED(init, write("k.cu", cudaKernel(repeated(100'000, "x[i] += TILE_{0};\n"))), "256");
    CHECK_REFUSED(init, write("k.cu", "__global__ void k(" + repeated(100'000, "int* x{0}", ",") + ") {}"),
                  "256 arguments");
    CHECK_REFUSED(init, oversized("k.cu", "", 64 * mebibyte), "limit of 64 MiB");
}

void ReadersTest::csv() {
    const std::string rows = "a,b,time_ms\n-1,0,\n" + repeated(2'000'000, "{0},s{1},{1}.5\n");
    QCOMPARE(answerOf({"results", write("r.csv", rows)}, winner_), "2000001 1 0 1.5");
    QCOMPARE(answerOf({"results", write("r.csv.gz", gzipped(rows))}, winner_), "2000001 1 0 1.5");

    CHECK_REFUSED(results_, write("r.csv", repeated(257, "a{0},") + "time_ms\n" + repeated(258, "1", ",")),
                  "256 parameters");
    CHECK_REFUSED(results_, write("r.csv", repeated(1'000'000, "a{0},") + "time_ms\n"), "8,192 columns");
    CHECK_REFUSED(results_, write("r.csv", "a,time_ms,kernel\n" + repeated(100'000, "1,1,k{0}\n")), "10,000 kernels");
    CHECK_REFUSED(results_, write("r.csv", "a,time_ms\n" + repeated(2001, repeated(10'000, "1,1\n"))), "20,000,000",
                  3 * gibibyte);
    CHECK_REFUSED(results_, oversized("r.csv", "a,time_ms\n", 2000 * mebibyte), "limit of 2000 MiB");
}

void ReadersTest::otherTuners() {
    const auto file = [&](const std::string& start, std::size_t count, const std::string& entry) {
        return write("r.json", start + repeated(count, entry, ",\n") + (start.ends_with('[') ? "]}" : "}}"));
    };
    const std::string cache = R"({"tune_params_keys": ["a"], "cache": {)";
    const std::string t4 = R"({"schema_version": "1.0.0", "results": [)";
    for (
        const auto& [start, entry] : std::vector<std::pair<std::string, std::string>>{
            {cache, R"("{0}": {{"a": {0}, "time": {1}.5, "times": [{1}, {1}.5, {1}.75], "compile_time": 100}})"},
            {t4,
             R"({{"configuration": {{"a": {0}}}, "measurements": [{{"name": "time", "value": {1}.5, "unit": "ms"}}]}})"},
            {R"({"Results": [)",
             R"({{"Configuration": [{{"Name": "a", "Value": {0}}}], "Status": "Ok", "TotalDuration": {1}.5}})"}}) {
        QCOMPARE(answerOf({"results", file(start, 1'000'000, entry)}, winner_), "1000000 0 0 1.5");
        CHECK_REFUSED(results_, file(start, 1, nested(1'000'000)), "limit of 64");
    }
    CHECK_REFUSED(results_, file(cache, 100'000, R"("{0}": {{"a": {0}, "time": 1, "m{0}": 1}})"), "256 metrics");
    CHECK_REFUSED(results_,
                  write("r.json", t4 + R"({"configuration": {)" + repeated(100'000, R"("a{0}": 1)", ",") + "}}]}"),
                  "256 parameters");
    CHECK_REFUSED(results_, write("r.json", t4 + R"(], "notes": ")" + std::string(64 * mebibyte, 'x') + "\"}"),
                  "limit of 64 MiB");
}

void ReadersTest::database() {
    const TestProject project("a = [0]");
    project.tune();
    QCOMPARE(querySqlite(project.database(), R"(
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 499999)
        INSERT INTO results (experiment, configuration, status, finalist, time_ns, sample_count, throttled_samples,
            revision, run_limit_ns, compile_limit_ns, measured_at, variant, samples_ns, log)
        SELECT experiment, json_object('a', i), status, 0, 1000000 - i, 1, '[]', 100 + i, 0, 0, measured_at, variant,
            json_array(1000000 - i), '' FROM n, results WHERE id = 1;
        UPDATE results SET time_ns = 1000000, finalist = 0 WHERE id = 1)"),
             "");
    QCOMPARE(answerOf({"results", project.database()}, winner_), "500000 0 499999 0.500001");
}

void ReadersTest::paje() {
    const std::string containers = repeated(100'000, "2 0 c{0} 0 c{0}\n");
    const std::string states = repeated(3'000'000, "5 {0} c0 S v{0} 1\n6 {1} c0 S\n");
    QCOMPARE(answerOf({"trace", write("t.paje", pajeOf(containers + repeated(100'000, "4 0 c{0} S v\n") + states))},
                      extent_),
             "3100000 100000 3000000000000000");

    CHECK_REFUSED(trace_, write("t.paje", pajeOf("2 0 c0 0 c0\n" + repeated(200'000, "2 0 c{1} c{0} c{1}\n"))),
                  "limit of 200");
    CHECK_REFUSED(trace_, write("t.paje", pajeOf("2 0 c 0 c\n" + repeated(200'000, "5 {0} c S v 1\n"))),
                  "limit of 10,000");
    CHECK_REFUSED(trace_, oversized("t.paje", pajeOf(""), 16 * gibibyte), "limit of 16384 MiB");
}

void ReadersTest::chrome() {
    const auto file = [&](std::size_t count, const std::string& event) {
        return write("t.json", R"({"traceEvents": [)" + repeated(count, event, ",\n") + "]}");
    };
    QCOMPARE(answerOf({"trace", file(3'000'000,
                                     R"({{"ph":"X","pid":1,"tid":1,"ts":{0},"dur":1,"name":"k","args":{{"n":{0}}}}})")},
                      extent_),
             "3000000 1 3000000000");
    QCOMPARE(
        answerOf({"trace", file(200'000, R"({{"ph":"X","pid":{0},"tid":1,"ts":{0},"dur":1,"name":"k{0}"}})")}, extent_),
        "200000 200000 200000000");

    CHECK_REFUSED(trace_, file(200'000, R"({{"ph":"B","pid":1,"tid":1,"ts":{0},"name":"k"}})"), "limit of 10,000");
    CHECK_REFUSED(trace_, file(1, R"({{"ph":"X","args":)" + nested(1'000'000) + "}}"), "limit of 1,000");
}

void ReadersTest::nsight() {
    const Path file = folder_->path() / "t.sqlite";
    QCOMPARE(querySqlite(file, R"(
        CREATE TABLE StringIds AS SELECT 1 AS id, 'k' AS value;
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 10 * value AS start, 10 * value + 5 AS end, 0 AS deviceId,
            value % 4 AS streamId, value AS correlationId, 1 AS shortName FROM generate_series(0, 999999))"),
             "");
    QCOMPARE(answerOf({"trace", file}, extent_), "1000000 4 9999995");

    QCOMPARE(querySqlite(file, "CREATE TABLE NVTX_EVENTS AS SELECT value AS start, 900000 - value AS end, 59 AS "
                               "eventType, 1 AS globalTid, 'r' AS text FROM generate_series(0, 200000); "
                               "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL"),
             "");
    CHECK_REFUSED(trace_, file, "limit of 10,000");
}

void ReadersTest::rocprofv3() {
    const std::string header = "Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n";
    QCOMPARE(answerOf({"trace", write("t.csv", header + repeated(1'000'000, "1,k,{1}0,{1}5\n"))}, extent_),
             "1000000 1 9999995");
    const std::string opening =
        R"({"rocprofiler-sdk-tool":[{"kernel_symbols":[],"buffer_records":{"kernel_dispatch":[)";
    const std::string records = repeated(1'000'000, R"({{"start_timestamp":{1}0,"end_timestamp":{1}5}})", ",");
    QCOMPARE(answerOf({"trace", write("t.json", opening + records + "]}}]}")}, extent_), "1000000 1 9999995");
    const Path database = folder_->path() / "t.db";
    QCOMPARE(querySqlite(database,
                         "CREATE TABLE rocpd_kernel_dispatch AS SELECT 10 * value AS start, 10 * value + 5 AS "
                         "end FROM generate_series(1, 1000000); "
                         "CREATE VIEW kernels AS SELECT *, 'k' AS name FROM rocpd_kernel_dispatch"),
             "");
    QCOMPARE(answerOf({"trace", database}, extent_), "1000000 1 9999995");

    CHECK_REFUSED(trace_, bomb("bomb.csv", header), "limit of 256 MiB", 2 * gibibyte);
    CHECK_REFUSED(trace_, bomb("bomb.json", opening), "limit of 256 MiB");
    CHECK_REFUSED(trace_, write("deep.json", opening + nested(400'000)), "limit of 1000");
}

void ReadersTest::perfetto() {
    std::string flat;
    std::string deep;
    for (int i = 1; i <= 1'000'000; ++i) {
        flat += proto::slice(10 * i, 10 * i + 5, 1 + i % 4, "k");
        deep += i <= 200'000 ? proto::slice(i, 900'000 - i, 1, "r") : "";
    }
    QCOMPARE(answerOf({"trace", write("t.pftrace", flat)}, extent_), "1000000 4 9999995");
    CHECK_REFUSED(trace_, write("deep.pftrace", deep), "limit of 10,000");
    CHECK_REFUSED(trace_, bomb("bomb.pftrace", proto::track(1, "t") + '\n' + proto::varint(gibibyte)),
                  "limit of 256 MiB");
}

void ReadersTest::gzipBombs() {
    const Path json = bomb("bomb.json", R"({"traceEvents": [)");
    CHECK_REFUSED(trace_, json, "limit of 256 MiB");
    CHECK_REFUSED(space_, bomb("space.json", R"({"ConfigurationSpace": [)"), "limit of 16 MiB");
    CHECK_REFUSED(Words({"simulate", "FILE"}), bomb("scenario.json", "{"), "limit of 16 MiB");
    CHECK_REFUSED(trace_, bomb("bomb.paje", pajeOf("")), "limit of 256 MiB");
    CHECK_REFUSED(Words({"init", "FILE"}), bomb("bomb.cu", "int"), "limit of 64 MiB");
    // These have to be unpacked as far as the limit, which is more than the cap on memory.
    CHECK_REFUSED(results_, bomb("bomb.csv", "a,time_ms\n"), "limit of 2000 MiB");
    CHECK_REFUSED(results_, bomb("bomb.sqlite", std::string("SQLite format 3\0", 16)), "limit of 2000 MiB");
}

void ReadersTest::aLongGzippedFileIsReadWhole() {
    const std::string blanks = gzipped(std::string(150 * mebibyte, ' '));
    const Path file = write("r.json.gz", gzipped(R"({"tune_params_keys": ["a"], "cache": {"0": {"a": 0, "time": 2},)") +
                                             blanks + blanks + gzipped(R"("1": {"a": 1, "time": 1.5}}})"));
    QCOMPARE(answerOf({"results", file}, winner_), "2 0 1 1.5");
}

void ReadersTest::hosts() {
    const ScopedVariable settings("TUTTI_CONFIG_DIR", folder_->path());
    write("hosts.json", R"({"tutti_hosts": 1, "hosts": [)" + repeated(10'000, R"({{"ssh": "node{1}"}})", ",") + "]}");
    QCOMPARE(answerOf({"hosts"}, {"/9999/name"}), R"("node10000")");

    CHECK_REFUSED({"hosts"}, write("hosts.json", R"({"hosts": )" + nested(400'000) + R"(, "tutti_hosts": 1})"),
                  "at most 64 deep");
    CHECK_REFUSED({"hosts"}, oversized("hosts.json", "{", mebibyte), "limit of 1 MiB");
}

void ReadersTest::stagedManifest() {
    TestProject project("x = range(1000000)");
    project.edit([](Json& kernel) { kernel["implementations"][0]["macros"] = Json::array(); });
    const Path staged = folder_->path() / "staged";
    QCOMPARE(runTutti({"stage", project.folder(), "--device", "openmp:0", "--sample", "1", "-o", staged}).status, 0);
    Json manifest = Json::parse(textOf(staged / "tutti-stage.json"));
    manifest["sample"] = "SAMPLE";
    const auto file = [&](const std::string& sample) {
        return write("staged/tutti-stage.json", replaced(dumpJson(manifest), R"("SAMPLE")", sample));
    };
    file("[" + repeated(100'000, "[{0}]", ",") + "]");
    const Words tune{"tune", staged, "--strategy", "random", "--budget", "3"};
    QCOMPARE(answerOf(tune, {"/counts/ok"}), "3");

    CHECK_REFUSED(tune, file(nested(1'000'000)), "at most 64 deep");
    CHECK_REFUSED(tune, oversized("staged/tutti-stage.json", "{", gibibyte), "limit of 1024 MiB");
}

void ReadersTest::pluginMetadata() {
    const GraphProject project(R"({"kernel": "add", "arguments": {"from": "a", "to": "b"}})");
    const std::string library = readRawFile(project.buildPolicy("wordy", "return {};"), gibibyte);
    const std::size_t mark = library.find("\x01TUTTI PLUGIN ");
    const std::string start = library.substr(mark, library.find('\n', mark) + 1 - mark);
    // The first mark is spoilt, and another follows the library.
    const auto file = [&](const std::string& more) {
        return write("libwordy.so",
                     replaced(library, "\x01TUTTI", "\x02TUTTI") + start + R"({"name": "wordy", )" + more + "}" + '\0');
    };
    const Words run{"run", project.file(), "--device", "openmp:0", "--plugin", "FILE", "--policy", "wordy"};
    const std::string parameter = R"({{"name": "p{0}", "type": "integer", "default": {0}}})";
    const Path many = file(R"("parameters": [)" + repeated(1000, parameter, ",") + "]");
    QCOMPARE(answerOf({"run", project.file(), "--device", "openmp:0", "--plugin", many, "--policy", "wordy:p999=1"},
                      {"/tasks"}),
             "1");

    CHECK_REFUSED(run, file(R"("parameters": [)" + repeated(10'000, parameter, ",") + "]"), "64 KiB");
    CHECK_REFUSED(run, file(repeated(10'000, R"("":{{)") + std::string(10'000, '}')), "at most 64 deep");
    CHECK_REFUSED(run, oversized("libwordy.so", library, 256 * mebibyte), "limit of 256 MiB");
}

QTEST_GUILESS_MAIN(ReadersTest)
#include "readers_test.moc"
