// Where the tokens of C, C++, CUDA, HIP or OpenCL end. Everything that reads such a source splits it with these.
#pragma once

#include <string_view>

namespace tutti {

/// Of the comment, the blank or the break of a continued line with which the text starts. It is 0 before a token.
std::size_t lengthOfSpace(std::string_view text);
/// Of the token with which the text starts. A `>` is always one of its own, since it may close a template.
std::size_t lengthOfToken(std::string_view text);

/// Whether a token is a name or a keyword.
bool isWordToken(std::string_view token);
bool isNumberToken(std::string_view token);
/// Whether a token is a string, raw or not, or a character.
bool isQuotedToken(std::string_view token);
/// 1 for an opening bracket, -1 for a closing one, and else 0.
int nestingOfToken(std::string_view token);

} // namespace tutti
