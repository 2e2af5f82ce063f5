#include "tune/init/syntax/lexer.h"

#include <algorithm>
#include <cstdlib>

namespace tutti::evidence {
namespace {

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool isLetter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

/// C++ has words for some operators.
std::string_view operatorFor(std::string_view word) {
    if (word == "and" || word == "or") {
        return word == "and" ? "&&" : "||";
    }
    return word == "not" ? "!" : word;
}

std::size_t lengthOfNumber(std::string_view text) {
    const std::string_view exponents = text.starts_with("0x") || text.starts_with("0X") ? "pP" : "eE";
    std::size_t end = 1;
    for (; end < text.size(); ++end) {
        const char letter = text[end];
        const bool sign = (letter == '+' || letter == '-') && exponents.find(text[end - 1]) != exponents.npos;
        if (!isLetter(letter) && !isDigit(letter) && letter != '.' && letter != '\'' && !sign) {
            break;
        }
    }
    return end;
}

} // namespace

bool Token::isWord() const {
    return !text.empty() && isLetter(text[0]);
}

bool Token::isNumber() const {
    return !text.empty() && (isDigit(text[0]) || (text.size() > 1 && text[0] == '.' && isDigit(text[1])));
}

std::size_t Lexer::lengthOfSpace() const {
    if (rest_.starts_with("//")) {
        return std::min(rest_.find_first_of("\r\n"), rest_.size());
    }
    if (rest_.starts_with("/*")) {
        return std::min(rest_.find("*/", 2), rest_.size() - 2) + 2;
    }
    if (rest_.starts_with("\\\r\n")) {
        return 3;
    }
    if (rest_.starts_with("\\\n")) {
        return 2;
    }
    const auto first = static_cast<unsigned char>(rest_[0]);
    return first <= ' ' || first > '~' || first == '\\' ? 1 : 0;
}

std::size_t Lexer::lengthOfToken() const {
    std::size_t end = 1;
    if (rest_.starts_with("R\"")) {
        const std::string_view start = rest_.substr(2, 17);
        const std::string closer = ")" + std::string(start.substr(0, start.find('('))) + "\"";
        const std::size_t found = rest_.find(closer);
        return found == rest_.npos ? rest_.size() : found + closer.size();
    }
    if (rest_[0] == '"' || rest_[0] == '\'') {
        while (end < rest_.size() && rest_[end] != rest_[0] && rest_[end] != '\n') {
            end += rest_[end] == '\\' ? 2 : 1;
        }
        return end < rest_.size() && rest_[end] == '\n' ? end : std::min(end + 1, rest_.size());
    }
    if (isDigit(rest_[0]) || (rest_.size() > 1 && rest_[0] == '.' && isDigit(rest_[1]))) {
        return lengthOfNumber(rest_);
    }
    if (isLetter(rest_[0])) {
        while (end < rest_.size() && (isLetter(rest_[end]) || isDigit(rest_[end]))) {
            ++end;
        }
        return end;
    }
    for (const std::string_view sign : {"<<<", "<<=", "...", "::", "->", "==", "!=", "<=", ">=", "+=", "-=", "*=",
                                        "/=",  "%=",  "|=",  "&=", "^=", "++", "--", "&&", "||", "<<", "##"}) {
        if (sign[0] == rest_[0] && rest_.starts_with(sign)) {
            return sign.size();
        }
    }
    return 1;
}

std::vector<Token> Lexer::nextLine(std::size_t most) {
    std::vector<Token> tokens;
    bool spaced = true;
    while (!rest_.empty() && tokens.size() <= most) {
        const bool last = rest_[0] == '\n' || rest_[0] == '\r';
        const std::size_t space = lengthOfSpace();
        const std::string_view taken = rest_.substr(0, space > 0 ? space : lengthOfToken());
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
    if (digits.empty() || !isDigit(digits[0])) {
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
