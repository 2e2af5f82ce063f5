// The files that a project needs in another place.
#pragma once

#include "kernel/plan/task.h"
#include "project/project.h"

namespace tutti {

class ProjectCopy {
public:
    /// Enough to open the project, and to run these tasks. What the project names by a whole path stays behind.
    ProjectCopy(const Project& project, const std::vector<TuningTask>& tasks);

    /// From the folder that is written. The project lies deeper in it if it uses files from above its own folder.
    Path projectFile() const;
    /// Of the tasks' sources, by their paths from the project's folder, or by whole paths if they stay behind.
    std::map<std::string, std::string> sourceHashes() const;
    void writeTo(const Path& folder) const;

private:
    Path folder_;
    Path file_;
    Path root_; ///< The deepest folder that holds them all.
    std::set<Path> files_;
    std::set<Path> sources_;
};

} // namespace tutti
