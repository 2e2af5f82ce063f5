#include "project/examples.h"

#include <algorithm>

namespace tutti {

namespace fs = std::filesystem;

std::vector<Project> exampleProjects() {
    const Path programs = fs::read_symlink("/proc/self/exe").parent_path();
    std::vector<Project> examples;
    for (const char* place : {"../../projects", "../share/tutti/projects"}) {
        std::error_code absent;
        for (const fs::directory_entry& entry : fs::directory_iterator((programs / place).lexically_normal(), absent)) {
            try {
                examples.push_back(Project::load(entry.path()));
            } catch (const Error&) {
                continue; // Not a project, or one that the user is halfway through changing.
            }
        }
    }
    std::ranges::sort(examples, {}, &Project::name);
    return examples;
}

Path copyProject(const Project& project, const Path& folder) {
    try {
        const std::vector<fs::directory_entry> entries(fs::directory_iterator(project.folder()), {});
        if (!fs::create_directory(folder) && !fs::is_empty(folder)) {
            throw Error::badInput("a new project needs a new or empty folder", {folder});
        }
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
