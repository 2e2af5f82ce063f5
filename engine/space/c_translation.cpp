#include "space/c_translation.h"

#include "core/lists.h"
#include "space/lanai/c_term.h"
#include "space/lanai/program.h"

#include <fmt/format.h>

namespace tutti {

const std::string_view cTranslationHelpers = R"(
static inline TUTTI_CONSTEXPR double tutti_min(double tutti_a, double tutti_b) { return tutti_b < tutti_a ? tutti_b : tutti_a; }
static inline TUTTI_CONSTEXPR double tutti_max(double tutti_a, double tutti_b) { return tutti_b > tutti_a ? tutti_b : tutti_a; }

static inline TUTTI_CONSTEXPR double tutti_floor(int* tutti_ok, double tutti_a) {
    if (!(tutti_a > -9e15 && tutti_a < 9e15)) return *tutti_ok = 0;
    return (double)((long long)tutti_a - ((double)(long long)tutti_a > tutti_a));
}

static inline TUTTI_CONSTEXPR long long tutti_whole(int* tutti_ok, double tutti_a) {
    if (tutti_floor(tutti_ok, tutti_a) != tutti_a) return *tutti_ok = 0;
    return (long long)tutti_a;
}

static inline TUTTI_CONSTEXPR double tutti_divide(int* tutti_ok, double tutti_a, double tutti_b) {
    if (tutti_b == 0) return *tutti_ok = 0;
    return tutti_a / tutti_b;
}

/* These two round down, as Python does. */
static inline TUTTI_CONSTEXPR double tutti_modulo(int* tutti_ok, double tutti_a, double tutti_b) {
    const long long tutti_divisor = tutti_whole(tutti_ok, tutti_b);
    if (tutti_divisor == 0) return *tutti_ok = 0;
    return (double)((tutti_whole(tutti_ok, tutti_a) % tutti_divisor + tutti_divisor) % tutti_divisor);
}

static inline TUTTI_CONSTEXPR double tutti_quotient(int* tutti_ok, double tutti_a, double tutti_b) {
    return tutti_divide(tutti_ok, tutti_a - tutti_modulo(tutti_ok, tutti_a, tutti_b), tutti_b);
}
)";

using lanai::CTerm;

/// Follows the interpreter step by step, and works out all that does not depend on a size.
class CTranslation::Evaluator {
public:
    Evaluator(const lanai::Program& program, const Configuration& configuration,
              const std::map<std::string, std::string>& sizes)
        : program_(program) {
        for (std::size_t slot = 0; slot < program.module().definitions.size(); ++slot) {
            if (const lanai::Definition& definition = program.definition(slot);
                definition.body.empty() && sizes.contains(definition.name)) {
                globals_[slot] = CTerm::inC(sizes.at(definition.name));
            }
        }
        for (std::size_t place = 0; place < configuration.size(); ++place) {
            globals_[program.parameters().at(place)] = CTerm::of(lanai::Object::fromValue(configuration[place]));
        }
    }

    CTerm global(std::size_t slot) {
        if (!globals_.contains(slot)) {
            const lanai::Definition& definition = program_.definition(slot);
            globals_[slot] = definition.body.empty() ? CTerm::of(program_.constants()[slot]) : run(definition);
        }
        return globals_[slot];
    }

    std::vector<CTerm> translatableConstants() {
        const std::vector<std::string> names = program_.settableNames();
        std::vector<CTerm> constants;
        for (std::size_t slot = 0; slot < program_.module().definitions.size(); ++slot) {
            try {
                if (contains(names, program_.definition(slot).name) &&
                    !contains(program_.steps(), slot, &lanai::Step::slot)) {
                    constants.push_back(global(slot));
                }
            } catch (const lanai::Fault&) {
                continue; // Whatever uses it fails in its turn.
            }
        }
        return constants;
    }

    CTerm run(const lanai::Definition& definition) {
        Frame frame(definition.frameSize);
        for (const auto& [local, slot] : definition.copiedGlobals) {
            frame[local] = global(slot);
        }
        return execute(pendingWith({}, definition.body), frame);
    }

private:
    using Expression = lanai::Expression;
    using Kind = Expression::Kind;
    using Frame = std::vector<CTerm>;
    using Pending = std::vector<const lanai::Statement*>; ///< The next statement comes last.

    static Pending pendingWith(Pending pending, const lanai::Block& block) {
        std::for_each(block.rbegin(), block.rend(), [&](const lanai::Statement& one) { pending.push_back(&one); });
        return pending;
    }

    static void assign(const Expression& target, const CTerm& value, Frame& frame) {
        if (target.kind == Kind::Local) {
            frame[target.slot] = value;
            return;
        }
        const std::vector<CTerm> items = value.allItems();
        if (items.size() != target.operands.size()) {
            throw lanai::Fault{"the number of values to unpack is wrong", target.at};
        }
        for (std::size_t i = 0; i < items.size(); ++i) {
            assign(target.operands[i], items[i], frame);
        }
    }

    CTerm execute(Pending pending, Frame frame) {
        while (!pending.empty()) {
            const lanai::Statement& statement = *pending.back();
            pending.pop_back();
            if (statement.kind == lanai::Statement::Kind::Return) {
                return evaluate(statement.expressions[0], frame);
            }
            if (statement.kind == lanai::Statement::Kind::If) {
                return branch(statement, 0, pending, frame);
            }
            assign(statement.expressions[0], evaluate(statement.expressions[1], frame), frame);
        }
        return CTerm::of(lanai::Object::none());
    }

    /// Where a test depends on a size, the rest of the function is followed both ways.
    CTerm branch(const lanai::Statement& statement, std::size_t index, const Pending& rest, Frame frame) {
        const Nesting nesting(*this);
        const auto taken = [&] {
            return execute(index < statement.branches.size() ? pendingWith(rest, statement.branches[index]) : rest,
                           frame);
        };
        if (index == statement.expressions.size()) {
            return taken();
        }
        return choose(evaluate(statement.expressions[index], frame), taken,
                      [&] { return branch(statement, index + 1, rest, frame); });
    }

    static CTerm choose(const CTerm& test, const std::function<CTerm()>& ifTrue,
                        const std::function<CTerm()>& ifFalse) {
        if (test.isKnown()) {
            return test.known.truth() ? ifTrue() : ifFalse();
        }
        return selected(test, ifTrue(), ifFalse());
    }

    CTerm evaluate(const Expression& expression, Frame& frame) try {
        const Nesting nesting(*this);
        const std::vector<Expression>& operands = expression.operands;
        const auto operand = [&](std::size_t i) { return evaluate(operands[i], frame); };
        const auto all = [&] { return listOf(operands, [&](const Expression& one) { return evaluate(one, frame); }); };
        switch (expression.kind) {
        case Kind::Literal:
            return CTerm::of(expression.literal);
        case Kind::Local:
            return frame[expression.slot];
        case Kind::Global:
            return global(expression.slot);
        case Kind::Unary:
            return applyUnary(expression.operators[0], operand(0));
        case Kind::Not:
            return negated(operand(0));
        case Kind::Binary:
            return applyBinary(expression.operators[0], operand(0), operand(1));
        case Kind::And:
        case Kind::Or:
            return logical(expression, 0, frame);
        case Kind::Compare:
            return comparison(expression, frame);
        case Kind::Conditional:
            return choose(
                operand(0), [&] { return operand(1); }, [&] { return operand(2); });
        case Kind::Subscript:
            return subscripted(operand(0), operand(1));
        case Kind::List:
        case Kind::Tuple:
            return CTerm::sequence(
                expression.kind == Kind::List ? lanai::Object::Type::List : lanai::Object::Type::Tuple, all());
        case Kind::Comprehension:
            return comprehension(expression, frame);
        default:
            return expression.builtin != nullptr ? applyBuiltin(*expression.builtin, all())
                                                 : callHelper(program_.definition(expression.slot), all());
        }
    } catch (lanai::Fault& fault) {
        fault.at = fault.at.line == 0 ? expression.at : fault.at;
        throw;
    }

    CTerm logical(const Expression& expression, std::size_t index, Frame& frame) {
        CTerm value = evaluate(expression.operands[index], frame);
        if (index + 1 == expression.operands.size()) {
            return value;
        }
        const Nesting nesting(*this);
        const std::function<CTerm()> rest = [&] { return logical(expression, index + 1, frame); };
        const std::function<CTerm()> own = [&] { return value; };
        return expression.kind == Kind::And ? choose(value, rest, own) : choose(value, own, rest);
    }

    CTerm comparison(const Expression& expression, Frame& frame) {
        CTerm all = CTerm::of(lanai::Object::boolean(true));
        CTerm left = evaluate(expression.operands[0], frame);
        for (std::size_t i = 0; i < expression.operators.size() && (!all.isKnown() || all.known.truth()); ++i) {
            CTerm right = evaluate(expression.operands[i + 1], frame);
            const CTerm own = applyComparison(expression.operators[i], left, right);
            all = i == 0 ? own : both(all, own);
            left = std::move(right);
        }
        return all;
    }

    static CTerm subscripted(const CTerm& sequence, const CTerm& index) {
        if (!index.isKnown()) {
            throw lanai::Fault{"an index that depends on a size has no translation into C"};
        }
        if (sequence.isKnown()) {
            return CTerm::of(subscript(sequence.known, index.known));
        }
        const std::vector<CTerm> items = sequence.allItems();
        return items.at(subscript(lanai::Object::range(0, std::ssize(items), 1), index.known).asInteger());
    }

    CTerm comprehension(const Expression& expression, Frame& frame) {
        const std::vector<Expression>& clauses = expression.operands;
        const Expression& target = clauses[1].operands[0];
        const CTerm source = evaluate(clauses[1].operands[1], frame);
        const bool onlyFilters = clauses[0].kind == Kind::Local && target.kind == Kind::Local &&
                                 clauses[0].slot == target.slot &&
                                 std::ranges::count(clauses, Kind::For, &Expression::kind) == 1;
        if (onlyFilters && source.has) { // Such as the divisors of a size, which cannot be listed but can be told.
            return {.has = [this, &clauses, source, frame, slot = target.slot](const CTerm& item) mutable {
                frame[slot] = item;
                CTerm held = holds(source, item);
                for (const Expression& filter : std::span(clauses).subspan(2)) {
                    held = both(held, evaluate(filter, frame));
                }
                return held;
            }};
        }
        CTerm list;
        collect(expression, 1, CTerm::of(lanai::Object::boolean(true)), frame, list);
        return CTerm::sequence(lanai::Object::Type::List, list.items, list.guards);
    }

    void collect(const Expression& expression, std::size_t clause, const CTerm& guard, Frame& frame, CTerm& list) {
        if (guard.isKnown() && !guard.known.truth()) {
            return;
        }
        if (clause == expression.operands.size()) {
            list.items.push_back(evaluate(expression.operands[0], frame));
            list.guards.push_back(guard);
            return;
        }
        const Expression& current = expression.operands[clause];
        if (current.kind != Kind::For) {
            collect(expression, clause + 1, both(guard, evaluate(current, frame)), frame, list);
            return;
        }
        const CTerm source = evaluate(current.operands[1], frame).listed();
        for (std::size_t i = 0; i < source.items.size(); ++i) {
            assign(current.operands[0], source.items[i], frame);
            collect(expression, clause + 1, both(guard, source.guards[i]), frame, list);
        }
    }

    CTerm callHelper(const lanai::Definition& helper, Frame arguments) {
        arguments.resize(helper.frameSize);
        for (std::size_t i = 0; i < helper.arguments.size(); ++i) {
            if (!arguments[i].isKnown() && arguments[i].code.empty() && !arguments[i].isSequence()) {
                arguments[i] = evaluate(helper.arguments[i].fallback.value(), arguments);
            }
        }
        return execute(pendingWith({}, helper.body), std::move(arguments));
    }

    /// A recursion whose end depends on a size would go on for ever.
    class Nesting {
    public:
        explicit Nesting(Evaluator& evaluator) : depth_(evaluator.depth_) {
            if (depth_ >= lanai::maxExpressionDepth || ++evaluator.steps_ > 1'000'000) {
                throw lanai::Fault{"this is too deep or too long to translate into C"};
            }
            ++depth_;
        }
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --depth_; }

    private:
        int& depth_;
    };

    const lanai::Program& program_;
    std::map<std::size_t, CTerm> globals_;
    int depth_ = 0;
    std::size_t steps_ = 0;
};

CTranslation::CTranslation(const Space& space, const Configuration& configuration,
                           const std::map<std::string, std::string>& sizes)
    : space_(space), evaluator_(std::make_unique<Evaluator>(space.program(), configuration, sizes)) {}

CTranslation::~CTranslation() = default;

std::vector<std::string> CTranslation::exclusions() try {
    const lanai::Program& program = space_.program();
    std::vector<std::string> all;
    // A constant or a derived value removes a configuration only by failing.
    const auto addFailureOf = [&](const CTerm& value) {
        if (value.code.find("tutti_ok") != std::string::npos) {
            addOnce(all, fmt::format("(0 * {} != 0)", value.code));
        }
    };
    std::ranges::for_each(evaluator_->translatableConstants(), addFailureOf);
    for (const lanai::Step& step : program.steps()) {
        const CTerm value = evaluator_->run(program.definition(step.slot));
        if (step.role == lanai::Role::Derived) {
            addFailureOf(value);
            continue;
        }
        const CTerm excluded =
            step.role == lanai::Role::Parameter ? negated(holds(value, evaluator_->global(step.slot))) : value;
        if (!excluded.isKnown()) {
            addOnce(all, fmt::format("({} != 0)", excluded.number()));
        } else if (excluded.known.truth()) {
            return {"1"};
        }
    }
    return all;
} catch (const lanai::Fault& fault) {
    throw space_.errorFrom(fault);
}

std::string CTranslation::expression(const Formula& formula) try {
    return evaluator_->run(space_.program().definition(formula.slot)).number();
} catch (const lanai::Fault& fault) {
    throw Error::badInput(fmt::format("in \"{}\": {}", formula.text, fault.cause), formula.where);
}

} // namespace tutti
