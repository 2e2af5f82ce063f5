// The graph's boxed nodes, and the ways between them and plain ones.
#include "core/lists.h"
#include "space/compiler/graph.h"

#include <algorithm>

namespace tutti::lanai {
namespace {

bool withinReach(const Object& value) {
    return value.isIntegral() && value.asInteger() >= -Interval::reach / 2 && value.asInteger() <= Interval::reach / 2;
}

std::optional<Items> itemsOf(const Object& sequence) {
    const std::size_t length = sequence.length();
    // The ends of a range speak for all of it.
    const std::size_t stride = sequence.type() == Object::Type::Range ? std::max<std::size_t>(length, 2) - 1 : 1;
    std::optional<Items> items;
    for (std::size_t i = 0; i < length; i += stride) {
        const Object item = sequence.item(i);
        if (!withinReach(item) || item.type() != sequence.item(0).type()) {
            return std::nullopt;
        }
        const Interval own{item.asInteger(), item.asInteger()};
        items = {items ? items->range.joined(own) : own, item.type() == Object::Type::Bool};
    }
    return length == 0 ? Items() : items;
}

/// The gap between neighbours in a sequence of integers, or 0 if it varies.
std::int64_t stepOf(const Object& sequence) {
    const auto gap = [&](std::size_t i) { return sequence.item(i).asInteger() - sequence.item(i - 1).asInteger(); };
    for (std::size_t i = 2; i < sequence.length() && sequence.type() != Object::Type::Range; ++i) {
        if (gap(i) != gap(1)) {
            return 0;
        }
    }
    return sequence.length() < 2 ? 1 : gap(1);
}

} // namespace

Object Node::call(std::span<const Object> arguments, Evaluator& evaluator) const {
    if (op == Op::Interpret) {
        return function(arguments, evaluator);
    }
    if (const auto failed = std::ranges::find_if_not(arguments, &Object::isUsable); failed != arguments.end()) {
        return *failed;
    }
    try {
        return function(arguments, evaluator);
    } catch (Fault& fault) { // Even at a limit, since this may be a branch that is not taken.
        return Object::failed(std::move(fault));
    }
}

NodeId Graph::object(const Object& value) {
    if (withinReach(value)) {
        return box(constant(value.asInteger()), value.type() == Object::Type::Bool);
    }
    Node node{.boxed = true, .object = value, .items = value.isSequence() ? itemsOf(value) : std::nullopt};
    if (const std::int64_t step = node.items && !node.items->boolean ? stepOf(value) : 0; step != 0) {
        node.progression = {constant(value.length() == 0 ? 0 : value.item(0).asInteger()), constant(step),
                            constant(std::min<std::size_t>(value.length(), Interval::reach))};
    }
    return add(std::move(node));
}

NodeId Graph::box(NodeId plain, bool boolean) {
    const Op op = boolean ? Op::BoxBoolean : Op::BoxInteger;
    const auto [entry, isNew] = shared_.try_emplace({op, {plain}}, nodes_.size());
    if (!isNew) {
        return entry->second;
    }
    Node node{.op = op, .operands = {plain}, .boxed = true};
    if (const Interval range = nodes_[plain].range; nodes_[plain].isConstant()) {
        node.op = Op::Constant;
        node.object = boolean ? Object::boolean(range.low != 0) : Object::integer(range.low);
    }
    return add(std::move(node));
}

NodeId Graph::call(Node node) {
    node.boxed = true;
    if (!std::ranges::all_of(node.operands, [this](NodeId id) { return nodes_[id].isConstant(); })) {
        return add(std::move(node));
    }
    const std::vector<Object> arguments = listOf(node.operands, [this](NodeId id) { return nodes_[id].object; });
    return object(node.call(arguments, evaluator_));
}

NodeId Graph::choose(NodeId test, NodeId then, NodeId otherwise) {
    const Node& a = nodes_[then];
    const Node& b = nodes_[otherwise];
    Node node{.op = Op::Choose, .operands = {test, then, otherwise}, .boxed = true};
    if (a.items && b.items && a.items->boolean == b.items->boolean) {
        node.items = {a.items->range.joined(b.items->range), a.items->boolean};
    }
    if (node.items && a.progression && b.progression) {
        node.progression = {select(test, a.progression->first, b.progression->first),
                            select(test, a.progression->step, b.progression->step),
                            select(test, a.progression->length, b.progression->length)};
    }
    return add(std::move(node));
}

NodeId Graph::truth(NodeId id) {
    if (const auto known = truths_.find(id); known != truths_.end()) {
        return known->second;
    }
    const Node& node = nodes_[id];
    NodeId flag = id;
    if (node.op == Op::Select || node.op == Op::Choose) {
        flag = select(node.operands[0], truth(node.operands[1]), truth(node.operands[2]));
    } else if (!node.boxed) {
        flag = node.isFlag() ? id : compare(Op::NotEqual, id, zero);
    } else if (node.isConstant()) {
        flag = node.object.truth() ? one : zero;
    } else if (node.op == Op::BoxInteger || node.op == Op::BoxBoolean) {
        flag = truth(node.operands[0]);
    } else {
        flag = plain(Op::Truth, {id}, 0, 1);
    }
    return truths_[id] = flag;
}

NodeId Graph::isFailed(NodeId boxed) {
    if (nodes_[boxed].isConstant()) {
        return nodes_[boxed].object.isUsable() ? zero : one;
    }
    return plain(Op::IsFailed, {boxed}, 0, 1);
}

NodeId Graph::unbox(NodeId boxed, Interval range) {
    const Node& node = nodes_[boxed];
    if (node.isConstant()) {
        return constant(node.object.isIntegral() ? node.object.asInteger() : range.low);
    }
    return plain(Op::Unbox, {boxed, constant(range.low)}, range.low, range.high);
}

} // namespace tutti::lanai
