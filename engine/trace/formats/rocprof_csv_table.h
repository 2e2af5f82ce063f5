// One of rocprofv3's CSV files, row by row, as it wrote it or as a spreadsheet saved it again.
#pragma once

#include "trace/formats/streams.h"

#include <array>

namespace tutti::trace {

/// What a column holds. Its name differs between versions.
enum class RocprofColumn {
    Guid,
    Start,
    End,
    KernelName,
    Function,
    Direction,
    Domain,
    Process,
    Thread,
    Correlation,
    Agent,
    Queue,
    Stream,
    Dispatch,
    GridX,
    GridY,
    GridZ,
    WorkgroupX,
    WorkgroupY,
    WorkgroupZ,
    VectorRegisters,
    AccumulationRegisters,
    ScalarRegisters,
    LocalBytes,
    ScratchBytes,
    CounterName,
    CounterValue,
    Source,
    Destination,
    Bytes,
    AgentNumber,
    AgentType,
    Product,
    ComputeUnits,
    Count
};

struct RocprofHeader {
    /// In the order in which the files of a run must be read.
    enum class Holds { Agents, Counters, Kernels, Copies, Calls, TooLittle };

    /// Looks for one near the top of the text.
    static std::optional<RocprofHeader> find(std::string_view text);
    static std::optional<RocprofHeader> of(const std::vector<std::string_view>& cells, char separator);

    std::size_t placeOf(RocprofColumn column) const { return places[static_cast<std::size_t>(column)]; }
    bool has(RocprofColumn column) const { return placeOf(column) != SIZE_MAX; }

    /// A column that a table of events cannot do without, and that this one lacks.
    const char* lacking() const;

    Holds holds = Holds::Agents;
    char separator = ',';
    int line = 0;
    std::size_t width = 0;
    std::array<std::size_t, static_cast<std::size_t>(RocprofColumn::Count)> places{};
};

class RocprofRow {
public:
    /// Empty if the table has no such column.
    std::string_view text(RocprofColumn column) const;
    /// Nothing for a cell that holds no whole number. Refuses the file if a spreadsheet has rounded the number.
    std::optional<std::int64_t> number(RocprofColumn column) const;

    RocprofHeader header;
    std::vector<std::string_view> cells;
    int line = 0;
    /// The file ends in it, with no line break.
    bool isLast = false;
};

/// Of the rows below the header. Returns the line on which a quote is never closed, or 0.
int forEachRocprofRow(Input& input, const RocprofHeader& header, const std::function<void(const RocprofRow&)>& take);

} // namespace tutti::trace
