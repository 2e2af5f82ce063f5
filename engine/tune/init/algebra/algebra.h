// Makes and owns atoms, so that equal formulas compare equal, and simplifies each operation as it is made.
#pragma once

#include "tune/init/algebra/poly.h"

#include <deque>
#include <map>

namespace tutti::evidence {

class Algebra {
public:
    Algebra() = default;
    Algebra(const Algebra&) = delete;
    Algebra& operator=(const Algebra&) = delete;

    Atom* symbol(std::string name, std::int64_t value, Role role);
    /// The one symbol of a macro or of a device's limit. The value counts only the first time.
    Atom* shared(const std::string& name, std::int64_t value, Role role);
    Atom* range(std::string name, std::optional<Poly> highest = std::nullopt);
    Poly variable(std::string name, const Poly& definition);

    /// One of C's binary operators, or min or max. A formula that grows too long becomes its value, or a new range.
    Poly apply(const std::string& operation, const Poly& left, const Poly& right);
    Poly choose(const Poly& condition, const Poly& first, const Poly& second);
    Poly negation(const Poly& condition);
    Poly roundedUp(const Poly& dividend, const Poly& divisor) { return apply("/", dividend + divisor - 1, divisor); }

    using Replacement = std::function<std::optional<Poly>(Atom&)>;
    /// With each atom for which there is a replacement replaced, at any depth.
    Poly rewrite(const Poly& poly, const Replacement& replacement);
    Poly replace(const Poly& poly, const Atom* atom, const Poly& by);

private:
    Atom* add(Atom atom);
    Poly operation(const std::string& name, std::vector<Poly> operands);
    Poly bounded(const Poly& poly);
    Poly withRemainders(const Poly& poly);
    Poly logic(const std::string& name, const Poly& left, const Poly& right);

    std::deque<Atom> atoms_;
    std::map<std::pair<std::string, std::vector<Poly>>, Atom*> operations_;
    std::map<std::string, Atom*> shared_;
};

} // namespace tutti::evidence
