// What names suggest, for where the code itself does not tell.
#pragma once

#include <cstdint>
#include <string>

namespace tutti::evidence {

/// Whether the text, in any letter case, holds one of the parts.
bool nameHas(const std::string& text, std::initializer_list<const char*> parts);

bool namedLikeBlock(const std::string& name);
bool namedLikeTunable(const std::string& name);
bool namedLikeSize(const std::string& name);
bool namedLikeStride(const std::string& name);
bool namedLikeSwitch(const std::string& name);
/// Of a function that sets up or checks the one that matters.
bool namedLikeHelper(const std::string& name);
/// Changing one of these would change the answer, or break the kernel.
bool definesProblem(const std::string& name);
/// Such as FLT_MAX, which compilers and system headers define.
bool isPredefined(const std::string& name);
bool inCapitals(const std::string& name);

/// Whether an integer of this name may grow with the problem, unlike a radius or a padding.
bool mayBeLarge(const std::string& name);
/// A first value for an integer that the source does not give.
std::int64_t usualInteger(const std::string& name);
std::int64_t usualTunable(const std::string& name);
double usualReal(const std::string& name);

} // namespace tutti::evidence
