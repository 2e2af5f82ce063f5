// Reads rocprofv3's CSV files. A run has one for each kind of record, and their headers tell which.
#include "core/text.h"
#include "trace/formats/rocprof_csv_table.h"
#include "trace/formats/rocprof_records.h"

namespace tutti::trace {
namespace {

class RocprofCsvReader {
public:
    explicit RocprofCsvReader(const Path& first)
        : first_(first), builder_("rocprofv3", first, TraceBuilder::Places::Lines), records_(builder_) {}

    void read(Input& input, const RocprofHeader& header) {
        file_ = input.path();
        const int unclosed = forEachRocprofRow(input, header, [this](const RocprofRow& row) { take(row); });
        if (unclosed != 0) {
            markCut("a quote is never closed", unclosed);
        } else if (input.damaged()) {
            markCut("its gzip data is damaged or cut short", 0);
        }
    }

    /// A spreadsheet may have spoilt its header, and then its events are missing.
    void passOver(const Path& file) {
        const std::string name = lowerCase(file.filename());
        if (name.find("_trace") != name.npos && name.find(".csv") != name.npos &&
            name.find("memory_allocation") == name.npos && name.find("scratch_memory") == name.npos) {
            builder_.warn(
                fmt::format("{} was left out: it has no header of rocprofv3's in UTF-8", file.filename().string()));
        }
    }

    Trace finish(const std::stop_token& stop) && {
        records_.finish();
        if (good_ == 0 && builder_.badEvents() > 0) {
            throw Error::badInput("it holds no usable row; " + builder_.firstBad().text, builder_.firstBad().where);
        }
        return std::move(builder_).finish(stop);
    }

private:
    using Column = RocprofColumn;
    using Holds = RocprofHeader::Holds;

    /// The builder knows only the first file, so a message names any other itself.
    std::string inOtherFile(std::string_view cause, int line) const {
        return fmt::format("{}: {}",
                           line == 0 ? file_.filename().string()
                                     : fmt::format("line {} of {}", line, file_.filename().string()),
                           cause);
    }

    void markCut(const std::string& cause, int line) {
        builder_.markTruncated(file_ == first_ ? cause : inOtherFile(cause, line), file_ == first_ ? line : 0);
    }

    void take(const RocprofRow& row) {
        if (row.header.holds == Holds::Agents) {
            return takeAgent(row);
        }
        if (row.header.holds == Holds::TooLittle) {
            const std::string cause =
                fmt::format("it is a table from rocprofv3 without the column {}", row.header.lacking());
            throw Error::badInput(cause, {"", row.header.line});
        }
        const bool isShort = row.cells.size() < row.header.width;
        const char* fault = isShort && row.isLast ? "it is cut" : takeRecord(row);
        if (fault == nullptr) {
            ++good_;
        } else if (row.isLast && (isShort || row.header.placeOf(Column::End) + 1 == row.cells.size())) {
            markCut("its last row is incomplete", row.line);
        } else if (file_ == first_) {
            builder_.skip(row.line, fault);
        } else {
            builder_.skip(none, inOtherFile(fault, row.line));
        }
    }

    void takeAgent(const RocprofRow& row) {
        const std::string_view type = row.text(Column::AgentType);
        if (type != "GPU" && type != "gpu") {
            return;
        }
        const std::int64_t units = row.number(Column::ComputeUnits).value_or(0);
        for (const std::int64_t agent : {row.number(Column::AgentNumber).value_or(0), agentOfGpuNumber(gpus_++)}) {
            records_.describeGpu(0, agent, std::string(row.text(Column::Product)), units);
        }
    }

    /// Returns why the row is bad, or null.
    const char* takeRecord(const RocprofRow& row) {
        const std::optional<Time> start = row.number(Column::Start);
        const std::optional<Time> end = row.number(Column::End);
        if (!start || !end) {
            return "its Start_Timestamp or End_Timestamp is not a whole number of nanoseconds";
        }
        if (row.cells.size() > row.header.width && !row.cells[row.header.width].empty()) {
            return "it has more cells than the header";
        }
        // A spreadsheet's row of totals can have numbers for times, but no name. A range of ROCTx needs none.
        const Column name = row.header.holds == Holds::Calls    ? Column::Function
                            : row.header.holds == Holds::Copies ? Column::Direction
                                                                : Column::KernelName;
        if (row.text(name).empty() && !lowerCase(std::string(row.text(Column::Domain))).starts_with("marker")) {
            return "it has no name";
        }
        const auto number = [&row](Column column) { return row.number(column).value_or(0); };
        const std::int64_t run = runs_.get(row.text(Column::Guid), [this] { return runs_.size(); });
        const RocprofRecords::Record record{{run, 0, number(Column::Process)},
                                            {*start, *end},
                                            row.text(name),
                                            number(Column::Thread),
                                            number(Column::Correlation)};
        if (row.header.holds == Holds::Calls) {
            return records_.add(RocprofRecords::Call{record, row.text(Column::Domain)});
        }
        if (row.header.holds == Holds::Copies) {
            return records_.add(RocprofRecords::Copy{record, agentNamed(row.text(Column::Source)),
                                                     agentNamed(row.text(Column::Destination)), number(Column::Stream),
                                                     row.number(Column::Bytes)});
        }
        return takeKernel(row, record);
    }

    const char* takeKernel(const RocprofRow& row, const RocprofRecords::Record& record) {
        const auto number = [&row](Column column) { return row.number(column).value_or(0); };
        RocprofRecords::Kernel kernel{record};
        kernel.agent = agentNamed(row.text(Column::Agent));
        kernel.queue = number(Column::Queue);
        kernel.stream = number(Column::Stream);
        kernel.dispatch = row.number(Column::Dispatch).value_or(record.times.start);
        kernel.workItems = {number(Column::GridX), number(Column::GridY), number(Column::GridZ)};
        kernel.workgroup = {number(Column::WorkgroupX), number(Column::WorkgroupY), number(Column::WorkgroupZ)};
        kernel.vectorRegisters = row.number(Column::VectorRegisters);
        kernel.accumulationRegisters = row.number(Column::AccumulationRegisters);
        kernel.scalarRegisters = row.number(Column::ScalarRegisters);
        kernel.localBytes = row.number(Column::LocalBytes);
        kernel.scratchBytes = row.number(Column::ScratchBytes);
        if (row.header.holds == Holds::Kernels) {
            return records_.add(kernel);
        }
        if (const std::optional<double> value = parseNumber(row.text(Column::CounterValue))) {
            records_.count(record.owner, kernel.dispatch, row.text(Column::CounterName), *value);
        }
        return records_.addCounted(kernel);
    }

    Path first_;
    Path file_;
    TraceBuilder builder_;
    RocprofRecords records_;
    NameMap<std::size_t> runs_;
    std::int64_t gpus_ = 0;
    std::size_t good_ = 0;
};

} // namespace

bool isRocprofCsv(const FileStart& start) {
    const std::optional<RocprofHeader> header = !start.isJson() ? RocprofHeader::find(start.text) : std::nullopt;
    return header && header->holds != RocprofHeader::Holds::Agents;
}

Trace readRocprofCsv(Input& input) {
    RocprofCsvReader reader(input.path());
    reader.read(input, RocprofHeader::find(input.start()).value());
    return std::move(reader).finish(input.options().stop);
}

Trace readRocprofCsvs(const std::vector<Path>& files, const ReadOptions& options) {
    std::vector<std::pair<RocprofHeader, Path>> tables;
    RocprofCsvReader reader(files.front());
    double total = 1;
    const auto sizeOf = [](const Path& file) {
        std::error_code unknown;
        const std::uintmax_t size = file_size(file, unknown);
        return unknown ? 0.0 : static_cast<double>(size);
    };
    for (const Path& file : files) {
        const std::optional<RocprofHeader> header = RocprofHeader::find(FileStart::of(file).text);
        // Older versions write counters with no times, beside the kernels' own table.
        if (header && (header->holds != RocprofHeader::Holds::TooLittle || !header->has(RocprofColumn::CounterName))) {
            tables.emplace_back(*header, file);
            total += sizeOf(file);
        } else {
            reader.passOver(file);
        }
    }
    std::ranges::stable_sort(tables, {}, [](const auto& table) { return table.first.holds; });
    double done = 0;
    for (const auto& [header, file] : tables) {
        const double size = sizeOf(file);
        ReadOptions own = options;
        if (options.progress) {
            own.progress = [&](double share) { options.progress((done + share * size) / total); };
        }
        try {
            Input input(file, own);
            reader.read(input, header);
        } catch (const Error& error) {
            throw Error(error.kind(), {file, error.where().line}, error.cause());
        }
        done += size;
    }
    return std::move(reader).finish(options.stop);
}

} // namespace tutti::trace
