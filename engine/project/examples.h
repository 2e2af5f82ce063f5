// The example projects, and new projects made from them.
#pragma once

#include "partition/scenario.h"
#include "project/project.h"

namespace tutti {

/// The examples that come with Tutti, from the source tree or an installation.
std::vector<Project> exampleProjects();
std::vector<partition::Scenario> exampleScenarios();

/// Copies a project's folder, without its results, to a new one, and returns the new project file.
Path copyProject(const Project& project, const Path& folder);

enum class Copying { IfNeeded, Never };

/// Installed examples are never changed: a path among them stands for the same in ~/tutti-examples, where what the user
/// has changed stays. Any other path, or one that has no copy, is returned as it is.
Path ownCopyOf(const Path& path, Copying copying);

} // namespace tutti
