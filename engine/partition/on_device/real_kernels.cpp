#include "partition/on_device/real_kernels.h"

#include "core/lists.h"
#include "device/backends.h"
#include "kernel/build/builder.h"
#include "kernel/kinds/kinds.h"
#include "kernel/measure/measuring_worker.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// A code on its way through the compilers.
struct PendingCode {
    KernelSpec spec;
    std::shared_future<Compiled> compiled;
    KernelSpec referenceSpec;
    std::shared_future<Compiled> reference;
};

const Compiled& compiledOrRefused(const std::shared_future<Compiled>& pending, const KernelSpec& spec,
                                  const Location& where, const std::stop_token& stop) {
    const Compiled& compiled = await(pending, stop);
    if (!compiled.binary) {
        throw Error::badInput(fmt::format("'{}' in {} does not compile:\n{}", spec.name(), spec.file, compiled.log),
                              where);
    }
    return compiled;
}

/// Refuses what cannot be one launch on a part.
KernelSpec specForPart(const TuningTask& task, const Configuration& configuration, std::size_t pipes,
                       const Location& where) {
    KernelSpec spec = task.variant(configuration);
    if (!kindOf(spec).sharesBuffers()) {
        throw Error::badInput("a whole program cannot run on a partition", where);
    }
    if (spec.launcher) {
        throw Error::badInput("a launcher chooses its own streams, so it cannot run on a partition", where);
    }
    if (spec.steps.size() > 1) {
        throw Error::badInput(
            fmt::format("'{}' has {} steps in this configuration, and a scenario's kernel is one launch", task.name,
                        spec.steps.size()),
            where);
    }
    if (spec.language == Language::Triton && pipes > 0) {
        throw Error::badInput("a Triton kernel cannot use pipes", where);
    }
    for (; pipes > 0; --pipes) {
        spec.steps.front().arguments.push_back(spec.arguments.size());
        spec.arguments.push_back({.name = "pipe", .access = Access::ReadWrite, .length = 1024});
    }
    return spec;
}

partition::Kernel shapeOf(const TuningTask& task, const KernelSpec& spec, const Compiled& compiled,
                          const DeviceInfo& device) {
    const KernelSpec launched = withLaunches(spec, kindOf(spec).launchesOf(spec, *compiled.binary));
    const Launch& launch = launched.steps.front().launch;
    Result used;
    noteResources(used, compiled.resources, launched, device);
    return {.workgroups = static_cast<std::int64_t>(launch.grid[0] * launch.grid[1] * launch.grid[2]),
            .workgroupSize = static_cast<std::int64_t>(launch.threadsPerBlock()),
            .registers = used.resources.registers.value_or(0),
            .localBytes = used.resources.sharedBytes.value_or(0),
            .bytes = task.bytes};
}

} // namespace

void RealKernels::sortKernels(const partition::Scenario& scenario) {
    std::map<std::string, std::size_t> codes;
    std::map<std::tuple<std::size_t, std::size_t, std::int64_t, int>, std::size_t> instances;
    for (const partition::Kernel& kernel : scenario.kernels) {
        const std::size_t number = instanceOf_.size();
        const bool piped = !pipesOf(scenario, number).empty();
        if (!kernel.code && piped) {
            throw Error::badInput(
                fmt::format(R"(kernel '{}' has no code to run, and a stand-in has no pipes: give it "run": )"
                            R"({{"project": ..., "kernel": ...}})",
                            kernel.name),
                kernel.where);
        }
        if (!kernel.code) {
            instanceOf_.push_back(partition::nobody);
            continue;
        }
        const std::string identity =
            fmt::format("{}\n{}\n{}\n{}\n{}", kernel.code->project.string(), kernel.code->kernel,
                        Setting::textOf(kernel.code->size), Setting::textOf(kernel.code->configuration),
                        piped ? number : partition::nobody);
        const std::size_t code = codes.try_emplace(identity, codes.size()).first->second;
        kernelsByCode_.resize(codes.size());
        kernelsByCode_[code].push_back(number);
        // Each priority of a queue has a stream of its own, and an instance is loaded for one stream.
        const auto [instance, isNew] =
            instances.try_emplace({code, kernel.subDevice, kernel.queue, kernel.rank()}, instances.size());
        if (isNew) {
            instances_.push_back({code});
        }
        instanceOf_.push_back(instance->second);
    }
}

RealKernels::RealKernels(const partition::Scenario& scenario, DeviceInfo device, const RunControl& control,
                         const std::function<void(double)>& progress)
    : device_(std::move(device)), control_(control) {
    sortKernels(scenario);
    const std::stop_token stop = control.stopToken();
    Arbiter arbiter;
    std::map<Path, Builder> builders; // A compiler works in its project's folder.
    std::map<Path, Project> projects;
    std::vector<PendingCode> started;
    for (const std::vector<std::size_t>& kernels : kernelsByCode_) {
        const partition::RealKernel& named = *scenario.kernels[kernels.front()].code;
        if (std::error_code ignored; !exists(named.project, ignored)) {
            throw Error::badInput(fmt::format("there is no project '{}'", named.project.string()), named.where);
        }
        if (!projects.contains(named.project)) {
            projects.emplace(named.project, Project::load(named.project));
        }
        const Project& project = projects.at(named.project);
        Builder& builder =
            builders.try_emplace(project.folder(), usableCores(), project.folder(), arbiter, control).first->second;
        Code& code = codes_.emplace_back();
        code.where = named.where;
        code.inspection =
            std::make_unique<Inspection>(project, named.kernel, device_, std::nullopt,
                                         Setting::parseAll(Setting::textOf(named.size)), named.configuration, control);
        const TuningTask& task = code.inspection->task();
        PendingCode& one = started.emplace_back();
        one.spec =
            specForPart(task, code.inspection->configuration(), pipesOf(scenario, kernels.front()).size(), code.where);
        one.compiled = builder.submit({device_, one.spec, task.kernel.files, task.compileLimit});
        if (task.reference) {
            one.referenceSpec = task.build(*task.reference, task.baseConfiguration(stop));
            one.reference = builder.submit({task.referenceOnHost() ? hostDevice() : device_, one.referenceSpec,
                                            task.reference->files, task.compileLimit});
        }
    }
    for (std::size_t number = 0; number < codes_.size(); ++number) {
        progress(static_cast<double>(number) / static_cast<double>(codes_.size()));
        Code& code = codes_[number];
        PendingCode& one = started[number];
        const TuningTask& task = code.inspection->task();
        const Compiled& compiled = compiledOrRefused(one.compiled, one.spec, code.where, stop);
        code.arguments = std::make_unique<LoadedArguments>(task, stop);
        const Instance instance{number, shapeOf(task, one.spec, compiled, device_),
                                code.arguments->complete(one.spec, code.inspection->configuration())};
        for (const std::size_t kernel : kernelsByCode_[number]) {
            instances_[instanceOf_[kernel]] = instance;
        }
        LoadScenario::Instance& loaded = code.loaded;
        loaded.folder = absolute(code.inspection->folder());
        loaded.arguments = code.arguments->specs();
        loaded.variant = {one.spec, *compiled.binary};
        if (task.reference) {
            loaded.reference = {one.referenceSpec,
                                *compiledOrRefused(one.reference, one.referenceSpec, code.where, stop).binary};
        }
        if (task.referenceOnHost()) {
            RightAnswers answers = answersOnHost(loaded.arguments, *std::exchange(loaded.reference, {}), loaded.folder,
                                                 task.runLimit, /*secondInputs=*/false, arbiter, stop);
            loaded.arguments = std::move(answers.arguments);
            append(hostAnswers_, std::move(answers.files));
        }
        if (task.verifies()) {
            against_ = std::min(against_.value_or(Against::Reference), task.verifiesAgainst());
        }
    }
}

std::vector<LoadScenario::Instance> RealKernels::instances() const {
    return listOf(instances_, [this](const Instance& instance) { return codes_[instance.code].loaded; });
}

Variant RealKernels::reconfigure(std::size_t kernel, const Configuration& configuration) {
    Instance& instance = instances_.at(instanceOf_[kernel]);
    const Code& code = codes_[instance.code];
    const TuningTask& task = code.inspection->task();
    KernelSpec spec = specForPart(task, configuration, 0, code.where);
    Arbiter arbiter;
    Builder builder(1, code.inspection->folder(), arbiter, control_);
    const std::shared_future<Compiled> pending = builder.submit({device_, spec, task.kernel.files, task.compileLimit});
    const Compiled& compiled = compiledOrRefused(pending, spec, code.where, control_.stopToken());
    instance.shape = shapeOf(task, spec, compiled, device_);
    instance.data = code.arguments->complete(spec, configuration);
    return {spec, *compiled.binary};
}

void RealKernels::describe(std::size_t kernel, partition::Kernel& entry) const {
    const partition::Kernel& shape = instances_.at(instanceOf_[kernel]).shape;
    entry.workgroups = shape.workgroups;
    entry.workgroupSize = shape.workgroupSize;
    entry.registers = shape.registers;
    entry.localBytes = shape.localBytes;
    entry.bytes = shape.bytes / static_cast<double>(entry.workgroups);
}

} // namespace tutti
