// What can be known about a condition without trying values: its trend, its roots, and what it implies further out.
#pragma once

#include "space/compiler/graph.h"

namespace tutti::lanai {

/// How a node moves as one parameter rises. Rising and Falling allow for level stretches.
enum class Trend : std::uint8_t { Flat, Rising, Falling, Unknown };

/// slope * parameter + offset.
struct Line {
    NodeId slope = Graph::zero;
    NodeId offset = Graph::zero;
};

/// Reasons about one loop's parameter. A filter is a flag that removes a configuration.
class Solver {
public:
    /// `known` holds the loop's parameter and those of the loops around it.
    Solver(Graph& graph, std::size_t parameter, const ParameterSet& known)
        : graph_(graph), parameter_(parameter), unknown_(~known) {}

    Trend trend(NodeId node);
    /// A line that must be 0 for the filter to pass.
    std::optional<Line> root(NodeId filter);
    /// For an equation that is no line but has a trend, the two inequalities that it amounts to.
    std::optional<std::pair<NodeId, NodeId>> inequalities(NodeId filter);
    /// A line that must be a multiple of a modulus, and that modulus.
    std::optional<std::pair<Line, NodeId>> congruence(NodeId filter);
    /// A number that the parameter must divide.
    std::optional<NodeId> multiple(NodeId filter) const;

    /// For a filter that needs inner loops, filters that can be decided here and remove only what it would.
    std::vector<NodeId> implied(NodeId filter);

private:
    bool varies(NodeId node) const { return graph_[node].parameters[parameter_]; }
    bool isKnown(NodeId node) const { return (graph_[node].parameters & unknown_).none(); }
    Trend productTrend(const Node& product);
    std::optional<Line> line(NodeId node);
    /// The least or the most that the node can be, whatever the inner loops choose.
    NodeId bound(NodeId id, bool lowest);
    std::optional<NodeId> operandBound(const Node& node, bool lowest);
    std::optional<NodeId> undivided(NodeId dividend, NodeId product);

    Graph& graph_;
    std::size_t parameter_;
    ParameterSet unknown_;
    std::map<NodeId, Trend> trends_;
    std::map<NodeId, std::optional<Line>> lines_;
    std::map<std::pair<NodeId, bool>, NodeId> bounds_;
};

/// Where a * b must equal n, a must divide x, and b must divide y, adds that n must divide x * y. That can be decided
/// outside the loops over a and b.
void addDivisibilities(Graph& graph, std::vector<NodeId>& filters);

/// Adds the alternatives of an "or" one by one, since each removes a configuration by itself.
void addFilters(const Graph& graph, NodeId flag, std::vector<NodeId>& filters);

} // namespace tutti::lanai
