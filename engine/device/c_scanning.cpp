#include "device/c_scanning.h"

#include "core/lists.h"

#include <algorithm>
#include <string>

namespace tutti {
namespace {

/// Code that is pasted from a page may have these. The compiler will name them, so they only part words here.
constexpr std::string_view noBreakSpace = "\u00a0";

bool isDecimalDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool startsName(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' || letter == '$' ||
           static_cast<unsigned char>(letter) >= 0x80;
}

bool continuesName(char letter) {
    return startsName(letter) || isDecimalDigit(letter);
}

std::size_t lengthOfNumber(std::string_view text) {
    const std::string_view exponents = text.starts_with("0x") || text.starts_with("0X") ? "pP" : "eE";
    std::size_t end = 1;
    for (; end < text.size(); ++end) {
        const char letter = text[end];
        const bool sign = (letter == '+' || letter == '-') && exponents.find(text[end - 1]) != exponents.npos;
        if (!continuesName(letter) && letter != '.' && letter != '\'' && !sign) {
            break;
        }
    }
    return end;
}

/// A string or a character that is never closed ends with its line.
std::size_t lengthOfQuoted(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
        end += text[end] == '\\' ? 2 : 1;
    }
    return end < text.size() && text[end] == '\n' ? end : std::min(end + 1, text.size());
}

/// The text starts at the quote of R"mark(...)mark".
std::size_t lengthOfRawString(std::string_view text) {
    const std::string_view start = text.substr(1, 17);
    const std::string closer = ")" + std::string(start.substr(0, start.find('('))) + "\"";
    const std::size_t found = text.find(closer);
    return found == text.npos ? text.size() : found + closer.size();
}

} // namespace

std::size_t lengthOfSpace(std::string_view text) {
    if (text.starts_with("//")) {
        const auto isBreak = [](char letter) { return letter == '\n' || letter == '\r'; };
        return std::ranges::find_if(text, isBreak) - text.begin();
    }
    if (text.starts_with("/*")) {
        return std::min(text.find("*/", 2), text.size() - 2) + 2;
    }
    if (text.starts_with("\\\r\n")) {
        return 3;
    }
    if (text.starts_with("\\\n") || text.starts_with(noBreakSpace)) {
        return 2;
    }
    const auto first = static_cast<unsigned char>(text[0]);
    return first <= ' ' || first == 0x7f || first == '\\' ? 1 : 0;
}

std::size_t lengthOfToken(std::string_view text) {
    if (text[0] == '"' || text[0] == '\'') {
        return lengthOfQuoted(text);
    }
    if (isNumberToken(text)) {
        return lengthOfNumber(text);
    }
    if (startsName(text[0])) {
        std::size_t end = 1;
        while (end < text.size() && continuesName(text[end]) && !text.substr(end).starts_with(noBreakSpace)) {
            ++end;
        }
        const bool raw = text.substr(end, 1) == "\"" && isAnyOf(text.substr(0, end), {"R", "LR", "uR", "UR", "u8R"});
        return raw ? end + lengthOfRawString(text.substr(end)) : end;
    }
    static constexpr std::string_view signs[] = {
        "<<<", "<<=", "...", "::", "->", "==", "!=", "<=", ">=", "+=", "-=", "*=",
        "/=",  "%=",  "|=",  "&=", "^=", "++", "--", "&&", "||", "<<", "##"};
    for (const std::string_view sign : signs) {
        if (sign[0] == text[0] && text.starts_with(sign)) {
            return sign.size();
        }
    }
    return 1;
}

bool isWordToken(std::string_view token) {
    return !token.empty() && startsName(token.front()) && !isQuotedToken(token);
}

bool isNumberToken(std::string_view token) {
    return !token.empty() &&
           (isDecimalDigit(token[0]) || (token.size() > 1 && token[0] == '.' && isDecimalDigit(token[1])));
}

bool isQuotedToken(std::string_view token) {
    return token.starts_with('"') || token.starts_with('\'') || token.ends_with('"');
}

int nestingOfToken(std::string_view token) {
    const char sign = token.size() == 1 ? token[0] : ' ';
    if (sign == '(' || sign == '[' || sign == '{') {
        return 1;
    }
    return sign == ')' || sign == ']' || sign == '}' ? -1 : 0;
}

} // namespace tutti
