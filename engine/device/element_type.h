// The number types that kernel arguments can have.
#pragma once

#include "core/fields.h"
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace tutti {

/// kernel/verify/compare.inc relies on this order.
enum class ElementType {
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Bool,
    Float8E4M3,
    Float8E5M2,
    Float16,
    BFloat16,
    Float32,
    Float64
};

/// A value is right when |value - expected| <= absolute + relative * |expected|.
struct Tolerance {
    double absolute = 0;
    double relative = 0;
    bool summed = false; ///< Instead, the sum of a buffer's differences must be within `absolute`.
    /// The project gave no `absolute`, so it follows the size of the right answer once that is known.
    bool scaled = false;

    std::string describe() const;

    TUTTI_FIELDS(absolute, relative, summed, scaled)
};

struct ElementTraits {
    const char* name;
    const char* cName;
    std::size_t size;
    Tolerance defaultTolerance;
    double shareOfTypical = 0; ///< A scaled tolerance allows this share of the typical magnitude.
    double smallest = 0;       ///< The least value above zero.
};

const ElementTraits& traitsOf(ElementType type);
std::optional<ElementType> findElementType(std::string_view name);

inline bool isFloating(ElementType type) {
    return type >= ElementType::Float8E4M3;
}

/// A long double holds every value of every type exactly.
long double loadElement(ElementType type, const std::byte* from);
/// Many at once, which is several times faster. Integers past 2^53 are rounded.
void loadElements(ElementType type, const std::byte* from, std::span<double> to);
/// Rounds to the nearest value of a floating type. For an integer type, the value must fit.
void storeElement(ElementType type, long double value, std::byte* to);
/// Many at once, which is several times faster.
void storeElements(ElementType type, std::span<const double> values, std::byte* to);
bool fitsIn(ElementType type, long double value);

/// Calls `visit` with each number and its index.
template <typename Visit>
void forEachNumber(ElementType type, std::span<const std::byte> bytes, Visit visit) {
    const std::size_t size = traitsOf(type).size;
    const std::size_t length = bytes.size() / size;
    std::array<double, 1024> numbers{};
    for (std::size_t first = 0; first < length; first += numbers.size()) {
        const std::size_t count = std::min(numbers.size(), length - first);
        loadElements(type, &bytes[first * size], std::span(numbers).first(count));
        for (std::size_t i = 0; i < count; ++i) {
            visit(numbers[i], first + i);
        }
    }
}

} // namespace tutti
