// Divides preprocessed C++ into its declarations at namespace scope, and tells what each declares. It is no compiler,
// so where it is in doubt it says that it does not know.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace tutti::cuda {

struct SourceToken {
    std::string_view text; ///< It points into the source.
    bool isName = false;
    bool inSystemHeader = false;
};

/// Without comments, and without the lines that begin with #.
std::vector<SourceToken> tokensOfPreprocessed(std::string_view text);

struct Declaration {
    std::span<const SourceToken> tokens;
    /// It can matter only to code that has one of these names in it. With none, it matters to no code.
    std::vector<std::string_view> names;
    bool isAlwaysNeeded = false; ///< Whatever the names say.
};

/// The braces of namespaces and of extern "C" lie between the declarations.
std::vector<Declaration> declarationsIn(std::span<const SourceToken> tokens);

} // namespace tutti::cuda
