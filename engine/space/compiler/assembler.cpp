#include "space/compiler/assembler.h"

#include "core/lists.h"

#include <algorithm>
#include <bit>

namespace tutti::lanai {
namespace {

Code codeOf(Op op) {
    static const std::map<Op, Code> codes{
        {Op::Sum, Code::Add},       {Op::Product, Code::Multiply},  {Op::Min, Code::Min},
        {Op::Max, Code::Max},       {Op::BitAnd, Code::BitAnd},     {Op::BitOr, Code::BitOr},
        {Op::BitXor, Code::BitXor}, {Op::Less, Code::Less},         {Op::LessEqual, Code::LessEqual},
        {Op::Equal, Code::Equal},   {Op::NotEqual, Code::NotEqual}, {Op::Select, Code::Select}};
    const auto found = codes.find(op);
    return found != codes.end() ? found->second : Code::Boxed;
}

std::vector<Register> readAtStart(const Loop& loop) {
    std::vector<Register> read = loop.multiples;
    append(read, {loop.failure, loop.list.value_or(0), loop.first, loop.step, loop.length});
    for (const auto& equation : {loop.root, loop.congruence}) {
        if (equation) {
            append(read, {equation->slope, equation->offset, equation->modulus});
        }
    }
    return read;
}

} // namespace

Assembler::Assembler(const Graph& graph, Nest& nest) : graph_(graph), nest_(nest) {
    constant(0); // So a register that is left unset reads nothing from any loop.
}

Register Assembler::add(Definition definition) {
    const Register result = definitions_.size();
    for (const Register operand : definition.operands) {
        definition.loop = std::max(definition.loop, definitions_[operand].loop);
    }
    if (definition.instruction) {
        definition.instruction->result = result;
    }
    definitions_.push_back(std::move(definition));
    nest_.integers.emplace_back();
    nest_.objects.emplace_back();
    return result;
}

Register Assembler::constant(std::int64_t value) {
    const auto [entry, isNew] = constants_.try_emplace(value, definitions_.size());
    if (isNew) {
        add({});
        nest_.integers.back() = value;
    }
    return entry->second;
}

Register Assembler::declare(NodeId parameter, std::optional<Register> list) {
    const bool boxed = graph_[parameter].boxed;
    return registers_[parameter] = add(
               {.operands = boxed ? std::vector{*list} : std::vector<Register>(), .loop = current(), .boxed = boxed});
}

Register Assembler::operation(Code code, const std::vector<Register>& operands) {
    const auto [entry, isNew] = shared_.try_emplace({code, operands}, definitions_.size());
    return isNew ? add({Instruction{code, 0, operands[0], operands[1], operands.back()}, operands}) : entry->second;
}

/// Outer operands first, so that their part is computed outside, and inner loops need only that one value of them.
Register Assembler::chain(Code code, const Node& node) {
    std::vector<Register> operands = listOf(node.operands, [this](NodeId id) { return registerOf(id); });
    const auto loopOf = [this](Register value) { return definitions_[value].loop; };
    std::ranges::stable_sort(operands, {}, loopOf);
    // A constant joins as late as it can for free, so that chains with different constants share their starts.
    if (loopOf(operands.front()) == outside) {
        std::rotate(operands.begin(), operands.begin() + 1,
                    std::ranges::find(operands, loopOf(operands.back()), loopOf));
    }
    Register result = operands.front();
    for (const Register operand : std::span(operands).subspan(1)) {
        result = operation(code, {std::min(result, operand), std::max(result, operand)});
    }
    return result;
}

Register Assembler::division(const Node& node) {
    const bool quotient = node.op == Op::Quotient;
    const Register dividend = registerOf(node.operands[0]);
    const Node& divisor = graph_[node.operands[1]];
    if (const std::uint64_t by = divisor.range.low; divisor.isConstant() && std::has_single_bit(by)) {
        return quotient ? operation(Code::ShiftRight, {dividend, constant(std::countr_zero(by))})
                        : operation(Code::BitAnd, {dividend, constant(divisor.range.low - 1)});
    }
    const Interval both = graph_[node.operands[0]].range.joined(divisor.range);
    const bool narrow = both.low >= 0 && both.high <= UINT32_MAX; // Several times faster on older processors.
    const Code code = narrow     ? (quotient ? Code::Divide32 : Code::Remainder32)
                      : quotient ? Code::Divide
                                 : Code::Remainder;
    return operation(code, {dividend, registerOf(node.operands[1])});
}

Register Assembler::translate(const Node& node) {
    if (node.isConstant() && !node.boxed) {
        return constant(node.range.low);
    }
    if (node.isConstant()) {
        const Register result = add({.boxed = true});
        nest_.objects[result] = node.object;
        return result;
    }
    if (node.op == Op::Quotient || node.op == Op::Remainder) {
        return division(node);
    }
    if (node.op == Op::PowerOfTwo) {
        return operation(Code::ShiftLeft, {constant(1), registerOf(node.operands[0])});
    }
    const Code code = codeOf(node.op);
    if (code <= Code::Max) {
        return chain(code, node);
    }
    const std::vector<Register> operands = listOf(node.operands, [this](NodeId id) { return registerOf(id); });
    if (code != Code::Boxed) {
        return operation(code, operands);
    }
    nest_.boxed.push_back({&node, operands});
    return add({Instruction{.code = code, .third = static_cast<Register>(nest_.boxed.size() - 1)}, operands, outside,
                node.boxed});
}

Register Assembler::registerOf(NodeId id) {
    const auto known = registers_.find(id);
    return known != registers_.end() ? known->second : registers_[id] = translate(graph_[id]);
}

void Assembler::schedule(Register value, Instructions& block) {
    const Definition& definition = definitions_[value];
    if (!definition.instruction) {
        return;
    }
    // Bisection tries other values than the body does, so each block computes its own.
    Loop& loop = nest_.loops[definition.loop];
    const int which = &block == &loop.tooLow ? 1 : &block == &loop.tooHigh ? 2 : 0;
    if (scheduled_.insert({definition.loop, which, value}).second) {
        Instructions& own = which == 0 ? loop.body : block;
        for (const Register operand : definition.operands) {
            schedule(operand, own);
        }
        own.push_back(*definition.instruction);
    }
}

Register Assembler::provide(NodeId node) {
    const Register value = registerOf(node);
    Instructions none;
    schedule(value, none);
    return value;
}

void Assembler::addFilter(NodeId filter, Instructions& block) {
    const Node& node = graph_[filter];
    Instruction test{Code::LeaveIfNotEqual};
    if (const Code code = codeOf(node.op); code >= Code::Less && code <= Code::NotEqual) {
        const int offset = static_cast<int>(Code::LeaveIfLess) - static_cast<int>(Code::Less);
        test = {static_cast<Code>(static_cast<int>(code) + offset), 0, registerOf(node.operands[0]),
                registerOf(node.operands[1])};
    } else {
        test.left = registerOf(filter);
    }
    schedule(test.left, block);
    schedule(test.right, block);
    block.push_back(test);
}

std::size_t Assembler::costOf(NodeId node) {
    std::size_t cost = 0;
    std::set<Register> seen;
    for (std::vector<Register> pending{registerOf(node)}; !pending.empty();) {
        const Register value = pending.back();
        const Definition& definition = definitions_[value];
        pending.pop_back();
        if (definition.instruction && definition.loop == current() && seen.insert(value).second) {
            cost += definition.instruction->code == Code::Boxed ? 20 : 1;
            append(pending, definition.operands);
        }
    }
    return cost;
}

/// Keys are integers, so a boxed value is represented by the integers that it was made from.
void Assembler::addToKey(Register value, std::set<Register>& key, std::set<Register>& seen) const {
    const Definition& definition = definitions_[value];
    if (definition.loop == outside || !seen.insert(value).second) {
        return;
    }
    if (!definition.boxed || !definition.instruction) {
        key.insert(value);
    }
    for (const Register operand : definition.boxed ? definition.operands : std::vector<Register>()) {
        addToKey(operand, key, seen);
    }
}

void Assembler::findContexts() {
    std::set<Register> live{nest_.failure};
    for (int index = current(); index >= 0; --index) {
        Loop& loop = nest_.loops[index];
        const auto isOurs = [&](Register value) { return definitions_[value].loop == index; };
        loop.isolated = std::ranges::none_of(live, isOurs);
        for (const Instructions* block : {&loop.tooLow, &loop.tooHigh, &loop.body}) {
            for (const Instruction& instruction : *block) {
                const bool leaves = instruction.result == 0;
                const std::vector<Register> read = leaves ? std::vector{instruction.left, instruction.right}
                                                          : definitions_[instruction.result].operands;
                live.insert(read.begin(), read.end());
            }
        }
        std::ranges::copy(readAtStart(loop), std::inserter(live, live.end()));
        std::erase_if(live, isOurs);

        std::set<Register> key;
        std::set<Register> seen;
        for (const Register value : live) {
            addToKey(value, key, seen);
        }
        loop.context.assign(key.begin(), key.end());
        loop.contextRepeats = std::ranges::any_of(std::span(nest_.loops).first(index),
                                                  [&](const Loop& outer) { return !key.contains(outer.value); });
    }
}

} // namespace tutti::lanai
