#include "space/lanai/interpreter.h"

#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::lanai {
namespace {

using Kind = Expression::Kind;

[[noreturn]] void unusable(const Object& object, const Expression& name) {
    if (object.type() == Object::Type::Failed) {
        throw object.fault();
    }
    throw Fault{fmt::format("'{}' has no value yet", name.name), name.at};
}

void assign(const Expression& target, Object value, std::vector<Object>& frame) {
    if (target.kind == Kind::Local) {
        frame[target.slot] = std::move(value);
        return;
    }
    if (!value.isSequence() || value.length() != target.operands.size()) {
        throw Fault{fmt::format("expected {} to unpack", counted(target.operands.size(), "value")), target.at};
    }
    for (std::size_t i = 0; i < target.operands.size(); ++i) {
        assign(target.operands[i], value.item(i), frame);
    }
}

} // namespace

void Interpreter::restart() {
    steps_ = 0;
    calls_ = 0;
    depth_ = 0;
}

Object Interpreter::run(const Definition& definition) {
    restart();
    Frame frame(definition.frameSize);
    for (const auto& [local, global] : definition.copiedGlobals) {
        frame[local] = globals_[global];
    }
    Object result = Object::none();
    execute(definition.body, frame, result);
    return result;
}

Object Interpreter::attempt(const Definition& definition) {
    try {
        return run(definition);
    } catch (Fault& fault) {
        if (fault.limit) {
            throw;
        }
        return Object::failed(std::move(fault));
    }
}

bool Interpreter::execute(const Block& block, Frame& frame, Object& result) {
    for (const Statement& statement : block) {
        const std::vector<Expression>& expressions = statement.expressions;
        if (statement.kind == Statement::Kind::Return) {
            result = evaluate(expressions[0], frame);
            return true;
        }
        if (statement.kind == Statement::Kind::Assign) {
            assign(expressions[0], evaluate(expressions[1], frame), frame);
            continue;
        }
        std::size_t branch = 0;
        while (branch < expressions.size() && !evaluate(expressions[branch], frame).truth()) {
            ++branch;
        }
        if (branch < statement.branches.size() && execute(statement.branches[branch], frame, result)) {
            return true;
        }
    }
    return false;
}

inline Object Interpreter::evaluate(const Expression& expression, Frame& frame) {
    if (expression.kind == Kind::Literal) {
        return expression.literal;
    }
    if (expression.kind == Kind::Global || expression.kind == Kind::Local) {
        const Object& object = (expression.kind == Kind::Global ? globals_ : frame)[expression.slot];
        if (!object.isUsable()) {
            unusable(object, expression);
        }
        return object;
    }
    try {
        charge(1);
        return compute(expression, frame);
    } catch (Fault& fault) {
        if (fault.at.line == 0) {
            fault.at = expression.at;
        }
        throw;
    }
}

Object Interpreter::run(const Expression& expression, std::vector<Object> frame) {
    restart();
    return evaluate(expression, frame);
}

Object Interpreter::compute(const Expression& expression, Frame& frame) {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
    case Kind::Unary:
        return applyUnary(expression.operators[0], evaluate(operands[0], frame));
    case Kind::Not:
        return Object::boolean(!evaluate(operands[0], frame).truth());
    case Kind::Binary:
        return binary(expression, frame);
    case Kind::And:
    case Kind::Or:
        for (std::size_t i = 0;; ++i) {
            Object value = evaluate(operands[i], frame);
            if (i + 1 == operands.size() || value.truth() == (expression.kind == Kind::Or)) {
                return value;
            }
        }
    case Kind::Compare:
        return Object::boolean(comparison(expression, frame));
    case Kind::Conditional:
        return evaluate(operands[evaluate(operands[0], frame).truth() ? 1 : 2], frame);
    case Kind::Subscript: {
        const Object sequence = evaluate(operands[0], frame);
        return subscript(sequence, evaluate(operands[1], frame));
    }
    case Kind::List:
    case Kind::Tuple:
        return Object::sequence(expression.kind == Kind::List ? Object::Type::List : Object::Type::Tuple,
                                evaluateAll(operands, frame));
    case Kind::Comprehension: {
        std::vector<Object> items;
        comprehend(expression, 1, frame, items);
        return Object::sequence(Object::Type::List, std::move(items));
    }
    default:
        return call(expression, frame);
    }
}

Object Interpreter::binary(const Expression& expression, Frame& frame) {
    const Object left = evaluate(expression.operands[0], frame);
    const Object right = evaluate(expression.operands[1], frame);
    if (expression.operators[0] == Operator::Divide && left.isIntegral() && right.isIntegral()) {
        integerDivisions_.insert(expression.at);
    }
    Object result = applyBinary(expression.operators[0], left, right);
    if (!result.isNumber()) {
        charge(result.weight());
    }
    return result;
}

bool Interpreter::comparison(const Expression& expression, Frame& frame) {
    Object left = evaluate(expression.operands[0], frame);
    for (std::size_t i = 0; i < expression.operators.size(); ++i) {
        Object right = evaluate(expression.operands[i + 1], frame);
        if (!right.isNumber()) {
            charge(right.weight());
        }
        if (!compare(expression.operators[i], left, right)) {
            return false;
        }
        left = std::move(right);
    }
    return true;
}

std::vector<Object> Interpreter::evaluateAll(const std::vector<Expression>& expressions, Frame& frame) {
    charge(expressions.size());
    return listOf(expressions, [&](const Expression& expression) { return evaluate(expression, frame); });
}

Object Interpreter::call(const Expression& expression, Frame& frame) {
    std::vector<Object> arguments = evaluateAll(expression.operands, frame);
    if (expression.builtin == nullptr) {
        return callHelper(module_.definitions[expression.slot], std::move(arguments));
    }
    if (arguments.size() == 1 && arguments[0].isSequence() && expression.builtin->name != "len") {
        charge(std::min(arguments[0].length(), maxListLength));
    }
    return expression.builtin->call(arguments);
}

Object Interpreter::callHelper(const Definition& helper, Frame arguments) {
    // A fault abandons the whole evaluation, and run() starts the counts afresh, so they need no unwinding.
    ++calls_;
    depth_ += helper.depth;
    if (calls_ > maxCallDepth || depth_ > maxEvaluationDepth) {
        throw Fault{.cause = fmt::format("the recursion in {}() is too deep: calls may nest at most {} deep",
                                         helper.name, std::min(calls_ - 1, maxCallDepth)),
                    .limit = true};
    }
    charge(helper.frameSize);
    arguments.resize(helper.frameSize);
    for (std::size_t i = 0; i < helper.arguments.size(); ++i) {
        if (arguments[i].type() == Object::Type::Unset) {
            arguments[i] = evaluate(*helper.arguments[i].fallback, arguments);
        }
    }
    Object result = Object::none();
    execute(helper.body, arguments, result);
    --calls_;
    depth_ -= helper.depth;
    return result;
}

void Interpreter::comprehend(const Expression& comprehension, std::size_t clause, Frame& frame,
                             std::vector<Object>& items) {
    if (clause == comprehension.operands.size()) {
        items.push_back(evaluate(comprehension.operands[0], frame));
        checkListLength(items.size());
        return;
    }
    const Expression& current = comprehension.operands[clause];
    if (current.kind != Kind::For) {
        if (evaluate(current, frame).truth()) {
            comprehend(comprehension, clause + 1, frame, items);
        }
        return;
    }
    const Object sequence = evaluate(current.operands[1], frame);
    charge(sequence.length());
    for (std::size_t i = 0; i < sequence.length(); ++i) {
        assign(current.operands[0], sequence.item(i), frame);
        comprehend(comprehension, clause + 1, frame, items);
    }
}

void Interpreter::charge(std::size_t steps) {
    steps_ += steps;
    if (steps_ > maxStepsPerValue) {
        throw Fault{.cause = "computing this takes more than the limit of " + counted(maxStepsPerValue, "step"),
                    .limit = true};
    }
}

} // namespace tutti::lanai
