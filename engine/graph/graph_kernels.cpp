#include "graph/graph_kernels.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/backends.h"
#include "graph/graph_winners.h"
#include "graph/task_arguments.h"
#include "kernel/build/builder.h"
#include "kernel/kinds/kinds.h"
#include "project/plan/plan.h"

#include <set>

namespace tutti {
namespace {

/// Why the graph's buffers do not suit a variant, if it wants them in another layout than the default configuration.
std::optional<std::string> layoutMismatch(const KernelUse& use, const KernelSpec& spec) {
    for (const ArgumentSpec& own : spec.arguments) {
        const auto given = std::ranges::find(use.arguments, own.name, &ArgumentSpec::name);
        if (use.bound.contains(own.name) && own.isBuffer() && (own.varies || given->varies) &&
            (own.varies && given->varies ? own.value.text != given->value.text : own.length != given->length)) {
            const auto layoutOf = [](const ArgumentSpec& one) {
                return one.varies ? one.value.text : counted(one.length, "element") + " in " + one.name;
            };
            return fmt::format("it needs {}, and the graph's buffer stands for {}", layoutOf(own), layoutOf(*given));
        }
    }
    return std::nullopt;
}

Configuration configure(KernelChoice& choice, const TuningTask& task, const std::optional<Summary>& tuning,
                        const std::stop_token& stop) {
    const Result* winner = tuning && tuning->best ? &*tuning->best : nullptr;
    Configuration configuration = winner != nullptr ? winner->configuration : task.baseConfiguration(stop);
    choice.subject = task.name + (task.size.empty() ? "" : ", " + toText(task.size));
    choice.configuration = toText(withNames(task.space.parameters(), configuration));
    choice.source = task.kernel.files->hash();
    choice.details = Json::object();
    if (!configuration.empty()) {
        choice.details[winner != nullptr ? "winner" : "default"] = choice.configuration;
    }
    if (winner != nullptr) {
        choice.tunedTime = winner->timing.median;
        choice.defaultTime = tuning->defaultResult ? tuning->defaultResult->timing.median : Nanoseconds();
        if (const std::optional<SpeedUp> gain = tuning->speedUp()) {
            choice.gain = tuning->defaultResult->id == winner->id ? "none" : gain->brief();
        }
    }
    return configuration;
}

/// Under the names that PyTorch gives them.
void addLaunchDetails(Json& details, const KernelSpec& spec, const Compiled& compiled, const DeviceInfo& device) {
    if (const Launch& launch = spec.steps.front().launch; launch.dimensions > 0) {
        details.update({{"grid", launch.grid}, {"block", launch.block}});
    }
    if (spec.steps.size() > 1) {
        details["steps"] = spec.describeLaunch();
    }
    Result used;
    noteResources(used, compiled.resources, spec, device);
    if (used.resources.registers) {
        details["registers per thread"] = *used.resources.registers;
    }
    if (used.resources.sharedBytes) {
        details["shared memory"] = *used.resources.sharedBytes;
    }
    details.update({{"device name", device.name},
                    {"device type", nameOf(device.type)},
                    {"compute units", device.limits.computeUnits}});
}

/// Whether a build failed for want of a header, a library or a compiler, and not for a mistake in the source.
bool tellsOfMissingLibrary(const std::string& log) {
    static const Pattern missing("No such file or directory|file not found|cannot open source file|"
                                 "(cannot find|unable to find library) -l|undefined (reference|symbol)|Install ");
    return missing.find(log).has_value();
}

class GraphCompiler {
public:
    GraphCompiler(const GraphPlan& plan, const std::vector<DeviceInfo>& devices, const HostWorkspaces& hosts,
                  bool tuned, const std::optional<KernelTrial>& trial, const RunControl& control,
                  std::function<void(const Warning&)> warn)
        : plan_(plan), devices_(devices), hosts_(hosts), trial_(trial), stop_(control.stopToken()),
          warn_(std::move(warn)), builder_(usableCores(), plan.project.folder(), arbiter_, control) {
        if (tuned) {
            winners_.emplace(plan.project, [this](const Warning& warning) { warnOnce(warning); });
        }
    }

    /// Chooses the configuration of one implementation on one device, and starts to build it.
    void start(std::size_t use, std::size_t number, std::size_t device) {
        const ProjectKernel& kernel = plan_.kernelOf(use);
        const Implementation& implementation = kernel.implementations[number];
        const DeviceInfo& info = devices_[device];
        const bool onTrial = trial_ && trial_->covers(plan_, use) && DeviceId::parse(info.id).whole() == trial_->device;
        if (!suits(implementation, info) || (onTrial && number != trial_->implementation)) {
            return;
        }
        if (implementation.optional && implementation.function.launcher &&
            (info.isRemote() || !info.division.empty())) {
            return;
        }
        const TuningTask task = planImplementation(plan_.project, kernel, implementation, info, plan_.uses[use].size);
        std::ranges::for_each(task.warnings, [this](const Warning& warning) { warnOnce(warning); });
        KernelChoice& choice =
            made_.choices.emplace_back(KernelChoice{use, device, variantNameOf(kernel, implementation)});
        const Configuration configuration =
            onTrial ? trial_->configuration : configure(choice, task, winnerFor(use, task, info), stop_);
        KernelSpec spec = task.variant(configuration);
        if (const auto mismatch = layoutMismatch(plan_.uses[use], spec)) {
            if (onTrial) {
                throw UnfitForGraph{*mismatch};
            }
            throw Error::badInput(fmt::format("kernel '{}' cannot run on {}: {}", kernel.name, info.id, *mismatch),
                                  plan_.uses[use].where);
        }
        fillOwnBuffers(spec, task, configuration, plan_.uses[use], info);
        if (spec.language == Language::Triton) {
            noteWhatTasksPass(spec, plan_, use);
        }
        builds_.push_back(submit({info, spec, task.kernel.files, task.compileLimit}));
        made_.code.forms.push_back(
            {use, number, device, std::move(spec), info.division.empty() ? choice.tunedTime : Nanoseconds()});
    }

    GraphKernels finish(const std::function<void(std::size_t, std::size_t)>& progress) {
        std::vector<Binary>& binaries = made_.code.binaries;
        std::map<std::string, std::size_t> numbers;
        dropWhatIsNotInstalled(progress);
        for (std::size_t place = 0; place < builds_.size(); ++place) {
            GraphCode::Form& form = made_.code.forms[place];
            const Compiled& compiled = await(builds_[place], stop_);
            if (!compiled.binary) {
                throw Error::badInput(fmt::format("kernel '{}' does not compile for {}:\n{}", form.spec.name(),
                                                  devices_[form.device].id, compiled.log),
                                      {(plan_.project.folder() / form.spec.file).lexically_normal()});
            }
            addLaunchDetails(made_.choices[place].details,
                             withLaunches(form.spec, kindOf(form.spec).launchesOf(form.spec, *compiled.binary)),
                             compiled, devices_[form.device]);
            const auto [entry, isNew] = numbers.try_emplace(contentHash(encode(*compiled.binary)), binaries.size());
            if (isNew) {
                binaries.push_back(*compiled.binary);
            }
            form.binary = entry->second;
        }
        return std::move(made_);
    }

private:
    /// Waits for all the builds.
    void dropWhatIsNotInstalled(const std::function<void(std::size_t, std::size_t)>& progress) {
        std::vector<GraphCode::Form> forms = std::exchange(made_.code.forms, {});
        std::vector<KernelChoice> choices = std::exchange(made_.choices, {});
        std::vector<std::shared_future<Compiled>> builds = std::exchange(builds_, {});
        for (std::size_t place = 0; place < builds.size(); ++place) {
            progress(place, builds.size());
            const bool optional =
                plan_.kernelOf(forms[place].use).implementations[forms[place].implementation].optional;
            try {
                const Compiled& compiled = await(builds[place], stop_);
                if (optional && !compiled.binary && tellsOfMissingLibrary(compiled.log)) {
                    continue;
                }
            } catch (const Error&) { // Its compiler is missing.
                if (optional) {
                    continue;
                }
                throw;
            }
            made_.code.forms.push_back(std::move(forms[place]));
            made_.choices.push_back(std::move(choices[place]));
            builds_.push_back(std::move(builds[place]));
        }
    }

    void warnOnce(const Warning& warning) {
        if (warned_.insert(located(warning.where, warning.text)).second) {
            warn_(warning);
        }
    }

    std::optional<Summary> winnerFor(std::size_t use, const TuningTask& task, const DeviceInfo& device) {
        std::optional<Summary> tuning = winners_ ? winners_->find(task, device, stop_) : std::nullopt;
        if (!tuning || !tuning->best || (trial_ && !tuning->best->graphChecked)) {
            return std::nullopt;
        }
        if (const auto mismatch = layoutMismatch(plan_.uses[use], task.variant(tuning->best->configuration))) {
            warnOnce({plan_.uses[use].where,
                      fmt::format(
                          "the winner of {} on {} is not used, since {}. Leave that buffer out of the graph, and the "
                          "kernel fills its own",
                          task.name, device.id, *mismatch)});
            return std::nullopt;
        }
        return tuning;
    }

    /// Those are its scratch, and the buffers that follow its parameters and that the graph does not give.
    void fillOwnBuffers(KernelSpec& spec, const TuningTask& task, const Configuration& configuration,
                        const KernelUse& use, const DeviceInfo& device) {
        std::vector<ArgumentSpec> own;
        bool hasContents = false;
        for (std::size_t place = 0; place < spec.arguments.size(); ++place) {
            const ArgumentSpec& argument = spec.arguments[place];
            if (argument.isBuffer() && (argument.varies || !use.bound.contains(argument.name))) {
                own.push_back(argument);
                hasContents = hasContents || task.arguments[place].contents;
            }
        }
        checkMemory(own, device.id, device.memoryBytes, use.where);
        if (hasContents) {
            LoadedArguments loaded(task, stop_);
            append(made_.data, loaded.data());
            append(made_.data, loaded.complete(spec, configuration));
        }
    }

    std::shared_future<Compiled> submit(BuildJob job) {
        const std::string host = DeviceId::parse(job.device.id).host;
        job.device = seenAtHome(job.device);
        return host.empty() ? builder_.submit(std::move(job)) : hosts_.at(host)->build(job, stop_);
    }

    const GraphPlan& plan_;
    const std::vector<DeviceInfo>& devices_;
    const HostWorkspaces& hosts_;
    const std::optional<KernelTrial>& trial_;
    std::stop_token stop_;
    std::function<void(const Warning&)> warn_;
    std::set<std::string> warned_;
    Arbiter arbiter_;
    Builder builder_;
    std::optional<GraphWinners> winners_;
    GraphKernels made_;
    std::vector<std::shared_future<Compiled>> builds_; ///< For each form.
};

} // namespace

std::string variantNameOf(const ProjectKernel& kernel, const Implementation& implementation) {
    const ProjectFunction& function = implementation.function;
    const bool shared = std::ranges::any_of(kernel.implementations, [&](const Implementation& other) {
        return other.function.source == function.source && other.function.name().text != function.name().text;
    });
    return !implementation.name.empty() ? implementation.name
                                        : function.source + (shared ? ": " + function.name().text : "");
}

GraphKernels compileGraphKernels(const GraphPlan& plan, const std::vector<DeviceInfo>& devices,
                                 const HostWorkspaces& hosts, bool tuned, const std::optional<KernelTrial>& trial,
                                 const std::vector<std::string>& only, const RunControl& control,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const std::function<void(const Warning&)>& warn) {
    const std::vector<tasks::DeviceMask> wanted = wantedDevices(plan, devices);
    GraphCompiler compiler(plan, devices, hosts, tuned, trial, control, warn);
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        const std::vector<Implementation>& implementations = plan.kernelOf(use).implementations;
        for (std::size_t implementation = 0; implementation < implementations.size(); ++implementation) {
            if (!only.empty() && !contains(only, implementations[implementation].name)) {
                continue;
            }
            for (const std::size_t device : tasks::devicesIn(wanted[use])) {
                compiler.start(use, implementation, device);
            }
        }
    }
    return compiler.finish(progress);
}

void describeLaunches(GraphRun& run, const GraphPlan& plan, const std::vector<KernelChoice>& choices) {
    std::multimap<std::pair<std::size_t, std::size_t>, const KernelChoice*> byUseAndDevice;
    for (const KernelChoice& choice : choices) {
        byUseAndDevice.emplace(std::pair(choice.use, choice.device + 1), &choice);
    }
    std::vector<std::string> texts =
        listOf(choices, [](const KernelChoice& choice) { return dumpJson(choice.details); });
    texts.emplace_back("{}");
    std::vector<std::size_t> launched(plan.tasks.size());
    run.events.describeLaunches(texts, [&](std::size_t task, profiling::DeviceId device) -> std::size_t {
        const std::vector<PlannedStep>& steps = plan.tasks.at(task).steps;
        std::optional<std::size_t> use;
        for (std::size_t& step = launched[task]; !use && step < steps.size(); ++step) {
            use = steps[step].use;
        }
        const auto [first, end] = byUseAndDevice.equal_range({use.value_or(SIZE_MAX), device});
        if (first == end) {
            return choices.size();
        }
        // The task's variant is that of its first kernel. Any other kernel runs its first.
        const std::size_t leading = plan.tasks[task].firstUse().value();
        const auto chosen = std::find_if(first, end, [&](const auto& entry) {
            return plan.uses[entry.second->use].kernel == plan.uses[leading].kernel &&
                   entry.second->variant == run.tasks[task].variant;
        });
        return (chosen != end ? chosen : first)->second - choices.data();
    });
}

} // namespace tutti
