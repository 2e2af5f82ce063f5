#include "trace/formats/json_extent.h"

#include <string>

namespace tutti::trace {
namespace {

std::size_t closingQuote(std::string_view text, std::size_t opening) {
    for (std::size_t at = opening + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == '"') {
            return at;
        }
    }
    return npos;
}

/// The place of the last mark before `at`, or npos.
std::size_t markBefore(std::string_view text, std::size_t at) {
    return at == 0 ? npos : text.find_last_not_of(jsonBlanks, at - 1);
}

/// The '}' of a "},{" whose '{' is at `at`, or npos.
std::size_t braceBeforeComma(std::string_view text, std::size_t at) {
    const std::size_t comma = markBefore(text, at);
    const std::size_t brace = comma != npos && text[comma] == ',' ? markBefore(text, comma) : npos;
    return brace != npos && text[brace] == '}' ? brace : npos;
}

} // namespace

Extent extentOfValue(std::string_view text) {
    using enum Extent::State;
    if (!text.starts_with('{') && !text.starts_with('[') && !text.starts_with('"')) {
        const std::size_t end = text.find_first_of(",]}{\n", 1);
        return end == npos ? Extent{Unfinished, 0} : Extent{Whole, end};
    }
    std::string open;
    char previous = ':';
    std::size_t lastString = 1;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char mark = text[at];
        if (static_cast<unsigned char>(mark) <= ' ') {
            continue;
        }
        // After a stray quotation mark, strings and all else change places. That soon breaks this rule.
        if (previous == '"' && mark != ':' && mark != ',' && mark != '}' && mark != ']') {
            return {Broken, lastString};
        }
        if (mark == '"') {
            lastString = at + 1;
            at = closingQuote(text, at);
            if (at == npos) {
                break;
            }
        } else if (mark == '{' || mark == '[') {
            if (open.ends_with('}') && previous != ':') {
                return {Broken, at};
            }
            if (open.size() == deepestJson) {
                return {TooDeep, at};
            }
            open += mark == '{' ? '}' : ']';
        } else if (mark == '}' || mark == ']') {
            if (!open.ends_with(mark)) {
                return {Broken, at};
            }
            open.pop_back();
        }
        if (open.empty()) {
            return {Whole, at + 1};
        }
        previous = mark;
    }
    return {Unfinished, 0};
}

std::size_t nextEventStart(std::string_view text, std::size_t from) {
    for (std::size_t at = text.find('{', from); at != npos; at = text.find('{', at + 1)) {
        const std::size_t before = at == 0 ? npos : text.find_last_not_of(" \t,", at - 1);
        if (before != npos && (text[before] == '\n' || braceBeforeComma(text, at) != npos)) {
            return at;
        }
    }
    return npos;
}

std::size_t lastEventEnd(std::string_view text) {
    for (std::size_t at = text.rfind('{'); at != npos && at > 0; at = text.rfind('{', at - 1)) {
        if (const std::size_t brace = braceBeforeComma(text, at); brace != npos) {
            return brace + 1;
        }
    }
    return 0;
}

} // namespace tutti::trace
