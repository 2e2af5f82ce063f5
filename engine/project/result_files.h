// The files that hold the results which a path stands for.
#pragma once

#include "project/project.h"

namespace tutti {

/// Its recorded files, and then its database if there is one.
std::vector<Path> resultFilesOf(const Project& project);

/// A file of results itself, or those of the project which it is. Refuses a project that has none.
std::vector<Path> resultFilesFor(const Path& path);

} // namespace tutti
