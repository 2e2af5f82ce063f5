#include "tune/init/syntax/lexer.h"

#include <algorithm>
#include <cstdlib>

namespace tutti::evidence {
namespace {

/// C++ has words for some operators.
std::string_view operatorFor(std::string_view word) {
    if (word == "and" || word == "or") {
        return word == "and" ? "&&" : "||";
    }
    return word == "not" ? "!" : word;
}

} // namespace

std::vector<Token> Lexer::nextLine(std::size_t most) {
    std::vector<Token> tokens;
    bool spaced = true;
    while (!rest_.empty() && tokens.size() <= most) {
        const bool last = rest_[0] == '\n' || rest_[0] == '\r';
        const std::size_t space = lengthOfSpace(rest_);
        const std::string_view taken = rest_.substr(0, space > 0 ? space : lengthOfToken(rest_));
        if (space == 0) {
            tokens.push_back({.text = std::string(operatorFor(taken)), .file = file_, .line = line_, .spaced = spaced});
        }
        spaced = space > 0;
        line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
        rest_.remove_prefix(taken.size());
        if (last) {
            break;
        }
    }
    return tokens;
}

std::optional<std::int64_t> integerLiteral(const std::string& text) {
    std::string digits = text;
    std::erase(digits, '\'');
    if (!isNumberToken(digits)) {
        return std::nullopt;
    }
    const bool binary = digits.starts_with("0b");
    char* end = nullptr;
    const std::uint64_t number = std::strtoull(digits.c_str() + (binary ? 2 : 0), &end, binary ? 2 : 0);
    if (std::string_view(end).find_first_not_of("uUlL") != std::string_view::npos) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(number);
}

std::string spelled(std::span<const Token> tokens) {
    std::string text;
    const Token* before = nullptr;
    for (const Token& token : tokens) {
        if (before != nullptr && (token.spaced || (before->isWord() && (token.isWord() || token.isNumber())))) {
            text += ' ';
        }
        text += token.text;
        before = &token;
    }
    return text;
}

} // namespace tutti::evidence
