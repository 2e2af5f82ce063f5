// What an editor needs to know of LANAI text.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tutti {

/// In bytes.
struct TextSpan {
    std::size_t start = 0;
    std::size_t length = 0;
};

/// The list or range in a line such as "x = [1, 2]  # Note", if it lies wholly on that line.
std::optional<TextSpan> plainValuesIn(const std::string& line);

/// What a person typed for a parameter's values, in the brackets that it may lack.
std::string asValues(const std::string& typed);

/// The built-in functions and decorators.
std::vector<std::string> lanaiWords();

} // namespace tutti
