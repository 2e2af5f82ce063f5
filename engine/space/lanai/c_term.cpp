#include "space/lanai/c_term.h"

#include "core/lists.h"
#include "space/lanai/fault.h"

#include <cmath>
#include <fmt/format.h>
#include <map>

namespace tutti::lanai {
namespace {

[[noreturn]] void lacksTranslation(std::string_view what) {
    throw Fault{fmt::format("{} of a size has no translation into C", what)};
}

CTerm wholeTerm(std::int64_t number) {
    return CTerm::of(Object::integer(number));
}

CTerm truthTerm(bool truth) {
    return CTerm::of(Object::boolean(truth));
}

CTerm checkedCall(const char* helper, const CTerm& left, const CTerm& right) {
    return CTerm::inC(fmt::format("tutti_{}(&tutti_ok, {}, {})", helper, left.number(), right.number()));
}

CTerm floorTerm(const CTerm& number) {
    return CTerm::inC(fmt::format("tutti_floor(&tutti_ok, {})", number.number()));
}

CTerm rangeTerm(const std::vector<CTerm>& arguments) {
    const CTerm start = arguments.size() > 1 ? arguments[0] : wholeTerm(0);
    const CTerm& stop = arguments[arguments.size() > 1 ? 1 : 0];
    const CTerm step = arguments.size() > 2 ? arguments[2] : wholeTerm(1);
    return {.has = [=](const CTerm& item) {
        const auto lies = [&](Operator fromStart, Operator fromStop) {
            return both(applyComparison(fromStart, item, start), applyComparison(fromStop, item, stop));
        };
        const CTerm within =
            selected(applyComparison(Operator::Greater, step, wholeTerm(0)),
                     lies(Operator::GreaterEqual, Operator::Less), lies(Operator::LessEqual, Operator::Greater));
        return both(within, negated(applyBinary(Operator::Modulo, applyBinary(Operator::Subtract, item, start), step)));
    }};
}

CTerm powerTerm(const CTerm& base, const CTerm& exponent) {
    constexpr std::int64_t mostFactors = 8;
    if (!exponent.known.isIntegral() || exponent.known.asInteger() < 0 || exponent.known.asInteger() > mostFactors) {
        lacksTranslation("this power");
    }
    CTerm product = wholeTerm(1);
    for (std::int64_t i = 0; i < exponent.known.asInteger(); ++i) {
        product = applyBinary(Operator::Multiply, product, base);
    }
    return product;
}

CTerm anyOrAll(const CTerm& sequence, bool all) {
    const CTerm listed = sequence.listed();
    CTerm found = truthTerm(false);
    for (std::size_t i = 0; i < listed.items.size(); ++i) {
        found = either(found, both(listed.guards[i], all ? negated(listed.items[i]) : listed.items[i]));
    }
    return all ? negated(found) : found;
}

CTerm folded(std::string_view name, const std::vector<CTerm>& items) {
    if (items.empty()) {
        lacksTranslation(name);
    }
    CTerm total = items.front();
    for (const CTerm& item : std::span(items).subspan(1)) {
        total = name == "sum" ? applyBinary(Operator::Add, total, item)
                : name == "math.prod"
                    ? applyBinary(Operator::Multiply, total, item)
                    : CTerm::inC(fmt::format("tutti_{}({}, {})", name, total.number(), item.number()));
    }
    return total;
}

} // namespace

CTerm CTerm::inC(std::string code) {
    constexpr std::size_t longest = 20'000;
    if (code.size() > longest) {
        lacksTranslation("so long an expression");
    }
    return {.code = std::move(code)};
}

CTerm CTerm::sequence(Object::Type type, std::vector<CTerm> items, std::vector<CTerm> guards) {
    guards.resize(items.size(), truthTerm(true));
    if (std::ranges::all_of(items, &CTerm::isKnown) && std::ranges::all_of(guards, &CTerm::isKnown)) {
        return of(Object::sequence(type, listOf(items, &CTerm::known)));
    }
    return {.items = std::move(items), .guards = std::move(guards), .isListed = true};
}

std::string CTerm::number() const {
    if (!code.empty()) {
        return code;
    }
    if (known.type() == Object::Type::None) { // A condition that returns nothing removes nothing.
        return "0.0";
    }
    if (!known.isNumber()) {
        lacksTranslation("a text or a list that is a function");
    }
    const double value = std::clamp(known.asReal(), -1e300, 1e300);
    const std::string text =
        value == std::floor(value) && std::abs(value) < 1e18 ? fmt::format("{:.1f}", value) : fmt::format("{}", value);
    return value < 0 ? "(" + text + ")" : text;
}

CTerm CTerm::listed() const {
    constexpr std::size_t mostItems = 4096;
    if (isListed) {
        return *this;
    }
    if (!known.isSequence() || known.length() > mostItems) {
        lacksTranslation("a loop over a range");
    }
    return {
        .items = listOf(known.items(), of), .guards = std::vector(known.length(), truthTerm(true)), .isListed = true};
}

std::vector<CTerm> CTerm::allItems() const {
    CTerm all = listed();
    if (!std::ranges::all_of(all.guards, &CTerm::isKnown)) {
        lacksTranslation("a list whose length is a function");
    }
    return std::move(all.items);
}

CTerm negated(const CTerm& term) {
    return term.isKnown() ? truthTerm(!term.known.truth()) : CTerm::inC(fmt::format("({} == 0)", term.number()));
}

CTerm both(const CTerm& left, const CTerm& right) {
    if (left.isKnown() || right.isKnown()) {
        const CTerm& settled = left.isKnown() ? left : right;
        return settled.known.truth() ? negated(negated(left.isKnown() ? right : left)) : truthTerm(false);
    }
    return CTerm::inC(fmt::format("({} != 0 && {} != 0)", left.number(), right.number()));
}

CTerm either(const CTerm& left, const CTerm& right) {
    if (left.isKnown() || right.isKnown()) {
        const CTerm& settled = left.isKnown() ? left : right;
        return settled.known.truth() ? truthTerm(true) : negated(negated(left.isKnown() ? right : left));
    }
    return CTerm::inC(fmt::format("({} != 0 || {} != 0)", left.number(), right.number()));
}

CTerm selected(const CTerm& test, const CTerm& ifTrue, const CTerm& ifFalse) {
    if (test.isKnown()) {
        return test.known.truth() ? ifTrue : ifFalse;
    }
    if (ifTrue.isSequence() || ifFalse.isSequence()) {
        return {.has = [=](const CTerm& item) { return selected(test, holds(ifTrue, item), holds(ifFalse, item)); }};
    }
    return CTerm::inC(fmt::format("({} != 0 ? {} : {})", test.number(), ifTrue.number(), ifFalse.number()));
}

CTerm holds(const CTerm& sequence, const CTerm& item) {
    if (!sequence.isSequence()) { // A parameter's function may return one value.
        return applyComparison(Operator::Equal, item, sequence);
    }
    if (sequence.isKnown() && item.isKnown()) {
        return truthTerm(compare(Operator::In, item.known, sequence.known));
    }
    if (sequence.has) {
        return sequence.has(item);
    }
    const CTerm listed = sequence.listed();
    CTerm found = truthTerm(false);
    for (std::size_t i = 0; i < listed.items.size(); ++i) {
        found = either(found, both(applyComparison(Operator::Equal, item, listed.items[i]), listed.guards[i]));
    }
    return found;
}

CTerm applyUnary(Operator operation, const CTerm& operand) {
    if (operand.isKnown()) {
        return CTerm::of(applyUnary(operation, operand.known));
    }
    return operation == Operator::Add
               ? operand
               : applyBinary(Operator::Subtract, wholeTerm(operation == Operator::Invert ? -1 : 0), operand);
}

CTerm applyBinary(Operator operation, const CTerm& left, const CTerm& right) {
    if (left.isKnown() && right.isKnown()) {
        return CTerm::of(applyBinary(operation, left.known, right.known));
    }
    if (operation == Operator::Add && left.isSequence()) {
        return {.has = [=](const CTerm& item) { return either(holds(left, item), holds(right, item)); }};
    }
    switch (operation) {
    case Operator::Divide:
        return checkedCall("divide", left, right);
    case Operator::FloorDivide:
        return checkedCall("quotient", left, right);
    case Operator::Modulo:
        return checkedCall("modulo", left, right);
    case Operator::Power:
        return powerTerm(left, right);
    case Operator::ShiftLeft:
    case Operator::ShiftRight:
        if (!right.isKnown()) {
            lacksTranslation("a shift by a function");
        }
        return applyBinary(operation == Operator::ShiftLeft ? Operator::Multiply : Operator::FloorDivide, left,
                           applyBinary(Operator::ShiftLeft, wholeTerm(1), right));
    case Operator::BitAnd:
    case Operator::BitOr:
    case Operator::BitXor:
        return CTerm::inC(fmt::format("((double)(tutti_whole(&tutti_ok, {}) {} tutti_whole(&tutti_ok, {})))",
                                      left.number(), symbolOf(operation), right.number()));
    default:
        return CTerm::inC(fmt::format("({} {} {})", left.number(), symbolOf(operation), right.number()));
    }
}

CTerm applyComparison(Operator operation, const CTerm& left, const CTerm& right) {
    if (left.isKnown() && right.isKnown()) {
        return truthTerm(compare(operation, left.known, right.known));
    }
    if (operation == Operator::In || operation == Operator::NotIn) {
        return operation == Operator::In ? holds(right, left) : negated(holds(right, left));
    }
    return CTerm::inC(fmt::format("({} {} {})", left.number(), symbolOf(operation), right.number()));
}

CTerm applyBuiltin(const Builtin& builtin, const std::vector<CTerm>& arguments) {
    if (std::ranges::all_of(arguments, &CTerm::isKnown)) {
        return CTerm::of(builtin.call(listOf(arguments, &CTerm::known)));
    }
    const std::string_view name = builtin.name;
    const CTerm& first = arguments.front();
    const auto ceiling = [&] {
        return applyUnary(Operator::Subtract, floorTerm(applyUnary(Operator::Subtract, first)));
    };
    if (isAnyOf(name, {"min", "max", "sum", "math.prod"})) {
        return folded(name, arguments.size() == 1 ? first.allItems() : arguments);
    }
    if (isAnyOf(name, {"any", "all"})) {
        return anyOrAll(first, name == "all");
    }
    if (isAnyOf(name, {"int", "math.trunc"})) {
        return selected(applyComparison(Operator::Less, first, wholeTerm(0)), ceiling(), floorTerm(first));
    }
    if (isAnyOf(name, {"abs", "math.fabs"})) {
        return folded("max", {first, applyUnary(Operator::Subtract, first)});
    }
    const std::map<std::string_view, std::function<CTerm()>> others{
        {"range", [&] { return rangeTerm(arguments); }},
        {"list", [&] { return first; }},
        {"tuple", [&] { return first; }},
        {"float", [&] { return first; }},
        {"bool", [&] { return negated(negated(first)); }},
        {"len", [&] { return wholeTerm(std::ssize(first.allItems())); }},
        {"pow", [&] { return powerTerm(first, arguments.back()); }},
        {"math.floor", [&] { return floorTerm(first); }},
        {"math.ceil", ceiling}};
    if (!others.contains(name)) {
        lacksTranslation(fmt::format("{}()", name));
    }
    return others.at(name)();
}

} // namespace tutti::lanai
