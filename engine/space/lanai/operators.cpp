#include "space/lanai/operators.h"

#include "core/lists.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti::lanai {
namespace {

using Type = Object::Type;

[[noreturn]] void unsupported(Operator operation, const Object& left, const Object& right) {
    throw Fault{
        fmt::format("'{}' does not apply to {} and {}", symbolOf(operation), left.typeName(), right.typeName())};
}

template <typename Number>
void checkDivisor(Number divisor) {
    if (divisor == 0) {
        throw Fault{"division by zero"};
    }
}

std::int64_t product(std::int64_t left, std::int64_t right) {
    std::int64_t result = 0;
    if (__builtin_mul_overflow(left, right, &result)) {
        overflow();
    }
    return result;
}

std::int64_t integerPower(std::int64_t base, std::int64_t exponent) {
    std::int64_t result = 1;
    while (exponent > 0) {
        if (exponent % 2 == 1) {
            result = product(result, base);
        }
        exponent /= 2;
        if (exponent > 0) {
            base = product(base, base);
        }
    }
    return result;
}

std::int64_t shift(Operator operation, std::int64_t value, std::int64_t count) {
    if (count < 0) {
        throw Fault{"a shift count must not be negative"};
    }
    const std::int64_t bounded = std::min<std::int64_t>(count, 63);
    if (operation == Operator::ShiftRight) {
        return value >> bounded;
    }
    if (value != 0 && (count > 63 || (value << bounded) >> bounded != value)) {
        overflow();
    }
    return value << bounded;
}

std::int64_t onIntegers(Operator operation, std::int64_t left, std::int64_t right) {
    std::int64_t result = 0;
    switch (operation) {
    case Operator::Add:
        if (__builtin_add_overflow(left, right, &result)) {
            overflow();
        }
        return result;
    case Operator::Subtract:
        if (__builtin_sub_overflow(left, right, &result)) {
            overflow();
        }
        return result;
    case Operator::Multiply:
        return product(left, right);
    case Operator::FloorDivide:
        checkDivisor(right);
        if (right == -1) { // The processor traps on the lowest integer divided by -1.
            return product(left, -1);
        }
        return left / right - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
    case Operator::Modulo:
        checkDivisor(right);
        result = right == -1 ? 0 : left % right;
        return result != 0 && (result < 0) != (right < 0) ? result + right : result;
    case Operator::Power:
        return integerPower(left, right);
    case Operator::BitAnd:
        return left & right;
    case Operator::BitOr:
        return left | right;
    case Operator::BitXor:
        return left ^ right;
    default:
        return shift(operation, left, right);
    }
}

double realModulo(double left, double right) {
    checkDivisor(right);
    const double rest = std::fmod(left, right);
    if (rest == 0) {
        return std::copysign(0.0, right);
    }
    return (rest < 0) != (right < 0) ? rest + right : rest;
}

double realPower(double base, double exponent) {
    if (exponent < 0) {
        checkDivisor(base);
    }
    const double result = std::pow(base, exponent);
    if (!std::isfinite(result) && std::isfinite(base) && std::isfinite(exponent)) {
        throw Fault{std::isnan(result) ? "a negative number has no real fractional power"
                                       : "overflow: the result is too large for a float"};
    }
    return result;
}

double onReals(Operator operation, const Object& leftObject, const Object& rightObject) {
    const double left = leftObject.asReal();
    const double right = rightObject.asReal();
    switch (operation) {
    case Operator::Add:
        return left + right;
    case Operator::Subtract:
        return left - right;
    case Operator::Multiply:
        return left * right;
    case Operator::Divide:
        checkDivisor(right);
        return left / right;
    case Operator::FloorDivide: // From the remainder, so that 1 // 0.1 is 9.0, as in Python.
        return std::round((left - realModulo(left, right)) / right);
    case Operator::Modulo:
        return realModulo(left, right);
    case Operator::Power:
        return realPower(left, right);
    default:
        unsupported(operation, leftObject, rightObject);
    }
}

bool joins(const Object& object) {
    return object.type() == Type::List || object.type() == Type::Tuple || object.type() == Type::String;
}

Object concatenated(const Object& left, const Object& right) {
    if (left.type() == Type::String) {
        return Object::string(left.text() + right.text());
    }
    std::vector<Object> items = left.items();
    append(items, right.items());
    return Object::sequence(left.type(), std::move(items));
}

Object repeated(const Object& sequence, std::int64_t times) {
    const auto length = static_cast<std::size_t>(product(std::max<std::int64_t>(times, 0), sequence.length()));
    checkListLength(length);
    if (sequence.type() == Type::String) {
        std::string text;
        while (text.size() < length) {
            text += sequence.text();
        }
        return Object::string(std::move(text));
    }
    std::vector<Object> items(length);
    for (std::size_t i = 0; i < length; ++i) {
        items[i] = sequence.item(i % sequence.length());
    }
    return Object::sequence(sequence.type(), std::move(items));
}

/// A long double holds every 64-bit integer and every double exactly, so mixed comparisons are exact too.
long double exact(const Object& number) {
    return number.isIntegral() ? static_cast<long double>(number.asInteger()) : number.asReal();
}

bool equal(const Object& left, const Object& right) {
    if (left.isNumber() && right.isNumber()) {
        return exact(left) == exact(right);
    }
    if (left.type() != right.type()) {
        return false;
    }
    if (!left.isSequence()) {
        return left.type() == Type::None || left.text() == right.text();
    }
    // Two items fix a range's start and step.
    const std::size_t telling = left.type() == Type::Range ? std::min<std::size_t>(left.length(), 2) : left.length();
    bool same = left.length() == right.length();
    for (std::size_t i = 0; same && i < telling; ++i) {
        same = equal(left.item(i), right.item(i));
    }
    return same;
}

std::partial_ordering order(Operator operation, const Object& left, const Object& right) {
    if (left.isNumber() && right.isNumber()) {
        return exact(left) <=> exact(right);
    }
    if (left.type() != right.type() || !joins(left)) {
        unsupported(operation, left, right);
    }
    if (left.type() == Type::String) {
        return left.text() <=> right.text();
    }
    for (std::size_t i = 0; i < std::min(left.length(), right.length()); ++i) {
        if (!equal(left.item(i), right.item(i))) {
            return order(operation, left.item(i), right.item(i));
        }
    }
    return left.length() <=> right.length();
}

bool contains(const Object& container, const Object& wanted) {
    if (container.type() == Type::String && wanted.type() == Type::String) {
        return container.text().find(wanted.text()) != std::string::npos;
    }
    if (!container.isSequence()) {
        unsupported(Operator::In, wanted, container);
    }
    if (container.type() == Type::Range) {
        const long double number = wanted.isNumber() ? exact(wanted) : NAN;
        return number == std::trunc(number) && number >= -0x1p63L && number < 0x1p63L &&
               container.rangeContains(static_cast<std::int64_t>(number));
    }
    for (std::size_t i = 0; i < container.length(); ++i) {
        if (equal(container.item(i), wanted)) {
            return true;
        }
    }
    return false;
}

bool holds(Operator operation, std::partial_ordering ordering) {
    switch (operation) {
    case Operator::Equal:
        return std::is_eq(ordering);
    case Operator::NotEqual:
        return std::is_neq(ordering);
    case Operator::Less:
        return std::is_lt(ordering);
    case Operator::LessEqual:
        return std::is_lteq(ordering);
    case Operator::Greater:
        return std::is_gt(ordering);
    default:
        return std::is_gteq(ordering);
    }
}

} // namespace

std::string_view symbolOf(Operator operation) {
    static constexpr std::string_view symbols[] = {"+", "-", "*",  "/",  "//", "%",  "**", "<<", ">>", "&",     "|",
                                                   "^", "~", "==", "!=", "<",  "<=", ">",  ">=", "in", "not in"};
    return symbols[static_cast<int>(operation)];
}

void overflow() {
    throw Fault{"overflow: the result does not fit in a 64-bit integer"};
}

Object applyUnary(Operator operation, const Object& operand) {
    if (operation == Operator::Invert) {
        return Object::integer(~operand.asInteger());
    }
    const int sign = operation == Operator::Subtract ? -1 : 1;
    return operand.isIntegral() ? Object::integer(product(operand.asInteger(), sign))
                                : Object::real(operand.asReal() * sign);
}

Object applyBinary(Operator operation, const Object& left, const Object& right) {
    if (left.isIntegral() && right.isIntegral() && operation != Operator::Divide &&
        (operation != Operator::Power || right.asInteger() >= 0)) {
        const std::int64_t result = onIntegers(operation, left.asInteger(), right.asInteger());
        const bool logical = operation >= Operator::BitAnd && left.type() == Type::Bool && right.type() == Type::Bool;
        return logical ? Object::boolean(result != 0) : Object::integer(result);
    }
    if (left.isNumber() && right.isNumber()) {
        return Object::real(onReals(operation, left, right));
    }
    if (operation == Operator::Add && joins(left) && left.type() == right.type()) {
        return concatenated(left, right);
    }
    if (operation == Operator::Multiply && joins(left) && right.isIntegral()) {
        return repeated(left, right.asInteger());
    }
    if (operation == Operator::Multiply && left.isIntegral() && joins(right)) {
        return repeated(right, left.asInteger());
    }
    unsupported(operation, left, right);
}

bool compare(Operator operation, const Object& left, const Object& right) {
    if (operation == Operator::In || operation == Operator::NotIn) {
        return contains(right, left) == (operation == Operator::In);
    }
    if (left.isIntegral() && right.isIntegral()) {
        return holds(operation, left.asInteger() <=> right.asInteger());
    }
    if (operation == Operator::Equal || operation == Operator::NotEqual) {
        return equal(left, right) == (operation == Operator::Equal);
    }
    return holds(operation, order(operation, left, right));
}

Object subscript(const Object& sequence, const Object& index) {
    const auto length = static_cast<std::int64_t>(sequence.length());
    const std::int64_t wanted = index.asInteger();
    if (wanted >= length || wanted < -length) {
        throw Fault{fmt::format("index {} is outside {} of length {}", wanted, sequence.typeName(), length)};
    }
    return sequence.item(wanted < 0 ? wanted + length : wanted);
}

} // namespace tutti::lanai
