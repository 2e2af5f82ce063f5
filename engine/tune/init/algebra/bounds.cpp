#include "tune/init/algebra/bounds.h"

#include "core/lists.h"

#include <numeric>

namespace tutti::evidence {
namespace {

std::optional<Bound> lesserOf(std::optional<Bound> first, std::optional<Bound> second) {
    if (!first || !second) {
        return first ? first : second;
    }
    const auto rank = [](const Bound& bound) { return std::pair(bound.value.value(), bound.assumed.size()); };
    return rank(*second) < rank(*first) ? second : first;
}

std::optional<Bound> greaterOf(std::optional<Bound> first, std::optional<Bound> second) {
    if (!first || !second) {
        return std::nullopt;
    }
    return second->value.value() > first->value.value() ? second : first;
}

std::optional<Bound> assuming(std::optional<Bound> bound, const std::vector<Poly>& conditions) {
    for (std::size_t i = 0; bound && i < conditions.size(); ++i) {
        addOnce(bound->assumed, conditions[i]);
    }
    return bound;
}

std::optional<Bound> negated(std::optional<Bound> bound) {
    if (bound) {
        bound->value = bound->value * -1;
    }
    return bound;
}

Atom* latestVarying(const Poly& poly) {
    Atom* latest = nullptr;
    for (const Term& term : poly.terms()) {
        for (Atom* atom : term.atoms) {
            if (atom->varies && (latest == nullptr || atom->order > latest->order)) {
                latest = atom;
            }
        }
    }
    return latest;
}

/// Ranges are never negative, so they count as 1.
bool isPositive(const Poly& poly) {
    Poly sum;
    for (Term term : poly.terms()) {
        std::erase_if(term.atoms, [](const Atom* atom) { return atom->varies; });
        sum = sum + Poly(std::move(term));
    }
    return sum.value() > 0;
}

} // namespace

Poly commonFactorOf(const Poly& poly) {
    Term common = poly.terms().front();
    std::erase_if(common.atoms, [](const Atom* atom) { return atom->varies; });
    for (const Term& term : poly.terms()) {
        common.factor =
            term.factor == INT64_MIN || common.factor == INT64_MIN ? 1 : std::gcd(common.factor, term.factor);
        std::erase_if(common.atoms, [&](const Atom* atom) { return std::ranges::count(term.atoms, atom) == 0; });
    }
    return Poly(common);
}

Bound quotientOf(Algebra& algebra, const Poly& dividend, const Poly& divisor) {
    Poly whole;
    Poly rest;
    std::int64_t constant = 0;
    for (const Term& term : dividend.terms()) {
        if (term.atoms.empty()) {
            constant = term.factor;
        } else if (const auto quotient = exactQuotient(Poly(term), divisor)) {
            whole = whole + *quotient;
        } else {
            rest = rest + Poly(term);
        }
    }
    const std::int64_t by = divisor.value();
    if (by <= 0 || calculate("%", rest.value(), by) != 0 || (!divisor.constant() && constant > 0)) {
        return {algebra.apply("/", dividend, divisor)};
    }
    Bound bound{whole + algebra.apply("/", rest, divisor) + calculate("/", constant, by)};
    if (const Poly divides = algebra.apply("==", algebra.apply("%", rest, divisor), 0); !divides.constant()) {
        bound.assumed.push_back(divides);
    }
    return bound;
}

Bound withoutRounding(Algebra& algebra, Bound bound) {
    const auto simplifyOne = [&] {
        for (const Term& term : bound.value.terms()) {
            for (Atom* atom : term.atoms) {
                const auto times =
                    atom->is("/") ? exactQuotient(Poly(term).coefficientOf(atom), atom->operands[1]) : std::nullopt;
                const Poly dividend = times ? roundedUpDividend(*atom).value_or(atom->operands[0]) : Poly();
                if (times && calculate("%", dividend.value(), atom->operands[1].value()) == 0) {
                    addOnce(bound.assumed, algebra.apply("==", algebra.apply("%", dividend, atom->operands[1]), 0));
                    bound.value = bound.value - Poly(term) + *times * dividend;
                    return true;
                }
            }
        }
        return false;
    };
    for (int step = 0; step < 64 && simplifyOne(); ++step) {
    }
    return bound;
}

Bounds::Bounds(Algebra& algebra, const std::vector<Poly>& conditions) : algebra_(algebra) {
    for (const Poly& condition : conditions) {
        addCondition(condition);
    }
}

void Bounds::addCondition(const Poly& condition) {
    const Atom* test = condition.atom();
    if (test == nullptr || !test->varies || test->operands.size() != 2) {
        return;
    }
    const Poly gap = test->operands[0] - test->operands[1];
    if (test->is("&&")) {
        addCondition(test->operands[0]);
        addCondition(test->operands[1]);
    } else if (test->is("<") || test->is("<=")) {
        addLimit(test->is("<") ? gap + 1 : gap);
    } else if (test->is("==")) {
        addLimit(gap);
        addLimit(gap * -1);
    } else if (test->is("!=") && test->operands[1] == 0) {
        addLimit(1 - gap);
    }
}

void Bounds::addLimit(const Poly& limit) {
    constexpr std::size_t mostLimits = 64;
    const Poly varying = limit.varyingPart();
    if (varying == 0 || limits_.size() >= mostLimits || contains(limits_, limit)) {
        return;
    }
    limits_.push_back(limit);
    for (const Term& term : varying.terms()) {
        Atom* atom = term.atoms.size() == 1 ? term.atoms[0] : nullptr;
        if (atom != nullptr && atom->is(term.factor < 0 ? "min" : "max")) {
            for (const Poly& operand : atom->operands) {
                addLimit(limit - Poly(term) + operand * term.factor);
            }
            return;
        }
    }
    if (const Atom* atom = varying.atom(); atom != nullptr && atom->is("/") && !atom->operands[1].varies()) {
        addLimit(atom->operands[0] - (varying - limit + 1) * atom->operands[1] + 1);
    }
}

std::optional<Bound> Bounds::highest(const Poly& poly) {
    constexpr int mostSteps = 600;
    constexpr int deepest = 12;
    if (depth_ == 0) {
        stepsLeft_ = mostSteps;
    }
    if (depth_ > deepest) {
        return std::nullopt;
    }
    ++depth_;
    std::optional<Bound> bound = search(poly, limits_.size());
    --depth_;
    return bound;
}

std::optional<Poly> Bounds::surelyHighest(const Poly& poly) {
    mayAssume_ = false;
    const std::optional<Bound> bound = highest(poly);
    mayAssume_ = true;
    return bound && bound->assumed.empty() ? std::optional(bound->value) : std::nullopt;
}

std::optional<Bound> Bounds::lowest(const Poly& poly) {
    return negated(highest(poly * -1));
}

/// Takes a multiple of the limit from the formula, so that what varies in both cancels.
std::optional<Bound> Bounds::reduced(const Poly& poly, const Poly& limit) {
    const Poly varying = limit.varyingPart();
    const Atom* lead = latestVarying(varying);
    const Poly own = poly.coefficientOf(lead);
    if (own == 0) {
        return std::nullopt;
    }
    Poly common = commonFactorOf(varying);
    std::optional<Poly> unit = common.value() > 0 ? exactQuotient(varying, common) : std::nullopt;
    if (!unit) {
        common = 1;
        unit = varying;
    }
    const std::optional<Poly> times = exactQuotient(own, unit->coefficientOf(lead));
    if (!times || !isPositive(*times)) {
        return std::nullopt;
    }
    Bound room = quotientOf(algebra_, varying - limit, common);
    room.value = poly - *times * (*unit - room.value);
    return room;
}

/// Each of the first `usable` limits is tried and left out in turn. Then each atom that varies goes to its end.
std::optional<Bound> Bounds::search(const Poly& poly, std::size_t usable) {
    constexpr std::size_t mostTerms = 100;
    if (!poly.varies()) {
        return withoutRounding(algebra_, {poly});
    }
    if (--stepsLeft_ < 0 || poly.terms().size() > mostTerms) {
        return std::nullopt;
    }
    while (usable-- > 0) {
        if (const std::optional<Bound> rest = reduced(poly, limits_[usable])) {
            std::optional<Bound> with = assuming(search(rest->value, usable), rest->assumed);
            std::optional<Bound> without = search(poly, usable);
            if (!mayAssume_ && with && without && with->assumed.empty() != without->assumed.empty()) {
                return with->assumed.empty() ? with : without;
            }
            return lesserOf(std::move(with), std::move(without));
        }
    }
    Atom* atom = latestVarying(poly);
    const Poly coefficient = poly.coefficientOf(atom);
    const std::optional<Bound> end = isPositive(coefficient) ? top(*atom) : bottom(*atom);
    if (!end) {
        return std::nullopt;
    }
    return assuming(search(poly + coefficient * (end->value - Poly::of(atom)), 0), end->assumed);
}

std::optional<Bound> Bounds::under(const Poly& condition, const Poly& poly) {
    const std::size_t before = limits_.size();
    addCondition(condition);
    std::optional<Bound> bound = highest(poly);
    limits_.resize(before);
    return bound;
}

/// A range with no end of its own, such as a loop's turn, ends where a limit makes it.
std::optional<Bound> Bounds::topOfRange(const Atom& atom) {
    if (atom.highest) {
        return highest(*atom.highest);
    }
    std::optional<Bound> best;
    for (const Poly& limit : limits_) {
        const Poly coefficient = limit.coefficientOf(&atom);
        if (latestVarying(limit) != &atom || coefficient.varies() || coefficient.value() <= 0) {
            continue;
        }
        const Poly rest = limit - coefficient * Poly::of(latestVarying(limit));
        if (const std::optional<Bound> room = highest(rest * -1)) {
            best = lesserOf(best, assuming(quotientOf(algebra_, room->value, coefficient), room->assumed));
        }
    }
    return best;
}

std::optional<Bound> Bounds::top(const Atom& atom) {
    if (atom.kind == Atom::Kind::Range) {
        return topOfRange(atom);
    }
    const std::vector<Poly>& operands = atom.operands;
    if (atom.is("?")) {
        if (!operands[0].varies()) {
            return highest(operands[operands[0].value() != 0 ? 1 : 2]);
        }
        return greaterOf(under(operands[0], operands[1]), under(algebra_.negation(operands[0]), operands[2]));
    }
    if (atom.is("/")) {
        std::optional<Bound> dividend = highest(operands[0]);
        if (!dividend || operands[1].varies()) {
            return dividend;
        }
        return assuming(quotientOf(algebra_, dividend->value, operands[1]), dividend->assumed);
    }
    if (atom.is("%")) {
        return lesserOf(highest(operands[1] - 1), highest(operands[0]));
    }
    if (atom.is("min")) {
        return lesserOf(highest(operands[1]), highest(operands[0]));
    }
    if (atom.is("&")) {
        const bool clearsBits = !operands[1].varies() && operands[1].value() < 0;
        return clearsBits ? highest(operands[0]) : lesserOf(highest(operands[1]), highest(operands[0]));
    }
    if (atom.is("max")) {
        return greaterOf(highest(operands[0]), highest(operands[1]));
    }
    if (atom.is(">>")) {
        return highest(operands[0]);
    }
    if (isAnyOf(atom.name, {"<", "<=", "==", "!=", "&&", "||"})) {
        return Bound{1};
    }
    return std::nullopt;
}

std::optional<Bound> Bounds::bottom(const Atom& atom) {
    if (atom.is("max")) {
        return negated(lesserOf(highest(atom.operands[0] * -1), highest(atom.operands[1] * -1)));
    }
    if (atom.is("min")) {
        return negated(greaterOf(highest(atom.operands[0] * -1), highest(atom.operands[1] * -1)));
    }
    return Bound{0};
}

} // namespace tutti::evidence
