#include "tune/inspection.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/launch_limits.h"
#include "kernel/build/builder.h"
#include "kernel/kinds/kinds.h"
#include "space/interpretation.h"

#include <fmt/format.h>

namespace tutti {

Inspection::Inspection(const Project& project, const std::string& kernel, DeviceInfo device,
                       const std::optional<NamedValues>& size, const std::vector<Setting>& settings,
                       const NamedValues& values, const RunControl& control)
    : device_(std::move(device)), folder_(project.folder()), control_(control),
      task_(planTask(project, project.kernel(kernel), device_,
                     size.value_or(implementationOf(project.kernel(kernel), device_).sizes.front()), settings)) {
    const std::vector<std::string>& parameters = task_.space.parameters();
    checkSettings(settings, task_.space.settableNames(), {project.file});
    for (const NamedValue& value : values) {
        if (!contains(parameters, value.name)) {
            throw Error::badInput(
                fmt::format("it has no parameter '{}'{}", value.name, suggestion(value.name, parameters)),
                {task_.space.file()});
        }
    }
    NamedValues wanted = values;
    if (values.size() < parameters.size()) {
        append(wanted, withNames(parameters, task_.baseConfiguration(control.stopToken())));
    }
    configuration_ = completed(task_.space, wanted).value();
}

std::string Inspection::compileCommand() const {
    const KernelSpec spec = task_.variant(configuration_);
    const std::vector<std::string> words = kindOf(spec).compileCommand(device_, spec, folder_);
    return spec.language == Language::Triton ? join(words, "; ") : shellLine(words);
}

FullResult Inspection::compile() const {
    const KernelSpec spec = task_.variant(configuration_);
    const DeviceInfo target = withCompilerFor(spec.language, device_);
    Arbiter arbiter;
    Builder builder(1, folder_, arbiter, control_);
    const Compiled compiled =
        await(builder.submit({target, spec, task_.kernel.files, task_.compileLimit}), control_.stopToken());
    FullResult result{.log = compiled.log, .variant = recordOf(spec)};
    result.configuration = configuration_;
    if (!compiled.binary) {
        result.status = compiled.timedOut ? Status::Timeout : Status::CompileError;
        return result;
    }
    const std::vector<Launch> launches = kindOf(spec).launchesOf(spec, *compiled.binary);
    const KernelSpec launched = withLaunches(spec, launches);
    noteLaunches(result.variant, launches);
    noteResources(result, compiled.resources, launched, device_);
    const std::string obstacle = launches.empty() ? "" : whyUnlaunchable(launched, compiled.resources, device_);
    result.status = obstacle.empty() ? Status::Ok : Status::RuntimeError;
    result.log = trimmed(obstacle + "\n\n" + result.log);
    return result;
}

std::string Inspection::assembly() const {
    return assemblyOf({device_, task_.variant(configuration_), task_.kernel.files, task_.compileLimit}, folder_,
                      control_.stopToken());
}

Trials Inspection::run() const {
    if (device_.isPreset()) {
        throw Error::badInput("a preset can be compiled for, but nothing runs on it");
    }
    return TrialRunner(device_.id, folder_, control_).run(task_, {configuration_});
}

} // namespace tutti
