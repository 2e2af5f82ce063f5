// Kernels that add up tens of thousands of terms for each output.
//
// A lost term hides in the rounding errors of such a sum, so its second inputs are thinned until it is short. And a
// reference that adds like terms in order loses the small ones itself, which must not be held against a better variant.
// Both are found by giving the reference two random halves of the terms, whose answers should add up to the whole.
#pragma once

#include "device/kernel_spec.h"

#include <functional>
#include <map>

namespace tutti {

/// By the argument's place.
using BufferContents = std::map<std::size_t, Bytes>;

struct SumProbe {
    BufferContents before; ///< Of the verified outputs. It is empty for a write-only one.
    BufferContents whole;  ///< Their right answers.
    /// The reference's verified outputs when these inputs are replaced, unless it then fails.
    std::function<std::optional<BufferContents>(const BufferContents& inputs)> answersFor;
};

/// How many numbers may have been added up for each element of the output.
double termsOf(std::span<const ArgumentSpec> arguments, const ArgumentSpec& output);

/// Whether the outputs are that much shorter than the longest inputs, and those are random and may hold zeros.
bool mayHaveLongSums(std::span<const ArgumentSpec> arguments);

/// By place, for the longest inputs and the verified outputs. It is empty unless zeros add nothing, and each output is
/// a sum or the root of one.
std::map<std::size_t, LongSum> findLongSums(std::span<const ArgumentSpec> arguments, const SumProbe& probe);

} // namespace tutti
