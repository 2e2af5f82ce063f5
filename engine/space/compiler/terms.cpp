#include "space/compiler/terms.h"

#include <algorithm>

namespace tutti::lanai {
namespace {

using Arguments = std::span<const Object>;

template <typename Function>
Node applying(Function function) {
    return {.op = Op::Apply, .function = [function](Arguments arguments, Evaluator&) { return function(arguments); }};
}

} // namespace

Term Terms::constant(const Object& value) {
    return unboxedIfConstant({graph_.object(value), value.isUsable() ? Graph::zero : Graph::one});
}

Term Terms::unboxedIfConstant(Term term) {
    const Node& node = graph_[term.value];
    if (node.boxed && node.isConstant() && !node.operands.empty()) {
        return {node.operands[0], term.failure, node.object.type() == Object::Type::Bool};
    }
    return term;
}

NodeId Terms::boxed(const Term& term) {
    return isPlain(term) ? graph_.box(term.value, term.boolean) : term.value;
}

Term Terms::alsoFailing(Term term, NodeId failure) {
    term.failure = graph_.either(term.failure, failure);
    return term;
}

Term Terms::apply(Node node, const std::vector<Term>& operands) {
    Term result;
    for (const Term& operand : operands) {
        node.operands.push_back(boxed(operand));
        result = alsoFailing(result, operand.failure);
    }
    const bool cannotFail = node.progression.has_value(); // Or nothing but its progression would be computed.
    result.value = graph_.call(std::move(node));
    return unboxedIfConstant(cannotFail ? result : alsoFailing(result, graph_.isFailed(result.value)));
}

Term Terms::select(const Term& test, const Term& then, const Term& otherwise) {
    const NodeId flag = graph_.truth(test.value);
    if (flag == Graph::zero || flag == Graph::one) {
        return alsoFailing(flag == Graph::one ? then : otherwise, test.failure);
    }
    const NodeId failure = graph_.either(test.failure, graph_.select(flag, then.failure, otherwise.failure));
    if (isPlain(then) && isPlain(otherwise) && then.boolean == otherwise.boolean) {
        return {graph_.select(flag, then.value, otherwise.value), failure, then.boolean};
    }
    return {graph_.select(flag, boxed(then), boxed(otherwise)), failure};
}

Term Terms::unary(Operator operation, const Term& operand) {
    if (isPlain(operand)) {
        const Term start = constant(Object::integer(operation == Operator::Invert ? -1 : 0));
        return binary(operation == Operator::Add ? Operator::Add : Operator::Subtract, start, operand);
    }
    return apply(applying([operation](Arguments a) { return applyUnary(operation, a[0]); }), {operand});
}

std::optional<Term> Terms::divide(Operator operation, NodeId left, NodeId right) {
    if (graph_[right].range.low < 0) {
        return std::nullopt;
    }
    const NodeId divisor = graph_.combine(Op::Max, {right, Graph::one});
    return Term{operation == Operator::Modulo ? graph_.remainder(left, divisor) : graph_.quotient(left, divisor),
                graph_.compare(Op::Equal, right, Graph::zero)};
}

std::optional<Term> Terms::arithmetic(Operator operation, const Term& left, const Term& right) {
    const NodeId a = left.value;
    const NodeId b = right.value;
    const auto bitwise = [&](Op op) { return Term{graph_.bitwise(op, a, b), {}, left.boolean && right.boolean}; };
    switch (operation) {
    case Operator::Add:
        return Term{graph_.sum(a, b)};
    case Operator::Subtract:
        return Term{graph_.difference(a, b)};
    case Operator::Multiply:
        return Term{graph_.product(a, b)};
    case Operator::FloorDivide:
    case Operator::Modulo:
        return divide(operation, a, b);
    case Operator::ShiftLeft:
        return Term{graph_.product(a, graph_.powerOfTwo(b))};
    case Operator::ShiftRight:
        return Term{graph_.quotient(a, graph_.powerOfTwo(b))};
    case Operator::BitAnd:
        return bitwise(Op::BitAnd);
    case Operator::BitOr:
        return bitwise(Op::BitOr);
    case Operator::BitXor:
        return bitwise(Op::BitXor);
    case Operator::Power:
        if (const std::int64_t exponent = graph_[b].range.low;
            graph_[b].isConstant() && exponent >= 0 && exponent <= 8) {
            return Term{graph_.combine(Op::Product, std::vector(exponent, a))};
        }
        return a == graph_.constant(2) ? std::optional(Term{graph_.powerOfTwo(b)}) : std::nullopt;
    default:
        return std::nullopt;
    }
}

Term Terms::binary(Operator operation, const Term& left, const Term& right) {
    const bool integers = isPlain(left) && isPlain(right);
    std::optional<Term> result;
    try {
        result = integers ? arithmetic(operation, left, right) : std::nullopt;
    } catch (const OutOfReach&) {
        result.reset();
    }
    if (result) {
        return alsoFailing(*result, graph_.either(left.failure, right.failure));
    }
    Node node = applying([operation](Arguments a) { return applyBinary(operation, a[0], a[1]); });
    const auto& first = graph_[left.value].items;
    const auto& second = graph_[right.value].items;
    if (operation == Operator::Add && first && second && first->boolean == second->boolean) {
        node.items = {first->range.joined(second->range), first->boolean};
    }
    const Term term = apply(std::move(node), {left, right});
    if (integers && operation == Operator::Divide) {
        ratios_[term.value] = {left.value, right.value};
    }
    return term;
}

Term Terms::compare(Operator operation, const Term& left, const Term& right) {
    if (operation == Operator::NotIn || operation == Operator::NotEqual) {
        return negation(compare(operation == Operator::NotIn ? Operator::In : Operator::Equal, left, right));
    }
    const NodeId failure = graph_.either(left.failure, right.failure);
    if (isPlain(left) && isPlain(right) && operation != Operator::In) {
        const bool turned = operation == Operator::Greater || operation == Operator::GreaterEqual;
        const Op op = operation == Operator::Equal                                    ? Op::Equal
                      : operation == Operator::Less || operation == Operator::Greater ? Op::Less
                                                                                      : Op::LessEqual;
        return {graph_.compare(op, (turned ? right : left).value, (turned ? left : right).value), failure, true};
    }
    const Node& list = graph_[right.value];
    if (operation == Operator::In && isPlain(left) && list.isConstant() && list.items && list.object.length() <= 16) {
        NodeId found = Graph::zero;
        for (const Object& item : list.object.items()) {
            found = graph_.either(found, graph_.compare(Op::Equal, left.value, graph_.constant(item.asInteger())));
        }
        return {found, failure, true};
    }
    Term result = truth(
        apply(applying([operation](Arguments a) { return Object::boolean(lanai::compare(operation, a[0], a[1])); }),
              {left, right}));
    if (operation == Operator::Equal) { // Any two values can be tested for that.
        result.failure = failure;
    }
    return result;
}

Term Terms::subscript(const Term& sequence, const Term& index) {
    const Term item = apply(applying([](Arguments a) { return lanai::subscript(a[0], a[1]); }), {sequence, index});
    const auto& items = graph_[sequence.value].items;
    return items && !isPlain(item) ? Term{graph_.unbox(item.value, items->range), item.failure, items->boolean} : item;
}

Term Terms::sequence(Object::Type type, const std::vector<Term>& items) {
    Node node = applying([type](Arguments a) { return Object::sequence(type, {a.begin(), a.end()}); });
    if (std::ranges::all_of(items,
                            [&](const Term& item) { return isPlain(item) && item.boolean == items[0].boolean; })) {
        for (const Term& item : items) {
            const Interval own = graph_[item.value].range;
            node.items = {node.items ? node.items->range.joined(own) : own, item.boolean};
        }
    }
    return apply(std::move(node), items);
}

std::optional<Term> Terms::range(const Builtin& function, std::vector<Term> arguments) {
    if (arguments.size() == 1) {
        arguments.insert(arguments.begin(), Term());
    }
    arguments.resize(3, Term{Graph::one});
    const NodeId start = arguments[0].value;
    const NodeId stop = arguments[1].value;
    const Interval steps = graph_[arguments[2].value].range;
    if (steps.low < 0 && steps.high >= 0) {
        return std::nullopt;
    }
    const bool rising = steps.low >= 0;
    const NodeId step = rising ? graph_.combine(Op::Max, {arguments[2].value, Graph::one}) : arguments[2].value;
    const NodeId stride = rising ? step : graph_.difference(Graph::zero, step);
    const NodeId distance = rising ? graph_.difference(stop, start) : graph_.difference(start, stop);
    const NodeId length = graph_.sum(graph_.quotient(graph_.difference(distance, Graph::one), stride), Graph::one);
    const std::int64_t low = rising ? graph_[start].range.low : graph_[stop].range.low + 1;
    const std::int64_t high = rising ? graph_[stop].range.high - 1 : graph_[start].range.high;

    Node node = applying(function.call);
    node.items = Items{{low, std::max(low, high)}};
    node.progression = {start, step, graph_.combine(Op::Max, {length, Graph::zero})};
    return alsoFailing(apply(std::move(node), arguments), graph_.compare(Op::Equal, arguments[2].value, Graph::zero));
}

/// math.ceil(a / b) and its kind, where a float is exact enough for them to be integer arithmetic.
std::optional<Term> Terms::roundedRatio(std::string_view name, const Term& ratio) {
    constexpr std::int64_t exact = std::int64_t{1} << 52;
    const auto known = ratios_.find(ratio.value);
    if (known == ratios_.end() || (name != "math.ceil" && name != "math.floor" && name != "int")) {
        return std::nullopt;
    }
    const auto [top, bottom] = known->second;
    const Interval both = graph_[top].range.joined(graph_[bottom].range);
    if (both.low < 0 || both.high > exact || graph_[bottom].range.low == 0) {
        return std::nullopt;
    }
    const NodeId dividend = name == "math.ceil" ? graph_.sum(top, graph_.difference(bottom, Graph::one)) : top;
    return Term{graph_.quotient(dividend, bottom), ratio.failure};
}

std::optional<Term> Terms::plainBuiltin(std::string_view name, const std::vector<Term>& arguments) {
    std::vector<NodeId> values;
    NodeId failure = Graph::zero;
    for (const Term& argument : arguments) {
        values.push_back(argument.value);
        failure = graph_.either(failure, argument.failure);
    }
    if ((name == "min" || name == "max") && values.size() > 1 && std::ranges::none_of(arguments, &Term::boolean)) {
        return Term{graph_.combine(name == "min" ? Op::Min : Op::Max, values), failure};
    }
    if (name == "abs") {
        return Term{graph_.combine(Op::Max, {values[0], graph_.difference(Graph::zero, values[0]), Graph::zero}),
                    failure};
    }
    if (name == "int" || name == "math.ceil" || name == "math.floor") {
        return Term{values[0], failure};
    }
    return name == "pow" ? std::optional(binary(Operator::Power, arguments[0], arguments[1])) : std::nullopt;
}

Term Terms::builtin(const Builtin& function, const std::vector<Term>& arguments) {
    const std::string_view name = function.name;
    if (name == "bool") {
        return truth(arguments[0]);
    }
    std::optional<Term> result;
    try {
        if (std::ranges::all_of(arguments, [this](const Term& argument) { return isPlain(argument); })) {
            result = name == "range" ? range(function, arguments) : plainBuiltin(name, arguments);
        } else {
            result = roundedRatio(name, arguments[0]);
        }
    } catch (const OutOfReach&) {
        result.reset();
    }
    if (result) {
        return *result;
    }
    Node node = applying(function.call);
    if ((name == "list" || name == "tuple" || name == "sorted") && !arguments.empty()) {
        const Node& source = graph_[arguments[0].value];
        node.items = source.items;
        if (name != "sorted" && source.progression &&
            graph_[source.progression->length].range.high <= static_cast<std::int64_t>(maxListLength)) {
            node.progression = source.progression;
        }
    }
    return apply(std::move(node), arguments);
}

} // namespace tutti::lanai
