// A set's results from best to worst, with each column cut into bins, so that a view of a million answers in a frame.
#pragma once

#include "store/result_set.h"

namespace tutti {

/// A result's place in a ranking, from 0.
using Rank = std::uint32_t;
/// In rising order.
using Selection = std::vector<Rank>;

/// A parameter or a metric that varies.
struct BinnedColumn {
    static constexpr std::size_t maxBins = 128;

    std::string name;
    bool isParameter = false;
    /// Each bin holds one value, or else they divide the range evenly: that of the levels, the values or their
    /// logarithms.
    bool exact = true;
    bool logarithmic = false;
    std::vector<Value> lowest; ///< Of each bin. An empty bin has its edges.
    std::vector<Value> highest;
    bool hasGaps = false;           ///< Results without a value are in one more bin, past the last.
    std::vector<std::uint8_t> bins; ///< By rank.

    std::size_t count() const { return lowest.size(); }
    /// "16", or "16 to 64".
    std::string label(std::size_t first, std::size_t last) const;
    std::string label(std::size_t bin) const { return label(bin, bin); }
};

/// Keeps the bins from first to last.
struct Brush {
    std::size_t column = 0;
    std::size_t first = 0;
    std::size_t last = 0;

    bool operator==(const Brush&) const = default;
};

struct Ranking {
    /// Refuses an objective that the set has no column for.
    Ranking(std::shared_ptr<const ResultSet> results, const Objective& wanted);

    std::shared_ptr<const ResultSet> set;
    Objective objective;
    std::vector<Row> rows;      ///< Those that can win, best first; then the others that worked; then the failures.
    std::vector<Rank> ranks;    ///< Of each row.
    std::vector<double> values; ///< Of the objective, for the leading ranks that have one.
    Rank firstFailure = 0;
    bool logarithmic = false;          ///< Whether the values are all positive, so that ratios mean something.
    std::vector<BinnedColumn> columns; ///< The parameters come first.
    std::size_t parameters = 0;

    std::optional<std::size_t> column(const std::string& name) const;
    /// The results that keep the limits, which must be resolved, and lie under all the brushes.
    Selection select(std::span<const Limit> limits = {}, std::span<const Brush> brushes = {}) const;
    /// The part of a selection that has values.
    std::span<const Rank> scored(const Selection& selection) const;
    /// "tile = 4, block 16 to 64".
    std::string describe(std::span<const Brush> brushes) const;
};

/// All of them or, of more than `most`, an even sample.
Selection sampleOf(std::span<const Rank> ranks, std::size_t most);

} // namespace tutti
