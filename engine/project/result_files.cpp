#include "project/result_files.h"

#include "core/lists.h"
#include "project/file_kind.h"
#include "project/plan/space_source.h"
#include "space/interpretation.h"

namespace tutti {

namespace {

/// Those of the implementations that it may have come from: as they are written, and as its last sweep's settings
/// changed them.
std::vector<Space> spacesOf(const Project& project, const Experiment& experiment) {
    const std::vector<Setting> settings = listOf(experiment.search.settings, Setting::parse);
    std::vector<Space> spaces;
    for (const Implementation& implementation : project.kernel(experiment.kernel).implementations) {
        const ProjectFunction& function = implementation.function;
        if (function.source != experiment.conditions.value("file", "") ||
            function.name().text != experiment.conditions.value("function", "") ||
            nameOf(function.language) != experiment.conditions.value("language", "")) {
            continue;
        }
        const SpaceSource source = SpaceSource::of(project, implementation, experiment.size);
        const auto device = [device = experiment.device] { return device; };
        spaces.push_back(source.open(device, {}));
        if (!settings.empty()) {
            spaces.push_back(source.open(device, settings));
        }
    }
    // With other parameters, the next sweep starts a new experiment, and until then this one shows as it is.
    std::erase_if(spaces, [&](const Space& space) {
        return !std::ranges::is_permutation(space.parameters(), experiment.parameters);
    });
    return spaces;
}

SpaceTest spaceTestFor(const Project& project, const Experiment& experiment) try {
    std::vector<Space> spaces = spacesOf(project, experiment);
    if (spaces.empty()) {
        return {};
    }
    return [spaces = std::move(spaces), parameters = experiment.parameters](const Configuration& configuration) {
        return std::ranges::any_of(spaces, [values = withNames(parameters, configuration)](const Space& space) {
            try {
                return isValid(space, completed(space, values).value());
            } catch (const Error&) {
                return true; // A space with a mistake says nothing, and the next sweep names the mistake.
            }
        });
    };
} catch (const Error&) {
    return {};
}

} // namespace

ProjectTerms termsOf(const Project& project) {
    ProjectTerms terms{project.file};
    for (const ProjectKernel& kernel : project.kernels) {
        terms.goals[kernel.name] = kernel.goal;
    }
    terms.spaces = [own = std::make_shared<const Project>(project)](const Experiment& experiment) {
        return spaceTestFor(*own, experiment);
    };
    return terms;
}

ResultFiles resultFilesFor(const Path& path) {
    std::error_code ignored;
    const FileType type = expectKind(path, {FileKind::Project, FileKind::Results, FileKind::Database});
    // Other JSON is only guessed to be a project, and the reader of results says better what it lacks.
    if (type.kind != FileKind::Project ||
        (type.description.empty() && !is_directory(path, ignored) && path.extension() != ".tutti")) {
        return {{path}};
    }
    const Project project = Project::load(path);
    std::vector<Path> files = project.recorded;
    if (exists(project.database(), ignored)) {
        files.push_back(project.database());
    }
    if (files.empty()) {
        throw Error::badInput("the project has no results yet; tune it first", {project.file});
    }
    return {files, termsOf(project)};
}

} // namespace tutti
