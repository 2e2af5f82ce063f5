#include "project/outputs.h"

#include "core/file_start.h"
#include "core/sqlite.h"
#include "project/file_kind.h"
#include "project/json/json_document.h"
#include "project/project_files.h"
#include "trace/formats/many_files.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

/// A T1 file or an IRIS graph has no ending of its own, so only `withJson` finds those.
void addProjectsIn(const Path& folder, bool withJson, std::set<Path>& projects) {
    constexpr std::size_t mostJsonFiles = 64;
    std::size_t tried = 0;
    std::error_code problem;
    for (std::filesystem::directory_iterator entry(folder, problem); entry != std::filesystem::directory_iterator();
         entry.increment(problem)) {
        const std::string name = entry->path().filename();
        if (isNamedAsProject(name) || (withJson && name.ends_with(".json") && ++tried <= mostJsonFiles &&
                                       kindOfFile(*entry) == FileKind::Project)) {
            projects.insert(entry->path());
        }
    }
}

/// By its text, since reading it as a scenario may ask a driver.
void addProjectsOfScenario(const Path& file, std::set<Path>& projects) try {
    const JsonDocument document(readFile(file, Project::maxFileBytes), file);
    for (const JsonNode& kernel : document.root()["kernels"].items()) {
        if (kernel.has("run")) {
            projects.insert(file.parent_path() / kernel["run"]["project"].text());
        }
    }
} catch (const Error&) {
    return; // The command says what is wrong with it.
}

std::set<Path> projectsAround(const Path& output, const std::vector<Path>& inputs) {
    std::set<Path> projects;
    for (const Path& input : inputs) {
        const FileKind kind = kindOfFile(input);
        if (kind == FileKind::Project) {
            projects.insert(input);
        } else if (kind == FileKind::Scenario) {
            addProjectsOfScenario(input, projects);
        }
        std::error_code absent;
        addProjectsIn(is_directory(input, absent) ? input : absolute(input).parent_path(), kind == FileKind::Database,
                      projects);
    }
    for (const Path& spelling : std::set{absolute(output).lexically_normal(), canonical(output)}) {
        for (Path folder = spelling.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
            addProjectsIn(folder, folder == spelling.parent_path(), projects);
        }
    }
    return projects;
}

bool belongsTo(const Path& output, const Path& project) {
    std::error_code absent;
    try {
        return std::ranges::any_of(filesOf(Project::load(project)),
                                   [&](const ProjectFile& file) { return equivalent(file.path, output, absent); });
    } catch (const Error&) { // It has a mistake, so any file that it mentions may be its own.
        return equivalent(project, output, absent) ||
               FileStart::of(project).holds(fmt::format("{}\"", output.filename().string()));
    }
}

} // namespace

void refuseToReplace(const Path& output, const std::vector<Path>& inputs, OutputKind kind) {
    const auto refuse = [&](const std::string& cause) {
        throw Error::badInput(cause + "; choose another name", {output});
    };
    std::error_code absent;
    if (!is_regular_file(output, absent) || (kind == OutputKind::Winners && isExportedHeader(output))) {
        return;
    }
    if (sql::isDatabase(output) && file_size(output, absent) > 0) {
        if (kind != OutputKind::Database) {
            refuse("it is a database, which would be lost");
        }
        return;
    }
    const bool isInput = std::ranges::any_of(inputs, [&](const Path& input) {
        const auto isOutput = [&](const Path& file) { return equivalent(file, output, absent); };
        return isOutput(input) || (is_directory(input, absent) && kindOfFile(input) == FileKind::Trace &&
                                   std::ranges::any_of(trace::tracesIn(input), isOutput));
    });
    if (isInput && kind != OutputKind::NewScenario) {
        refuse("it belongs to the input, so it cannot be written");
    }
    for (const Path& project : projectsAround(output, inputs)) {
        if (belongsTo(output, project)) {
            refuse(fmt::format("it belongs to the project {}, so it cannot be written", project.string()));
        }
    }
}

} // namespace tutti
