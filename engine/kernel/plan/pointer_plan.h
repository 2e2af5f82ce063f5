// The arguments that refer to others, before any one configuration is put into them: pointers and tensor maps.
#pragma once

#include "device/kernel_spec.h"
#include "kernel/plan/formulas.h"

namespace tutti {

struct TargetPlan {
    std::size_t argument = 0;
    std::string name;
    ElementType type = ElementType::Float32;
    std::size_t lanes = 1;
    std::optional<Formula> offset; ///< In the argument's elements.

    bool varies() const { return offset && offset->varies; }
    Target evaluate(const Space& space, const Configuration& configuration) const;
    /// "A", or "A + 64".
    std::string describe(const Target& target) const;
};

struct TensorMapPlan {
    Location where;
    TargetPlan target;
    std::vector<Formula> shape;
    std::vector<Formula> strides; ///< In elements. With none, the tensor has no gaps.
    std::vector<Formula> box;
    std::optional<Formula> swizzle;
    std::optional<Formula> l2Promotion;
    bool isDescriptor = false; ///< Triton makes a map of it that the GPU takes, or does without.

    bool varies() const;
    /// Refuses a map that no GPU takes, with the limit that it passes. Its text says all that the map holds.
    PassedValue evaluate(const std::string& name, const Space& space, const Configuration& configuration) const;
};

/// Refuses a pointer or a tensor map that reaches past the end of its buffer.
void checkTargets(std::span<const ArgumentSpec> arguments);

} // namespace tutti
