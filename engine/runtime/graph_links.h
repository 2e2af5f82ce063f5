// Puts a graph's tasks in an order in which they could run, and finds what each waits for.
#pragma once

#include "runtime/memory/hazards.h"

#include <functional>
#include <string>

namespace tutti::tasks {

struct GraphNode {
    std::vector<std::size_t> after;
    /// Each with a number for its buffer.
    std::vector<std::pair<std::uintptr_t, Touch>> touches;
};

struct GraphLinks {
    /// As listed, except that each task is preceded by those that it is to come after.
    std::vector<std::size_t> order;
    /// Those that it names, and those that its touches conflict with. Sorted.
    std::vector<std::vector<std::size_t>> predecessors;
};

/// The tasks of a cycle, each waiting for the next, and the last for the first.
struct Cycle {
    std::vector<std::size_t> tasks;
};

/// Throws Cycle.
GraphLinks linkGraph(const std::vector<GraphNode>& nodes);

std::string describeCycle(const std::vector<std::string>& names);

} // namespace tutti::tasks
