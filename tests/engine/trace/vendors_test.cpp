// What the vendors' profilers write: one run of rocprofv3 in each of its formats, and reports of Nsight Systems.
#include "core/lists.h"
#include "core/random.h"
#include "core/run_control.h"
#include "core/text.h"
#include "support/protobuf.h"
#include "support/traces.h"
#include "trace/analysis/topology.h"

#include <fmt/format.h>
#include <thread>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

// It comes first, and only declares its tests, because moc cannot follow the raw strings in them.
class VendorsTest : public QObject {
    Q_OBJECT

    std::optional<TemporaryFolder> folder_;

    Path write(const std::string& name, const std::string& text) const {
        saveFile(folder_->path() / name, text, AtomicFile::Sync::No);
        return folder_->path() / name;
    }
    void installNsys(const std::string& script) const;

private slots:
    void init() { folder_.emplace(); }
    void everyFormatGivesTheSameRun();
    void aKernelHasItsDetails();
    void aCsvMayBeSavedAgain();
    void badRowsAreNamed();
    void aLongCsvKeepsItsRowsAndLines();
    void countersJoinTheirKernels();
    void processesKeepTheirOwnIds();
    void manyStreamsGoByTheirQueues();
    void aCutFileOpensUpToTheCut();
    void aDatabaseMayLackViews();
    void filesAreSortedIntoRecordings();
    void aReportIsExportedByNsys();
    void nsysMayFailOrBeStopped();
};

namespace {

constexpr Time boot = 1'550'151'853'000'000;

/// One call on thread 8 of process 7, and the work that it launched on a GPU, which is agent 2 or 3.
struct Launch {
    int id;
    bool isCopy;
    int agent;
    int queue;
    Range call;
    Range work;

    std::string function() const { return isCopy ? "hipMemcpyAsync" : "hipLaunchKernel"; }
    std::string kernel() const { return fmt::format("void k{}<a, b>(int)", id % 3); }
};

using Launches = std::vector<Launch>;

Launches randomLaunches(std::uint64_t seed, int count = 12) {
    Random random(seed);
    const auto below = [&random](int limit) { return static_cast<int>(random.below(limit)); };
    Launches launches;
    launches.reserve(count);
    for (int id = 1; id <= count; ++id) {
        const Time start = boot + 100 * id;
        launches.push_back({id, id % 4 == 0, 2 + id % 2, 1 + below(2), Range{start, start + 20},
                            Range{start + 30, start + 40 + below(400)}});
    }
    return launches;
}

/// The ROCTx range round all the calls, which has the id 999, and a mark before it.
constexpr Range step{boot + 50, boot + 5000};

const char* const kernelHeader =
    R"("Kind","Agent_Id","Queue_Id","Stream_Id","Thread_Id","Dispatch_Id","Kernel_Id","Kernel_Name","Correlation_Id",)"
    R"("Start_Timestamp","End_Timestamp","LDS_Block_Size","Scratch_Size","VGPR_Count","Accum_VGPR_Count",)"
    R"("SGPR_Count","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X","Grid_Size_Y","Grid_Size_Z")"
    "\n";
const char* const callHeader =
    R"("Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp")"
    "\n";

std::map<std::string, std::string> csvFilesOf(const Launches& launches) {
    std::map<std::string, std::string> files;
    files["kernel_trace"] = kernelHeader;
    files["hip_api_trace"] = callHeader;
    files["memory_copy_trace"] =
        "Kind,Direction,Stream_Id,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
    files["marker_api_trace"] =
        fmt::format("{0}MARKER_CORE_RANGE_API,go,7,8,998,{1},{1}\nMARKER_CORE_RANGE_API,step,7,8,999,{2},{3}\n",
                    callHeader, boot, step.start, step.end);
    files["agent_info"] = "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Product_Name\n0,0,CPU,64,EPYC\n"
                          "2,2,GPU,304,MI300X\n3,3,GPU,304,MI300X\n";
    files["kernel_stats"] = "Name,Calls,TotalDurationNs\nk,1,2\n";
    for (const Launch& one : launches) {
        files["hip_api_trace"] += fmt::format("\"HIP_RUNTIME_API_EXT\",\"{}\",7,8,{},{},{}\n", one.function(), one.id,
                                              one.call.start, one.call.end);
        if (one.isCopy) {
            files["memory_copy_trace"] +=
                fmt::format("MEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,0,Agent {},Agent 0,{},{},{}\n", one.agent, one.id,
                            one.work.start, one.work.end);
        } else {
            files["kernel_trace"] += fmt::format(
                "\"KERNEL_DISPATCH\",\"Agent {0}\",{1},0,8,{2},1,\"{3}\",{2},{4},{5},512,0,12,4,16,64,1,1,6401,1,1\n",
                one.agent, one.queue, one.id, one.kernel(), one.work.start, one.work.end);
        }
    }
    return files;
}

Json processOf(const Launches& launches, int pid = 7) {
    Json process = Json::parse(R"({
        "metadata": {},
        "agents": [{"id": {"handle": 900}, "type": 1, "logical_node_id": 0},
                   {"id": {"handle": 902}, "type": 2, "logical_node_id": 2, "product_name": "MI300X", "cu_count": 304},
                   {"id": {"handle": 903}, "type": 2, "logical_node_id": 3, "product_name": "MI300X", "cu_count": 304}],
        "code_objects": [{"uri": "]}\"["}],
        "strings": {"buffer_records": [{"kind": "HIP_RUNTIME_API", "operations": ["hipLaunchKernel", "hipMemcpyAsync"]},
                                       {"kind": "MEMORY_COPY", "operations": ["MEMORY_COPY_DEVICE_TO_HOST"]},
                                       {"kind": "MARKER_CORE_RANGE_API", "operations": ["roctxMarkA"]}],
                    "marker_api": [{"key": 998, "value": "go"}, {"key": 999, "value": "step"}]},
        "kernel_symbols": [], "buffer_records": {"kernel_dispatch": []}})");
    process["metadata"]["pid"] = pid;
    const auto add = [&](const char* list, int kind, int operation, int id, Range times, const std::string& more) {
        process["buffer_records"][list].push_back(Json::parse(
            fmt::format(R"({{"kind":{},"operation":{},"thread_id":8,"correlation_id":{{"internal":{},"external":0}},)"
                        R"("start_timestamp":{},"end_timestamp":{}{}}})",
                        kind, operation, id, times.start, times.end, more)));
    };
    add("marker_api", 2, 0, 998, {boot, boot}, "");
    add("marker_api", 2, 0, 999, step, "");
    for (const Launch& one : launches) {
        add("hip_api", 0, one.isCopy ? 1 : 0, one.id, one.call, "");
        if (one.isCopy) {
            add("memory_copy", 1, 0, one.id, one.work,
                fmt::format(R"(,"src_agent_id":{{"handle":90{}}},"dst_agent_id":{{"handle":900}},"bytes":64)",
                            one.agent));
            continue;
        }
        process["kernel_symbols"].push_back(Json::parse(
            fmt::format(R"({{"kernel_id":{},"kernel_name":"_Z1k.kd","formatted_kernel_name":"{}","arch_vgpr_count":12,)"
                        R"("accum_vgpr_count":4,"sgpr_count":16}})",
                        100 - one.id, one.kernel())));
        add("kernel_dispatch", 3, 0, one.id, one.work,
            fmt::format(R"(,"dispatch_info":{{"agent_id":{{"handle":90{}}},"queue_id":{{"handle":{}}},"kernel_id":{},)"
                        R"("group_segment_size":512,"private_segment_size":0,"workgroup_size":{{"x":64,"y":1,"z":1}},)"
                        R"("grid_size":{{"x":6401,"y":1,"z":1}}}})",
                        one.agent, one.queue, 100 - one.id));
    }
    return process;
}

std::string jsonOf(const std::vector<Json>& processes) {
    return R"({"rocprofiler-sdk-tool":)" + Json(processes).dump() + "}";
}

/// Its views have the columns of rocpd's, over simpler tables.
std::string sqlOf(const Launches& launches) {
    std::string sql = fmt::format(R"(BEGIN;
        CREATE TABLE rocpd_info_agent(type, logical_index, product_name, extdata);
        INSERT INTO rocpd_info_agent VALUES ('GPU', 2, 'MI300X', '{{"cu_count":304}}'), ('GPU', 3, 'MI300X', '{{"cu_count":304}}');
        CREATE TABLE rocpd_region_1(category, name, stack_id, start, end, extdata);
        CREATE TABLE rocpd_kernel_dispatch_1(name, agent_log_index, queue_id, stack_id, start, end);
        CREATE TABLE rocpd_memory_copy_1(src_agent_log_index, stack_id, start, end);
        CREATE VIEW regions AS SELECT *, 7 AS pid, 8 AS tid, 0 AS corr_id FROM rocpd_region_1;
        CREATE VIEW samples AS SELECT 'MARKER_CORE_RANGE_API' AS category, {} AS timestamp, 7 AS pid, 8 AS tid,
            '{{"message":"go"}}' AS extdata;
        CREATE VIEW kernels AS SELECT *, 7 AS pid, 8 AS tid, 0 AS corr_id, 6401 AS grid_x, 64 AS workgroup_x,
            512 AS lds_size, 0 AS scratch_size, 12 AS vgpr_count, 4 AS accum_vgpr_count, 16 AS sgpr_count
            FROM rocpd_kernel_dispatch_1;
        CREATE VIEW memory_copies AS SELECT *, 7 AS Pid, 'MEMORY_COPY_DEVICE_TO_HOST' AS name, 64 AS size,
            0 AS dst_agent_log_index FROM rocpd_memory_copy_1;
        INSERT INTO rocpd_region_1 VALUES ('MARKER_CORE_RANGE_API', 'roctxThreadRangeA', 999, {}, {}, '{{"message":"step"}}');)",
                                  boot, step.start, step.end);
    for (const Launch& one : launches) {
        sql += fmt::format("INSERT INTO rocpd_region_1 VALUES ('HIP_RUNTIME_API_EXT', '{}', {}, {}, {}, '{{}}');",
                           one.function(), one.id, one.call.start, one.call.end);
        sql += fmt::format(
            "INSERT INTO rocpd_{}, {}, {}, {});",
            one.isCopy ? fmt::format("memory_copy_1 VALUES ({}", one.agent)
                       : fmt::format("kernel_dispatch_1 VALUES ('{}', {}, {}", one.kernel(), one.agent, one.queue),
            one.id, one.work.start, one.work.end);
    }
    return sql + "COMMIT";
}

/// All GPUs' work lies on one stream's track, where it crosses, and again on a queue's.
std::string perfettoOf(const Launches& launches) {
    using namespace proto;
    std::string file = track(1, "", 0, bytes(3, number(1, 7))) + track(2, "THREAD 1 (8)", 1) +
                       track(3, "STREAM [\" 0 \"] ", 1) + track(4, "COMPUTE Agent [2] QUEUE [0] GPU", 1) +
                       track(5, "COPY BYTES to Agent [0] (CPU)", 1, bytes(8, "")) + eventAt(boot - 5000, 4, 5);
    const auto add = [&](int uuid, const char* category, const std::string& name, int id, Range times,
                         const std::string& more) {
        file += slice(times.start, times.end, uuid, name,
                      bytes(22, category) + fixed(47, id) + annotation("corr_id", id) + annotation("tid", 8) +
                          (id % 2 == 0 ? annotation("delta_ns", times.length()) : "") + more);
    };
    add(2, "marker_api", "go", 998, {boot, boot}, "");
    add(2, "marker_api", "step", 999, step, "");
    for (const Launch& one : launches) {
        add(2, "hip_api", one.function(), one.id, one.call, "");
        const std::string agent = fmt::format("Agent-{}", one.agent);
        for (const int uuid : {3, 4}) {
            if (one.isCopy) {
                add(uuid, "memory_copy", "MEMORY_COPY_DEVICE_TO_HOST", one.id, one.work,
                    annotation("src_agent", agent) + annotation("dst_agent", "Agent-0") + annotation("copy_bytes", 64));
            } else {
                add(uuid, "kernel_dispatch", one.kernel(), one.id, one.work,
                    annotation("agent", agent) + annotation("agent_type", "GPU") + annotation("queue", one.queue - 1) +
                        annotation("grid_size", 6401) + annotation("workgroup_size", 64));
            }
        }
    }
    return file;
}

/// Each kernel and copy, with its GPU, its track, and the call and the range that launched it.
std::string workIn(const Trace& trace) {
    std::vector<std::string> lines;
    lines.reserve(trace.links.size());
    for (const Link& link : trace.links) {
        const Track& track = trace.tracks[link.to.track];
        const SliceRef range = trace.parentOf(link.from.slice);
        lines.push_back(fmt::format(
            "{:.11} / {}: {} {} {}-{} by {} at {} on {} in {}\n", trace.tracks[track.parent].name, track.name,
            nameOf(trace.labelOf(link.to.slice).kind), trace.labelOf(link.to.slice).name, trace[link.to.slice].start,
            trace[link.to.slice].end, trace.labelOf(link.from.slice).name, trace[link.from.slice].start,
            trace.pathOf(link.from.track), range ? trace.labelOf(range).name : ""));
    }
    return join(lines, "") + warningsOf(trace);
}

std::string workOf(const Launches& launches) {
    std::string text;
    for (const Launch& one : launches) {
        text += fmt::format("GPU agent {} / {} {}-{} by {} at {} on Process 7 / Thread 8 in step\n", one.agent,
                            one.isCopy ? "Copies: copy Memcpy DtoH"
                                       : fmt::format("Queue {}: kernel {}", one.queue, one.kernel()),
                            one.work.start, one.work.end, one.function(), one.call.start);
    }
    return text;
}

std::string detailsOfLaunched(const Trace& trace, std::size_t link) {
    return trace.details[trace[trace.links.at(link).to.slice].details];
}

const char* const twoKernels =
    "Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size_X,Workgroup_Size_X\n"
    "1,1,\"f(a, b)\",5000000000000,5000000300000,65000,250\n"
    "1,2,g,5000000200000,5000000400001,65000,250\n";

} // namespace

void VendorsTest::everyFormatGivesTheSameRun() {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        init();
        const Launches launches = randomLaunches(seed);
        std::vector<Path> tables;
        for (const auto& [name, text] : csvFilesOf(launches)) {
            tables.push_back(write("7_" + name + ".csv", text));
        }
        const Path database = folder_->path() / "7_results.db";
        QCOMPARE(querySqlite(database, sqlOf(launches)), "");
        const std::string json = jsonOf({processOf(launches)});
        const Trace traces[] = {readRecording(tables), readTrace(database), traceFrom(json),
                                traceFrom(nlohmann::json::parse(json).dump(1)), // With its keys sorted.
                                traceFrom(perfettoOf(launches))};
        for (const Trace& trace : traces) {
            QCOMPARE(workIn(trace), workOf(launches));
            QCOMPARE(trace.sliceCount(), 2 * launches.size() + 1);
            QVERIFY(trace.span == Range({boot, step.end}));
            QCOMPARE(Topology(trace).devices().size(), 2U);
            QCOMPARE(trace.labels[trace.lanes.back().slices[0].label].name, "go");
            QCOMPARE(trace.labelOf({static_cast<LaneId>(trace.lanes.size() - 1), 0}).kind, Kind::Annotation);
        }
    }
}

void VendorsTest::aKernelHasItsDetails() {
    const Launches launches = randomLaunches(0, 4);
    std::vector<Path> files;
    for (const auto& [name, text] : csvFilesOf(launches)) {
        files.push_back(write(name + ".csv", text));
    }
    const std::string shape = R"({"grid":[101,1,1],"block":[64,1,1],)";
    const std::string all = shape + R"("registers per thread":16,"accumulation registers":4,"scalar registers":16,)"
                                    R"("shared memory":512,"scratch memory":0,"device name":"MI300X",)"
                                    R"("compute units":304,"correlation":1})";
    QCOMPARE(detailsOfLaunched(readRecording(files), 0), all);
    const Trace perfetto = traceFrom(perfettoOf(launches));
    QCOMPARE(detailsOfLaunched(perfetto, 0), shape + R"("correlation":1})");
    QCOMPARE(detailsOfLaunched(perfetto, 3), R"({"bytes":64,"correlation":4})");
    // Each fuller format takes the place of the others. The CSV files have no bytes.
    files.push_back(write("results.pftrace", perfettoOf(launches)));
    QCOMPARE(detailsOfLaunched(readRecording(files), 3), R"({"correlation":4})");
    files.push_back(write("results.json", jsonOf({processOf(launches)})));
    QCOMPARE(detailsOfLaunched(readRecording(files), 0), all);
    QCOMPARE(detailsOfLaunched(readRecording(files), 3), R"({"bytes":64,"correlation":4})");
    files.push_back(folder_->path() / "results.db");
    QCOMPARE(querySqlite(files.back(), sqlOf(randomLaunches(0, 5))), "");
    QCOMPARE(readRecording(files).links.size(), 5U);
    QCOMPARE(detailsOfLaunched(readRecording(files), 0), all);
}

void VendorsTest::aCsvMayBeSavedAgain() {
    const std::string plain = twoKernels;
    const auto parted = [&](const char* mark) {
        return replaced(replaced(plain, ",", mark), std::string(mark) + ' ', ", ");
    };
    for (const std::string& text :
         {plain, parted(";"), parted("\t"), lowerCase(plain), replaced(plain, "\n", "\r"), replaced(plain, "_", " "),
          "\xEF\xBB\xBFRun of 3\" discs,,\r\n\r\n" + replaced(plain, "\n", "\r\n,,,\r\n"),
          plain.substr(0, plain.size() - 1),
          replaced(replaced(parted(";"), "5000000300000", "5.000.000.300.000"), "65000", "65.000"),
          replaced(replaced(replaced(plain, "00,", "00.000,"), "250", "250.000"), "01,", "01.000,"),
          replaced(plain, "5000000400001", "5.000000400001E+12"),
          plain + "# The end.\n" + plain.substr(0, plain.find('\n'))}) {
        const Trace trace = traceFrom(text);
        QCOMPARE(slicesOf(trace, 1) + warningsOf(trace),
                 "Queue 1:f(a, b) 5000000000000-5000000300000; Queue 2:g 5000000200000-5000000400001");
        CHECK_CONTAINS(trace.details[trace.lanes[0].slices[0].details], R"("grid":[260,1,1],"block":[250,1,1])");
    }
    CHECK_CONTAINS(errorOf([&] { traceFrom(replaced(plain, "5000000200000", "5E+12")); }),
                   "in.txt:3: the time stamp 5E+12 has lost its last digits");
    // rocprofv3 leaves the quotes in a text as they are.
    QCOMPARE(slicesOf(traceFrom(callHeader + std::string(R"("MARKER_CORE_API","{"a": 1, "b": 2}",7,0,1,5,6)")), 1),
             R"(Any thread:{"a": 1, "b": 2} 5-6)");
}

void VendorsTest::badRowsAreNamed() {
    const Path kernels =
        write("kernel_trace.csv", twoKernels + std::string("1,1,h,9,8,1,1\n1,1,h,0,0,1,1\n2,3,,10,20,,\n"));
    CHECK_CONTAINS(warningsOf(readTrace(kernels)),
                   "kernel_trace.csv:4: skipped 3 bad events; the first is on line 4: it ends before it starts");
    const Path good = write("kernel_trace.csv", twoKernels);
    const Path calls = write("hip_api_trace.csv", callHeader + std::string("HIP,f,7,8,1,soon,9\n"));
    CHECK_CONTAINS(warningsOf(readRecording({good, calls})), "line 2 of hip_api_trace.csv: its Start_Timestamp");
    CHECK_CONTAINS(errorOf([&] { readTrace(calls); }), "hip_api_trace.csv:2: it holds no usable row");
    write("hip_api_trace.csv", callHeader + std::string("HIP,f,7,8,1,5E+12,5E+12\n"));
    CHECK_CONTAINS(errorOf([&] { readRecording({good, calls}); }), "hip_api_trace.csv:2: the time stamp");
    write("hip_api_trace.csv", "HIP,f,7,8,1,5,6\n");
    CHECK_CONTAINS(warningsOf(readRecording({good, calls})), "hip_api_trace.csv was left out");
    CHECK_CONTAINS(errorOf([] { traceFrom("Kernel_Name,Correlation_Id,Start_Timestamp\nk,1,2\n"); }),
                   "in.txt:1: it is a table from rocprofv3 without the column End_Timestamp");
    CHECK_CONTAINS(errorOf([&] { traceFrom(csvFilesOf({})["agent_info"]); }), "Open the kernel_trace.csv beside it");
}

void VendorsTest::aLongCsvKeepsItsRowsAndLines() {
    std::string text = callHeader;
    constexpr int rows = 12'000;
    for (int row = 1; row <= rows; ++row) { // Over three mebibytes, with a line break in each name.
        text +=
            fmt::format("HIP,\"a\n{}\",7,8,{},{},{}\r\n", std::string(250 + row % 7, 'x'), row, 2 * row, 2 * row + 1);
    }
    const Trace trace = traceFrom(text + "HIP,f,7,8,1,2,1\n");
    QVERIFY(trace.sliceCount() == rows && trace.labels.size() == 7 && trace.badEvents == 1);
    CHECK_CONTAINS(warningsOf(trace), fmt::format("on line {}:", 2 * rows + 2));
}

void VendorsTest::countersJoinTheirKernels() {
    const Path counters = write("counter_collection.csv",
                                "Dispatch_Id,Agent_Id,Queue_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,"
                                "Counter_Value,Start_Timestamp,End_Timestamp\n"
                                "1,GPU 0,1,128,k,64,SQ_WAVES,2.000000,10,20\n2,GPU 0,1,128,k,64,SQ_WAVES,3,30,40\n"
                                "1,GPU 0,1,128,k,64,GRBM,5.00000000e-01,10,20\n");
    const Path kernels = write("kernel_trace.csv", "Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,"
                                                   "End_Timestamp\nGPU 0,1,1,k,10,20\nGPU 0,1,2,k,30,40\n");
    const Trace traces[] = {readTrace(counters), readRecording({kernels, counters})};
    for (const Trace& trace : traces) {
        QCOMPARE(slicesOf(trace, 1), "Queue 1:k 10-20; Queue 1:k 30-40");
        QCOMPARE(trace.pathOf(trace.lanes[0].track), "GPU 0 / Queue 1");
        CHECK_CONTAINS(trace.details[trace.lanes[0].slices[0].details], R"("SQ_WAVES":2,"GRBM":0.5,)");
    }
}

void VendorsTest::processesKeepTheirOwnIds() {
    const Trace trace = traceFrom(jsonOf({processOf(randomLaunches(1, 1), 7), processOf(randomLaunches(1, 1), 9)}));
    QCOMPARE(trace.links.size(), 2U);
    for (const Link& link : trace.links) {
        const std::string process = trace.tracks[trace.tracks[link.from.track].parent].name;
        CHECK_CONTAINS(trace.pathOf(link.to.track), "GPU agent 3 (MI300X) / Queue");
        CHECK_CONTAINS(trace.pathOf(link.to.track), " of " + lowerCase(process));
    }
    QCOMPARE(Topology(trace).devices().size(), 1U);
}

void VendorsTest::manyStreamsGoByTheirQueues() {
    std::string text = "Queue_Id,Stream_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n";
    for (int stream = 1; stream <= 32; ++stream) {
        text += fmt::format("{0},{1},k,{1},{1}\n", stream % 2, stream);
    }
    QCOMPARE(traceFrom(text).trackCount(), 32U);
    CHECK_CONTAINS(slicesOf(traceFrom(text), 1), "Stream 3 (queue 1):k 3-3");
    QCOMPARE(traceFrom(text + "1,33,k,40,41\n").trackCount(), 2U);
}

void VendorsTest::aCutFileOpensUpToTheCut() {
    const Launches launches = randomLaunches(2, 6);
    const std::string json = jsonOf({processOf(launches)});
    const auto countOf = [](std::string_view text, std::string_view part) {
        return text.size() - replaced(std::string(text), part, part.substr(1)).size();
    };
    for (std::size_t size = 30; size < json.find("\"marker_api\":[{\"kind\""); size += 17) {
        const Trace trace = traceFrom(json.substr(0, size));
        QVERIFY(trace.truncated && trace.badEvents == 0);
        QCOMPARE(trace.sliceCount(), countOf(json.substr(0, size), R"("z":1}}})"));
    }
    const std::string csv = csvFilesOf(launches)["hip_api_trace"];
    for (std::size_t size = csv.find(",7,8,2,"); size < csv.size(); size += 3) {
        const Trace trace = traceFrom(csv.substr(0, size));
        QCOMPARE(trace.sliceCount(), countOf(csv.substr(0, size + 1), "\n") - 1);
        QCOMPARE(trace.truncated, csv[size] != '\n' && csv[size - 1] != '\n');
    }
    const Trace spoilt = traceFrom(replaced(json, R"("bytes":64)", R"("bytes":6x4)"));
    CHECK_CONTAINS(warningsOf(spoilt), "record 1 of memory_copy: it is not valid JSON");
    CHECK_CONTAINS(errorOf([] { traceFrom(R"({"rocprofiler-sdk-tool":[{"agents":)" + std::string(2000, '[')); }),
                   "deeper than the limit of 1000");
}

void VendorsTest::aDatabaseMayLackViews() {
    const Path file = folder_->path() / "results.db";
    QCOMPARE(querySqlite(file, sqlOf(randomLaunches(0, 4)) + "; DROP VIEW memory_copies; DROP VIEW samples"), "");
    QCOMPARE(readTrace(file).links.size(), 3U);
    CHECK_CONTAINS(warningsOf(readTrace(file)), "its view memory_copies gives only 0 of the 1 row in its table");
    QCOMPARE(querySqlite(file, "CREATE VIEW samples AS WITH RECURSIVE n(timestamp) AS (SELECT 1 UNION ALL SELECT 1 "
                               "FROM n) SELECT * FROM n"),
             "");
    CHECK_CONTAINS(errorOf([&] { readTrace(file); }), "results.db: its view samples gives more rows");
    QCOMPARE(querySqlite(file, "DROP VIEW samples; CREATE VIEW samples AS WITH RECURSIVE n(timestamp) AS (SELECT 1 "
                               "UNION ALL SELECT 1 FROM n) SELECT * FROM n WHERE timestamp = 2"),
             "");
    CHECK_CONTAINS(errorOf([&] { readTrace(file); }), "results.db: its view samples takes more work");
}

void VendorsTest::filesAreSortedIntoRecordings() {
    std::string groups;
    for (const std::vector<Path>& group : groupIntoRecordings(
             {"a/7_agent_info.csv", "a/7_kernel_stats.csv", "a/7_Kernel_Trace.csv.gz", "a/17_kernel_trace.csv",
              "b/7_hip_api_trace.csv", "a/7_results.db", "a/x.nsys-rep", "a/x.sqlite", "a/y.sqlite", "a/r0.json",
              "a/r0.json.gz", "a/results_1.json", "a/results_2.json", "a/kernel_trace_1.csv"})) {
        groups += join(listOf<std::string>(group, [](const Path& file) { return file; }), " ") + "; ";
    }
    QCOMPARE(groups, "a/7_results.db a/7_Kernel_Trace.csv.gz a/7_agent_info.csv a/7_kernel_stats.csv; "
                     "a/17_kernel_trace.csv; b/7_hip_api_trace.csv; a/x.sqlite a/x.nsys-rep; a/y.sqlite; a/r0.json; "
                     "a/r0.json.gz; a/results_1.json a/kernel_trace_1.csv; a/results_2.json; ");
}

void VendorsTest::installNsys(const std::string& script) const {
    permissions(write("nsys", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script), std::filesystem::perms::owner_all);
}

void VendorsTest::aReportIsExportedByNsys() {
    const Path made = folder_->path() / "made";
    querySqlite(made, "CREATE TABLE StringIds AS SELECT 1 AS id, 'k' AS value; CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL("
                      "start, end, shortName); INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (5, 9, 1), (9, 8, 1)");
    const Path report = write("-o $(x).nsys-rep", "NVIDIA Tegra Profiler Report 2025");
    const ScopedVariable path("PATH", folder_->path());
    CHECK_CONTAINS(errorOf([&] { readTrace(report); }),
                   fmt::format("run `nsys export --type sqlite '{}'`, and open -o $(x).sqlite", report.string()));

    installNsys(fmt::format(R"(test "$1 $2 $3 $4 $#" = "export --type sqlite --output 6" && grep -q Tegra "$6" &&
                               test "${{6##*.}}" = nsys-rep && cp {0} "$5" && printf %s "$5" > {0}.where)",
                            made.string()));
    for (const Path& file : {report, write("unnamed", "NVIDIA Tegra Profiler Report 2025")}) {
        const Trace trace = readTrace(file);
        QCOMPARE(slicesOf(trace, 1), "Stream 0 of process 0:k 5-9");
        QCOMPARE(trace.warnings.at(0).where.file, file.string());
        QVERIFY(!exists(Path(textOf(made.string() + ".where")).parent_path()));
    }

    installNsys("exit 1");
    QCOMPARE(readRecording({report, made}).warnings.size(), 1U);
    last_write_time(made, last_write_time(report) - std::chrono::hours(1));
    CHECK_CONTAINS(warningsOf(readRecording({report, made})), "may be the export of an earlier run");
}

void VendorsTest::nsysMayFailOrBeStopped() {
    const Path report = write("r.nsys-rep", "NVIDIA Tegra Profiler Report 2025");
    const ScopedVariable path("PATH", folder_->path());
    installNsys("echo The report is too new. >&2; exit 3");
    CHECK_CONTAINS(errorOf([&] { readTrace(report); }), "nsys export` exited with status 3: The report is too new.");
    installNsys("true");
    CHECK_CONTAINS(errorOf([&] { readTrace(report); }), "wrote no database");
    installNsys(R"(touch "$6.started"; exec sleep 1000)");
    const std::stop_source stop;
    const std::jthread stopper([&](const std::stop_token& ended) {
        while (!ended.stop_requested() && !exists(Path(report.string() + ".started"))) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        stop.request_stop();
    });
    QVERIFY_THROWS_EXCEPTION(Stopped, readTrace(report, {.stop = stop.get_token()}));
}

QTEST_GUILESS_MAIN(VendorsTest)
#include "vendors_test.moc"
