// Turns the records of rocprofv3 into tracks, slices and arrows, whichever of its formats they were read from.
#pragma once

#include "trace/building/builder.h"

#include <array>

namespace tutti::trace {

/// Reads "4", "Agent 4" and "Agent-4" as 4. With --agent-index type-relative, rocprofv3 writes "GPU 0" or "CPU 0"
/// instead, and those get numbers of their own.
std::int64_t agentNamed(std::string_view text);
std::int64_t agentOfGpuNumber(std::int64_t number);

class RocprofRecords {
public:
    /// A file can hold several processes. Each is a run, which numbers its own calls, queues and streams.
    struct Owner {
        std::int64_t run = 0;
        std::int64_t host = 0;
        std::int64_t process = 0; ///< 0 if the record does not say.
    };

    struct Record {
        Owner owner;
        Range times;
        std::string_view name;
        std::int64_t thread = 0;
        std::int64_t correlation = 0; ///< 0 is none.
    };

    struct Kernel : Record {
        std::int64_t agent = 0;
        std::int64_t queue = 0;
        std::int64_t stream = 0;
        std::int64_t dispatch = 0;
        std::array<std::int64_t, 3> workItems{};
        std::array<std::int64_t, 3> workgroup{};
        std::optional<std::int64_t> vectorRegisters;
        std::optional<std::int64_t> accumulationRegisters;
        std::optional<std::int64_t> scalarRegisters;
        std::optional<std::int64_t> localBytes;
        std::optional<std::int64_t> scratchBytes;
        std::string_view range; ///< The name that --kernel-rename gives it.
    };

    /// Its name is the direction, such as MEMORY_COPY_HOST_TO_DEVICE.
    struct Copy : Record {
        std::int64_t source = 0;
        std::int64_t destination = 0;
        std::int64_t stream = 0;
        std::optional<std::int64_t> bytes;
    };

    /// A call of a library, or a range or mark of ROCTx.
    struct Call : Record {
        std::string_view domain; ///< Such as HIP_RUNTIME_API or marker_api.
    };

    explicit RocprofRecords(TraceBuilder& builder) : builder_(builder) {}

    /// These must come before the records that they describe.
    void describeGpu(std::int64_t host, std::int64_t agent, std::string name, std::int64_t computeUnits);
    void nameProcess(const Owner& owner, std::string_view program);
    /// Adds to a hardware counter of a kernel.
    void count(const Owner& owner, std::int64_t dispatch, std::string_view counter, double value);

    /// Each returns why the record is bad, or null.
    const char* add(const Kernel& kernel);
    const char* add(const Copy& copy);
    const char* add(const Call& call);
    /// For a kernel that only the counters' records may tell of. It is dropped if add() gets it too.
    const char* addCounted(const Kernel& kernel);

    TrackId trackOfGpu(std::int64_t host, std::int64_t agent);
    /// The track of a process that has made a call, in a file whose runs are numbered by their processes.
    std::optional<TrackId> knownProcess(std::int64_t process) const;

    /// Hands the slices to the builder, with the arrows from the calls to what they launched.
    void finish();

private:
    struct Gpu {
        TrackId track = none;
        std::string name;
        std::string details;
    };
    struct Counted {
        std::vector<std::pair<std::string_view, double>> values;
        std::optional<Kernel> kernel;
    };
    /// What one thread, or one stream on one queue, did. It gets its track at the end.
    struct Row {
        Column<Slice> slices;
        Column<Slice> marks;
        TrackId track = none;
    };
    struct RowKey {
        TrackId parent;
        std::int64_t run;
        std::int64_t number; ///< Of the stream or the thread.
        std::int64_t queue;

        auto operator<=>(const RowKey&) const = default;
    };
    struct LaunchEnd {
        std::pair<std::int64_t, std::int64_t> key; ///< The run and the correlation.
        std::int64_t thread;
        Time time;
        const Row* row;
    };

    TrackId trackOfProcess(const Owner& owner);
    void addOnDevice(const Record& record, const RowKey& key, std::string_view name, std::string_view category);
    std::string_view kept(std::string_view text);
    std::string titleOf(const RowKey& key, bool namesRun);
    void addTracks();
    void addLaunches();

    TraceBuilder& builder_;
    std::map<std::pair<std::int64_t, std::int64_t>, Gpu> gpus_;
    std::map<std::pair<std::int64_t, std::int64_t>, TrackId> processes_; ///< By run and process.
    std::map<RowKey, Row> rows_;
    std::map<std::int64_t, std::int64_t> processOfRun_;
    std::map<std::int64_t, std::string> programs_;
    std::map<std::pair<std::int64_t, std::int64_t>, Counted> counted_; ///< By run and dispatch.
    NameMap<std::string> texts_;
    std::vector<LaunchEnd> calls_;
    std::vector<LaunchEnd> launched_;
    std::string details_; ///< Of the slice that is being added.
};

} // namespace tutti::trace
