// Reads the SQLite export of Nsight Systems. Which tables and columns it has depends on its version and its options.
#include "core/lists.h"
#include "core/text.h"
#include "trace/formats/table_scanner.h"

#include <set>
#include <unordered_map>

namespace tutti::trace {
namespace {

constexpr std::string_view tablePrefix = "CUPTI_ACTIVITY_KIND_";

/// Whether it is a table of what a GPU did, beyond those that are read. CUPTI's others tell of the host, or of the
/// inside of kernels.
bool holdsUnreadWork(const std::string& table) {
    if (!table.starts_with(tablePrefix)) {
        return table.ends_with("_WORKLOAD");
    }
    constexpr std::string_view others[] = {"KERNEL", "MEMCPY",          "MEMSET",   "GRAPH_TRACE", "RUNTIME",
                                           "DRIVER", "SYNCHRONIZATION", "OVERHEAD", "CUDA_EVENT"};
    const std::string_view kind = std::string_view(table).substr(tablePrefix.size());
    return !contains(others, kind) && !kind.starts_with("OPENACC_") && !kind.starts_with("BLOCK_") &&
           !kind.starts_with("WARP_");
}

/// A global id holds the machine, and then the process and the thread in 24 bits each.
constexpr int idBits = 24;
constexpr std::int64_t idMask = (1 << idBits) - 1;

class NsightReader {
public:
    explicit NsightReader(Input& input)
        : input_(input), builder_("Nsight Systems", input.path()), scanner_(input, builder_) {}

    Trace read() && {
        scan("StringIds", {"id", "value"}, [this](sql::Rows& row) { strings_[row.integer(0)] = row.text(1); });
        scan("ThreadNames", {"globalTid", "nameId"},
             [this](sql::Rows& row) { threadNames_[row.integer(0)] = stringOf(row.integer(1)); });
        scan("PROCESSES", {"globalPid", "name"},
             [this](sql::Rows& row) { processNames_[row.integer(0) >> idBits] = row.text(1); });
        scan("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}, [this](sql::Rows& row) {
            builder_.origin().baseTime = std::clamp<Time>(row.integer(0), 0, farthestTime);
        });
        scan("TARGET_INFO_GPU", {"id", "name"}, [this](sql::Rows& row) { gpuNames_[row.integer(0)] = row.text(1); });
        scan("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, [this](sql::Rows& row) {
            if (!row.isNull(2)) {
                gpus_[{row.integer(0), row.integer(1)}] = row.integer(2) & idMask;
            }
        });
        scan("TARGET_INFO_CUDA_CONTEXT_INFO", {"processId", "contextId", "deviceId"}, [this](sql::Rows& row) {
            devicesOfContexts_[{row.integer(0), row.integer(1)}] = row.integer(2);
        });
        const std::function<void()> steps[] = {[this] { readCalls(); }, [this] { readRanges(); },
                                               [this] { readKernels(); }, [this] { readCopies(); }};
        for (const auto& step : steps) {
            step();
            if (input_.options().progress) {
                input_.options().progress(static_cast<double>(&step - steps + 1) / std::size(steps));
            }
        }
        warnOfUnreadWork();
        warnOfUnknownGpus();
        return std::move(builder_).finish(input_.options().stop);
    }

private:
    using Columns = TableScanner::Columns;

    void scan(const std::string& table, const Columns& columns, const TableScanner::Take& take) {
        scanner_.scan(table, columns, take);
    }

    std::string stringOf(std::int64_t id) const {
        const auto found = strings_.find(id);
        return found != strings_.end() ? found->second : fmt::format("string {}", id);
    }

    void warnOfUnreadWork() {
        for (const std::string& table : scanner_.tables()) {
            std::size_t rows = 0;
            if (holdsUnreadWork(table)) {
                scan(table, {"start"}, [&rows](sql::Rows& /*row*/) { ++rows; });
            }
            if (rows > 0) {
                builder_.warn(fmt::format(
                    "its table {} holds {} of GPU work that Tutti does not read, so a GPU was busier than it shows",
                    abridged(table, 80), counted(rows, "row")));
            }
        }
    }

    void warnOfUnknownGpus() {
        for (const auto& [device, processes] : unplaced_) {
            if (processes.size() > 1) {
                builder_.warn(fmt::format(
                    "{} processes each use their device {}, and the export does not say whether that is one GPU. "
                    "They are shown on one",
                    processes.size(), device));
            }
        }
    }

    /// Each process numbers the GPUs that it can see from 0, so ranks that see one each all have a device 0.
    std::int64_t gpuOf(std::int64_t process, std::int64_t device, std::int64_t context) {
        const std::int64_t pid = process & idMask;
        if (device == INT32_MAX) { // Of a graph whose first node runs on the host.
            const auto known = devicesOfContexts_.lower_bound({pid, context == INT32_MAX ? 0 : context});
            device = known != devicesOfContexts_.end() && known->first.first == pid ? known->second : 0;
        }
        if (const auto known = gpus_.find({pid, device}); known != gpus_.end()) {
            return known->second;
        }
        unplaced_[device].insert(process);
        return device & idMask;
    }

    /// From the first two columns.
    std::optional<Range> timesOf(const sql::Rows& row) {
        const Range range{row.integer(0), row.integer(row.isNull(1) ? 0 : 1)};
        if (row.isNull(0) || range.start > range.end || range.start < allTime.start || range.end > allTime.end) {
            builder_.skip(none, scanner_.place() + " has no start, or ends before it");
            return std::nullopt;
        }
        // CUPTI gives a time that it lacks as 0. An export may have subtracted the session's start from that.
        constexpr Time year = Time{365} * 86'400 * 1'000'000'000;
        if ((range.end == 0 && range.start == 0 && scanner_.table() != "NVTX_EVENTS") || range.start < -year ||
            range.length() > year) {
            builder_.skip(none, scanner_.place() + " has no time");
            return std::nullopt;
        }
        return range;
    }

    template <typename Name>
    TrackId trackOf(TrackId parent, std::int64_t key, double order, Name name) {
        const auto [entry, isNew] = tracks_.try_emplace({parent, key});
        if (isNew) {
            entry->second = builder_.addTrack(parent, name(), parent != Trace::root);
            builder_.setOrder(entry->second, order);
        }
        return entry->second;
    }

    static std::string titled(const std::map<std::int64_t, std::string>& names, std::int64_t key, std::string title) {
        return names.contains(key) ? fmt::format("{} ({})", title, names.at(key)) : title;
    }

    TrackId threadOf(std::int64_t global) {
        const std::int64_t process = global >> idBits;
        const TrackId parent = trackOf(Trace::root, process, static_cast<double>(process & idMask), [&] {
            return titled(processNames_, process, fmt::format("Process {}", process & idMask));
        });
        return trackOf(parent, global, static_cast<double>(global & idMask),
                       [&] { return titled(threadNames_, global, fmt::format("Thread {}", global & idMask)); });
    }

    void readCalls() {
        for (const std::string table : {"RUNTIME", "DRIVER"}) {
            scan(std::string(tablePrefix) + table, {"start", "end", "globalTid", "nameId", "correlationId"},
                 [&](sql::Rows& row) {
                     const std::optional<Range> times = timesOf(row);
                     if (!times) {
                         return;
                     }
                     std::string name = stringOf(row.integer(3));
                     const std::size_t version = name.rfind("_v");
                     if (version != name.npos && name.size() >= version + 6) { // As in "cudaLaunchKernel_v7000".
                         name.resize(version);
                     }
                     const TrackId track = threadOf(row.integer(2));
                     builder_.addSlice(
                         builder_.group(track),
                         {times->start, times->end, builder_.label(name, "cuda_runtime"),
                          builder_.details().add(fmt::format(R"({{"correlation":{}}})", row.integer(4)))});
                     if (!row.isNull(4)) {
                         launches_[{row.integer(2) >> idBits, row.integer(4)}] = {times->start, track};
                     }
                 });
        }
    }

    void readRanges() {
        // From the export's own table ENUM_NSYS_EVENT_TYPE. The second of each is for imported NVTXT files.
        const std::set<std::int64_t> marks{34, 65};
        const std::set<std::int64_t> nested{59, 70};
        const std::set<std::int64_t> free{60, 71};
        scan("NVTX_EVENTS", {"start", "end", "eventType", "globalTid", "text", "textId"}, [&](sql::Rows& row) {
            const std::int64_t type = row.integer(2);
            const bool isRange = nested.contains(type) || free.contains(type);
            const std::optional<Range> times = isRange || marks.contains(type) ? timesOf(row) : std::nullopt;
            if (!times) {
                return;
            }
            const TrackId track = threadOf(row.integer(3));
            const LabelId label =
                builder_.label(row.isNull(5) ? std::string(row.text(4)) : stringOf(row.integer(5)), "nvtx");
            if (!isRange) {
                return builder_.addInstant(track, times->start, label);
            }
            TraceBuilder::Group& group = builder_.group(track, free.contains(type) ? "ranges" : "");
            builder_.addSlice(group, {times->start, times->end, label, 0});
            if (row.isNull(1)) {
                builder_.leaveLastOpen(group);
            }
        });
    }

    /// `describe` gets a row whose `own` columns start at 6, and gives the slice's name and its details' members.
    template <typename Describe>
    void readOnDevice(std::string_view table, const char* category, const Columns& own, Describe describe) {
        Columns columns{"start", "end", "deviceId", "streamId", "globalPid", "correlationId"};
        append(columns, own);
        columns.emplace_back("contextId");
        scan(std::string(tablePrefix).append(table), columns, [&](sql::Rows& row) {
            const std::optional<Range> times = timesOf(row);
            if (!times) {
                return;
            }
            const std::int64_t stream = row.integer(3) & idMask;
            const std::int64_t process = row.integer(4) >> idBits;
            const std::int64_t device =
                gpuOf(process, row.integer(2), row.integer(static_cast<int>(columns.size()) - 1));
            const TrackId gpu = trackOf(Trace::root, INT64_MIN + device, static_cast<double>(idMask + device),
                                        [&] { return titled(gpuNames_, device, fmt::format("GPU {}", device)); });
            const TrackId track = trackOf(gpu, process << idBits | stream, static_cast<double>(stream), [&] {
                return fmt::format("Stream {} of process {}", stream, process & idMask);
            });
            const auto [name, members] = describe(row);
            const DetailsId details =
                builder_.details().add(fmt::format(R"({{{},"correlation":{}}})", members, row.integer(5)));
            builder_.addSlice(builder_.group(track),
                              {times->start, times->end, builder_.label(name, category), details});
            if (const auto launch = launches_.find({process, row.integer(5)}); launch != launches_.end()) {
                builder_.addLink({launch->second, {times->start, track}, builder_.label("launch", "launch")}, {});
            }
        });
    }

    void readKernels() {
        readOnDevice(
            "KERNEL", "kernel",
            {"demangledName", "shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ",
             "registersPerThread", "staticSharedMemory", "dynamicSharedMemory"},
            [this](const sql::Rows& row) {
                return std::pair(
                    stringOf(row.integer(row.isNull(6) ? 7 : 6)),
                    fmt::format(R"("grid":[{},{},{}],"block":[{},{},{}],"registers per thread":{},"shared memory":{})",
                                row.integer(8), row.integer(9), row.integer(10), row.integer(11), row.integer(12),
                                row.integer(13), row.integer(14), row.real(15) + row.real(16)));
            });
        // Unless it is given --cuda-graph-trace=node, Nsight records each launch of a graph as a whole.
        readOnDevice("GRAPH_TRACE", "kernel", {"graphId", "graphExecId"}, [](const sql::Rows& row) {
            return std::pair(fmt::format("CUDA graph {}", row.integer(6)),
                             fmt::format(R"("graph":{},"executable graph":{})", row.integer(6), row.integer(7)));
        });
    }

    void readCopies() {
        const auto bytesOf = [](const sql::Rows& row) { return fmt::format(R"("bytes":{})", row.integer(6)); };
        readOnDevice("MEMCPY", "gpu_memcpy", {"bytes", "copyKind"}, [&](const sql::Rows& row) {
            // From the export's own table ENUM_CUDA_MEMCPY_OPER.
            constexpr const char* ways[] = {"",      " HtoD",           " DtoH",           " HtoA",          " AtoH",
                                            " AtoA", " AtoD",           " DtoA",           " DtoD",          " HtoH",
                                            " PtoP", " HtoD (unified)", " DtoH (unified)", " DtoD (unified)"};
            const auto way = static_cast<std::uint64_t>(row.integer(7));
            return std::pair(fmt::format("Memcpy{}", way < std::size(ways) ? ways[way] : ""), bytesOf(row));
        });
        readOnDevice("MEMSET", "gpu_memset", {"bytes"},
                     [&](const sql::Rows& row) { return std::pair("Memset", bytesOf(row)); });
    }

    Input& input_;
    TraceBuilder builder_;
    TableScanner scanner_;
    std::unordered_map<std::int64_t, std::string> strings_;
    std::map<std::int64_t, std::string> threadNames_;
    std::map<std::int64_t, std::string> processNames_;
    std::map<std::int64_t, std::string> gpuNames_;
    /// These two are by process, and then by that process's own number of a device or a context.
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpus_;
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> devicesOfContexts_;
    std::map<std::int64_t, std::set<std::int64_t>> unplaced_; ///< By device, the processes that `gpus_` lacks.
    std::map<std::pair<TrackId, std::int64_t>, TrackId> tracks_;
    /// By process and correlation: each process numbers its own calls.
    std::map<std::pair<std::int64_t, std::int64_t>, Link::End> launches_;
};

} // namespace

bool isNsight(const FileStart& start) {
    // nvprof names its tables after CUPTI too, and keeps its names in another.
    return !start.tables.contains("StringTable") && std::ranges::any_of(start.tables, [](const std::string& table) {
        return table.starts_with(tablePrefix) || table == "NVTX_EVENTS" || table == "StringIds";
    });
}

Trace readNsight(Input& input) {
    return NsightReader(input).read();
}

} // namespace tutti::trace
