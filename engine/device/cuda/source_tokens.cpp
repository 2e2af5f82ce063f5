#include "device/cuda/source_tokens.h"

#include "core/lists.h"

#include <cctype>
#include <string>

namespace tutti::cuda {
namespace {

bool isInName(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter >= 0x80;
}

bool isDigit(unsigned char letter) {
    return std::isdigit(letter) != 0;
}

/// Where the string or character ends whose quote is at `start`.
std::size_t endOfLiteral(std::string_view text, std::size_t start, bool raw) {
    if (raw) {
        const std::size_t open = text.find('(', start);
        const std::string closer =
            ")" + std::string(text.substr(start + 1, std::min<std::size_t>(open - start - 1, 16))) + '"';
        const std::size_t close = text.find(closer, open);
        return close == text.npos ? text.size() : close + closer.size();
    }
    std::size_t end = start + 1;
    while (end < text.size() && text[end] != text[start] && text[end] != '\n') {
        end += text[end] == '\\' ? 2 : 1;
    }
    return std::min(end + 1, text.size());
}

std::size_t endOfToken(std::string_view text, std::size_t start) {
    if (text[start] == '"' || text[start] == '\'') {
        return endOfLiteral(text, start, false);
    }
    if (!isInName(text[start])) {
        return start + (isAnyOf(text.substr(start, 2), {"::", "->", "<<", "<=", ">=", "==", "!=", "&&", "||"}) ? 2 : 1);
    }
    std::size_t end = start;
    while (end < text.size() &&
           (isInName(text[end]) || (isDigit(text[start]) && (text[end] == '.' || text[end] == '\'')))) {
        ++end;
    }
    const bool raw = end < text.size() && text[end] == '"' &&
                     isAnyOf(text.substr(start, end - start), {"R", "LR", "uR", "UR", "u8R"});
    return raw ? endOfLiteral(text, end, true) : end;
}

} // namespace

std::vector<SourceToken> tokensOfPreprocessed(std::string_view text) {
    std::vector<SourceToken> tokens;
    bool inSystemHeader = false;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
        if (text[start] == '#' || (text[start] == '/' && text.substr(start, 2) == "//")) {
            end = std::min(text.find('\n', start), text.size());
            if (const std::string_view line = text.substr(start, end - start); line.starts_with("# ")) {
                inSystemHeader = line.find('3', line.rfind('"')) != line.npos;
            }
        } else if (text[start] == '/' && text.substr(start, 2) == "/*") {
            end = std::min(text.find("*/", start + 2), text.size() - 2) + 2;
        } else if (std::isspace(static_cast<unsigned char>(text[start])) != 0) {
            end = start + 1;
        } else {
            end = endOfToken(text, start);
            const bool isName = isInName(text[start]) && !isDigit(text[start]) && text[end - 1] != '"';
            tokens.push_back({text.substr(start, end - start), isName, inSystemHeader});
        }
    }
    return tokens;
}

} // namespace tutti::cuda
