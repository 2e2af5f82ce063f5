// Puts a graph's tasks in an order in which they could run, and finds what each waits for.
#pragma once

#include "runtime/memory/hazards.h"

#include <functional>
#include <string>
#include <vector>

namespace tutti::tasks {

struct GraphNode {
    std::vector<std::size_t> after;
    /// Each with a number for its buffer.
    std::vector<std::pair<std::uintptr_t, Touch>> touches;
};

/// For each node, the nodes that it has an edge to.
using Adjacency = std::vector<std::vector<std::size_t>>;

/// Its nodes are the tasks, and then the joins through which a task waits for many others: see Hazards.
struct GraphLinks {
    std::size_t taskCount() const { return order.size(); }
    bool isJoin(std::size_t node) const { return node >= taskCount(); }
    /// The tasks that `edges` lead to from a node, through any joins. Sorted, and at most about `most`.
    std::vector<std::size_t> tasksFrom(std::size_t node, const Adjacency& edges, std::size_t most = SIZE_MAX) const;

    /// The tasks as listed, except that each is preceded by those that it is to come after.
    std::vector<std::size_t> order;
    /// The same with the joins, each after what it waits for.
    std::vector<std::size_t> nodeOrder;
    /// Those that a task names, and those that its touches conflict with. Sorted.
    Adjacency predecessors;
};

/// The tasks of a cycle, each waiting for the next, and the last for the first.
struct Cycle {
    std::string describe(const std::function<std::string(std::size_t task)>& nameOf) const;

    std::vector<std::size_t> tasks;
};

/// Throws Cycle.
GraphLinks linkGraph(const std::vector<GraphNode>& nodes);

std::string describeCycle(const std::vector<std::string>& names);

} // namespace tutti::tasks
