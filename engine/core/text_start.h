// How a file's text begins, past the byte order mark that some editors write.
#pragma once

#include <string_view>

namespace tutti {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// 0 if it has none.
constexpr std::size_t sizeOfByteOrderMark(std::string_view text) {
    return text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
}

/// Whether the first character that is not blank is one of `marks`.
constexpr bool opensWith(std::string_view text, std::string_view marks) {
    const std::size_t first = text.find_first_not_of(" \t\r\n", sizeOfByteOrderMark(text));
    return first != text.npos && marks.find(text[first]) != marks.npos;
}

} // namespace tutti
