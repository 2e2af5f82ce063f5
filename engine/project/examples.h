// The example projects, and new projects made from them.
#pragma once

#include "project/project.h"
#include <algorithm>

namespace tutti {

/// The contents of one folder of the examples that come with Tutti, from the source tree or an installation.
std::vector<Path> examplePaths(const std::string& folder);

/// The examples in that folder which `load` accepts, in the order of their names.
template <typename Load>
auto loadExamples(const std::string& folder, Load load) {
    std::vector<std::invoke_result_t<Load, Path>> examples;
    for (const Path& path : examplePaths(folder)) {
        try {
            examples.push_back(load(path));
        } catch (const Error&) {
            continue; // Not an example, or one that the user is halfway through changing.
        }
    }
    std::ranges::sort(examples, {}, [](const auto& example) { return example.name; });
    return examples;
}

std::vector<Project> exampleProjects();

/// Copies a project's folder, without its results, to a new one, and returns the new project file.
Path copyProject(const Project& project, const Path& folder);

enum class Copying { IfNeeded, Never };

/// Installed examples are never changed: a path among them stands for the same in ~/tutti-examples, where what the user
/// has changed stays. Any other path, or one that has no copy, is returned as it is.
Path ownCopyOf(const Path& path, Copying copying);

} // namespace tutti
