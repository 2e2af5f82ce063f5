#include "partition/on_device/real_kernels.h"

#include "core/lists.h"
#include "device/backends.h"
#include "kernel/build/builder.h"
#include "kernel/kinds/kinds.h"
#include "kernel/measure/measuring_worker.h"
#include "tune/inspection.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// A kernel on its way through the compilers.
struct PendingKernel {
    std::unique_ptr<Inspection> inspection;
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

} // namespace

RealKernels::RealKernels(const partition::Scenario& scenario, const DeviceInfo& device, const RunControl& control,
                         const std::function<void(double)>& progress) {
    const std::stop_token stop = control.stopToken();
    Arbiter arbiter;
    std::map<Path, Builder> builders; // A compiler works in its project's folder.
    std::map<Path, Project> projects;
    std::vector<PendingKernel> started;
    for (const partition::Kernel& kernel : scenario.kernels) {
        if (!kernel.code) {
            throw Error::badInput(
                fmt::format(R"(kernel '{}' has no code to run: give it "run": {{"project": ..., "kernel": ...}})",
                            kernel.name),
                kernel.where);
        }
        const partition::RealKernel& code = *kernel.code;
        if (std::error_code ignored; !exists(code.project, ignored)) {
            throw Error::badInput(fmt::format("there is no project '{}'", code.project.string()), code.where);
        }
        if (!projects.contains(code.project)) {
            projects.emplace(code.project, Project::load(code.project));
        }
        const Project& project = projects.at(code.project);
        Builder& builder =
            builders.try_emplace(project.folder(), usableCores(), project.folder(), arbiter, control).first->second;
        PendingKernel one{std::make_unique<Inspection>(project, code.kernel, device, std::nullopt,
                                                       Setting::parseAll(Setting::textOf(code.size)),
                                                       code.configuration, control)};
        const TuningTask& task = one.inspection->task();
        one.spec = task.variant(one.inspection->configuration());
        if (!kindOf(one.spec).sharesBuffers()) {
            throw Error::badInput("a whole program cannot run on a partition", code.where);
        }
        if (one.spec.launcher) {
            throw Error::badInput("a launcher chooses its own streams, so it cannot run on a partition", code.where);
        }
        if (one.spec.steps.size() > 1) {
            throw Error::badInput(
                fmt::format("'{}' has {} steps in this configuration, and a scenario's kernel is one launch",
                            kernel.name, one.spec.steps.size()),
                code.where);
        }
        if (one.spec.language == Language::Triton && !pipesOf(scenario, started.size()).empty()) {
            throw Error::badInput("a Triton kernel cannot use pipes", code.where);
        }
        for (std::size_t pipes = pipesOf(scenario, started.size()).size(); pipes > 0; --pipes) {
            one.spec.steps.front().arguments.push_back(one.spec.arguments.size());
            one.spec.arguments.push_back({.name = "pipe", .access = Access::ReadWrite, .length = 1024});
        }
        one.compiled = builder.submit({device, one.spec, task.kernel.files, task.compileLimit});
        if (task.reference) {
            one.referenceSpec = task.build(*task.reference, task.baseConfiguration(stop));
            one.reference = builder.submit({task.referenceOnHost() ? hostDevice() : device, one.referenceSpec,
                                            task.reference->files, task.compileLimit});
        }
        started.push_back(std::move(one));
    }
    for (PendingKernel& one : started) {
        progress(static_cast<double>(shapes_.size()) / static_cast<double>(started.size()));
        const partition::RealKernel& code = *scenario.kernels[shapes_.size()].code;
        const TuningTask& task = one.inspection->task();
        const Compiled& compiled = compiledOrRefused(one.compiled, one.spec, code.where, stop);
        const KernelSpec launched = withLaunches(one.spec, kindOf(one.spec).launchesOf(one.spec, *compiled.binary));
        const Launch& launch = launched.steps.front().launch;
        LoadedArguments loaded(task, stop);
        append(data_, loaded.data());
        append(data_, loaded.complete(one.spec, one.inspection->configuration()));
        LoadScenario::Kernel& kernel = kernels_.emplace_back(LoadScenario::Kernel{
            absolute(projects.at(code.project).folder()), loaded.specs(), {one.spec, *compiled.binary}});
        if (task.reference) {
            kernel.reference = {one.referenceSpec,
                                *compiledOrRefused(one.reference, one.referenceSpec, code.where, stop).binary};
        }
        if (task.referenceOnHost()) {
            RightAnswers answers = answersOnHost(kernel.arguments, *std::exchange(kernel.reference, {}), kernel.folder,
                                                 task.runLimit, /*secondInputs=*/false, arbiter, stop);
            kernel.arguments = std::move(answers.arguments);
            append(hostAnswers_, std::move(answers.files));
        }
        if (task.verifies()) {
            against_ = std::min(against_.value_or(Against::Reference), task.verifiesAgainst());
        }
        Result used;
        noteResources(used, compiled.resources, launched, device);
        shapes_.push_back({.workgroups = static_cast<std::int64_t>(launch.grid[0] * launch.grid[1] * launch.grid[2]),
                           .workgroupSize = static_cast<std::int64_t>(launch.threadsPerBlock()),
                           .registers = used.resources.registers.value_or(0),
                           .localBytes = used.resources.sharedBytes.value_or(0),
                           .bytes = task.bytes});
    }
}

void RealKernels::describe(std::size_t kernel, partition::Kernel& entry) const {
    entry.workgroups = shapes_[kernel].workgroups;
    entry.workgroupSize = shapes_[kernel].workgroupSize;
    entry.registers = shapes_[kernel].registers;
    entry.localBytes = shapes_[kernel].localBytes;
    entry.bytes = shapes_[kernel].bytes / static_cast<double>(entry.workgroups);
}

} // namespace tutti
