// The files that hold the results which a path stands for.
#pragma once

#include "project/project.h"

namespace tutti {

/// By kernel.
std::map<std::string, Goal> goalsOf(const Project& project);

struct ResultFiles {
    std::vector<Path> files;
    std::map<std::string, Goal> goals;
};

/// A file of results itself or, of a project, its recorded files and its database. Refuses a project that has none.
ResultFiles resultFilesFor(const Path& path);

} // namespace tutti
