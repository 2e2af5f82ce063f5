#include "tune/init/algebra/algebra.h"

#include "core/lists.h"

#include <bit>
#include <numeric>

namespace tutti::evidence {
namespace {

bool isTruthValue(const Poly& poly) {
    const Atom* atom = poly.atom();
    return atom != nullptr && atom->kind == Atom::Kind::Operation &&
           isAnyOf(atom->name, {"<", "<=", "==", "!=", "&&", "||"});
}

/// A factor that two products share, or 1.
Poly sharedFactorOf(const Poly& left, const Poly& right) {
    if (left.terms().size() == 1 && right.terms().size() == 1) {
        for (Atom* atom : left.terms()[0].atoms) {
            if (contains(right.terms()[0].atoms, atom)) {
                return Poly::of(atom);
            }
        }
        if (left.terms()[0].factor > 0 && right.terms()[0].factor > 0) {
            return std::gcd(left.terms()[0].factor, right.terms()[0].factor);
        }
    }
    return 1;
}

} // namespace

Atom* Algebra::add(Atom atom) {
    atom.order = atoms_.size();
    for (const Poly& operand : atom.operands) {
        atom.weight += operand.weight();
        atom.varies = atom.varies || operand.varies();
    }
    return &atoms_.emplace_back(std::move(atom));
}

Atom* Algebra::symbol(std::string name, std::int64_t value, Role role) {
    return add({.name = std::move(name), .role = role, .value = value, .guessed = role == Role::Free});
}

Atom* Algebra::shared(const std::string& name, std::int64_t value, Role role) {
    Atom*& atom = shared_[name];
    if (atom == nullptr) {
        atom = symbol(name, value, role);
        atom->isMacro = role != Role::Device;
    }
    return atom;
}

Atom* Algebra::range(std::string name, std::optional<Poly> highest) {
    return add({.kind = Atom::Kind::Range, .name = std::move(name), .varies = true, .highest = std::move(highest)});
}

Poly Algebra::variable(std::string name, const Poly& definition) {
    return Poly::of(add({.kind = Atom::Kind::Variable, .name = std::move(name), .operands = {bounded(definition)}}));
}

Poly Algebra::bounded(const Poly& poly) {
    constexpr std::size_t heaviest = 600;
    constexpr std::size_t mostTerms = 40;
    if (poly.terms().size() <= mostTerms && poly.weight() <= heaviest) {
        return poly;
    }
    return poly.varies() ? Poly::of(range("?")) : Poly(poly.value());
}

Poly Algebra::operation(const std::string& name, std::vector<Poly> operands) {
    Atom*& atom = operations_[{name, operands}];
    if (atom == nullptr) {
        atom = add({.kind = Atom::Kind::Operation, .name = name, .operands = std::move(operands)});
    }
    return bounded(Poly::of(atom));
}

/// Turns i - i / n * n into i % n, whose bounds are plain.
Poly Algebra::withRemainders(const Poly& poly) {
    for (const Term& term : poly.terms()) {
        for (Atom* atom : term.atoms) {
            if (term.factor > 0 || !atom->varies || !atom->is("/")) {
                continue;
            }
            const Poly coefficient = poly.coefficientOf(atom);
            if (const auto times = exactQuotient(coefficient * -1, atom->operands[1])) {
                const Poly rest = poly - coefficient * Poly::of(atom) - *times * atom->operands[0];
                if (rest.terms().size() + 1 < poly.terms().size()) {
                    return rest + *times * operation("%", atom->operands);
                }
            }
        }
    }
    return poly;
}

Poly Algebra::logic(const std::string& name, const Poly& left, const Poly& right) {
    for (const auto& [known, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
        if (const auto constant = known->constant()) {
            if ((*constant != 0) == (name == "||")) {
                return *constant != 0 ? 1 : 0;
            }
            return isTruthValue(*other) ? *other : apply("!=", *other, 0);
        }
    }
    return operation(name, {left, right});
}

Poly Algebra::apply(const std::string& name, const Poly& left, const Poly& right) {
    const std::optional<std::int64_t> constant = right.constant();
    if (constant && left.constant()) {
        return calculate(name, *left.constant(), *constant);
    }
    if (name == "+" || name == "*") {
        return bounded(name == "+" ? left + right : left * right);
    }
    if (name == "-") {
        return bounded(withRemainders(left - right));
    }
    if (name == ">" || name == ">=") {
        return apply(name == ">" ? "<" : "<=", right, left);
    }
    if ((name == "<<" || name == ">>") && !right.varies()) {
        const Poly power = constant ? Poly(calculate("<<", 1, *constant)) : operation("<<", {1, right});
        return apply(name == "<<" ? "*" : "/", left, power);
    }
    if (name == "&" && left.varies() && !right.varies() &&
        std::has_single_bit(static_cast<std::uint64_t>(right.value()) + 1)) {
        return apply("%", left, right + 1);
    }
    // A count is taken to fit a grid, so dividing it among grids leaves it whole.
    if (constant == INT32_MAX && !left.varies() && left.value() > 0) {
        if (name == "min") {
            return left;
        }
        if (name == "/" && left.terms().back().atoms.empty() && left.terms().back().factor == INT32_MAX - 1) {
            return 1;
        }
    }
    if (name == "/" || name == "%") {
        if (const auto quotient = exactQuotient(left, right)) {
            return name == "/" ? *quotient : 0;
        }
        if (const Poly common = name == "/" ? sharedFactorOf(left, right) : 1; common != 1) {
            return apply("/", exactQuotient(left, common).value(), exactQuotient(right, common).value());
        }
        if (const Atom* inner = left.atom(); name == "/" && inner != nullptr && inner->is("/")) {
            return apply("/", inner->operands[0], apply("*", inner->operands[1], right));
        }
    }
    if (name == "&&" || name == "||") {
        return logic(name, left, right);
    }
    if (isAnyOf(name, {"<", "<=", "==", "!=", "min", "max"})) {
        if (const auto gap = (left - right).constant()) {
            return name[0] == 'm' ? right + calculate(name, *gap, 0) : Poly(calculate(name, *gap, 0));
        }
    }
    return operation(name, {left, right});
}

Poly Algebra::choose(const Poly& condition, const Poly& first, const Poly& second) {
    if (condition.constant() || first == second) {
        return condition == 0 ? second : first;
    }
    if (const Atom* test = condition.atom(); test != nullptr && (test->is("<") || test->is("<="))) {
        if (test->operands == std::vector{first, second}) {
            return apply("min", first, second);
        }
        if (test->operands == std::vector{second, first}) {
            return apply("max", first, second);
        }
    }
    return operation("?", {condition, first, second});
}

Poly Algebra::negation(const Poly& condition) {
    if (!isTruthValue(condition)) {
        return apply("==", condition, 0);
    }
    const Atom& test = *condition.atom();
    if (test.is("&&") || test.is("||")) {
        return apply(test.is("&&") ? "||" : "&&", negation(test.operands[0]), negation(test.operands[1]));
    }
    static const std::map<std::string, std::string> opposites{{"<", ">="}, {"<=", ">"}, {"==", "!="}, {"!=", "=="}};
    return apply(opposites.at(test.name), test.operands[0], test.operands[1]);
}

Poly Algebra::rewrite(const Poly& poly, const Replacement& replacement) {
    Poly sum;
    for (const Term& term : poly.terms()) {
        Poly product = term.factor;
        for (Atom* atom : term.atoms) {
            std::optional<Poly> factor = replacement(*atom);
            if (!factor && atom->kind == Atom::Kind::Operation) {
                const std::vector<Poly> operands =
                    listOf(atom->operands, [&](const Poly& operand) { return rewrite(operand, replacement); });
                factor = atom->is("?") ? choose(operands[0], operands[1], operands[2])
                                       : apply(atom->name, operands[0], operands[1]);
            }
            product = bounded(product * factor.value_or(Poly::of(atom)));
        }
        sum = sum + product;
    }
    return bounded(sum);
}

Poly Algebra::replace(const Poly& poly, const Atom* atom, const Poly& by) {
    return rewrite(poly, [&](const Atom& other) { return &other == atom ? std::optional(by) : std::nullopt; });
}

} // namespace tutti::evidence
