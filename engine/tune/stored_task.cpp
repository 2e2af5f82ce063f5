#include "tune/stored_task.h"

#include "core/lists.h"
#include "device/backends.h"
#include "project/plan/plan.h"
#include "space/interpretation.h"

namespace tutti {

bool ExperimentChoice::allows(const std::string& kernelName, const std::string& deviceId,
                              const NamedValues& wholeSize) const {
    const auto matches = [&](const NamedValue& wanted) {
        const Value* own = findValue(wholeSize, wanted.name);
        return own != nullptr && !valueLess(*own, wanted.value) && !valueLess(wanted.value, *own);
    };
    return (kernel.empty() || kernel == kernelName) && (device.empty() || DeviceId::parse(device).text() == deviceId) &&
           std::ranges::all_of(size, matches);
}

TuningTask taskOfExperiment(const Project& project, const Experiment& experiment) {
    ProjectKernel kernel = project.kernel(experiment.kernel);
    // A graph may have tuned another implementation than the first that suits the device.
    const auto isItsOwn = [&](const Implementation& one) {
        return one.function.source == experiment.conditions.value("file", "") &&
               one.function.name().text == experiment.conditions.value("function", "") &&
               nameOf(one.function.language) == experiment.conditions.value("language", "");
    };
    if (std::ranges::any_of(kernel.implementations, isItsOwn)) {
        std::erase_if(kernel.implementations, std::not_fn(isItsOwn));
    }
    TuningTask task = planTask(project, kernel, experiment.device, experiment.size,
                               listOf(experiment.search.settings, Setting::parse));
    task.flushCache = experiment.coldCaches().value_or(task.flushCache);
    task.samples = experiment.conditions.value("timing", Json::object()).value("samples", task.samples);
    return task;
}

bool isUpToDate(const Experiment& experiment, const TuningTask& task) {
    const Json identity = task.kernel.identity();
    for (const auto& [key, value] : identity.items()) {
        if (experiment.conditions.value(key, Json()) != value) {
            return false;
        }
    }
    return std::ranges::is_permutation(experiment.parameters, task.space.parameters());
}

std::optional<Configuration> validIn(const Space& space, const NamedValues& values) {
    const std::optional<Configuration> configuration = completed(space, values);
    return configuration && isValid(space, *configuration) ? configuration : std::nullopt;
}

} // namespace tutti
