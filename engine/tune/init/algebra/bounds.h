// The highest value that a formula takes over all threads and turns, given the conditions under which it is reached.
#pragma once

#include "tune/init/algebra/algebra.h"

namespace tutti::evidence {

struct Bound {
    Poly value;
    std::vector<Poly> assumed; ///< Conditions of divisibility that hold now, and without which it would be another.
};

/// Where two bounds compete, the symbols' present values decide.
class Bounds {
public:
    Bounds(Algebra& algebra, const std::vector<Poly>& conditions);

    std::optional<Bound> highest(const Poly& poly);
    std::optional<Bound> lowest(const Poly& poly);
    /// One that assumes nothing, even if it is higher.
    std::optional<Poly> surelyHighest(const Poly& poly);

    /// What the conditions say, as formulas that are at most 0. The innermost comes last.
    const std::vector<Poly>& limits() const { return limits_; }

private:
    void addCondition(const Poly& condition);
    void addLimit(const Poly& limit);
    std::optional<Bound> search(const Poly& poly, std::size_t usable);
    std::optional<Bound> reduced(const Poly& poly, const Poly& limit);
    std::optional<Bound> top(const Atom& atom);
    std::optional<Bound> topOfRange(const Atom& atom);
    std::optional<Bound> bottom(const Atom& atom);
    std::optional<Bound> under(const Poly& condition, const Poly& poly);

    Algebra& algebra_;
    std::vector<Poly> limits_;
    int stepsLeft_ = 0;
    int depth_ = 0;
    bool mayAssume_ = true;
};

/// What all the terms share, apart from what varies. There must be a term.
Poly commonFactorOf(const Poly& poly);
/// The quotient rounded down, in its simplest form where the divisor now divides the symbols.
Bound quotientOf(Algebra& algebra, const Poly& dividend, const Poly& divisor);
/// With n / d * d turned into n, where d now divides n.
Bound withoutRounding(Algebra& algebra, Bound bound);

} // namespace tutti::evidence
