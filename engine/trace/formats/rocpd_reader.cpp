// Reads rocpd, the SQLite database of rocprofv3, through the views that it keeps alike from version to version.
#include "core/text.h"
#include "trace/formats/rocprof_records.h"
#include "trace/formats/table_scanner.h"

namespace tutti::trace {
namespace {

std::optional<std::int64_t> integerIfSet(const sql::Rows& row, int column) {
    return row.isNull(column) ? std::nullopt : std::optional(row.integer(column));
}

std::string memberOfExtraData(std::string_view object, std::string_view key) {
    for (Member& member : membersOf(object)) {
        if (member.key == key) {
            return std::move(member.value);
        }
    }
    return "";
}

class RocpdReader {
public:
    explicit RocpdReader(Input& input)
        : input_(input), builder_("rocprofv3", input.path()), scanner_(input, builder_), records_(builder_) {}

    Trace read() && {
        readDescriptions();
        const std::function<void()> steps[] = {[this] { compare("regions", readCalls("regions"), "rocpd_region"); },
                                               [this] { readCalls("samples"); },
                                               [this] { compare("kernels", readKernels(), "rocpd_kernel_dispatch"); },
                                               [this] { compare("memory_copies", readCopies(), "rocpd_memory_copy"); }};
        for (const auto& step : steps) {
            step();
            if (input_.options().progress) {
                input_.options().progress(static_cast<double>(&step - steps + 1) / std::size(steps));
            }
        }
        records_.finish();
        return std::move(builder_).finish(input_.options().stop);
    }

private:
    using Columns = TableScanner::Columns;

    /// From the columns guid, nid and pid, which every scan starts with. A merged database has many of each.
    RocprofRecords::Owner ownerOf(const sql::Rows& row) {
        const std::int64_t run = runs_.get(row.text(0), [this] { return runs_.size(); });
        return {run, hosts_.try_emplace(row.integer(1), hosts_.size()).first->second, row.integer(2)};
    }

    void readDescriptions() {
        scanner_.scan("rocpd_info_agent",
                      {"guid", "nid", "pid", "type", "logical_index|absolute_index", "product_name|name", "extdata"},
                      [this](sql::Rows& row) {
                          const double units = parseNumber(memberOfExtraData(row.text(6), "cu_count")).value_or(0);
                          if (row.text(3) == "GPU") {
                              records_.describeGpu(ownerOf(row).host, row.integer(4), std::string(row.text(5)),
                                                   static_cast<std::int64_t>(std::clamp(units, 0.0, 1e9)));
                          }
                      });
        scanner_.scan("processes", {"guid", "nid", "pid", "command"}, [this](sql::Rows& row) {
            records_.nameProcess(ownerOf(row), row.text(3).substr(0, row.text(3).find(' ')));
        });
        scanner_.scan(
            "pmc_events", {"guid", "nid", "pid", "dispatch_id", "counter_name", "counter_value"},
            [this](sql::Rows& row) { records_.count(ownerOf(row), row.integer(3), row.text(4), row.real(5)); });
    }

    /// `complete` gets a record with its common part, and a row whose `own` columns start at 8.
    template <typename Record, typename Complete>
    std::size_t readView(const std::string& view, const Columns& own, Complete complete) {
        // A "stack" is what the other formats call a correlation. Its corr_id is a number that the program may set.
        Columns columns{"guid", "nid", "pid", "start|timestamp", "end|timestamp", "name", "tid", "stack_id|corr_id"};
        columns.insert(columns.end(), own.begin(), own.end());
        return scanner_.scan(view, columns, [&](sql::Rows& row) {
            Record record;
            record.owner = ownerOf(row);
            record.times = {row.integer(3), row.integer(4)};
            record.name = row.text(5);
            record.thread = row.integer(6);
            record.correlation = row.integer(7);
            complete(record, row);
            if (const char* fault = row.isNull(3) ? "it has no start" : records_.add(record)) {
                builder_.skip(none, fmt::format("{}: {}", scanner_.place(), fault));
            }
        });
    }

    std::size_t readCalls(const std::string& view) {
        std::string message;
        return readView<RocprofRecords::Call>(
            view, {"category", "extdata"}, [&](RocprofRecords::Call& call, const sql::Rows& row) {
                call.domain = row.text(8);
                message = row.text(9).size() > 2 ? memberOfExtraData(row.text(9), "message") : "";
                if (!message.empty()) {
                    call.name = message;
                }
            });
    }

    std::size_t readKernels() {
        return readView<RocprofRecords::Kernel>(
            "kernels",
            {"agent_log_index|agent_abs_index", "queue_id", "stream_id", "dispatch_id", "grid_x|grid_size_x",
             "grid_y|grid_size_y", "grid_z|grid_size_z", "workgroup_x|workgroup_size_x", "workgroup_y|workgroup_size_y",
             "workgroup_z|workgroup_size_z", "vgpr_count", "accum_vgpr_count", "sgpr_count", "lds_size", "scratch_size",
             "region"},
            [](RocprofRecords::Kernel& kernel, const sql::Rows& row) {
                kernel.agent = row.integer(8);
                kernel.queue = row.integer(9);
                kernel.stream = row.integer(10);
                kernel.dispatch = row.integer(11);
                kernel.workItems = {row.integer(12), row.integer(13), row.integer(14)};
                kernel.workgroup = {row.integer(15), row.integer(16), row.integer(17)};
                kernel.vectorRegisters = integerIfSet(row, 18);
                kernel.accumulationRegisters = integerIfSet(row, 19);
                kernel.scalarRegisters = integerIfSet(row, 20);
                kernel.localBytes = integerIfSet(row, 21);
                kernel.scratchBytes = integerIfSet(row, 22);
                kernel.range = row.text(23);
            });
    }

    std::size_t readCopies() {
        return readView<RocprofRecords::Copy>(
            "memory_copies",
            {"src_agent_log_index|src_agent_abs_index", "dst_agent_log_index|dst_agent_abs_index", "stream_id", "size"},
            [](RocprofRecords::Copy& copy, const sql::Rows& row) {
                copy.source = row.integer(8);
                copy.destination = row.integer(9);
                copy.stream = row.integer(10);
                copy.bytes = integerIfSet(row, 11);
            });
    }

    /// A view leaves out the rows that refer to something absent. The tables' names end in the id of their run.
    void compare(std::string_view view, std::size_t shown, std::string_view tablePrefix) {
        std::size_t stored = 0;
        for (const std::string& table : scanner_.tables()) {
            if (table.starts_with(tablePrefix)) {
                stored += scanner_.scan(table, {"id"}, [](sql::Rows& /*row*/) {});
            }
        }
        if (shown < stored) {
            builder_.warn(fmt::format("its view {} gives only {} of the {} in its table {}", view, withThousands(shown),
                                      counted(stored, "row"), tablePrefix));
        }
    }

    Input& input_;
    TraceBuilder builder_;
    TableScanner scanner_;
    RocprofRecords records_;
    NameMap<std::size_t> runs_;
    std::map<std::int64_t, std::int64_t> hosts_;
};

} // namespace

bool isRocpd(const FileStart& start) {
    // The older RPD tracer names its tables so too, and keeps its kernels in another.
    const bool hasOwnTable =
        std::ranges::any_of(start.tables, [](const std::string& table) { return table.starts_with("rocpd_"); });
    return (hasOwnTable && !start.tables.contains("rocpd_op")) ||
           (start.tables.contains("kernels") &&
            (start.tables.contains("regions") || start.tables.contains("memory_copies")));
}

Trace readRocpd(Input& input) {
    return RocpdReader(input).read();
}

} // namespace tutti::trace
