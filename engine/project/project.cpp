#include "project/project.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/counters/meter.h"
#include "project/file_kind.h"
#include "project/graph/iris_graph.h"
#include "project/project_reader.h"
#include "project/stage_manifest.h"
#include "project/t1/t1_reader.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

namespace fs = std::filesystem;

Path projectFileIn(const Path& folder) {
    if (StageManifest::isIn(folder)) {
        return folder / StageManifest::read(folder).project;
    }
    std::vector<std::string> names;
    std::error_code problem;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem)) {
        const std::string name = entry.path().filename();
        if (isNamedAsProject(name) && !name.starts_with('.')) {
            names.push_back(name);
        }
    }
    std::ranges::sort(names);
    if (names.size() != 1) {
        throw Error::badInput(problem         ? "cannot read it: " + problem.message()
                              : names.empty() ? "this folder has no .tutti file"
                                              : "this folder has several projects; name one of " + join(names, ", "),
                              {folder});
    }
    return folder / names.front();
}

} // namespace

const Implementation* ProjectKernel::implementationFor(const DeviceInfo& device) const {
    for (const bool optional : {false, true}) {
        for (const Language language : findBackend(device.backend).languages) {
            for (const Implementation& candidate : implementations) {
                if (candidate.function.language == language && candidate.allows(device.type) &&
                    candidate.optional == optional) {
                    return &candidate;
                }
            }
        }
    }
    return nullptr;
}

void ProjectKernel::count(const std::string& counter) {
    const std::string spelled = counterNamedBy(counter).value_or(counter);
    if (spelled.empty()) {
        throw Error::badInput("a counter needs a name, such as energy or PAPI_TOT_CYC", where);
    }
    addOnce(counters, spelled);
}

void ProjectKernel::countForGoal() {
    const auto adopt = [this](std::string& column) {
        const bool own = contains(recorded, column) ||
                         std::ranges::any_of(metrics, [&](const auto& metric) { return metric.first == column; });
        if (const auto counter = own ? std::nullopt : counterNamedBy(column)) {
            count(*counter);
            column = lowerCase(column) == powerColumn ? powerColumn : columnsOfCounter(*counter).front();
        }
    };
    std::ranges::for_each(goal.objectives, adopt, &Objective::column);
    for (Limit& limit : goal.limits) {
        if (lowerCase(limit.column) != energyCounter) { // It has no unit, and may be a parameter.
            adopt(limit.column);
        }
    }
}

Project Project::load(const Path& path) {
    std::error_code ignored;
    const Path file = fs::is_directory(path, ignored) ? projectFileIn(path) : path;
    expectKind(file, {FileKind::Project});
    return parse(readFile(file, maxFileBytes), file);
}

Project Project::parse(const std::string& text, const Path& file) {
    const JsonDocument document(text, file);
    const JsonNode root = document.root();
    if (root.has("tutti")) {
        Project project = readProject(document, file);
        project.text = text;
        return project;
    }
    if (root.has("iris-graph")) {
        IrisImport imported = importIrisGraph(readIrisGraph(root), file, {});
        Project project = parse(imported.text, file);
        for (ProjectKernel& kernel : project.kernels) {
            if (kernel.obstacle) {
                kernel.obstacle = Error::badInput(
                    fmt::format("kernel '{}' has no code: put kernel.cl, kernel.cu or kernel.hip.cpp beside the "
                                "graph, or give `tutti import` a --kernel",
                                kernel.name),
                    {file});
            }
        }
        project.isIris = true;
        project.warnings = std::move(imported.warnings);
        return project;
    }
    if (root.has("ConfigurationSpace")) {
        return t1::readProject(root, file);
    }
    if (root.has("gpu") && root.has("kernels")) {
        root.refuse("this is a scenario, which `tutti simulate` takes, and not a project");
    }
    root.refuse(
        R"(this is not a Tutti project, which has the key "tutti", nor a T1 file, which has "ConfigurationSpace", )"
        R"(nor an IRIS graph, which has "iris-graph")");
}

const ProjectKernel& Project::kernel(const std::string& wanted) const {
    std::vector<std::string> names;
    for (const ProjectKernel& candidate : kernels) {
        if (wanted.empty() || candidate.name == wanted) {
            return candidate;
        }
        names.push_back(candidate.name);
    }
    throw Error::badInput(fmt::format("it has no kernel '{}', only {}", wanted, join(names, ", ")), {file});
}

void requireFile(const Path& file, const Location& where) {
    if (std::error_code ignored; !is_regular_file(file, ignored)) {
        throw Error::badInput(fmt::format("there is no file '{}'", file.string()), where);
    }
}

Path databaseFor(const Path& path) {
    if (expectKind(path, {FileKind::Project, FileKind::Database}).kind != FileKind::Project) {
        return path;
    }
    const Project project = Project::load(path);
    if (!fs::exists(project.database())) {
        throw Error::badInput(project.recorded.empty()
                                  ? "the project has no results yet; tune it first"
                                  : "the project has only recorded results, and this needs its own; tune it first",
                              {project.file});
    }
    return project.database();
}

} // namespace tutti
