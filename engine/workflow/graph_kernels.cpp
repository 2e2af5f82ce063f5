#include "workflow/graph_kernels.h"

#include "core/hash.h"
#include "core/text.h"
#include "device/backends.h"
#include "project/plan.h"
#include "tune/remote/remote_device.h"
#include "tune/remote/ssh_site.h"
#include "workflow/loop/graph_winners.h"

#include <set>

namespace tutti {
namespace {

/// One of a kernel's implementations, as it was compiled for each device.
class CompiledCode : public tasks::Code {
public:
    struct Form {
        std::shared_ptr<const Binary> binary;
        KernelSpec spec;
        Nanoseconds expected{};
    };

    std::unique_ptr<tasks::Executable> load(tasks::Station& station, const tasks::Step& /*step*/) override {
        const auto found = forms.find(station.index);
        if (found == forms.end()) {
            return nullptr;
        }
        const KernelSpec& spec = found->second.spec;
        Launch launch = spec.launch;
        for (std::size_t place = 0; place < spec.arguments.size(); ++place) {
            launch.values[place] = spec.valueOf(place);
        }
        auto loaded = tasks::loadBinary(station, *found->second.binary, spec.language, launch);
        loaded->hash =
            contentHash(spec.sourceHash + spec.name + shellLine(spec.compilerArguments()) + launch.describe() + size);
        loaded->expected = found->second.expected;
        return loaded;
    }

    std::string size;
    std::map<std::size_t, Form> forms;
};

std::string variantNameOf(const ProjectKernel& kernel, const Implementation& implementation) {
    const ProjectFunction& function = implementation.function;
    const bool shared = std::ranges::any_of(kernel.implementations, [&](const Implementation& other) {
        return other.function.source == function.source && other.function.name.text != function.name.text;
    });
    return !implementation.name.empty() ? implementation.name
                                        : function.source + (shared ? ": " + function.name.text : "");
}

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

bool suits(const Implementation& implementation, const DeviceInfo& device) {
    const Language language = implementation.function.language;
    return language != Language::Program && std::ranges::count(findBackend(device.backend).languages, language) > 0 &&
           (implementation.deviceType.empty() || implementation.deviceType == nameOf(device.type));
}

void dropSecondWays(const GraphPlan& plan, const std::vector<std::string>& policies, std::vector<DeviceInfo>& devices) {
    std::set<std::string> mentions(policies.begin(), policies.end());
    for (const PlannedTask& task : plan.tasks) {
        mentions.insert({task.devices, task.policy});
    }
    const std::vector<DeviceInfo> all = devices;
    std::erase_if(devices, [&](const DeviceInfo& device) {
        const DeviceInfo& first = *std::ranges::find(all, device.hardware, &DeviceInfo::hardware);
        const auto needsIt = [&](const ProjectKernel& kernel) {
            return kernel.implementationFor(device) != nullptr && kernel.implementationFor(first) == nullptr;
        };
        const auto namesIt = [&](const std::string& text) { return lowerCase(text).find(device.backend) != text.npos; };
        return device.type == DeviceType::Gpu && first.id != device.id &&
               std::ranges::none_of(plan.project.kernels, needsIt) && std::ranges::none_of(mentions, namesIt);
    });
}

std::vector<DeviceInfo> devicesForGraph(const GraphPlan& plan, const std::string& names,
                                        const std::vector<std::string>& policies, Sites& sites,
                                        const std::stop_token& stop) {
    std::vector<DeviceInfo> present = discoverDevices(stop).devices;
    for (const std::string& host : tasks::hostsIn(names)) {
        Site& site = *(sites[host] = connectTo(findHost(host)));
        site.settle(plan.project.folder(), Site::Files::Sent, 0);
        std::ranges::move(discoverOn(site, stop).devices, std::back_inserter(present));
    }
    std::vector<DeviceInfo> devices = tasks::chooseDevices(present, names);
    if (names.empty()) {
        dropSecondWays(plan, policies, devices);
    }
    return devices;
}

std::vector<tasks::DeviceMask> wantedDevices(const GraphPlan& plan, const std::vector<DeviceInfo>& devices) {
    const auto where = [&](const auto& wanted) {
        tasks::DeviceMask mask = 0;
        for (std::size_t device = 0; device < devices.size(); ++device) {
            mask |= wanted(devices[device]) ? tasks::maskOf(device) : 0;
        }
        return mask;
    };
    std::vector<tasks::DeviceMask> able;
    for (const KernelUse& use : plan.uses) {
        const ProjectKernel& kernel = plan.project.kernels[use.kernel];
        if (kernel.obstacle) {
            throw Error(*kernel.obstacle);
        }
        able.push_back(where([&](const DeviceInfo& device) {
            return std::ranges::any_of(kernel.implementations, [&](const auto& one) { return suits(one, device); });
        }));
    }
    std::vector<tasks::DeviceMask> wanted(plan.uses.size());
    std::map<std::string, tasks::DeviceMask> allowed{{"", where([](const DeviceInfo&) { return true; })}};
    for (const PlannedTask& task : plan.tasks) {
        if (!allowed.contains(task.devices)) {
            try {
                allowed[task.devices] =
                    where([&](const DeviceInfo& device) { return tasks::isNamedBy(device, task.devices); });
            } catch (const Error& error) {
                throw Error::badInput(error.cause(), task.where);
            }
        }
        tasks::DeviceMask mask = allowed.at(task.devices);
        std::string reason = mask == 0 ? fmt::format("it is allowed only on '{}'", task.devices) : "";
        for (const PlannedStep& step : task.steps) {
            mask &= step.use ? able[*step.use] : mask;
            if (mask == 0 && reason.empty()) {
                reason = fmt::format("kernel '{}' has no implementation for {}",
                                     plan.project.kernels[plan.uses[*step.use].kernel].name,
                                     task.devices.empty() ? "any of them" : "'" + task.devices + "'");
            }
        }
        if (mask == 0) {
            std::vector<std::string> ids;
            std::ranges::transform(devices, std::back_inserter(ids), &DeviceInfo::id);
            throw Error::badInput(
                fmt::format("none of the devices ({}) can run task '{}': {}", join(ids, ", "), task.name, reason),
                task.where);
        }
        for (const PlannedStep& step : task.steps) {
            if (step.use) {
                wanted[*step.use] |= mask;
            }
        }
    }
    return wanted;
}

GraphKernels compileGraphKernels(const GraphPlan& plan, const std::vector<DeviceInfo>& devices, const Sites& sites,
                                 bool tuned, const RunControl& control,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const std::function<void(const Warning&)>& warn) {
    const std::vector<tasks::DeviceMask> wanted = wantedDevices(plan, devices);
    Arbiter arbiter;
    CompilePool pool(usableCores(), plan.project.folder(), cacheFolder() / "kernels", arbiter, control);
    const auto submit = [&](CompilePool::Job job) {
        const std::string host = DeviceId::parse(job.device.id).host;
        job.device = seenAtHome(job.device);
        return host.empty() ? pool.submit(std::move(job)) : sites.at(host)->submit(job, control.stopToken());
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
                if (!suits(implementation, devices[device])) {
                    continue;
                }
                const TuningTask task =
                    planImplementation(plan.project, kernel, implementation, devices[device], plan.uses[use].size);
                std::ranges::for_each(task.warnings, warnOnce);
                KernelChoice& choice =
                    choices.emplace_back(KernelChoice{use, device, variantNameOf(kernel, implementation)});
                const KernelSpec spec = configure(
                    choice, task, winners ? winners->find(task, devices[device], control.stopToken()) : std::nullopt,
                    control.stopToken());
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
        for (auto [entry, end] = byUseAndDevice.equal_range({use.value_or(SIZE_MAX), event.device}); entry != end;
             ++entry) {
            if (run.tasks[task].variant.find(entry->second->variant) != std::string::npos || std::next(entry) == end) {
                details.update(entry->second->details);
                break;
            }
        }
        one.details = dumpJson(details);
    }
}

std::unique_ptr<Device> openRemoteForGraph(const GraphPlan& plan, const Json& compiled, const DeviceInfo& device,
                                           Sites& sites) {
    const std::string host = DeviceId::parse(device.id).host;
    std::shared_ptr<Site>& site = sites[host];
    if (!site) {
        site = connectTo(findHost(host));
        site->settle(plan.project.folder(), Site::Files::Sent, 1);
        std::set<std::pair<std::string, std::vector<std::string>>> sources;
        for (const Json& form : compiled.at("forms")) {
            if (const KernelSpec spec = kernelSpecFromJson(form.at("spec"));
                spec.language == Language::OpenCl && sources.emplace(spec.file, spec.options).second) {
                site->supply(SourceFiles(plan.project.folder(), spec.file, spec.options), spec.file, {});
            }
        }
    }
    return openRemoteDevice(site, device);
}

std::vector<runtime::Kernel> loadGraphKernels(const GraphPlan& plan, const Json& compiled, tasks::Core& core) {
    std::vector<std::shared_ptr<const Binary>> binaries;
    for (const Json& binary : compiled.at("binaries")) {
        binaries.push_back(std::make_shared<Binary>(binaryFromJson(binary)));
    }
    std::vector<std::vector<std::unique_ptr<tasks::Code>>> variants(plan.uses.size());
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        const ProjectKernel& kernel = plan.project.kernels[plan.uses[use].kernel];
        for (const Implementation& implementation : kernel.implementations) {
            variants[use].emplace_back(std::make_unique<CompiledCode>())->name = variantNameOf(kernel, implementation);
        }
    }
    for (const Json& form : compiled.at("forms")) {
        auto& code = static_cast<CompiledCode&>(*variants.at(form.at("use")).at(form.at("variant")));
        const KernelSpec spec = kernelSpecFromJson(form.at("spec"));
        code.forms[form.at("device")] = {binaries.at(form.at("binary")), spec, form.at("expected")};
        code.size = toText(plan.uses[form.at("use")].size);
    }
    std::vector<runtime::Kernel> kernels;
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        kernels.push_back(core.kernel(plan.project.kernels[plan.uses[use].kernel].name, std::move(variants[use])));
    }
    return kernels;
}

} // namespace tutti
