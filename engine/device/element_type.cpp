#include "device/element_type.h"

#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <limits>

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
    {"float16", "_Float16", 2, {1e-3, 1e-2, false, true}, 5e-3, 0x1p-24},
    {"bfloat16", "unsigned short", 2, {1e-2, 4e-2, false, true}, 2e-2, 0x1p-133},
    {"float32", "float", 4, {1e-5, 1e-4, false, true}, 1e-4, 0x1p-149},
    {"float64", "double", 8, {1e-12, 1e-10, false, true}, 1e-10, 0x1p-1074},
};

/// A 16-bit float with FractionBits bits after the point: 10 for IEEE half, 7 for bfloat16.
template <int FractionBits>
struct ShortFloat {
    static constexpr int one = 1 << FractionBits;
    static constexpr int topExponent = (1 << (15 - FractionBits)) - 1;
    static constexpr int bias = topExponent / 2;

    ShortFloat() = default;
    explicit ShortFloat(long double value) {
        const long double magnitude = std::abs(value);
        long double encoded = topExponent * one + (std::isnan(value) ? one / 2 : 0);
        if (std::isfinite(value)) {
            // The fraction's leading one adds to the exponent field, so subnormals and carries need no case of their
            // own.
            const int exponent = magnitude == 0 ? 1 - bias : std::max(std::ilogb(magnitude), 1 - bias);
            const long double fraction = std::nearbyint(std::ldexp(magnitude, FractionBits - exponent));
            encoded = std::min(encoded, (exponent + bias - 1) * one + fraction);
        }
        bits = static_cast<std::uint16_t>(static_cast<int>(encoded) | (std::signbit(value) ? 0x8000 : 0));
    }

    explicit operator long double() const {
        const int exponent = (bits >> FractionBits) & topExponent;
        const int fraction = bits & (one - 1);
        double magnitude = fraction == 0 ? INFINITY : NAN;
        if (exponent != topExponent) {
            magnitude =
                std::ldexp(exponent == 0 ? fraction : fraction + one, std::max(exponent, 1) - bias - FractionBits);
        }
        return (bits & 0x8000) != 0 ? -magnitude : magnitude;
    }

    std::uint16_t bits = 0;
};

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
        return function(std::uint8_t());
    case ElementType::UInt16:
        return function(std::uint16_t());
    case ElementType::UInt32:
        return function(std::uint32_t());
    case ElementType::UInt64:
        return function(std::uint64_t());
    case ElementType::Float16:
        return function(ShortFloat<10>());
    case ElementType::BFloat16:
        return function(ShortFloat<7>());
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
        return static_cast<long double>(element);
    });
}

void loadElements(ElementType type, const std::byte* from, std::span<double> to) {
    withType(type, [&]<typename T>(T element) {
        using Wide = std::conditional_t<std::is_arithmetic_v<T>, double, long double>;
        for (std::size_t i = 0; i < to.size(); ++i) {
            std::memcpy(&element, from + i * sizeof element, sizeof element);
            to[i] = static_cast<double>(static_cast<Wide>(element));
        }
    });
}

void storeElement(ElementType type, long double value, std::byte* to) {
    withType(type, [=]<typename T>(T element) {
        element = static_cast<T>(value);
        std::memcpy(to, &element, sizeof element);
    });
}

bool fitsIn(ElementType type, long double value) {
    return withType(type, [value]<typename T>(T /*zero*/) {
        if constexpr (std::is_integral_v<T>) {
            return value == std::trunc(value) && value >= std::numeric_limits<T>::min() &&
                   value <= std::numeric_limits<T>::max();
        } else {
            return !std::isfinite(value) || std::isfinite(static_cast<long double>(static_cast<T>(value)));
        }
    });
}

} // namespace tutti
