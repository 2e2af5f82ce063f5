#include "space/compiler/model.h"

#include "core/lists.h"

#include <algorithm>

namespace tutti::lanai {
namespace {

using Kind = Expression::Kind;
using Arguments = std::span<const Object>;
using Frame = std::vector<std::optional<Term>>;

/// A definition that is too large or too deep to inline.
struct Unwieldy {};

constexpr std::size_t mostExpressions = 20'000;
constexpr int mostDepth = 400;

/// The statements that follow an `if`, innermost block first.
struct Rest {
    std::span<const Statement> statements;
    const Rest* outer = nullptr;
};

void findNames(const Expression& expression, std::set<std::size_t>& locals, std::set<std::size_t>& globals,
               bool& callsHelper) {
    if (expression.kind == Kind::Local) {
        locals.insert(expression.slot);
    } else if (expression.kind == Kind::Global) {
        globals.insert(expression.slot);
    } else if (expression.kind == Kind::Call && expression.builtin == nullptr) {
        callsHelper = true;
    }
    for (const Expression& operand : expression.operands) {
        findNames(operand, locals, globals, callsHelper);
    }
}

class Lowering {
public:
    Lowering(const Program& program, Model& model)
        : program_(program), model_(model), graph_(model.graph), terms_(graph_) {}

    void run() {
        model_.parameters.resize(program_.parameters().size());
        for (const Step& step : program_.steps()) {
            const Term term = step.fixedValues.isUsable() ? terms_.constant(step.fixedValues) : define(step);
            if (step.role == Role::Parameter) {
                declare(step, term);
            } else if (step.role == Role::Condition) {
                model_.conditions[step.slot] = {graph_.both(graph_.truth(term.value), graph_.negation(term.failure)),
                                                term.failure, true};
            } else {
                globals_[step.slot] = term;
                model_.failure = graph_.either(model_.failure, term.failure);
                if (graph_[term.value].items && !holdsTuple(step)) {
                    model_.derivedLists.insert(step.slot);
                }
            }
        }
        const std::set<Position>& met = graph_.evaluator().interpreter.integerDivisions();
        model_.integerDivisions.insert(met.begin(), met.end());
    }

private:
    bool holdsTuple(const Step& step) const {
        const Expression* value = &program_.definition(step.slot).body[0].expressions[0];
        if (value->kind == Kind::Conditional) {
            value = &value->operands[1];
        }
        return value->kind != Kind::Binary && value->kind != Kind::List && value->name != "range" &&
               value->name != "sorted";
    }

    void declare(const Step& step, Term values) {
        if (terms_.isPlain(values)) {
            values = terms_.sequence(Object::Type::List, {values});
        }
        if (!graph_[values.value].items && !step.fixedValues.isUsable()) {
            const auto check = [&program = program_, slot = step.slot](Arguments a, Evaluator&) {
                return parameterValues(program.definition(slot), a[0]);
            };
            values = terms_.apply({.op = Op::Apply, .function = check}, {values});
        }
        const Node& list = graph_[values.value];
        const std::size_t index = std::ranges::find(program_.parameters(), step.slot) - program_.parameters().begin();
        Model::Parameter& parameter = model_.parameters[index];
        parameter.values = values;
        Term term;
        if (list.isConstant() && values.failure == Graph::zero && list.object.length() == 1) {
            parameter.fixed = list.object.item(0);
            term = terms_.constant(*parameter.fixed);
        } else {
            term.value =
                graph_.parameter(index, list.items ? std::optional(list.items->range) : std::nullopt, list.progression);
            term.boolean = list.items && list.items->boolean;
        }
        parameter.node = term.value;
        globals_[step.slot] = term;
        if (step.pin.isUsable()) {
            model_.pins.push_back(terms_.compare(Operator::NotIn, term, terms_.constant(step.pin)).value);
        }
    }

    Term define(const Step& step) {
        const Definition& definition = program_.definition(step.slot);
        step_ = &step;
        expressions_ = 0;
        depth_ = 0;
        inlining_.clear();
        try {
            Frame frame(definition.frameSize);
            for (const auto& [local, slot] : definition.copiedGlobals) {
                frame[local] = global(slot);
            }
            return execute({definition.body}, std::move(frame));
        } catch (const Unwieldy&) {
            return interpreted(step);
        }
    }

    /// Boxed, and Failed where it fails, as the interpreter takes it.
    NodeId forInterpreter(const Term& term) {
        return graph_.select(term.failure, graph_.object(Object::failed({})), terms_.boxed(term));
    }

    Term interpreted(const Step& step) {
        Node node{.op = Op::Interpret};
        for (const std::size_t input : step.inputs) {
            node.operands.push_back(forInterpreter(global(input)));
        }
        node.function = [&program = program_, step](Arguments arguments, Evaluator& evaluator) {
            const Object* argument = arguments.data();
            for (const std::size_t input : step.inputs) {
                evaluator.globals[input] = *argument++;
            }
            return evaluator.interpreter.attempt(program.definition(step.slot));
        };
        const NodeId value = graph_.call(std::move(node));
        return graph_[value].isConstant() ? terms_.constant(graph_[value].object) : Term{value, graph_.isFailed(value)};
    }

    Term global(std::size_t slot) {
        const auto known = globals_.find(slot);
        return known != globals_.end() ? known->second : globals_[slot] = terms_.constant(program_.constants()[slot]);
    }

    /// Follows each branch to the function's end, and selects among what they return.
    Term execute(Rest rest, Frame frame) {
        const Deeper deeper(*this);
        NodeId failure = Graph::zero;
        while (!rest.statements.empty() || rest.outer != nullptr) {
            if (rest.statements.empty()) {
                rest = *rest.outer;
                continue;
            }
            const Statement& statement = rest.statements.front();
            rest.statements = rest.statements.subspan(1);
            if (statement.kind != Statement::Kind::Assign) {
                const bool returns = statement.kind == Statement::Kind::Return;
                return terms_.alsoFailing(
                    returns ? lower(statement.expressions[0], frame) : branch(statement, 0, rest, frame), failure);
            }
            const Term value = lower(statement.expressions[1], frame);
            failure = graph_.either(failure, value.failure);
            const Expression& target = statement.expressions[0];
            if (target.kind != Kind::Local) {
                throw Unwieldy();
            }
            frame[target.slot] = value;
        }
        return terms_.alsoFailing(terms_.constant(Object::none()), failure);
    }

    Term branch(const Statement& statement, std::size_t index, const Rest& rest, Frame& frame) {
        const Deeper deeper(*this);
        if (index == statement.branches.size()) {
            return execute(rest, frame);
        }
        const auto taken = [&] { return execute({statement.branches[index], &rest}, frame); };
        if (index == statement.expressions.size()) {
            return taken();
        }
        return either(lower(statement.expressions[index], frame), taken,
                      [&] { return branch(statement, index + 1, rest, frame); });
    }

    /// A branch that a constant test rules out is not looked at.
    template <typename Then, typename Otherwise>
    Term either(const Term& test, Then then, Otherwise otherwise) {
        const NodeId flag = graph_.truth(test.value);
        const Term taken = flag == Graph::zero ? Term() : then();
        return terms_.select(test, taken, flag == Graph::one ? Term() : otherwise());
    }

    std::vector<Term> lowerAll(const std::vector<Expression>& expressions, Frame& frame) {
        return listOf(expressions, [&](const Expression& expression) { return lower(expression, frame); });
    }

    Term lower(const Expression& expression, Frame& frame) {
        const Deeper deeper(*this);
        const auto operand = [&](std::size_t index) { return lower(expression.operands[index], frame); };
        switch (expression.kind) {
        case Kind::Literal:
            return terms_.constant(expression.literal);
        case Kind::Global:
            return global(expression.slot);
        case Kind::Local:
            return frame[expression.slot] ? *frame[expression.slot] : terms_.constant(Object::failed({}));
        case Kind::Unary:
            return terms_.unary(expression.operators[0], operand(0));
        case Kind::Not:
            return terms_.negation(operand(0));
        case Kind::Binary:
            return binary(expression, lowerAll(expression.operands, frame));
        case Kind::And:
        case Kind::Or:
            return logical(expression, 0, frame);
        case Kind::Compare:
            return comparison(expression, 0, operand(0), frame);
        case Kind::Conditional:
            return either(
                operand(0), [&] { return operand(1); }, [&] { return operand(2); });
        case Kind::Subscript: {
            const std::vector<Term> both = lowerAll(expression.operands, frame);
            return terms_.subscript(both[0], both[1]);
        }
        case Kind::List:
        case Kind::Tuple:
            return terms_.sequence(expression.kind == Kind::List ? Object::Type::List : Object::Type::Tuple,
                                   lowerAll(expression.operands, frame));
        case Kind::Comprehension:
            return comprehension(expression, frame);
        default:
            return expression.builtin != nullptr
                       ? terms_.builtin(*expression.builtin, lowerAll(expression.operands, frame))
                       : inlined(expression, frame);
        }
    }

    Term binary(const Expression& expression, const std::vector<Term>& both) {
        if (expression.operators[0] == Operator::Divide && terms_.isPlain(both[0]) && terms_.isPlain(both[1])) {
            model_.integerDivisions.insert(expression.at);
        }
        return terms_.binary(expression.operators[0], both[0], both[1]);
    }

    Term logical(const Expression& expression, std::size_t index, Frame& frame) {
        const Deeper deeper(*this);
        const Term first = lower(expression.operands[index], frame);
        if (index + 1 == expression.operands.size()) {
            return first;
        }
        const auto itself = [&] { return Term{first.value, Graph::zero, first.boolean}; };
        const auto next = [&] { return logical(expression, index + 1, frame); };
        return expression.kind == Kind::And ? either(first, next, itself) : either(first, itself, next);
    }

    Term comparison(const Expression& expression, std::size_t index, const Term& left, Frame& frame) {
        const Deeper deeper(*this);
        const Term right = lower(expression.operands[index + 1], frame);
        const Term holds = terms_.compare(expression.operators[index], left, right);
        if (index + 1 == expression.operators.size()) {
            return holds;
        }
        return terms_.select(holds, comparison(expression, index + 1, right, frame), {.boolean = true});
    }

    Term inlined(const Expression& call, Frame& frame) {
        const Definition& helper = program_.definition(call.slot);
        Frame own(helper.frameSize);
        NodeId failure = Graph::zero;
        for (std::size_t i = 0; i < helper.arguments.size(); ++i) {
            const Expression& given = call.operands[i];
            const bool omitted = given.kind == Kind::Literal && given.literal.type() == Object::Type::Unset;
            own[i] = omitted ? lower(*helper.arguments[i].fallback, own) : lower(given, frame);
            failure = graph_.either(failure, own[i]->failure);
        }
        if (!inlining_.insert(call.slot).second) {
            throw Unwieldy();
        }
        const Term result = execute({helper.body}, std::move(own));
        inlining_.erase(call.slot);
        return terms_.alsoFailing(result, failure);
    }

    /// What the elements can be, found by lowering the element with stand-ins for the loop variables.
    std::optional<Items> itemsOf(const Expression& comprehension, Frame frame) {
        for (const Expression& clause : std::span(comprehension.operands).subspan(1)) {
            const Term term = lower(clause.kind == Kind::For ? clause.operands[1] : clause, frame);
            if (clause.kind == Kind::For) {
                const std::optional<Items> items = graph_[term.value].items;
                if (!items || clause.operands[0].kind != Kind::Local) {
                    return std::nullopt;
                }
                frame[clause.operands[0].slot] = {graph_.parameter({}, items->range), Graph::zero, items->boolean};
            }
        }
        const Term element = lower(comprehension.operands[0], frame);
        return terms_.isPlain(element) ? std::optional(Items{graph_[element.value].range, element.boolean})
                                       : std::nullopt;
    }

    Term comprehension(const Expression& expression, const Frame& frame) {
        std::set<std::size_t> locals;
        std::set<std::size_t> slots;
        bool callsHelper = false;
        findNames(expression, locals, slots, callsHelper);
        if (callsHelper) {
            slots = step_->inputs;
        }
        std::erase_if(locals, [&](std::size_t local) { return !frame[local]; });
        std::erase_if(slots, [this](std::size_t slot) { return !step_->inputs.contains(slot); });

        Node node{.op = Op::Interpret, .items = itemsOf(expression, frame)};
        for (const std::size_t local : locals) {
            node.operands.push_back(forInterpreter(*frame[local]));
        }
        for (const std::size_t slot : slots) {
            node.operands.push_back(forInterpreter(global(slot)));
        }
        node.function = [expression, locals, slots, size = frame.size()](Arguments arguments, Evaluator& evaluator) {
            std::vector<Object> own(size);
            const Object* argument = arguments.data();
            for (const std::size_t local : locals) {
                own[local] = *argument++;
            }
            for (const std::size_t slot : slots) {
                evaluator.globals[slot] = *argument++;
            }
            try {
                return evaluator.interpreter.run(expression, std::move(own));
            } catch (Fault& fault) { // Even at a limit, since this may be a branch that is not taken.
                return Object::failed(std::move(fault));
            }
        };
        const NodeId value = graph_.call(std::move(node));
        return {value, graph_.isFailed(value)};
    }

    /// Bounds the work and the stack that one definition takes.
    class Deeper {
    public:
        explicit Deeper(Lowering& lowering) : depth_(lowering.depth_) {
            if (++lowering.expressions_ > mostExpressions || ++depth_ > mostDepth) {
                throw Unwieldy();
            }
        }
        Deeper(const Deeper&) = delete;
        Deeper& operator=(const Deeper&) = delete;
        ~Deeper() { --depth_; }

    private:
        int& depth_;
    };

    const Program& program_;
    Model& model_;
    Graph& graph_;
    Terms terms_;
    std::map<std::size_t, Term> globals_;
    const Step* step_ = nullptr;
    std::set<std::size_t> inlining_;
    std::size_t expressions_ = 0;
    int depth_ = 0;
};

} // namespace

Model::Model(const Program& program) : graph(program) {
    Lowering(program, *this).run();
}

} // namespace tutti::lanai
