// The files that hold the results which a path stands for.
#pragma once

#include "project/project.h"
#include "store/formats/formats.h"

namespace tutti {

/// Its goals, and its spaces as they are now.
ProjectTerms termsOf(const Project& project);

struct ResultFiles {
    std::vector<Path> files;
    ProjectTerms project;
};

/// A file of results itself or, of a project, its recorded files and its database. Refuses a project that has none.
ResultFiles resultFilesFor(const Path& path);

} // namespace tutti
