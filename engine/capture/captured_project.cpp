#include "capture/captured_project.h"

#include "capture/merged_shapes.h"
#include "core/lists.h"
#include "core/text.h"
#include "project/json/json_document.h"
#include "project/plan/plan.h"
#include "tune/trial.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

void savePrivateText(const Path& path, std::string_view text) {
    create_directories(path.parent_path());
    AtomicFile file(path, AtomicFile::Readers::OnlyOwner);
    file.write(text);
    file.commit();
}

/// A Triton kernel's space has tables of its grid, which hold for one shape.
bool canJoin(const std::vector<ReadyLaunch>& chosen, const ReadyLaunch& other) {
    std::vector<Json> kernels = listOf(chosen, [](const ReadyLaunch& one) { return one.written.kernel; });
    kernels.push_back(other.written.kernel);
    const std::string source = other.written.kernel["implementations"][0]["source"];
    return (languageOfFile(source) != Language::Triton || other.sources == chosen.front().sources) &&
           mergeShapes(kernels);
}

/// The keys that people look for come first.
Json inReadingOrder(Json kernel) {
    Json ordered;
    for (const char* key : {"name", "size", "sizes", "arguments"}) {
        if (!kernel.value(key, Json()).empty()) {
            ordered[key] = kernel[key];
        }
        kernel.erase(key);
    }
    const Json implementations = kernel["implementations"];
    kernel.erase("implementations");
    ordered.update(kernel);
    ordered["implementations"] = implementations;
    return ordered;
}

ProjectCheck tryDefault(const Project& project, const DeviceInfo& device, const RunControl& control) try {
    ProjectCheck check{.verification = {.verified = true, .against = Against::Expected}};
    for (const TuningTask& task : planTasks(project, project.kernels.front(), device, {})) {
        const Trials trials =
            TrialRunner(device.id, project.folder(), control).run(task, {task.baseConfiguration(control.stopToken())});
        if (const FullResult& result = trials.results.front(); !result.ok()) {
            return {.failure = fmt::format("{}: {}", labelOf(result.status), result.log)};
        }
        const Verification own = trials.experiment.verification();
        check.verification.verified = check.verification.verified && own.verified;
        std::ranges::for_each(own.notes, [&](const std::string& note) { addOnce(check.verification.notes, note); });
    }
    return check;
} catch (const Error& error) {
    return {.failure = error.what()};
}

} // namespace

Path saveProject(std::vector<ReadyLaunch> launches, CaptureRecord& record, const Path& folder) {
    std::vector<ReadyLaunch> chosen;
    for (ReadyLaunch& launch : launches) {
        if (chosen.empty() || canJoin(chosen, launch)) {
            chosen.push_back(std::move(launch));
        } else {
            record.notes.push_back(
                fmt::format("Launch {0} is of another costly shape, which needs a project of its own: "
                            "capture it with --launch {0}.",
                            launch.shape.number));
        }
    }
    const bool hasSizes = chosen.size() > 1;
    const Json kernel =
        hasSizes ? mergeShapes(listOf(chosen, [](const ReadyLaunch& one) { return one.written.kernel; })).value()
                 : chosen.front().written.kernel;
    for (const auto& [name, text] : chosen.front().sources) {
        savePrivateText(folder / name, text);
    }
    savePrivateText(folder / "data/.gitignore", "# These are a program's own data.\n*\n");
    for (std::size_t place = 0; place < chosen.size(); ++place) {
        const Path data = folder / (hasSizes ? fmt::format("data/{}", place + 1) : "data");
        create_directories(data);
        for (const auto& [name, file] : chosen[place].written.files) {
            rename(file, data / name);
        }
    }
    record.kernel = kernel["name"];
    const std::string text = formatJsonFile(
        {{"tutti", Project::formatVersion},
         {"name", record.kernel},
         {"description", fmt::format("The kernel {}, as {} launches it.", record.kernel, record.program.name())},
         {"kernels", Json::array({inReadingOrder(kernel)})}});
    Path file = folder / (record.kernel.substr(0, 100) + ".tutti");
    savePrivateText(file, hasSizes ? text : replaced(text, dataFolder, "data"));
    const std::vector<NamedValues> sizes = Project::load(file).kernels.front().implementations.front().sizes;
    for (std::size_t place = 0; place < chosen.size(); ++place) {
        record.shapes.emplace_back(chosen[place].shape).size = sizes.at(place);
    }
    record.save(folder);
    return file;
}

ProjectCheck checkProject(const Path& file, const DeviceInfo& device, const RunControl& control) {
    const Project project = Project::load(file);
    ProjectCheck check = tryDefault(project, device, control);
    if (check.failure.find("second set of inputs") == std::string::npos) {
        return check;
    }
    Json json = Json::parse(project.text);
    for (Json& argument : json["kernels"][0]["arguments"]) {
        if (argument.contains("file")) {
            argument["constant"] = true;
        }
    }
    savePrivateText(file, formatJsonFile(json));
    return tryDefault(Project::load(file), device, control);
}

} // namespace tutti::capture
