// Gives each task of a graph a cell of a grid, so that dependencies run from left to right and seldom cross.
#pragma once

#include "project/graph/graph_plan.h"

namespace tutti {

struct GraphLayout {
    struct Cell {
        std::size_t column = 0;
        double row = 0; ///< A short column is centred, which may take half a row.
    };

    /// Tasks of one depth take several columns if they are too many for one.
    static GraphLayout of(const GraphPlan& plan);

    std::vector<Cell> cells;
    std::vector<std::vector<std::size_t>> columns; ///< Their tasks, from the top.
    std::vector<std::vector<std::size_t>> successors;
    std::size_t rows = 0;
    std::size_t dependencies = 0;
};

} // namespace tutti
