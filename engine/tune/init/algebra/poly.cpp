#include "tune/init/algebra/poly.h"

#include "core/lists.h"
#include "core/text.h"

#include <bit>
#include <fmt/format.h>

namespace tutti::evidence {
namespace {

bool madeEarlier(const Atom* left, const Atom* right) {
    return left->order < right->order;
}

bool comesFirst(const Term& left, const Term& right) {
    if (left.atoms.size() != right.atoms.size()) {
        return left.atoms.size() > right.atoms.size();
    }
    return std::lexicographical_compare(left.atoms.begin(), left.atoms.end(), right.atoms.begin(), right.atoms.end(),
                                        madeEarlier);
}

std::int64_t wrappingSum(std::int64_t left, std::int64_t right) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
}

std::int64_t wrappingProduct(std::int64_t left, std::int64_t right) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right));
}

std::int64_t floorQuotient(std::int64_t left, std::int64_t right) {
    if (right == 0 || right == -1) {
        return wrappingProduct(left, right);
    }
    return left / right - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
}

std::int64_t valueOfAtom(const Atom& atom) {
    if (atom.operands.empty()) {
        return atom.value;
    }
    const std::int64_t first = atom.operands[0].value();
    if (atom.kind == Atom::Kind::Variable) {
        return first;
    }
    if (atom.name == "?") {
        return atom.operands[first != 0 ? 1 : 2].value();
    }
    return calculate(atom.name, first, atom.operands[1].value());
}

/// How tightly a text holds together, by LANAI's order of operators.
enum Binding : std::uint8_t { Choice, Logic, Comparison, Bits, Sum, Product, Whole };

std::string textOfPoly(const Poly& poly, int least);

std::string bracketed(const std::string& text, int binding, int least) {
    return binding < least ? "(" + text + ")" : text;
}

std::string textOfAtom(const Atom& atom, int least) {
    if (atom.kind != Atom::Kind::Operation) {
        return atom.name;
    }
    const auto operand = [&](std::size_t place, int binding) { return textOfPoly(atom.operands[place], binding); };
    const auto infix = [&](const std::string& sign, int binding, int left, int right) {
        return bracketed(fmt::format("{} {} {}", operand(0, left), sign, operand(1, right)), binding, least);
    };
    if (atom.name == "?") {
        return bracketed(fmt::format("{} if {} else {}", operand(1, Logic), operand(0, Logic), operand(2, Logic)),
                         Choice, least);
    }
    if (atom.name == "min" || atom.name == "max") {
        return fmt::format("{}({}, {})", atom.name, operand(0, Choice), operand(1, Choice));
    }
    if (atom.name == "log2") {
        return fmt::format("math.ceil(math.log2({}))", operand(0, Choice));
    }
    if (const auto dividend = roundedUpDividend(atom); dividend && !atom.operands[1].constant() && *dividend != 0) {
        return bracketed(
            fmt::format("({} + {} - 1) // {}", textOfPoly(*dividend, Sum), operand(1, Sum), operand(1, Whole)), Product,
            least);
    }
    if (atom.name == "/" || atom.name == "%") {
        return infix(atom.name == "/" ? "//" : "%", Product, Product, Whole);
    }
    if (atom.name == "&&" || atom.name == "||") {
        const bool chained = atom.operands[0].atom() != nullptr && atom.operands[0].atom()->is(atom.name);
        return infix(atom.name == "&&" ? "and" : "or", Logic, chained ? Logic : Comparison, Comparison);
    }
    if (isAnyOf(atom.name, {"<", "<=", "==", "!="})) {
        const Atom* first = atom.operands[0].atom();
        if (atom.name[0] == '<' && (atom.operands[0].constant() || (first != nullptr && first->role == Role::Device))) {
            const char* mirrored = atom.name == "<" ? ">" : ">=";
            return bracketed(fmt::format("{} {} {}", operand(1, Sum), mirrored, operand(0, Sum)), Comparison, least);
        }
        return infix(atom.name, Comparison, Sum, Sum);
    }
    return infix(atom.name, Bits, Whole, Whole);
}

std::string textOfPoly(const Poly& poly, int least) {
    if (const Atom* atom = poly.atom()) {
        return textOfAtom(*atom, least);
    }
    std::vector<Term> terms = poly.terms();
    std::ranges::stable_partition(terms, [](const Term& term) { return term.factor > 0; });
    std::string text;
    for (const Term& term : terms) {
        const bool bare = (term.factor == 1 || term.factor == -1) && !term.atoms.empty();
        std::vector<std::string> factors;
        if (!bare) {
            factors.push_back(replaced(std::to_string(term.factor), "-", ""));
        }
        for (const Atom* atom : term.atoms) {
            const bool alone = bare && term.atoms.size() == 1 && (term.factor > 0 || !text.empty());
            factors.push_back(textOfAtom(*atom, alone ? Product : Whole));
        }
        if (!text.empty()) {
            text += term.factor < 0 ? " - " : " + ";
        } else if (term.factor < 0) {
            text += '-';
        }
        text += join(factors, " * ");
    }
    if (terms.empty()) {
        return "0";
    }
    if (terms.size() > 1 || terms[0].factor < 0) {
        return bracketed(text, Sum, least);
    }
    return bracketed(text, terms[0].atoms.empty() ? Whole : Product, least);
}

} // namespace

std::int64_t calculate(std::string_view operation, std::int64_t left, std::int64_t right) {
    const bool pair = operation.size() == 2;
    switch (operation[0]) {
    case '+':
        return wrappingSum(left, right);
    case '-':
        return wrappingSum(left, wrappingProduct(right, -1));
    case '*':
        return wrappingProduct(left, right);
    case '/':
        return floorQuotient(left, right);
    case '%':
        return right == 0 ? 0 : calculate("-", left, wrappingProduct(floorQuotient(left, right), right));
    case '^':
        return left ^ right;
    case '&':
        return pair ? static_cast<std::int64_t>(left != 0 && right != 0) : left & right;
    case '|':
        return pair ? static_cast<std::int64_t>(left != 0 || right != 0) : left | right;
    case '=':
        return static_cast<std::int64_t>(left == right);
    case '!':
        return static_cast<std::int64_t>(left != right);
    case 'l':
        return left > 1 ? static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(left - 1))) : 0;
    case 'm':
        return operation == "min" ? std::min(left, right) : std::max(left, right);
    case '<':
        if (operation == "<<") {
            return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) << (right & 63));
        }
        return static_cast<std::int64_t>(pair ? left <= right : left < right);
    case '>':
        if (operation == ">>") {
            return left >> (right & 63);
        }
        return static_cast<std::int64_t>(pair ? left >= right : left > right);
    default:
        return right;
    }
}

Poly::Poly(std::int64_t number) : Poly(Term{number, {}}) {}

Poly::Poly(Term term) {
    if (term.factor != 0) {
        terms_.push_back(std::move(term));
    }
}

std::optional<std::int64_t> Poly::constant() const {
    if (terms_.empty()) {
        return 0;
    }
    return terms_[0].atoms.empty() ? std::optional(terms_[0].factor) : std::nullopt;
}

Atom* Poly::atom() const {
    return terms_.size() == 1 && terms_[0].factor == 1 && terms_[0].atoms.size() == 1 ? terms_[0].atoms[0] : nullptr;
}

std::int64_t Poly::value() const {
    std::int64_t sum = 0;
    for (const Term& term : terms_) {
        std::int64_t product = term.factor;
        for (const Atom* atom : term.atoms) {
            product = wrappingProduct(product, valueOfAtom(*atom));
        }
        sum = wrappingSum(sum, product);
    }
    return sum;
}

bool Poly::varies() const {
    for (const Term& term : terms_) {
        for (const Atom* atom : term.atoms) {
            if (atom->varies) {
                return true;
            }
        }
    }
    return false;
}

bool Poly::has(const std::function<bool(const Atom&)>& test) const {
    for (const Term& term : terms_) {
        for (const Atom* atom : term.atoms) {
            if (test(*atom) ||
                std::ranges::any_of(atom->operands, [&](const Poly& operand) { return operand.has(test); })) {
                return true;
            }
        }
    }
    return false;
}

bool Poly::has(const Atom* atom) const {
    return has([atom](const Atom& other) { return &other == atom; });
}

std::vector<Atom*> Poly::symbols() const {
    std::vector<Atom*> found;
    for (const Term& term : terms_) {
        for (Atom* atom : term.atoms) {
            if (atom->kind == Atom::Kind::Symbol) {
                addOnce(found, atom);
            }
            for (const Poly& operand : atom->operands) {
                for (Atom* inner : operand.symbols()) {
                    addOnce(found, inner);
                }
            }
        }
    }
    return found;
}

Poly Poly::coefficientOf(const Atom* atom) const {
    Poly coefficient;
    for (const Term& term : terms_) {
        if (const auto found = std::find(term.atoms.begin(), term.atoms.end(), atom); found != term.atoms.end()) {
            Term rest = term;
            rest.atoms.erase(rest.atoms.begin() + (found - term.atoms.begin()));
            coefficient = coefficient + Poly(std::move(rest));
        }
    }
    return coefficient;
}

Poly Poly::varyingPart() const {
    Poly part;
    for (const Term& term : terms_) {
        if (std::any_of(term.atoms.begin(), term.atoms.end(), [](const Atom* atom) { return atom->varies; })) {
            part.terms_.push_back(term);
        }
    }
    return part;
}

std::size_t Poly::weight() const {
    std::size_t total = 0;
    for (const Term& term : terms_) {
        for (const Atom* atom : term.atoms) {
            total += atom->weight;
        }
    }
    return total;
}

std::string Poly::text() const {
    return textOfPoly(*this, Choice);
}

Poly operator+(const Poly& left, const Poly& right) {
    Poly sum;
    sum.terms_.reserve(left.terms_.size() + right.terms_.size());
    auto other = right.terms_.begin();
    for (const Term& term : left.terms_) {
        while (other != right.terms_.end() && comesFirst(*other, term)) {
            sum.terms_.push_back(*other++);
        }
        if (other == right.terms_.end() || other->atoms != term.atoms) {
            sum.terms_.push_back(term);
        } else if (const std::int64_t factor = wrappingSum(term.factor, (other++)->factor); factor != 0) {
            sum.terms_.push_back({factor, term.atoms});
        }
    }
    sum.terms_.insert(sum.terms_.end(), other, right.terms_.end());
    return sum;
}

Poly operator*(const Poly& left, const Poly& right) {
    Poly product;
    for (const Term& second : right.terms_) {
        Poly row; // Multiplying by one term keeps the order of terms.
        for (const Term& first : left.terms_) {
            Term term{wrappingProduct(first.factor, second.factor), {}};
            term.atoms.resize(first.atoms.size() + second.atoms.size());
            std::merge(first.atoms.begin(), first.atoms.end(), second.atoms.begin(), second.atoms.end(),
                       term.atoms.begin(), madeEarlier);
            if (term.factor != 0) {
                row.terms_.push_back(std::move(term));
            }
        }
        product = product.terms_.empty() ? std::move(row) : product + row;
    }
    return product;
}

bool Poly::operator<(const Poly& other) const {
    return std::lexicographical_compare(terms_.begin(), terms_.end(), other.terms_.begin(), other.terms_.end(),
                                        [](const Term& left, const Term& right) {
                                            return left.atoms == right.atoms ? left.factor < right.factor
                                                                             : comesFirst(left, right);
                                        });
}

std::optional<Poly> exactQuotient(Poly dividend, const Poly& divisor) {
    constexpr int mostSteps = 64;
    if (divisor.terms().empty()) {
        return std::nullopt;
    }
    const Term& by = divisor.terms().front();
    Poly quotient;
    for (int step = 0; step < mostSteps && !dividend.terms().empty(); ++step) {
        const Term& lead = dividend.terms().front();
        if (calculate("%", lead.factor, by.factor) != 0 ||
            !std::includes(lead.atoms.begin(), lead.atoms.end(), by.atoms.begin(), by.atoms.end(), madeEarlier)) {
            return std::nullopt;
        }
        Term part{floorQuotient(lead.factor, by.factor), {}};
        std::set_difference(lead.atoms.begin(), lead.atoms.end(), by.atoms.begin(), by.atoms.end(),
                            std::back_inserter(part.atoms), madeEarlier);
        quotient = quotient + Poly(part);
        dividend = dividend - Poly(part) * divisor;
    }
    return dividend.terms().empty() ? std::optional(quotient) : std::nullopt;
}

std::optional<Poly> roundedUpDividend(const Atom& quotient) {
    if (!quotient.is("/")) {
        return std::nullopt;
    }
    const Poly dividend = quotient.operands[0] - quotient.operands[1] + 1;
    const bool plain = std::ranges::all_of(dividend.terms(), [](const Term& term) { return term.factor > 0; });
    return plain && dividend.terms().size() <= quotient.operands[0].terms().size() ? std::optional(dividend)
                                                                                   : std::nullopt;
}

} // namespace tutti::evidence
