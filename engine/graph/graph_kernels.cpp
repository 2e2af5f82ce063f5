#include "graph/graph_kernels.h"

#include "core/hash.h"
#include "core/text.h"
#include "device/backends.h"
#include "graph/graph_winners.h"
#include "project/plan/plan.h"

#include <set>

namespace tutti {
namespace {

KernelSpec configure(KernelChoice& choice, const TuningTask& task, const std::optional<Summary>& tuning,
                     const std::stop_token& stop) {
    const Result* winner = tuning && tuning->best ? &*tuning->best : nullptr;
    const Configuration configuration = winner != nullptr ? winner->configuration : task.baseConfiguration(stop);
    choice.subject = task.name + (task.size.empty() ? "" : ", " + toText(task.size));
    choice.configuration = toText(withNames(task.space.parameters(), configuration));
    choice.source = task.kernel.files->hash();
    choice.details = Json::object();
    if (!configuration.empty()) {
        choice.details[winner != nullptr ? "winner" : "default"] = choice.configuration;
    }
    if (winner != nullptr) {
        choice.tunedTime = winner->timing.median;
        choice.defaultTime = tuning->baseline ? tuning->baseline->timing.median : Nanoseconds();
        if (const std::optional<SpeedUp> gain = tuning->speedUp()) {
            choice.gain = tuning->baseline->id == winner->id ? "none" : gain->brief();
        }
    }
    return task.variant(configuration);
}

/// Under the names that PyTorch gives them.
void addLaunchDetails(Json& details, const KernelSpec& spec, const KernelResources& resources,
                      const DeviceInfo& device) {
    if (usesGrid(spec.language)) {
        details.update({{"grid", spec.launch.grid}, {"block", spec.launch.block}});
    }
    if (resources.registers) {
        details["registers per thread"] = *resources.registers;
    }
    if (resources.sharedBytes) {
        details["shared memory"] = *resources.sharedBytes + spec.launch.sharedBytes;
    }
    details.update({{"device name", device.name},
                    {"device type", nameOf(device.type)},
                    {"compute units", device.limits.computeUnits}});
}

} // namespace

std::string variantNameOf(const ProjectKernel& kernel, const Implementation& implementation) {
    const ProjectFunction& function = implementation.function;
    const bool shared = std::ranges::any_of(kernel.implementations, [&](const Implementation& other) {
        return other.function.source == function.source && other.function.name.text != function.name.text;
    });
    return !implementation.name.empty() ? implementation.name
                                        : function.source + (shared ? ": " + function.name.text : "");
}

GraphKernels compileGraphKernels(const GraphPlan& plan, const std::vector<DeviceInfo>& devices,
                                 const Connections& connections, bool tuned, const std::optional<KernelTrial>& trial,
                                 const RunControl& control,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const std::function<void(const Warning&)>& warn) {
    const std::vector<tasks::DeviceMask> wanted = wantedDevices(plan, devices);
    Arbiter arbiter;
    Builder pool(usableCores(), plan.project.folder(), kernelCacheFolder(), arbiter, control);
    const auto submit = [&](Builder::Job job) {
        const std::string host = DeviceId::parse(job.device.id).host;
        job.device = seenAtHome(job.device);
        return host.empty() ? pool.submit(std::move(job)) : connections.at(host)->submit(job, control.stopToken());
    };
    Json forms = Json::array();
    std::vector<std::shared_future<Compiled>> results;
    std::vector<KernelChoice> choices;
    std::set<std::string> warned;
    const auto warnOnce = [&](const Warning& warning) {
        if (warned.insert(located(warning.where, warning.text)).second) {
            warn(warning);
        }
    };
    const auto winners = tuned ? std::make_unique<GraphWinners>(plan.project, warnOnce) : nullptr;
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        const ProjectKernel& kernel = plan.project.kernels[plan.uses[use].kernel];
        for (const Implementation& implementation : kernel.implementations) {
            for (const std::size_t device : tasks::devicesIn(wanted[use])) {
                const bool onTrial =
                    trial && trial->covers(plan, use) && DeviceId::parse(devices[device].id).whole() == trial->device;
                if (!suits(implementation, devices[device]) ||
                    (onTrial && &implementation != &kernel.implementations.at(trial->implementation))) {
                    continue;
                }
                const TuningTask task =
                    planImplementation(plan.project, kernel, implementation, devices[device], plan.uses[use].size);
                std::ranges::for_each(task.warnings, warnOnce);
                KernelChoice& choice =
                    choices.emplace_back(KernelChoice{use, device, variantNameOf(kernel, implementation)});
                std::optional<Summary> tuning =
                    winners && !onTrial ? winners->find(task, devices[device], control.stopToken()) : std::nullopt;
                if (trial && tuning && tuning->best && !tuning->best->graphChecked) {
                    tuning.reset();
                }
                const KernelSpec spec =
                    onTrial ? task.variant(trial->configuration) : configure(choice, task, tuning, control.stopToken());
                results.push_back(submit({devices[device], spec, task.kernel.files, task.compileLimit}));
                forms.push_back({{"use", use},
                                 {"variant", &implementation - kernel.implementations.data()},
                                 {"device", device},
                                 {"spec", toJson(spec)},
                                 {"expected", devices[device].division.empty() ? choice.tunedTime : Nanoseconds()}});
            }
        }
    }
    Json binaries = Json::array();
    std::map<std::string, std::size_t> numbers; // Sizes that do not reach the compiler share their code.
    for (std::size_t form = 0; form < results.size(); ++form) {
        progress(form, results.size());
        const Compiled& compiled = await(results[form], control.stopToken());
        const KernelSpec spec = kernelSpecFromJson(forms[form]["spec"]);
        addLaunchDetails(choices[form].details, spec, compiled.resources, devices[choices[form].device]);
        if (!compiled.binary) {
            throw Error::badInput(fmt::format("kernel '{}' does not compile for {}:\n{}", spec.name,
                                              devices[forms[form]["device"]].id, compiled.log),
                                  {(plan.project.folder() / spec.file).lexically_normal()});
        }
        const Binary& binary = *compiled.binary;
        const auto [entry, isNew] = numbers.try_emplace(
            contentHash(binary.code + binary.entry + binary.sourceOptions.value_or("")), binaries.size());
        if (isNew) {
            binaries.push_back(toJson(binary));
        }
        forms[form]["binary"] = entry->second;
    }
    return {{{"forms", forms}, {"binaries", binaries}}, choices};
}

void describeLaunches(GraphRun& run, const GraphPlan& plan, const std::vector<KernelChoice>& choices) {
    std::multimap<std::pair<std::size_t, std::size_t>, const KernelChoice*> byUseAndDevice;
    for (const KernelChoice& choice : choices) {
        byUseAndDevice.emplace(std::pair(choice.use, choice.device + 1), &choice);
    }
    std::vector<std::size_t> launched(plan.tasks.size());
    for (RunEvent& one : run.events) {
        const profiling::Event& event = one.event;
        if (event.operation != profiling::Operation::Kernel || event.state != profiling::Executing || event.user == 0) {
            continue;
        }
        const std::size_t task = event.user - 1;
        const std::vector<PlannedStep>& steps = plan.tasks.at(task).steps;
        std::optional<std::size_t> use;
        for (std::size_t& step = launched[task]; !use && step < steps.size(); ++step) {
            use = steps[step].use;
        }
        Json details = one.details.empty() ? Json::object() : Json::parse(one.details);
        details["task"] = plan.tasks[task].name;
        const auto [first, end] = byUseAndDevice.equal_range({use.value_or(SIZE_MAX), event.device});
        if (first != end) {
            // The task's variant is that of its first kernel. Any other kernel runs its first.
            const std::size_t leading =
                std::ranges::find_if(steps, [](const auto& step) { return step.use.has_value(); })->use.value();
            const auto chosen = std::find_if(first, end, [&](const auto& entry) {
                return plan.uses[entry.second->use].kernel == plan.uses[leading].kernel &&
                       entry.second->variant == run.tasks[task].variant;
            });
            details.update((chosen != end ? chosen : first)->second->details);
        }
        one.details = dumpJson(details);
    }
}

} // namespace tutti
