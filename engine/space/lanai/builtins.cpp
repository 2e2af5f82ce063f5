#include "space/lanai/builtins.h"

#include "space/lanai/operators.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <numbers>
#include <numeric>

namespace tutti::lanai {
namespace {

using Arguments = std::span<const Object>;
using Type = Object::Type;

Object range(Arguments arguments) {
    if (arguments.size() == 1) {
        return Object::range(0, arguments[0].asInteger(), 1);
    }
    return Object::range(arguments[0].asInteger(), arguments[1].asInteger(),
                         arguments.size() == 3 ? arguments[2].asInteger() : 1);
}

template <Type Wanted>
Object collect(Arguments arguments) {
    return Object::sequence(Wanted, arguments.empty() ? std::vector<Object>() : arguments[0].items());
}

template <Operator Better>
Object extreme(Arguments arguments) {
    std::vector<Object> items;
    if (arguments.size() == 1) {
        items = arguments[0].items();
        arguments = items;
    }
    if (arguments.empty()) {
        throw Fault{"an empty list has no least or greatest item"};
    }
    const Object* best = arguments.data();
    for (const Object& candidate : arguments.subspan(1)) {
        if (compare(Better, candidate, *best)) {
            best = &candidate;
        }
    }
    return *best;
}

Object absolute(const Object& number) {
    return applyUnary(std::signbit(number.asReal()) ? Operator::Subtract : Operator::Add, number);
}

Object wholeNumber(const Object& number, double (*rounding)(double)) {
    if (number.isIntegral()) {
        return Object::integer(number.asInteger());
    }
    const double rounded = rounding(number.asReal());
    if (!(rounded >= -0x1p63 && rounded < 0x1p63)) {
        overflow();
    }
    return Object::integer(static_cast<std::int64_t>(rounded));
}

template <typename Number>
Number fromText(const std::string& text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
        throw Fault{fmt::format("'{}' is not such a number", text)};
    }
    return number;
}

Object toInteger(Arguments arguments) {
    return arguments[0].type() == Type::String ? Object::integer(fromText<std::int64_t>(arguments[0].text()))
                                               : wholeNumber(arguments[0], std::trunc);
}

Object toReal(Arguments arguments) {
    return Object::real(arguments[0].type() == Type::String ? fromText<double>(arguments[0].text())
                                                            : arguments[0].asReal());
}

Object rounded(Arguments arguments) {
    if (arguments.size() == 1) {
        return wholeNumber(arguments[0], std::nearbyint);
    }
    const std::int64_t digits = arguments[1].asInteger();
    if (digits < 0) {
        throw Fault{"round() to a negative number of digits is not supported"};
    }
    if (arguments[0].isIntegral()) {
        return Object::integer(arguments[0].asInteger());
    }
    // Printing rounds the exact binary value, as Python does; scaling by a power of ten would round twice.
    const int precision = static_cast<int>(std::min<std::int64_t>(digits, 330));
    return Object::real(fromText<double>(fmt::format("{:.{}f}", arguments[0].asReal(), precision)));
}

template <Operator Combine, int Start>
Object fold(Arguments arguments) {
    Object total = Object::integer(Start);
    for (const Object& item : arguments[0].items()) {
        total = applyBinary(Combine, total, item);
    }
    return total;
}

Object sorted(Arguments arguments) {
    std::vector<Object> items = arguments[0].items();
    std::ranges::stable_sort(items, [](const Object& a, const Object& b) { return compare(Operator::Less, a, b); });
    return Object::sequence(Type::List, std::move(items));
}

Object finite(double result) {
    if (!std::isfinite(result)) {
        throw Fault{"the argument is outside this function's domain, or the result overflows"};
    }
    return Object::real(result);
}

template <double (*Function)(double)>
Object realFunction(Arguments arguments) {
    return finite(Function(arguments[0].asReal()));
}

Object logarithm(Arguments arguments) {
    const Object natural = realFunction<std::log>(arguments);
    return arguments.size() == 1 ? natural
                                 : applyBinary(Operator::Divide, natural, realFunction<std::log>(arguments.subspan(1)));
}

std::int64_t magnitude(const Object& integer) {
    return absolute(integer).asInteger();
}

std::int64_t natural(const Object& integer) {
    if (integer.asInteger() < 0) {
        throw Fault{"the argument must not be negative"};
    }
    return integer.asInteger();
}

Object greatestDivisor(Arguments arguments) {
    std::int64_t divisor = 0;
    for (const Object& argument : arguments) {
        divisor = std::gcd(divisor, magnitude(argument));
    }
    return Object::integer(divisor);
}

Object leastMultiple(Arguments arguments) {
    Object multiple = Object::integer(1);
    for (const Object& argument : arguments) {
        const std::int64_t factor = magnitude(argument);
        const std::int64_t missing = factor == 0 ? 0 : factor / std::gcd(multiple.asInteger(), factor);
        multiple = applyBinary(Operator::Multiply, multiple, Object::integer(missing));
    }
    return multiple;
}

Object integerRoot(Arguments arguments) {
    return Object::integer(static_cast<std::int64_t>(std::sqrt(static_cast<long double>(natural(arguments[0])))));
}

Object factorial(Arguments arguments) {
    Object result = Object::integer(1);
    for (std::int64_t factor = 2; factor <= natural(arguments[0]); ++factor) {
        result = applyBinary(Operator::Multiply, result, Object::integer(factor));
    }
    return result;
}

constexpr std::size_t many = maxListLength;

constexpr Builtin table[] = {
    {"range", 1, 3, range},
    {"list", 0, 1, collect<Type::List>},
    {"tuple", 0, 1, collect<Type::Tuple>},
    {"len", 1, 1, [](Arguments a) { return Object::integer(static_cast<std::int64_t>(a[0].length())); }},
    {"min", 1, many, extreme<Operator::Less>},
    {"max", 1, many, extreme<Operator::Greater>},
    {"abs", 1, 1, [](Arguments a) { return absolute(a[0]); }},
    {"int", 1, 1, toInteger},
    {"float", 1, 1, toReal},
    {"bool", 1, 1, [](Arguments a) { return Object::boolean(a[0].truth()); }},
    {"round", 1, 2, rounded},
    {"pow", 2, 2, [](Arguments a) { return applyBinary(Operator::Power, a[0], a[1]); }},
    {"sum", 1, 1, fold<Operator::Add, 0>},
    {"any", 1, 1, [](Arguments a) { return Object::boolean(std::ranges::any_of(a[0].items(), &Object::truth)); }},
    {"all", 1, 1, [](Arguments a) { return Object::boolean(std::ranges::all_of(a[0].items(), &Object::truth)); }},
    {"sorted", 1, 1, sorted},
    {"math.ceil", 1, 1, [](Arguments a) { return wholeNumber(a[0], std::ceil); }},
    {"math.floor", 1, 1, [](Arguments a) { return wholeNumber(a[0], std::floor); }},
    {"math.trunc", 1, 1, [](Arguments a) { return wholeNumber(a[0], std::trunc); }},
    {"math.fabs", 1, 1, realFunction<std::fabs>},
    {"math.sqrt", 1, 1, realFunction<std::sqrt>},
    {"math.exp", 1, 1, realFunction<std::exp>},
    {"math.log", 1, 2, logarithm},
    {"math.log2", 1, 1, realFunction<std::log2>},
    {"math.log10", 1, 1, realFunction<std::log10>},
    {"math.sin", 1, 1, realFunction<std::sin>},
    {"math.cos", 1, 1, realFunction<std::cos>},
    {"math.tan", 1, 1, realFunction<std::tan>},
    {"math.pow", 2, 2, [](Arguments a) { return finite(std::pow(a[0].asReal(), a[1].asReal())); }},
    {"math.fmod", 2, 2, [](Arguments a) { return finite(std::fmod(a[0].asReal(), a[1].asReal())); }},
    {"math.hypot", 2, 2, [](Arguments a) { return finite(std::hypot(a[0].asReal(), a[1].asReal())); }},
    {"math.gcd", 0, many, greatestDivisor},
    {"math.lcm", 0, many, leastMultiple},
    {"math.isqrt", 1, 1, integerRoot},
    {"math.factorial", 1, 1, factorial},
    {"math.prod", 1, 1, fold<Operator::Multiply, 1>},
};

} // namespace

std::span<const Builtin> builtins() {
    return table;
}

const Builtin* findBuiltin(std::string_view name) {
    const auto* found = std::ranges::find(table, name, &Builtin::name);
    return found == std::end(table) ? nullptr : found;
}

std::optional<Object> findBuiltinConstant(std::string_view name) {
    static constexpr std::pair<std::string_view, double> constants[] = {
        {"math.pi", std::numbers::pi}, {"math.e", std::numbers::e}, {"math.inf", INFINITY}};
    for (const auto& [known, value] : constants) {
        if (known == name) {
            return Object::real(value);
        }
    }
    return std::nullopt;
}

} // namespace tutti::lanai
