#include "project/result_files.h"

#include "core/sqlite.h"
#include "store/formats/formats.h"

namespace tutti {

std::map<std::string, Goal> goalsOf(const Project& project) {
    std::map<std::string, Goal> goals;
    for (const ProjectKernel& kernel : project.kernels) {
        goals[kernel.name] = kernel.goal;
    }
    return goals;
}

ResultFiles resultFilesFor(const Path& path) {
    std::error_code ignored;
    if (!is_directory(path, ignored) && path.extension() != ".tutti") {
        const std::string start = sql::isDatabase(path) || looksLikeResults(path) ? "" : readStart(path, mebibyte / 4);
        if (start.find("\"tutti\"") == std::string::npos && start.find("\"ConfigurationSpace\"") == std::string::npos) {
            return {{path}};
        }
    }
    const Project project = Project::load(path);
    std::vector<Path> files = project.recorded;
    files.insert(files.end(), exists(project.database(), ignored) ? 1 : 0, project.database());
    if (files.empty()) {
        throw Error::badInput("the project has no results yet; tune it first", {project.file});
    }
    return {files, goalsOf(project)};
}

} // namespace tutti
