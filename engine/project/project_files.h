// The files that a project is made of. What is shown, what is staged and what no output may replace are all this list.
#pragma once

#include "kernel/plan/task.h"
#include "project/project.h"

namespace tutti {

struct ProjectFile {
    enum class Role {
        Definition, ///< The project's file, or a space.
        Source,     ///< A kernel, a reference, a header or another input of a build.
        Data,       ///< What fills a buffer, or is expected of one.
        Results,    ///< Recorded results.
    };

    Path path; ///< Whole, and as the project reaches it, which may be by way of links.
    Role role;
    /// False if the project or the environment names it by a whole path, so that it would not move with the project.
    bool movesWithProject = true;
};

/// Those that exist, each once, with the project's file first. Given `tasks`, the data is only theirs; otherwise it
/// is that of all the project's sizes and of its graph. A part that has a mistake gives what it can.
std::vector<ProjectFile> filesOf(const Project& project, const std::vector<TuningTask>& tasks = {});

/// By their names alone.
bool liesIn(const Path& file, const Path& folder);

} // namespace tutti
