// Splits the text of C, C++, CUDA, HIP or OpenCL into tokens.
#pragma once

#include "device/c_scanning.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tutti::evidence {

struct Token {
    std::string text;
    std::string macro; ///< Of a number, the macro that it stands for.
    int file = 0;
    int line = 0;
    bool spaced = false;   ///< Whether space comes before it. A `>` is always a token of its own, so `>>` needs this.
    bool expanded = false; ///< It names a macro that must not be expanded again.

    bool isWord() const { return isWordToken(text); }
    bool isNumber() const { return isNumberToken(text); }
    bool isQuoted() const { return isQuotedToken(text); }
};

class Lexer {
public:
    Lexer(std::string_view text, int file) : rest_(text), file_(file) {}

    bool atEnd() const { return rest_.empty(); }
    /// The tokens up to the end of the line and of those that continue it, but no more than `most` and one.
    std::vector<Token> nextLine(std::size_t most);

private:
    std::string_view rest_;
    int file_;
    int line_ = 1;
};

/// The value of an integer literal, whatever its base and suffix.
std::optional<std::int64_t> integerLiteral(const std::string& text);
/// The tokens as source text.
std::string spelled(std::span<const Token> tokens);

} // namespace tutti::evidence
