#include "device/element_type.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <limits>
#include <vector>

namespace tutti {
namespace {

constexpr ElementTraits traits[] = {
    {"int8", "signed char", 1, {}},
    {"int16", "short", 2, {}},
    {"int32", "int", 4, {}},
    {"int64", "long", 8, {}},
    {"uint8", "unsigned char", 1, {}},
    {"uint16", "unsigned short", 2, {}},
    {"uint32", "unsigned", 4, {}},
    {"uint64", "unsigned long", 8, {}},
    {"bool", "unsigned char", 1, {}},
    // Two right answers may round to neighbouring numbers, which differ by this much.
    {"float8_e4m3", "unsigned char", 1, {0x1p-9, 0.125, false, true}, 2e-2, 0x1p-9},
    {"float8_e5m2", "unsigned char", 1, {0x1p-16, 0.25, false, true}, 2e-2, 0x1p-16},
    {"float16", "_Float16", 2, {1e-3, 1e-2, false, true}, 5e-3, 0x1p-24},
    {"bfloat16", "unsigned short", 2, {1e-2, 4e-2, false, true}, 2e-2, 0x1p-133},
    {"float32", "float", 4, {1e-5, 1e-4, false, true}, 1e-4, 0x1p-149},
    {"float64", "double", 8, {1e-12, 1e-10, false, true}, 1e-10, 0x1p-1074},
};

/// A float of 8 or 16 bits. Without infinities, as in E4M3, the top exponent holds numbers too, and only all ones is
/// NaN.
template <typename Bits, int FractionBits, bool HasInfinity = true>
struct ShortFloat {
    static constexpr int signBit = 1 << (8 * sizeof(Bits) - 1);
    static constexpr int one = 1 << FractionBits;
    static constexpr int topExponent = signBit / one - 1;
    static constexpr int bias = topExponent / 2;
    static constexpr int notANumber = HasInfinity ? topExponent * one + one / 2 : signBit - 1;
    static constexpr int tooLarge = HasInfinity ? topExponent * one : notANumber;

    ShortFloat() = default;
    explicit ShortFloat(double value)
        : bits(static_cast<Bits>((std::isnan(value) ? notANumber : encoded(std::abs(value))) |
                                 (std::signbit(value) ? signBit : 0))) {}

    explicit operator double() const {
        const int rest = bits & (signBit - 1);
        const int exponent = rest / one;
        double magnitude = HasInfinity && rest == tooLarge ? INFINITY : NAN;
        if (rest < tooLarge) {
            magnitude = (exponent == 0 ? rest : rest % one + one) * twoTo(std::max(exponent, 1) - bias - FractionBits);
        }
        return (bits & signBit) != 0 ? -magnitude : magnitude;
    }

    /// By their bits. Looking one up is several times faster than working it out.
    static const std::vector<float>& all() {
        static const std::vector<float> numbers = [] {
            std::vector<float> made;
            for (ShortFloat one; made.size() < std::size_t{2} * signBit; ++one.bits) {
                made.push_back(static_cast<float>(static_cast<double>(one)));
            }
            return made;
        }();
        return numbers;
    }

    Bits bits = 0;

private:
    static double twoTo(int exponent) { return std::bit_cast<double>(std::int64_t{exponent + 1023} << 52); }

    static int encoded(double magnitude) {
        const int exponent = std::max(static_cast<int>(std::bit_cast<std::int64_t>(magnitude) >> 52) - 1023, 1 - bias);
        if (exponent > bias + 1) {
            return tooLarge;
        }
        // The fraction's leading one adds to the exponent field, so subnormals and carries need no case of their own.
        const auto fraction = static_cast<int>(std::rint(magnitude * twoTo(FractionBits - exponent)));
        return std::min(tooLarge, (exponent + bias - 1) * one + fraction);
    }
};

template <typename T>
long double widened(T element) {
    if constexpr (std::is_arithmetic_v<T>) {
        return element;
    } else {
        return static_cast<double>(element);
    }
}

/// Calls `function` with a zero of the C++ type.
template <typename Function>
auto withType(ElementType type, Function function) {
    switch (type) {
    case ElementType::Int8:
        return function(std::int8_t());
    case ElementType::Int16:
        return function(std::int16_t());
    case ElementType::Int32:
        return function(std::int32_t());
    case ElementType::Int64:
        return function(std::int64_t());
    case ElementType::UInt8:
    case ElementType::Bool:
        return function(std::uint8_t());
    case ElementType::UInt16:
        return function(std::uint16_t());
    case ElementType::UInt32:
        return function(std::uint32_t());
    case ElementType::UInt64:
        return function(std::uint64_t());
    case ElementType::Float8E4M3:
        return function(ShortFloat<std::uint8_t, 3, false>());
    case ElementType::Float8E5M2:
        return function(ShortFloat<std::uint8_t, 2>());
    case ElementType::Float16:
        return function(ShortFloat<std::uint16_t, 10>());
    case ElementType::BFloat16:
        return function(ShortFloat<std::uint16_t, 7>());
    case ElementType::Float32:
        return function(0.0F);
    default:
        return function(0.0);
    }
}

} // namespace

std::string Tolerance::describe() const {
    return summed ? fmt::format("{} for the sum of all differences", absolute)
                  : fmt::format("{:.3g} + {} × |reference|", absolute, relative);
}

const ElementTraits& traitsOf(ElementType type) {
    return traits[static_cast<int>(type)];
}

std::optional<ElementType> findElementType(std::string_view name) {
    for (const ElementTraits& candidate : traits) {
        if (name == candidate.name) {
            return static_cast<ElementType>(&candidate - traits);
        }
    }
    return std::nullopt;
}

long double loadElement(ElementType type, const std::byte* from) {
    return withType(type, [from](auto element) {
        std::memcpy(&element, from, sizeof element);
        return widened(element);
    });
}

void loadElements(ElementType type, const std::byte* from, std::span<double> to) {
    withType(type, [&]<typename T>(T element) {
        if constexpr (std::is_class_v<T>) {
            const std::vector<float>& numbers = T::all();
            for (std::size_t i = 0; i < to.size(); ++i) {
                std::memcpy(&element, from + i * sizeof element, sizeof element);
                to[i] = numbers[element.bits];
            }
        } else {
            for (std::size_t i = 0; i < to.size(); ++i) {
                std::memcpy(&element, from + i * sizeof element, sizeof element);
                to[i] = static_cast<double>(element);
            }
        }
    });
}

void storeElement(ElementType type, long double value, std::byte* to) {
    withType(type, [=]<typename T>(T element) {
        element = static_cast<T>(value);
        std::memcpy(to, &element, sizeof element);
    });
}

void storeElements(ElementType type, std::span<const double> values, std::byte* to) {
    withType(type, [&]<typename T>(T element) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            // A 64-bit integer's largest value rounds up to a double that it cannot hold.
            if constexpr (std::is_integral_v<T>) {
                element = static_cast<T>(std::min<long double>(values[i], std::numeric_limits<T>::max()));
            } else {
                element = static_cast<T>(values[i]);
            }
            std::memcpy(to + i * sizeof element, &element, sizeof element);
        }
    });
}

bool fitsIn(ElementType type, long double value) {
    if (type == ElementType::Bool) {
        return value == 0 || value == 1;
    }
    return withType(type, [value]<typename T>(T /*zero*/) {
        if constexpr (std::is_integral_v<T>) {
            return value == std::trunc(value) && value >= std::numeric_limits<T>::min() &&
                   value <= std::numeric_limits<T>::max();
        } else {
            return !std::isfinite(value) || std::isfinite(widened(static_cast<T>(value)));
        }
    });
}

} // namespace tutti
