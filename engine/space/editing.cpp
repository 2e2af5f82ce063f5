#include "space/editing.h"

#include "core/text.h"
#include "space/lanai/parser.h"

namespace tutti {
namespace {

bool isListOrRange(const std::string& text) {
    return text.starts_with('[') || text.starts_with("range(") || text.starts_with("list(");
}

} // namespace

std::optional<TextSpan> plainValuesIn(const std::string& line) {
    const std::size_t sign = line.find('=');
    const std::size_t start = sign == std::string::npos ? sign : line.find_first_not_of(" \t", sign + 1);
    if (start == std::string::npos || !isListOrRange(line.substr(start))) {
        return std::nullopt;
    }
    // A '#' may lie in a string, so the text ends at the first one before which it is whole.
    for (std::size_t end = start; end != std::string::npos;) {
        end = line.find('#', end + 1);
        const std::string values = trimmed(line.substr(start, end - start));
        try {
            lanai::parseExpression(values);
            return TextSpan{start, values.size()};
        } catch (const lanai::Fault&) {
            continue;
        }
    }
    return std::nullopt;
}

std::string asValues(const std::string& typed) {
    const std::string text = trimmed(typed);
    return isListOrRange(text) ? text : "[" + text + "]";
}

std::vector<std::string> lanaiWords() {
    std::vector<std::string> words{"iterator", "condition", "return", "True", "False"};
    for (const lanai::Builtin& builtin : lanai::builtins()) {
        words.emplace_back(builtin.name);
    }
    return words;
}

} // namespace tutti
