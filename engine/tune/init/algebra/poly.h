// Integer formulas as polynomials. Whatever is not a sum or a product, such as a name or a quotient, is an atom.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tutti::evidence {

struct Atom;

struct Term {
    std::int64_t factor = 0;
    std::vector<Atom*> atoms; ///< In the order in which they were made.

    bool operator==(const Term&) const = default;
};

/// Arithmetic wraps round at 64 bits.
class Poly {
public:
    Poly(std::int64_t number = 0); // NOLINT(google-explicit-constructor): numbers are formulas.
    explicit Poly(Term term);
    static Poly of(Atom* atom) { return Poly(Term{1, {atom}}); }

    const std::vector<Term>& terms() const { return terms_; }
    std::optional<std::int64_t> constant() const;
    /// The atom that it consists of, if it is no more than that.
    Atom* atom() const;
    /// With the values that the symbols have now. It means nothing if the formula varies.
    std::int64_t value() const;
    /// Whether it differs between threads, or between the turns of a loop.
    bool varies() const;
    /// Whether an atom at any depth passes the test.
    bool has(const std::function<bool(const Atom&)>& test) const;
    bool has(const Atom* atom) const;
    /// The symbols at any depth, each once.
    std::vector<Atom*> symbols() const;
    /// What multiplies the atom in the terms that have it.
    Poly coefficientOf(const Atom* atom) const;
    /// The sum of the terms that vary.
    Poly varyingPart() const;
    /// How many atoms it has when it is written out.
    std::size_t weight() const;
    /// As LANAI.
    std::string text() const;

    friend Poly operator+(const Poly& left, const Poly& right);
    friend Poly operator*(const Poly& left, const Poly& right);
    friend Poly operator-(const Poly& left, const Poly& right) { return left + right * -1; }
    bool operator==(const Poly&) const = default;
    bool operator<(const Poly& other) const;

private:
    std::vector<Term> terms_; ///< Those of most atoms first.
};

enum class Role : std::uint8_t {
    Fixed,     ///< A constant of the source. It is written as its value.
    Free,      ///< The source does not tell its value.
    Size,      ///< One of the project's sizes.
    Parameter, ///< One of the space's parameters.
    Device     ///< A limit of the device.
};

struct Atom {
    enum class Kind : std::uint8_t {
        Symbol,
        Variable, ///< One of the host's, whose operand is what it was set to.
        Range,    ///< A thread's number, a loop's turn or a number from memory. It is never negative.
        Operation ///< Its name is C's operator, or min, max, log2 or ?.
    };

    Kind kind = Kind::Symbol;
    std::string name;
    std::vector<Poly> operands;
    std::size_t order = 0;
    std::size_t weight = 1;
    bool varies = false;

    Role role = Role::Fixed; ///< This and the next five describe a symbol.
    std::int64_t value = 0;
    bool isMacro = false;
    bool stale = false;   ///< A loop computed it from a guess, which may change.
    bool guessed = false; ///< Its value is Tutti's choice.
    bool small = false;   ///< The caller's name for it shows that it does not grow with the problem.

    std::optional<Poly> highest; ///< Of a range.
    int slot = -1;               ///< Of a range that was read from one of the arguments.

    bool is(std::string_view operation) const { return kind == Kind::Operation && name == operation; }
};

/// One of C's binary operators, or min or max. Division rounds down, as in LANAI, and gives 0 for a divisor of 0.
/// log2 rounds up, and ignores the second operand.
std::int64_t calculate(std::string_view operation, std::int64_t left, std::int64_t right);
/// The polynomial that gives the dividend when it is multiplied by the divisor, if there is one.
std::optional<Poly> exactQuotient(Poly dividend, const Poly& divisor);

/// Of a quotient that is written as (n + d - 1) / d, the n.
std::optional<Poly> roundedUpDividend(const Atom& quotient);

} // namespace tutti::evidence
