#include "project/staging/project_copy.h"

#include "core/hash.h"
#include "device/include_folders.h"
#include "tune/remote/site.h"

#include <algorithm>

namespace tutti {
namespace {

bool liesIn(const Path& file, const Path& folder) {
    return *file.lexically_relative(folder).begin() != "..";
}

} // namespace

ProjectCopy::ProjectCopy(const Project& project, const std::vector<TuningTask>& tasks)
    : folder_(canonical(project.folder())), file_(folder_ / project.file.filename()), root_(folder_), files_{file_} {
    const auto addInFolder = [&](const Path& path) { addNamed(path.lexically_proximate(project.folder())); };
    std::ranges::for_each(project.recorded, addInFolder);
    for (const ProjectKernel& kernel : project.kernels) {
        for (const Implementation& implementation : kernel.implementations) {
            addNamed(implementation.space);
            for (const ProjectFunction& function :
                 {implementation.function, implementation.reference.value_or(ProjectFunction())}) {
                addNamed(function.source);
                std::ranges::for_each(function.inputs, [this](const std::string& name) { addNamed(name); });
            }
        }
    }
    for (const TuningTask& task : tasks) {
        addSources(task.kernel);
        addSources(task.reference.value_or(task.kernel));
        for (const ArgumentPlan& argument : task.arguments) {
            addInFolder(argument.contents.value_or(DataSource()).file);
            addInFolder(argument.expected.value_or(DataSource()).file);
        }
    }
    for (const Path& file : files_) {
        while (!liesIn(file, root_)) {
            root_ = root_.parent_path();
        }
    }
}

void ProjectCopy::addNamed(const std::string& name) {
    const Path file = (folder_ / name).lexically_normal();
    if (std::error_code absent; Path(name).is_relative() && is_regular_file(file, absent)) {
        files_.insert(file);
    }
}

void ProjectCopy::addSources(const KernelSource& source) {
    std::vector<Path> elsewhere;
    for (const Path& folder : includeFoldersOfEnvironment()) {
        if (folder.is_absolute()) {
            elsewhere.insert(elsewhere.end(), {folder, weakly_canonical(folder)});
        }
    }
    for (const TextTemplate& option : source.options) {
        const std::string& word = option.text();
        const std::size_t start = startOfPathIn(word);
        if (Path(word.substr(start)).is_absolute()) {
            elsewhere.insert(elsewhere.end(), {word.substr(start), weakly_canonical(Path(word.substr(start)))});
        }
    }
    for (const Path& file : pathsOf(*source.files, folder_, source.file)) {
        if (liesIn(file, folder_) ||
            std::ranges::none_of(elsewhere, [&](const Path& other) { return liesIn(file, other); })) {
            files_.insert(file);
        }
        sources_.insert(file);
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
