// Gives each task of a graph a cell of a grid, so that dependencies run from left to right and seldom cross.
#pragma once

#include "graph/graph_plan.h"

namespace tutti {

struct GraphLayout {
    struct Cell {
        std::size_t column = 0;
        double row = 0; ///< A short column is centred, which may take half a row.
    };

    /// Tasks of one depth take several columns if they are too many for one.
    static GraphLayout of(const GraphPlan& plan);

    /// The tasks that wait for it: all of them, or about `most`.
    std::vector<std::size_t> successorsOf(const GraphPlan& plan, std::size_t task, std::size_t most = SIZE_MAX) const {
        return plan.links.tasksFrom(task, successors, most);
    }

    std::vector<Cell> cells;
    std::vector<std::vector<std::size_t>> columns; ///< Their tasks, from the top.
    tasks::Adjacency successors;                   ///< Among the nodes of the plan's links.
    std::size_t rows = 0;
    std::size_t dependencies = 0;
};

} // namespace tutti
