#include "project/result_files.h"

#include "core/sqlite.h"
#include "store/formats/formats.h"

namespace tutti {

std::vector<Path> resultFilesOf(const Project& project) {
    std::vector<Path> files = project.recorded;
    if (std::error_code ignored; exists(project.database(), ignored)) {
        files.push_back(project.database());
    }
    return files;
}

std::vector<Path> resultFilesFor(const Path& path) {
    std::error_code ignored;
    if (!is_directory(path, ignored) && path.extension() != ".tutti") {
        const std::string start = sql::isDatabase(path) || looksLikeResults(path) ? "" : readStart(path, mebibyte / 4);
        if (start.find("\"tutti\"") == std::string::npos && start.find("\"ConfigurationSpace\"") == std::string::npos) {
            return {path};
        }
    }
    const Project project = Project::load(path);
    std::vector<Path> files = resultFilesOf(project);
    if (files.empty()) {
        throw Error::badInput("the project has no results yet; tune it first", {project.file});
    }
    return files;
}

} // namespace tutti
