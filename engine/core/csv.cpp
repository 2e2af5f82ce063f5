#include "core/csv.h"

namespace tutti {
namespace {

std::string textCell(std::string text) {
    if (text.find_first_of("=+-@\t\r") == 0) {
        text.insert(text.begin(), '\'');
    }
    if (text.find_first_of(",;\"\r\n") == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char letter : text) {
        quoted.append(letter == '"' ? 2 : 1, letter);
    }
    return quoted + '"';
}

} // namespace

std::string csvRow(const std::vector<Value>& cells) {
    std::string row;
    for (const Value& cell : cells) {
        if (&cell != cells.data()) {
            row += ',';
        }
        const auto* text = std::get_if<std::string>(&cell);
        row += text != nullptr ? textCell(*text) : toText(cell);
    }
    return row + '\n';
}

} // namespace tutti
