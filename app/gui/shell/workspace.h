// What the window has open: a project with its database, a database alone, or a space alone.
#pragma once

#include "project/file_kind.h"
#include "project/project.h"
#include "project/result_files.h"

namespace tutti {

struct Workspace {
    std::optional<Project> project;
    Path database;
    Path space;
    /// A trace, a scenario or results. If it is set, nothing else is, since these open beside the workspace.
    std::optional<std::pair<FileKind, Path>> beside;
    std::vector<Path> files; ///< The project file, its spaces, its sources and their headers.

    /// Reads files, so it belongs in the background.
    static Workspace load(const Path& path);

    bool hasGraph() const { return project && project->graph; }
    ProjectTerms terms() const { return project ? termsOf(*project) : ProjectTerms(); }
    const Path& file() const { return project ? project->file : space.empty() ? database : space; }
};

} // namespace tutti
