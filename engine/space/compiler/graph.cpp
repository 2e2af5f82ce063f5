// The graph's plain nodes, and the algebra that simplifies them.
#include "space/compiler/graph.h"

#include "core/lists.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tutti::lanai {
namespace {

/// Operands of one kind are merged into one node, so that they can be regrouped by loop, up to this many.
constexpr std::size_t mostMerged = 256;

std::int64_t floorDivide(std::int64_t dividend, std::int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

void checkReach(long double value) {
    if (!(std::abs(value) <= static_cast<long double>(Interval::reach))) {
        throw OutOfReach();
    }
}

} // namespace

Graph::Graph(const Program& program) : evaluator_(program) {
    constant(0);
    constant(1);
}

NodeId Graph::add(Node node) {
    for (const NodeId operand : node.operands) {
        node.parameters |= nodes_[operand].parameters;
    }
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
}

NodeId Graph::constant(std::int64_t value) {
    checkReach(value);
    const auto [entry, isNew] = constants_.try_emplace(value, nodes_.size());
    return isNew ? add({.range = {value, value}}) : entry->second;
}

NodeId Graph::parameter(std::optional<std::size_t> index, std::optional<Interval> range,
                        std::optional<Progression> progression) {
    Node node{.op = Op::Parameter, .boxed = !range, .range = range.value_or(Interval()), .progression = progression};
    if (index) {
        node.parameters.set(*index);
    }
    return add(std::move(node));
}

NodeId Graph::plain(Op op, std::vector<NodeId> operands, long double low, long double high) {
    checkReach(low);
    checkReach(high);
    const Interval range{static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
    if (range.low >= range.high) {
        return constant(range.low);
    }
    const auto [entry, isNew] = shared_.try_emplace({op, operands}, nodes_.size());
    return isNew ? add({.op = op, .operands = std::move(operands), .range = range}) : entry->second;
}

NodeId Graph::combine(Op op, const std::vector<NodeId>& operands) {
    std::vector<NodeId> merged;
    for (const NodeId operand : operands) {
        const Node& node = nodes_[operand];
        if (node.op == op && merged.size() + node.operands.size() <= mostMerged) {
            append(merged, node.operands);
        } else {
            merged.push_back(operand);
        }
    }
    std::ranges::sort(merged);
    if (op == Op::Min || op == Op::Max) {
        return extreme(op, std::move(merged));
    }
    const long double neutral = op == Op::Sum ? 0 : 1;
    long double folded = neutral;
    long double low = neutral;
    long double high = neutral;
    std::vector<NodeId> kept;
    for (const NodeId operand : merged) {
        const auto [from, to] = nodes_[operand].range;
        if (op == Op::Sum) {
            low += from;
            high += to;
        } else {
            std::tie(low, high) = std::minmax({low * from, low * to, high * from, high * to});
        }
        if (nodes_[operand].isConstant()) {
            folded = op == Op::Sum ? folded + from : folded * from;
        } else {
            kept.push_back(operand);
        }
        checkReach(low); // Each step is then exact.
        checkReach(high);
        checkReach(folded);
    }
    if (folded != neutral) {
        kept.push_back(constant(static_cast<std::int64_t>(folded)));
    }
    return kept.size() == 1 ? kept.front() : plain(op, std::move(kept), low, high);
}

NodeId Graph::extreme(Op op, std::vector<NodeId> operands) {
    // Max is Min in a mirror.
    const auto seen = [&](NodeId id) {
        const Interval range = nodes_[id].range;
        return op == Op::Min ? range : Interval{-range.high, -range.low};
    };
    operands.erase(std::unique(operands.begin(), operands.end()), operands.end());
    const NodeId cap =
        std::ranges::min(operands, {}, [&](NodeId id) { return std::pair(seen(id).high, seen(id).low); });
    std::erase_if(operands, [&](NodeId id) { return id != cap && seen(id).low >= seen(cap).high; });
    Interval range = seen(cap);
    for (const NodeId operand : operands) {
        range.low = std::min(range.low, seen(operand).low);
    }
    if (op != Op::Min) {
        range = Interval{-range.high, -range.low};
    }
    const auto meetsItsNegation = [&](NodeId id) {
        const auto opposite = negations_.find(id);
        return opposite != negations_.end() && std::ranges::binary_search(operands, opposite->second);
    };
    if (range.low == 0 && range.high == 1 && std::ranges::any_of(operands, meetsItsNegation)) {
        return op == Op::Min ? zero : one;
    }
    return operands.size() == 1 ? operands.front() : plain(op, std::move(operands), range.low, range.high);
}

NodeId Graph::quotient(NodeId dividend, NodeId divisor) {
    if (divisor == one) {
        return dividend;
    }
    const Node& top = nodes_[dividend];
    const Interval by = nodes_[divisor].range;
    std::int64_t low = floorDivide(top.range.low, top.range.low < 0 ? by.low : by.high);
    // As in tile // threads, where tile = range(threads, ...).
    if (top.op == Op::Parameter && top.progression && top.progression->first == divisor &&
        nodes_[top.progression->step].range.low > 0) {
        low = std::max<std::int64_t>(low, 1);
    }
    return plain(Op::Quotient, {dividend, divisor}, low,
                 floorDivide(top.range.high, top.range.high < 0 ? by.high : by.low));
}

NodeId Graph::remainder(NodeId dividend, NodeId divisor) {
    const Interval top = nodes_[dividend].range;
    const Interval by = nodes_[divisor].range;
    if (nodes_[dividend].isConstant() && nodes_[divisor].isConstant()) {
        return constant(top.low - floorDivide(top.low, by.low) * by.low);
    }
    if (top.low >= 0 && top.high < by.low) {
        return dividend;
    }
    return plain(Op::Remainder, {dividend, divisor}, 0, top.low >= 0 ? std::min(top.high, by.high - 1) : by.high - 1);
}

NodeId Graph::powerOfTwo(NodeId exponent) {
    const Interval range = nodes_[exponent].range;
    if (range.low < 0 || range.high > 61) {
        throw OutOfReach();
    }
    return plain(Op::PowerOfTwo, {exponent}, std::int64_t{1} << range.low, std::int64_t{1} << range.high);
}

NodeId Graph::bitwise(Op op, NodeId left, NodeId right) {
    const Interval range = nodes_[left].range.joined(nodes_[right].range);
    if (nodes_[left].isConstant() && nodes_[right].isConstant()) {
        return constant(op == Op::BitAnd  ? range.low & range.high
                        : op == Op::BitOr ? range.low | range.high
                                          : range.low ^ range.high);
    }
    const auto span = static_cast<long double>(std::bit_ceil<std::uint64_t>(std::max(-range.low, range.high + 1)));
    return plain(op, {left, right}, range.low < 0 ? -span : 0, span - 1);
}

NodeId Graph::atMost(NodeId left, NodeId right) {
    const Node& small = nodes_[left];
    const Node& large = nodes_[right];
    if (left == right || small.range.high <= large.range.low) {
        return one;
    }
    if (small.range.low > large.range.high) {
        return zero;
    }
    if (left == one && large.isFlag()) {
        return right;
    }
    try { // Against a constant, a multiplication can replace a division.
        if (small.op == Op::Quotient && large.isConstant()) {
            return compare(Op::Less, small.operands[0], product(sum(right, one), small.operands[1]));
        }
        if (large.op == Op::Quotient && small.isConstant()) {
            return atMost(product(left, large.operands[1]), large.operands[0]);
        }
    } catch (const OutOfReach&) {
        return plain(Op::LessEqual, {left, right}, 0, 1);
    }
    return plain(Op::LessEqual, {left, right}, 0, 1);
}

NodeId Graph::equal(NodeId left, NodeId right) {
    if (nodes_[left].isConstant()) {
        std::swap(left, right);
    }
    const Interval a = nodes_[left].range;
    const Interval b = nodes_[right].range;
    if (left == right || a.low > b.high || b.low > a.high) {
        return left == right ? one : zero;
    }
    // At the end of a range, an inequality says the same, and has a trend.
    if (nodes_[right].isConstant() && (b.low == a.low || b.low == a.high)) {
        return b.low == a.low ? atMost(left, right) : atMost(right, left);
    }
    return plain(Op::Equal, {left, right}, 0, 1);
}

NodeId Graph::compare(Op op, NodeId left, NodeId right) {
    if (op == Op::Equal || op == Op::NotEqual) {
        return op == Op::Equal ? equal(left, right) : negation(equal(left, right));
    }
    if (op == Op::LessEqual) {
        return atMost(left, right);
    }
    const Interval a = nodes_[left].range;
    const Interval b = nodes_[right].range;
    if (left == right || a.low >= b.high || a.high < b.low) {
        return a.high < b.low ? one : zero;
    }
    if (nodes_[left].isConstant() || nodes_[right].isConstant()) {
        return nodes_[left].isConstant() ? atMost(constant(a.low + 1), right) : atMost(left, constant(b.low - 1));
    }
    return plain(Op::Less, {left, right}, 0, 1);
}

NodeId Graph::negation(NodeId flag) {
    if (const auto known = negations_.find(flag); known != negations_.end()) {
        return known->second;
    }
    const Node& node = nodes_[flag];
    const std::vector<NodeId>& operands = node.operands;
    NodeId opposite = 0;
    if (node.op == Op::Less || node.op == Op::LessEqual) {
        opposite = compare(node.op == Op::Less ? Op::LessEqual : Op::Less, operands[1], operands[0]);
    } else if (node.op == Op::Equal || node.op == Op::NotEqual) {
        opposite = plain(node.op == Op::Equal ? Op::NotEqual : Op::Equal, operands, 0, 1);
    } else if ((node.op == Op::Min || node.op == Op::Max) &&
               std::ranges::all_of(operands, [this](NodeId id) { return nodes_[id].isFlag(); })) {
        const std::vector<NodeId> negated = listOf(operands, [this](NodeId id) { return negation(id); });
        opposite = combine(node.op == Op::Min ? Op::Max : Op::Min, negated);
    } else {
        opposite = atMost(flag, zero);
    }
    negations_.try_emplace(opposite, flag);
    return negations_[flag] = opposite;
}

NodeId Graph::select(NodeId test, NodeId then, NodeId otherwise) {
    if (test == zero || test == one || then == otherwise) {
        return test == zero ? otherwise : then;
    }
    if (nodes_[then].boxed) {
        return choose(test, then, otherwise);
    }
    if (nodes_[then].isFlag() && nodes_[otherwise].isFlag()) {
        if (then == one || then == test) {
            return either(test, otherwise);
        }
        if (otherwise == zero || otherwise == test) {
            return both(test, then);
        }
        if (then == zero || otherwise == one) {
            return then == zero ? both(negation(test), otherwise) : either(negation(test), then);
        }
    }
    const Interval range = nodes_[then].range.joined(nodes_[otherwise].range);
    return plain(Op::Select, {test, then, otherwise}, range.low, range.high);
}

} // namespace tutti::lanai
