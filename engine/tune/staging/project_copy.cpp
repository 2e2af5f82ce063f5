#include "tune/staging/project_copy.h"

#include "core/hash.h"
#include "project/project_files.h"

namespace tutti {

ProjectCopy::ProjectCopy(const Project& project, const std::vector<TuningTask>& tasks)
    : folder_(canonical(project.folder())), file_(folder_ / project.file.filename()), root_(folder_), files_{file_} {
    for (const ProjectFile& file : filesOf(project, tasks)) {
        if (file.movesWithProject) {
            files_.insert(file.path);
        }
    }
    for (const TuningTask& task : tasks) {
        for (const KernelSource* source : task.sources()) {
            sources_.merge(pathsOf(*source->files, folder_, source->file));
        }
    }
    for (const Path& file : files_) {
        while (!liesIn(file, root_)) {
            root_ = root_.parent_path();
        }
    }
}

Path ProjectCopy::projectFile() const {
    return file_.lexically_relative(root_);
}

std::map<std::string, std::string> ProjectCopy::sourceHashes() const {
    std::map<std::string, std::string> hashes;
    for (const Path& file : sources_) {
        hashes[files_.contains(file) ? file.lexically_relative(folder_) : file] =
            contentHash(readRawFile(file, maxSourceBytes));
    }
    return hashes;
}

void ProjectCopy::writeTo(const Path& folder) const {
    for (const Path& file : files_) {
        const Path copy = folder / file.lexically_relative(root_);
        std::error_code problem;
        create_directories(copy.parent_path(), problem);
        if (!equivalent(file, copy, problem)) {
            remove(copy, problem);
            if (!copy_file(file, copy, problem)) {
                throw Error::failure("cannot write it: " + problem.message(), {copy});
            }
        }
    }
}

} // namespace tutti
