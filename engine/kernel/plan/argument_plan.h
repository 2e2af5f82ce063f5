// A kernel's argument, with the formulas and files that give its value or its contents.
#pragma once

#include "device/kernel_spec.h"
#include "kernel/plan/data_file.h"
#include "kernel/plan/formulas.h"
#include "kernel/plan/pointer_plan.h"

#include <stop_token>

namespace tutti {

/// Numbers of one type, at one place in a scalar, vector or struct.
struct ValuePart {
    ElementType type = ElementType::Float32;
    std::size_t offset = 0;
    std::vector<Formula> numbers;     ///< A pointer has none.
    std::optional<TargetPlan> target; ///< Of a pointer that is not null.
};

/// Contents that are not simply constant or random: an expression of the index `i`, or a file.
struct DataSource {
    std::optional<Formula> element;
    Path file;
    NpyOrder order = NpyOrder::Rows;
};

/// A buffer's bytes. `locals` are those of the source's formula after `i`.
std::string contentsOf(const Space& space, const DataSource& source, const ArgumentSpec& spec,
                       const std::stop_token& stop, const std::vector<Value>& locals = {},
                       const Configuration& configuration = {});

struct ArgumentPlan {
    ArgumentSpec spec;
    std::vector<ValuePart> parts; ///< Of what is passed by value.
    std::size_t valueBytes = 0;
    std::optional<Formula> length; ///< In elements, of local memory or of a buffer that is not as long as its file.
    std::vector<Formula> shape;    ///< Of a buffer that has one. The length is its product.
    std::size_t lanes = 1;         ///< The numbers in each of those elements.
    std::optional<DataSource> contents;
    std::optional<DataSource> expected;
    bool kept = false; ///< What is expected is an earlier output of the default variant.
    std::optional<TensorMapPlan> tensorMap;

    /// Whether its value, its length or its contents depend on parameters.
    bool varies() const;
    /// With its value and its length worked out. Contents that need a file are left to LoadedArguments.
    ArgumentSpec specFor(const Space& space, const Configuration& configuration) const;
};

} // namespace tutti
