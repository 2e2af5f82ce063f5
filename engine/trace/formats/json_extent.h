// Finds where a JSON value ends without parsing it, so that a file can be cut into events and read past a broken one.
#pragma once

#include <string_view>

namespace tutti::trace {

constexpr std::size_t deepestJson = 1000;
constexpr std::size_t npos = std::string_view::npos;

struct Extent {
    enum class State { Whole, Unfinished, Broken, TooDeep };

    State state;
    /// Past the value if it is whole. Otherwise a place before which no other event can start.
    std::size_t end;
};

/// Of the value that `text` starts with. Only quotation marks, brackets and commas are checked.
Extent extentOfValue(std::string_view text);

/// The first '{' from `from` on that may open an event: it follows "}," or starts a line. Or npos.
std::size_t nextEventStart(std::string_view text, std::size_t from);

/// Past the last '}' that is followed by ",{", or 0. That is the end of an event, unless it lies inside one.
std::size_t lastEventEnd(std::string_view text);

constexpr std::string_view jsonBlanks = " \t\r\n";

} // namespace tutti::trace
