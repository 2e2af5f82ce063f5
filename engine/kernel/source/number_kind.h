// The types of number that C, CUDA, HIP and OpenCL have names for.
#pragma once

#include "device/element_type.h"

#include <optional>
#include <string>

namespace tutti {

struct NumberKind {
    ElementType element = ElementType::Float32;
    std::size_t lanes = 1;

    bool operator==(const NumberKind&) const = default;
};

/// Of a built-in name, such as `unsigned long` or `float4`.
std::optional<NumberKind> numberKindNamed(const std::string& name, bool inOpenCl);

} // namespace tutti
