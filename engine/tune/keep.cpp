#include "tune/keep.h"

#include "kernel/plan/data_file.h"
#include "project/plan/kept_outputs.h"
#include "project/plan/plan.h"
#include "tune/trial.h"
#include "tune/tune_project.h"
#include "worker/discovery.h"

#include <fmt/format.h>

namespace tutti {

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
        const std::map<std::size_t, std::string> answers =
            TrialRunner(device.id, project.folder(), control).rightAnswers(task);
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
