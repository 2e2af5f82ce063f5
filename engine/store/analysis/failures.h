// Where the failures lie: a few regions, each bounded in one or two parameters, that hold most of them.
#pragma once

#include "store/analysis/ranking.h"
#include "store/summary.h"

namespace tutti {

struct FailureRegion {
    std::vector<Brush> bounds;
    StatusCounts counts; ///< Of all the selected results in it. Regions may overlap.
};

struct Failures {
    StatusCounts counts;
    std::vector<FailureRegion> regions;
    std::size_t elsewhere = 0; ///< The failures in no region.
};

Failures failuresOf(const Ranking& ranking, const Selection& selection);

} // namespace tutti
