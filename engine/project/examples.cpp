#include "project/examples.h"

namespace tutti {

namespace fs = std::filesystem;

std::vector<Path> examplePaths(const std::string& folder) {
    const Path programs = fs::read_symlink("/proc/self/exe").parent_path();
    std::error_code absent;
    const char* place = exists(programs / "../CMakeCache.txt", absent) ? "../../projects" : "../share/tutti/projects";
    return {fs::directory_iterator((programs / place / folder).lexically_normal(), absent), fs::directory_iterator()};
}

std::vector<Project> exampleProjects() {
    return loadExamples("", Project::load);
}

Path ownCopyOf(const Path& path, Copying copying) {
    std::error_code problem;
    const Path installed = weakly_canonical(tuttiPrefix() / "share/tutti/projects", problem);
    const Path within = weakly_canonical(absolute(path, problem), problem).lexically_relative(installed);
    const std::optional<std::string> home = environmentVariable("HOME");
    if (path.empty() || within.empty() || *within.begin() == ".." || !home) {
        return path;
    }
    const Path copies = Path(*home) / "tutti-examples";
    if (copying == Copying::IfNeeded && !exists(copies / within, problem)) {
        copy(installed, copies, fs::copy_options::recursive | fs::copy_options::skip_existing, problem);
        if (problem) {
            throw Error::failure("cannot copy the examples here: " + problem.message(), {copies});
        }
    }
    return exists(copies / within, problem) ? copies / within : path;
}

Path copyProject(const Project& project, const Path& folder) {
    try {
        const std::vector<fs::directory_entry> entries(fs::directory_iterator(project.folder()), {});
        makeEmptyFolder(folder);
        for (const fs::directory_entry& entry : entries) {
            if (!entry.path().filename().string().starts_with(project.database().filename().string())) {
                fs::copy(entry.path(), folder / entry.path().filename(), fs::copy_options::recursive);
            }
        }
    } catch (const fs::filesystem_error& problem) {
        throw Error::failure("cannot copy the project here: " + problem.code().message(), {folder});
    }
    return folder / project.file.filename();
}

} // namespace tutti
