#include "project/kept_outputs.h"

#include "core/text.h"
#include "project/plan.h"
#include "project/tuning.h"
#include "tune/discovery.h"
#include "tune/trial.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// Different texts give different names, and none leaves its folder.
std::string fileNameFor(const std::string& text) {
    std::string name;
    for (const char letter : text) {
        const bool plain =
            std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '=' || letter == '-';
        name += plain ? std::string(1, letter) : fmt::format("%{:02x}", static_cast<unsigned char>(letter));
    }
    return name;
}

/// Such as kept/sgemm/K=64,M=64,N=64/C.npy.
Path keptFile(const TuningTask& task, const ArgumentSpec& output, const Path& folder) {
    std::vector<std::string> size;
    for (const NamedValue& extent : task.size) {
        size.push_back(fileNameFor(extent.name + "=" + toText(extent.value)));
    }
    std::ranges::sort(size);
    return (folder / keptFolderName / fileNameFor(task.name) / join(size, ",") / (fileNameFor(output.name) + ".npy"))
        .lexically_normal();
}

bool lacksOwnAnswer(const TuningTask& task, const ArgumentPlan& argument) {
    return argument.spec.isVerified() && (!argument.spec.expected || argument.kept) &&
           (!task.reference || task.referenceIsDefault());
}

} // namespace

void useKeptOutputs(TuningTask& task, const Path& folder) {
    for (ArgumentPlan& argument : task.arguments) {
        const Path file = keptFile(task, argument.spec, folder);
        if (std::error_code absent; lacksOwnAnswer(task, argument) && is_regular_file(file, absent)) {
            argument.expected = {.file = file};
            argument.spec.expected.emplace();
            argument.kept = true;
        }
    }
}

std::vector<Path> keepOutputs(const Project& project, const std::string& kernelName, const std::string& deviceId,
                              const std::vector<Setting>& settings, const RunControl& control) {
    const ProjectKernel& kernel = project.kernel(kernelName);
    const DeviceInfo device = deviceId.empty() ? suitableDevices(kernel, control.stopToken()).front()
                                               : findDevice(deviceId, control.stopToken());
    std::vector<Path> files;
    for (TuningTask& task : planTasks(project, kernel, device, settings)) {
        checkSettings(settings, task.space.settableNames(), {project.file});
        std::vector<std::size_t> places;
        for (std::size_t place = 0; place < task.arguments.size(); ++place) {
            if (ArgumentPlan& argument = task.arguments[place]; lacksOwnAnswer(task, argument)) {
                places.push_back(place);
                argument.expected.reset();
                argument.spec.expected.reset();
            }
        }
        if (places.empty()) {
            throw Error::badInput(
                fmt::format("there is nothing to keep: kernel '{}' has {}", kernel.name,
                            task.verifies() ? "a reference or expected values of its own" : "no output"),
                kernel.where);
        }
        task.reference = task.reference.value_or(task.kernel);
        const std::map<std::size_t, std::string> answers = rightAnswersOf(task, device.id, project.folder(), control);
        for (const std::size_t place : places) {
            const ArgumentSpec& output = task.arguments[place].spec;
            const Path& file = files.emplace_back(keptFile(task, output, project.folder()));
            std::error_code ignored; // Saving names the cause.
            create_directories(file.parent_path(), ignored);
            saveFile(file, encodeNpy(answers.at(place), output.type));
        }
    }
    return files;
}

} // namespace tutti
