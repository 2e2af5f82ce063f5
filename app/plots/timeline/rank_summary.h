// When a rank computes, communicates and copies: what its one row shows while it is folded.
#pragma once

#include "trace/trace.h"

#include <array>

namespace tutti {

/// The bands of that row, from the top.
enum class Band : std::uint8_t { Computation, Communication, Copies, None };
constexpr std::size_t bandCount = 3;

/// By label. In a trace with no kernels, work stands for computation, and waiting for communication.
std::vector<Band> bandsOf(const trace::Trace& trace, bool hasKernels);

/// A lane's own folds keep only their longest slice's name. A stream that mixes short kernels with long collectives
/// would then seem to do nothing but communicate, so these folds keep the time of each band.
class RankSummary {
public:
    /// The share of a column of pixels that each band covers. It passes 1 where streams work side by side.
    using Column = std::array<float, bandCount>;

    /// Both must outlive it.
    RankSummary(const trace::Trace& trace, const std::vector<Band>& bands) : trace_(&trace), bands_(&bands) {}

    void add(trace::LaneId lane);
    const std::vector<trace::LaneId>& lanes() const { return lanes_; }

    /// Adds to the columns, which divide the view equally. The cost follows their number, and not that of the slices.
    void measure(trace::Range view, std::span<Column> columns) const;

private:
    struct Fold {
        Time start;
        Time end;
        Column covered; ///< In nanoseconds.
    };
    /// The first level folds slices, and each other level the one before it.
    using Levels = std::vector<std::vector<Fold>>;
    class Measurer;

    const trace::Trace* trace_;
    const std::vector<Band>* bands_;
    std::vector<trace::LaneId> lanes_;
    std::vector<Levels> levels_; ///< For each of the lanes.
};

} // namespace tutti
