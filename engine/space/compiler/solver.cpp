#include "space/compiler/solver.h"

#include "core/lists.h"

#include <algorithm>

namespace tutti::lanai {
namespace {

Trend turned(Trend trend) {
    return trend == Trend::Rising ? Trend::Falling : trend == Trend::Falling ? Trend::Rising : trend;
}

Trend together(Trend left, Trend right) {
    return left == Trend::Flat ? right : right == Trend::Flat || right == left ? left : Trend::Unknown;
}

/// The remainder in a filter of the form a % b != 0, which the graph holds as 1 <= a % b, or as a % 2 alone.
const Node* testedRemainder(const Graph& graph, NodeId filter) {
    const Node* node = &graph[filter];
    if (node->op == Op::LessEqual && node->operands[0] == Graph::one) {
        node = &graph[node->operands[1]];
    }
    return node->op == Op::Remainder ? node : nullptr;
}

std::vector<NodeId> factorsOf(const Graph& graph, NodeId node) {
    return graph[node].op == Op::Product ? graph[node].operands : std::vector{node};
}

} // namespace

void addDivisibilities(Graph& graph, std::vector<NodeId>& filters) {
    std::map<NodeId, NodeId> multiples; // Of each node that must divide another.
    for (const NodeId filter : filters) {
        const Node* remainder = testedRemainder(graph, filter);
        if (remainder == nullptr) {
            continue;
        }
        for (const NodeId factor : factorsOf(graph, remainder->operands[1])) {
            if (graph[factor].op == Op::Parameter) {
                multiples.try_emplace(factor, remainder->operands[0]);
            }
        }
    }
    for (const NodeId filter : std::vector(filters)) {
        for (std::size_t side = 0; side < 2 && graph[filter].op == Op::NotEqual; ++side) {
            const NodeId total = graph[filter].operands[1 - side];
            std::vector<NodeId> factors = factorsOf(graph, graph[filter].operands[side]);
            if (graph[total].range.low <= 0 ||
                std::ranges::any_of(factors, [&](NodeId id) { return !multiples.contains(id); })) {
                continue;
            }
            std::ranges::transform(factors, factors.begin(), [&](NodeId id) { return multiples.at(id); });
            try {
                addFilters(graph, graph.truth(graph.remainder(graph.combine(Op::Product, factors), total)), filters);
            } catch (const OutOfReach&) {
                continue;
            }
        }
    }
}

void addFilters(const Graph& graph, NodeId flag, std::vector<NodeId>& filters) {
    const Node& node = graph[flag];
    const bool splits =
        node.op == Op::Max && std::ranges::all_of(node.operands, [&](NodeId id) { return graph[id].isFlag(); });
    for (const NodeId filter : splits ? node.operands : std::vector{flag}) {
        if (filter != Graph::zero) {
            addOnce(filters, filter);
        }
    }
}

Trend Solver::productTrend(const Node& product) {
    Trend all = Trend::Flat;
    bool negative = false;
    const bool alone = std::ranges::count_if(product.operands, [this](NodeId id) { return varies(id); }) == 1;
    for (const NodeId factor : product.operands) {
        const Interval range = graph_[factor].range;
        if (range.low < 0 && (varies(factor) ? !alone : range.high > 0)) {
            return Trend::Unknown;
        }
        negative = negative != (range.low < 0 && !varies(factor));
        all = together(all, trend(factor));
    }
    return negative ? turned(all) : all;
}

Trend Solver::trend(NodeId id) {
    if (!varies(id)) {
        return Trend::Flat;
    }
    if (const auto known = trends_.find(id); known != trends_.end()) {
        return known->second;
    }
    const Node& node = graph_[id];
    const std::vector<NodeId>& operands = node.operands;
    Trend found = Trend::Unknown;
    if (node.op == Op::Parameter) {
        found = Trend::Rising;
    } else if (node.op == Op::Sum || node.op == Op::Min || node.op == Op::Max || node.op == Op::PowerOfTwo) {
        found = Trend::Flat;
        for (const NodeId operand : operands) {
            found = together(found, trend(operand));
        }
    } else if (node.op == Op::Product) {
        found = productTrend(node);
    } else if (node.op == Op::Quotient && (graph_[operands[0]].range.low >= 0 || !varies(operands[1]))) {
        found = together(trend(operands[0]), turned(trend(operands[1])));
    } else if (node.op == Op::Less || node.op == Op::LessEqual) {
        found = together(turned(trend(operands[0])), trend(operands[1]));
    } else if (node.op == Op::Select && !varies(operands[0])) {
        found = together(trend(operands[1]), trend(operands[2]));
    }
    return trends_[id] = found;
}

std::optional<Line> Solver::line(NodeId id) {
    const Node& node = graph_[id];
    if (!varies(id) || node.op == Op::Parameter) {
        return varies(id) ? Line{Graph::one, Graph::zero} : Line{Graph::zero, id};
    }
    const auto [entry, isNew] = lines_.try_emplace(id);
    if (!isNew || (node.op != Op::Sum && node.op != Op::Product)) {
        return entry->second;
    }
    Line all{Graph::zero, node.op == Op::Sum ? Graph::zero : Graph::one};
    for (const NodeId operand : node.operands) {
        const std::optional<Line> part = line(operand);
        if (!part || (node.op == Op::Product && all.slope != Graph::zero && part->slope != Graph::zero)) {
            return std::nullopt;
        }
        all = node.op == Op::Sum
                  ? Line{graph_.sum(all.slope, part->slope), graph_.sum(all.offset, part->offset)}
                  : Line{graph_.sum(graph_.product(all.slope, part->offset), graph_.product(all.offset, part->slope)),
                         graph_.product(all.offset, part->offset)};
    }
    return entry->second = all;
}

std::optional<Line> Solver::root(NodeId filter) try {
    const Node& node = graph_[filter];
    return node.op == Op::NotEqual ? line(graph_.difference(node.operands[0], node.operands[1])) : std::nullopt;
} catch (const OutOfReach&) {
    return std::nullopt;
}

std::optional<std::pair<NodeId, NodeId>> Solver::inequalities(NodeId filter) {
    const Node& node = graph_[filter];
    if (node.op != Op::NotEqual || root(filter)) {
        return std::nullopt;
    }
    const NodeId below = graph_.compare(Op::Less, node.operands[0], node.operands[1]);
    const NodeId above = graph_.compare(Op::Less, node.operands[1], node.operands[0]);
    const auto hasTrend = [this](NodeId id) { return trend(id) == Trend::Rising || trend(id) == Trend::Falling; };
    return hasTrend(below) && hasTrend(above) ? std::optional(std::pair(below, above)) : std::nullopt;
}

std::optional<std::pair<Line, NodeId>> Solver::congruence(NodeId filter) try {
    const Node* remainder = testedRemainder(graph_, filter);
    const auto dividend =
        remainder != nullptr && !varies(remainder->operands[1]) ? line(remainder->operands[0]) : std::nullopt;
    return dividend ? std::optional(std::pair(*dividend, remainder->operands[1])) : std::nullopt;
} catch (const OutOfReach&) {
    return std::nullopt;
}

std::optional<NodeId> Solver::multiple(NodeId filter) const {
    const Node* remainder = testedRemainder(graph_, filter);
    if (remainder == nullptr || varies(remainder->operands[0])) {
        return std::nullopt;
    }
    const auto isOurs = [this](NodeId id) {
        return graph_[id].op == Op::Parameter && varies(id) && graph_[id].range.low > 0;
    };
    const bool divides = std::ranges::any_of(factorsOf(graph_, remainder->operands[1]), isOurs);
    return divides ? std::optional(remainder->operands[0]) : std::nullopt;
}

std::optional<NodeId> Solver::operandBound(const Node& node, bool lowest) {
    const std::vector<NodeId>& operands = node.operands;
    if (node.op == Op::Less || node.op == Op::LessEqual) {
        return graph_.compare(node.op, bound(operands[0], !lowest), bound(operands[1], lowest));
    }
    if (node.op == Op::NotEqual && lowest) {
        return graph_.either(graph_.compare(Op::Less, bound(operands[0], false), bound(operands[1], true)),
                             graph_.compare(Op::Less, bound(operands[1], false), bound(operands[0], true)));
    }
    if (node.op == Op::Quotient && graph_[operands[0]].range.low >= 0) {
        return graph_.quotient(bound(operands[0], lowest), bound(operands[1], !lowest));
    }
    if (node.op != Op::Sum && node.op != Op::Product && node.op != Op::Min && node.op != Op::Max) {
        return std::nullopt;
    }
    const Node& last = graph_[operands.back()]; // Where a constant stands.
    const bool negated = node.op == Op::Product && last.isConstant() && last.range.low < 0;
    std::vector<NodeId> bounds;
    for (const NodeId operand : operands) {
        if (node.op == Op::Product && graph_[operand].range.low < 0 && !graph_[operand].isConstant()) {
            return std::nullopt;
        }
        bounds.push_back(bound(operand, lowest != negated));
    }
    return graph_.combine(node.op, bounds);
}

NodeId Solver::bound(NodeId id, bool lowest) {
    if (isKnown(id)) {
        return id;
    }
    if (const auto known = bounds_.find({id, lowest}); known != bounds_.end()) {
        return known->second;
    }
    const Node& node = graph_[id];
    NodeId found = graph_.constant(lowest ? node.range.low : node.range.high);
    if (const auto closer = (node.parameters & ~unknown_).any() ? operandBound(node, lowest) : std::nullopt) {
        found = graph_.combine(lowest ? Op::Max : Op::Min, {found, *closer});
    }
    return bounds_[{id, lowest}] = found;
}

/// Whether the known factors of a product fail to divide a known dividend.
std::optional<NodeId> Solver::undivided(NodeId dividend, NodeId product) {
    if (!isKnown(dividend) || graph_[product].op != Op::Product) {
        return std::nullopt;
    }
    const std::vector<NodeId> factors =
        thoseWhere(graph_[product].operands, [this](NodeId id) { return isKnown(id) && graph_[id].range.low > 0; });
    return graph_.truth(graph_.remainder(dividend, graph_.combine(Op::Product, factors)));
}

std::vector<NodeId> Solver::implied(NodeId filter) try {
    const Node& node = graph_[filter];
    std::vector<std::optional<NodeId>> flags{bound(filter, true)};
    if (node.op == Op::NotEqual) {
        flags.push_back(undivided(node.operands[0], node.operands[1]));
        flags.push_back(undivided(node.operands[1], node.operands[0]));
    } else if (const Node* remainder = testedRemainder(graph_, filter)) {
        flags.push_back(undivided(remainder->operands[0], remainder->operands[1]));
    }
    std::vector<NodeId> filters;
    for (const std::optional<NodeId>& flag : flags) {
        addFilters(graph_, flag.value_or(Graph::zero), filters);
    }
    std::erase_if(filters, [this](NodeId id) { return !varies(id); }); // An outer loop has those already.
    return filters;
} catch (const OutOfReach&) {
    return {};
}

} // namespace tutti::lanai
