#include "partition/on_device/real_kernels.h"

#include "device/backends.h"
#include "kernel/build/builder.h"
#include "tune/inspection.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// A kernel on its way through the compilers.
struct Commission {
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
        throw Error::badInput(fmt::format("'{}' in {} does not compile:\n{}", spec.name, spec.file, compiled.log),
                              where);
    }
    return compiled;
}

} // namespace

std::vector<std::size_t> pipesOf(const partition::Scenario& scenario, std::size_t kernel) {
    std::vector<std::size_t> pipes;
    for (const auto end : {&partition::Pipe::to, &partition::Pipe::from}) {
        for (std::size_t pipe = 0; pipe < scenario.pipes.size(); ++pipe) {
            pipes.insert(pipes.end(), scenario.pipes[pipe].*end == kernel ? 1 : 0, pipe);
        }
    }
    return pipes;
}

RealKernels::RealKernels(const partition::Scenario& scenario, const DeviceInfo& device, const RunControl& control,
                         const std::function<void(double)>& progress) {
    const std::stop_token stop = control.stopToken();
    Arbiter arbiter;
    std::map<Path, Builder> pools; // A compiler works in its project's folder.
    std::map<Path, Project> projects;
    std::vector<Commission> orders;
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
        Builder& pool =
            pools.try_emplace(project.folder(), usableCores(), project.folder(), kernelCacheFolder(), arbiter, control)
                .first->second;
        Commission order{std::make_unique<Inspection>(project, code.kernel, device, std::nullopt,
                                                      Setting::parseAll(Setting::textOf(code.size)), code.configuration,
                                                      control)};
        const TuningTask& task = order.inspection->task();
        order.spec = task.variant(order.inspection->configuration());
        if (order.spec.language == Language::Program) {
            throw Error::badInput("a whole program cannot run on a partition", code.where);
        }
        KernelSpec withPipes = order.spec;
        withPipes.arguments.resize(withPipes.arguments.size() + pipesOf(scenario, orders.size()).size(),
                                   {.name = "pipe", .access = Access::ReadWrite, .length = 1024});
        order.compiled = pool.submit({device, withPipes, task.kernel.files, task.compileLimit});
        if (task.reference) {
            order.referenceSpec = task.build(*task.reference, task.baseConfiguration(stop));
            order.reference = pool.submit({task.referenceOnHost() ? hostDevice() : device, order.referenceSpec,
                                           task.reference->files, task.compileLimit});
        }
        orders.push_back(std::move(order));
    }
    for (const Commission& order : orders) {
        progress(static_cast<double>(shapes_.size()) / static_cast<double>(orders.size()));
        const partition::RealKernel& code = *scenario.kernels[shapes_.size()].code;
        const TuningTask& task = order.inspection->task();
        const Compiled& compiled = compiledOrRefused(order.compiled, order.spec, code.where, stop);
        const Launch& launch = order.spec.launch;
        Json entry{{"folder", absolute(projects.at(code.project).folder()).string()},
                   {"arguments", toJson(arguments_.emplace_back(task.space, task.arguments, stop).specs())},
                   {"binary", toJson(*compiled.binary)},
                   {"launch", toJson(launch)}};
        if (task.reference) {
            entry["reference"] = {
                {"binary", toJson(*compiledOrRefused(order.reference, order.referenceSpec, code.where, stop).binary)},
                {"launch", toJson(order.referenceSpec.launch)},
                {"takes", task.reference->takes},
                {"on_host", task.referenceOnHost()}};
        }
        description_.push_back(std::move(entry));
        if (task.verifies()) {
            against_ = std::min(against_.value_or(Against::Reference), task.verifiesAgainst());
        }
        Result used;
        noteResources(used, compiled.resources, order.spec, device);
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
