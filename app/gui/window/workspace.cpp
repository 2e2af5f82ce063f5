#include "gui/window/workspace.h"

#include "device/source_files.h"
#include "project/scenario/scenario_file.h"
#include "store/formats/formats.h"
#include "trace/formats/formats.h"

#include <set>

namespace tutti {
namespace {

std::vector<Path> filesOf(const Project& project) {
    std::set<Path> files;
    const auto addSource = [&](const ProjectFunction& function) {
        std::vector<std::string> words = function.inputs;
        for (const ProjectExpression& option : function.options) {
            if (option.text.starts_with("-I")) {
                words.push_back(option.text);
            }
        }
        for (const Path& file : SourceFiles(project.folder(), function.source, words).files()) {
            files.insert(file);
        }
    };
    for (const ProjectKernel& kernel : project.kernels) {
        for (const Implementation& implementation : kernel.implementations) {
            files.insert(weakly_canonical(project.folder() / implementation.space));
            addSource(implementation.function);
            addSource(implementation.reference.value_or(implementation.function));
        }
    }
    files.erase(weakly_canonical(project.file));
    std::vector<Path> all{project.file};
    all.insert(all.end(), files.begin(), files.end());
    return all;
}

} // namespace

Workspace Workspace::load(const Path& path, const Path& current) {
    std::error_code different;
    const Path whole = absolute(path).lexically_normal();
    if (!equivalent(whole, current, different)) {
        if (looksLikeResults(whole)) {
            return {.results = whole};
        }
        if (looksLikeScenario(whole)) {
            return {.scenario = whole};
        }
        if (trace::looksLikeTrace(whole) || whole.extension() == ".paje" || whole.extension() == ".trace") {
            return {.trace = whole};
        }
        if (looksLikeProject(whole)) {
            const Project project = Project::load(whole);
            return {.project = project, .database = project.database(), .files = filesOf(project)};
        }
        const std::string start = readStart(whole, 256);
        if (start.empty() ? whole.extension() == ".lanai" : start.find('\0') == std::string::npos) {
            return {.space = whole, .files = {whole}};
        }
        if (!start.empty() && !start.starts_with("SQLite")) {
            throw Error::badInput("it is no project, space, kernel, plugin, trace, scenario or file of results",
                                  {whole});
        }
    }
    const ResultReader check(whole);
    return {.database = whole};
}

} // namespace tutti
