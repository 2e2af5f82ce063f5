// The shapes of an operator's inputs, as PyTorch records them, and the matrix product that they may describe.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tutti::trace {

struct Shapes {
    /// From a slice's details or, as emit_nvtx() writes them, from its name.
    static Shapes of(std::string_view name, std::string_view details);

    /// Such as "[8, 64], [64, 32] half". Empty if nothing was recorded.
    std::string text() const;

    /// For each input. One that is no tensor has no sizes.
    std::vector<std::vector<std::int64_t>> sizes;
    /// The sizes of the inputs that are tensors or lists of them, as text.
    std::string listing;
    /// That of the first tensor, such as "half", if it was recorded.
    std::string type;
};

/// `batch` products of an m × k and a k × n matrix.
struct MatrixProduct {
    double batch = 1;
    std::int64_t m = 0;
    std::int64_t n = 0;
    std::int64_t k = 0;

    /// Floating-point operations, where a multiplication and an addition are two.
    double operations() const;
};

/// Nothing, unless the operator is one that multiplies matrices and the shapes fit it.
std::optional<MatrixProduct> matrixProductOf(std::string_view operatorName, const Shapes& shapes);

} // namespace tutti::trace
