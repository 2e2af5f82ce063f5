#include "gui/shell/workspace.h"

#include "core/lists.h"
#include "project/project_files.h"
#include "store/result_reader.h"

#include <set>

namespace tutti {
namespace {

std::vector<Path> editableFilesOf(const Project& project) {
    std::set<Path> files;
    for (const ProjectFile& file : filesOf(project)) {
        const bool isText = file.role == ProjectFile::Role::Source && !languageOfCompiledCode(file.path);
        if (file.role == ProjectFile::Role::Definition || isText) {
            files.insert(weakly_canonical(file.path));
        }
    }
    files.erase(weakly_canonical(project.file));
    std::vector<Path> all{project.file};
    append(all, files);
    return all;
}

} // namespace

Workspace Workspace::load(const Path& path) {
    const Path whole = absolute(path).lexically_normal();
    const FileType type = typeOfFile(whole);
    switch (type.kind) {
    case FileKind::Results:
    case FileKind::Scenario:
    case FileKind::Trace:
        return {.beside = std::pair(type.kind, whole)};
    case FileKind::Space:
        return {.space = whole, .files = {whole}};
    case FileKind::Project: {
        const Project project = Project::load(whole);
        return {.project = project, .database = project.database(), .files = editableFilesOf(project)};
    }
    case FileKind::Database: {
        const ResultReader check(whole);
        return {.database = whole};
    }
    case FileKind::Kernel:
    case FileKind::Foreign:
        throw Error::badInput(type.description, {whole});
    default:
        readStart(whole, 1); // If it cannot be read, this says why.
        throw Error::badInput("it is no project, space, kernel, plugin, trace, scenario or file of results", {whole});
    }
}

} // namespace tutti
