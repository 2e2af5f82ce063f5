// Divides preprocessed C++ into its declarations at namespace scope, and tells what each declares. It is no compiler,
// so where it is in doubt it says that it does not know.
#pragma once

#include "device/cuda/source_tokens.h"

#include <span>

namespace tutti::cuda {

struct Declaration {
    std::span<const SourceToken> tokens;
    /// It can matter only to code that has one of these names in it. With none, it matters to no code.
    std::vector<std::string_view> names;
    std::string_view onlyWith;   ///< If it is not empty, that code must also have this name.
    bool isAlwaysNeeded = false; ///< Whatever the names say.
};

/// The braces of namespaces and of extern "C" lie between the declarations.
std::vector<Declaration> declarationsIn(std::span<const SourceToken> tokens);

} // namespace tutti::cuda
