#include "capture/swaps.h"

#include "capture/recipes.h"
#include "core/lists.h"
#include "core/text.h"
#include "kernel/build/builder.h"
#include "kernel/kinds/kinds.h"
#include "project/plan/plan.h"
#include "space/interpretation.h"
#include "store/result_reader.h"
#include "tune/export/winners.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

Winner verifiedWinnerOf(const Project& project, const CaptureRecord& record, const CapturedShape& shape,
                        const RunControl& control) {
    const std::string advice =
        fmt::format("run `{}` first", shellLine({"tutti", "tune", project.file, "--device", record.device}));
    if (std::error_code absent; !exists(project.database(), absent)) {
        throw Error::failure("it has not been tuned; " + advice);
    }
    std::vector<std::string> warnings;
    for (const DeviceWinners& winners :
         collectWinners({project, project.database(), {record.kernel, {}, shape.size}}, control,
                        [&](const Warning& warning) { warnings.push_back(warning.text); })) {
        const Winner& winner = winners.sizes.front();
        if (winner.experiment.device.name != shape.pattern.deviceName) {
            continue;
        }
        if (!winner.verification.verified) {
            throw Error::failure("its winner is not verified: " + join(warnings, "; "));
        }
        if (const auto& check = winner.experiment.check; check && !check->unchecked.empty()) {
            throw Error::failure(
                fmt::format("nothing shows that the winner's {} is right", join(check->unchecked, " or ")));
        }
        return winner;
    }
    throw Error::failure(fmt::format("it has no winner on {}; {}", shape.pattern.deviceName, advice));
}

/// The baseline is the program's own code. With none, the default configuration stands for it.
Nanoseconds originalTimeIn(const Project& project, const Experiment& experiment) {
    if (experiment.baseline && experiment.baseline->failure.empty()) {
        return experiment.baseline->time;
    }
    const ResultReader reader(project.database());
    const std::int64_t id = reader.find(
        experiment, withNames(experiment.parameters,
                              experiment.defaultConfiguration.value_or(Configuration(experiment.parameters.size()))));
    return id != 0 ? reader.details(experiment, id).timing.median : Nanoseconds();
}

/// An OpenCL winner is built once more inside the program, which works in another folder.
KernelSpec withWholePaths(KernelSpec spec, const Path& folder) {
    if (spec.language != Language::OpenCl) {
        return spec;
    }
    spec.file = absolute(folder / spec.file);
    for (std::string& option : spec.options) {
        if (option.starts_with("-I") && option.size() > 2) {
            option = "-I" + absolute(folder / option.substr(2)).string();
        }
    }
    return spec;
}

} // namespace

PlannedSwap planSwap(const Project& project, const CaptureRecord& record, const CapturedShape& shape,
                     const RunControl& control) {
    const Winner winner = verifiedWinnerOf(project, record, shape, control);
    const Experiment& experiment = winner.experiment;
    const DeviceInfo device = deviceLike(experiment.device.id, experiment.device.name, control.stopToken());
    PlannedSwap planned{.task = planTask(project, project.kernel(record.kernel), device, experiment.size, {}),
                        .time = winner.result.timing.median,
                        .originalTime = originalTimeIn(project, experiment)};
    const TuningTask& task = planned.task;
    planned.winner = completed(task.space, withNames(experiment.parameters, winner.result.configuration)).value();
    const KernelSpec spec = withWholePaths(task.variant(planned.winner), project.folder());
    if (spec.launcher || spec.steps.size() > 1 || !usesGrid(spec.language)) {
        throw Error::failure("the winner is not a single launch, and only one launch can take the place of another");
    }
    if (spec.steps.front().launch.cooperative && !shape.pattern.launch.cooperative) {
        throw Error::failure("the winner needs a cooperative launch, which the program's is not");
    }
    Arbiter arbiter;
    Builder builder(1, project.folder(), arbiter, control);
    const Compiled compiled =
        await(builder.submit({withCompilerFor(spec.language, device), spec, task.kernel.files, task.compileLimit}),
              control.stopToken());
    if (!compiled.binary) {
        throw Error::failure("the winner no longer compiles:\n" + compiled.log);
    }
    const KernelSpec launched = withLaunches(spec, kindOf(spec).launchesOf(spec, *compiled.binary));
    planned.swap = swapFor(launched, *compiled.binary, task.arguments, record, shape);
    return planned;
}

} // namespace tutti::capture
