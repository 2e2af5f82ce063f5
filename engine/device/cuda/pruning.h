// Cuts preprocessed CUDA down to what some of its declarations need, which is often a hundredth of it.
#pragma once

#include <string>
#include <vector>

namespace tutti::cuda {

/// The text without the declarations at namespace scope that `wanted` cannot reach by name. Names are matched whatever
/// their namespace, so every overload and specialisation stays with a name that is used, and so does whatever is not
/// understood. What stays keeps its file and line.
std::string pruned(std::string_view preprocessed, const std::vector<std::string>& wanted);

} // namespace tutti::cuda
