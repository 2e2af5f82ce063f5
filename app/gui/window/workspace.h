// What the window has open: a project with its database, a database alone, or a space alone.
#pragma once

#include "project/project.h"

namespace tutti {

struct Workspace {
    std::optional<Project> project;
    Path database;
    Path space;
    Path trace;              ///< If it is set, nothing else is: a trace opens beside the workspace.
    Path scenario;           ///< Likewise.
    Path results;            ///< Likewise, of any format but a database.
    std::vector<Path> files; ///< The project file, its spaces, its sources and their headers.

    /// Reads files, so it belongs in the background.
    static Workspace load(const Path& path);

    const Path& file() const { return project ? project->file : space.empty() ? database : space; }
};

} // namespace tutti
