// The differences between two texts, from GNU diff.
#pragma once

#include <string>
#include <vector>

namespace tutti {

/// In the unified format, with three lines of context. It is empty if the texts are the same.
std::string unifiedDiff(const std::string& name, const std::string& before, const std::string& after);

/// The steps that turn one list of lines into the other: '=' keeps a line, '-' drops one, and '+' adds one.
std::string editScript(const std::vector<std::string>& before, const std::vector<std::string>& after);

} // namespace tutti
