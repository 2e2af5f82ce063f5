// A source's tokens with no macro expanded and every branch of an #if kept, since tuning may take any of them.
#pragma once

#include "core/files.h"
#include "core/lists.h"

#include <span>
#include <vector>

namespace tutti::init {

using Tokens = std::vector<std::string>;
using TokenSpan = std::span<const std::string>;

struct Directive {
    std::string name;
    Tokens tokens;
    bool functionLike = false; ///< Of a #define.
};

struct TokenizedSource {
    Tokens code; ///< With the headers that lie beside the source, and without comments or the text of strings.
    std::vector<Directive> directives;
};

TokenizedSource tokenize(const Path& file);

/// The place of the bracket that closes the one at `open`, or the end.
std::size_t closerOf(TokenSpan tokens, std::size_t open);
/// What stands between that bracket and its closer.
TokenSpan inside(TokenSpan tokens, std::size_t open);
/// At each separator outside brackets. Empty parts are left out.
std::vector<TokenSpan> split(TokenSpan tokens, std::string_view separator);

} // namespace tutti::init
