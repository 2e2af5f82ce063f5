// How the results of a selection fare, by the bins of one column or of two.
#pragma once

#include "store/analysis/ranking.h"

namespace tutti {

struct Group {
    std::uint32_t count = 0;
    std::uint32_t scored = 0; ///< The rest have failed, or lack the objective.
    std::uint32_t failed = 0;
    /// The first is its best result, or any if none has a value. The quartiles are those of the results with values.
    Rank best = 0;
    Rank betterQuartile = 0;
    Rank median = 0;
    Rank worseQuartile = 0;
};

struct Groups {
    std::size_t width = 0; ///< The bins of the first column, with that of its gaps.
    std::size_t height = 1;
    std::vector<Group> cells;

    const Group& at(std::size_t across, std::size_t up = 0) const { return cells[up * width + across]; }
};

enum class Quartiles { No, Yes };

Groups groupBy(const Ranking& ranking, const Selection& selection, std::size_t across, std::optional<std::size_t> up,
               Quartiles quartiles);

} // namespace tutti
