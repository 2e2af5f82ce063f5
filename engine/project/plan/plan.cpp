#include "project/plan/plan.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/counters/meter.h"
#include "project/plan/kept_outputs.h"
#include "project/plan/plan_source.h"
#include "project/plan/space_source.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

void checkDefaults(const Space& space, const Implementation& implementation) {
    NamedValues all = implementation.defaults;
    std::ranges::for_each(implementation.tryFirst, [&](const NamedValues& one) { append(all, one); });
    for (const NamedValue& given : all) {
        if (!contains(space.parameters(), given.name)) {
            throw Error::badInput(fmt::format("{} has no parameter '{}'{}", implementation.space, given.name,
                                              suggestion(given.name, space.parameters())),
                                  implementation.defaultsAt);
        }
    }
}

void planGoal(TuningTask& task, const ProjectKernel& kernel) {
    std::vector<std::string>& columns = task.metricInputs = usualColumns();
    for (const ArgumentPlan& argument : task.arguments) {
        if (argument.spec.recorded) {
            columns.push_back(argument.spec.name);
        }
    }
    std::ranges::transform(kernel.metrics, std::back_inserter(columns),
                           [](const auto& metric) { return metric.first; });
    for (const std::string& counter : task.counters = kernel.counters) {
        for (const std::string& column : columnsOfCounter(counter)) {
            if (contains(columns, column) || contains(task.space.parameters(), column)) {
                throw Error::badInput(
                    fmt::format("the counter {} needs the column '{}', which is taken", counter, column), kernel.where);
            }
            columns.push_back(column);
        }
    }
    bool usesError = contains(kernel.recorded, errorColumn);
    for (const auto& [name, value] : kernel.metrics) {
        if (contains(task.space.parameters(), name)) {
            throw Error::badInput(fmt::format("the metric '{}' has the name of a parameter", name), value.where);
        }
        task.metrics.emplace_back(name, task.space.addFormula(value.text, value.where, columns));
        usesError = usesError || value.text.find(errorColumn) != std::string::npos;
    }
    try {
        task.goal = kernel.goal.resolved(columns, task.space.parameters());
    } catch (const Error& error) {
        throw Error::badInput(error.cause(), kernel.where);
    }
    task.recordError = (usesError || task.goal.mentions(errorColumn)) && task.verifies();
    for (const auto& [column, lacking, need] : {std::tuple(errorColumn, !task.recordError, "a reference"),
                                                {"gflop_per_s", task.flops <= 0, "\"flops\""},
                                                {"gb_per_s", task.bytes <= 0, "\"bytes\""}}) {
        if (lacking && task.goal.mentions(column)) {
            throw Error::badInput(fmt::format("the goal uses {}, so the kernel needs {}", column, need), kernel.where);
        }
    }
}

} // namespace

const Implementation& implementationOf(const ProjectKernel& kernel, const DeviceInfo& device) {
    if (kernel.obstacle) {
        throw Error(*kernel.obstacle);
    }
    const Implementation* implementation = kernel.implementationFor(device);
    if (implementation == nullptr) {
        const std::vector<std::string> languages = listOf<std::string>(
            findBackend(device.backend).languages, [](Language language) { return nameOf(language); });
        throw Error::badInput(fmt::format("kernel '{}' has no implementation for {}, a {} that runs {}", kernel.name,
                                          device.id, nameOf(device.type), join(languages, " or ")),
                              kernel.where);
    }
    return *implementation;
}

TuningTask planTask(const Project& project, const ProjectKernel& kernel, const DeviceInfo& device,
                    const NamedValues& size, const std::vector<Setting>& settings) {
    const Implementation& implementation = implementationOf(kernel, device);
    TuningTask task{.project = project.name,
                    .name = kernel.name,
                    .space = SpaceSource::of(project, implementation, size).open([device] { return device; }, settings),
                    .folder = project.folder(),
                    .defaults = implementation.defaults,
                    .defaultsAt = implementation.defaultsAt,
                    .tryFirst = implementation.tryFirst,
                    .budget = implementation.budget,
                    .budgetFraction = implementation.budgetFraction,
                    .samples = kernel.samples,
                    .flushCache = kernel.flushCache,
                    .runLimit = kernel.runLimit,
                    .compileLimit = kernel.compileLimit,
                    .deviceId = device.id,
                    .memoryBytes = device.memoryBytes};
    Space& space = task.space;
    checkDefaults(space, implementation);
    for (const NamedValue& extent : size) { // Through the space, since a setting may have replaced it.
        task.size.push_back({extent.name, space.evaluate(space.addFormula(extent.name, kernel.where))});
    }
    for (const auto& [amount, work] : {std::pair(&kernel.flops, &task.flops), {&kernel.bytes, &task.bytes}}) {
        if (*amount) {
            const Formula formula = space.addFormula((*amount)->text, (*amount)->where);
            *work = static_cast<double>(numberFor(ElementType::Float64, space.evaluate(formula), formula));
        }
    }

    const ProjectFunction& function = implementation.function;
    const std::vector<ProjectArgument> passed = thoseWhere(kernel.arguments, [&](const ProjectArgument& argument) {
        return argument.access != Access::Local || function.language == Language::OpenCl;
    });
    for (const ProjectArgument& argument : passed) {
        task.arguments.push_back(planArgument(space, passed, argument, function.language, project.folder()));
    }
    const std::vector<ArgumentSpec> specs = listOf(task.arguments, &ArgumentPlan::spec);
    checkMemory(specs, device.id, device.memoryBytes, kernel.where);
    task.kernel = {function.language, function.source};
    task.kernel = planSource(task, project, kernel, function, true);
    warnOfSource(task, project.folder(), function);
    const auto planOther = [&](const ProjectFunction& other) {
        KernelSource source =
            planSource(task, project, kernel, other, other.macros || other.language == Language::Triton);
        // One that shares the kernel's file needs the kernel's macros, or the file would not compile.
        if (other.source == function.source && !other.macros && !isWrittenInPython(other.language)) {
            source.macros = task.kernel.macros;
        }
        return source;
    };
    if (implementation.reference) {
        task.reference = planOther(*implementation.reference);
    }
    if (kernel.inputs) {
        task.inputs = planOther(*kernel.inputs);
    }
    if (implementation.baseline) {
        task.baseline = planOther(*implementation.baseline);
        task.baselineName = implementation.baselineName;
    }
    for (ArgumentPlan& argument : task.arguments) {
        argument.spec.recorded = argument.spec.name != errorColumn && contains(kernel.recorded, argument.spec.name);
    }
    useKeptOutputs(task, project.folder());
    planGoal(task, kernel);
    return task;
}

TuningTask planImplementation(const Project& project, ProjectKernel kernel, const Implementation& implementation,
                              DeviceInfo device, const NamedValues& size) {
    kernel.implementations = {implementation};
    kernel.implementations.front().deviceType.clear();
    device.memoryBytes = UINT64_MAX;
    return planTask(project, kernel, device, size, {});
}

DeviceInfo standInFor(const Implementation& implementation) {
    DeviceInfo device = presetDevice("h100");
    if (implementation.function.language == Language::Triton) {
        return device;
    }
    for (const BackendKind& backend : backendKinds()) {
        if (contains(backend.languages, implementation.function.language)) {
            device.backend = backend.name;
        }
    }
    return device;
}

void checkPlans(const Project& project) {
    for (const ProjectKernel& kernel : project.kernels) {
        if (kernel.obstacle && project.graph) { // A graph can be drawn before its kernels are written.
            continue;
        }
        for (const Implementation& implementation : kernel.implementations) {
            for (const NamedValues& size : implementation.sizes) {
                planImplementation(project, kernel, implementation, standInFor(implementation), size);
            }
        }
    }
}

std::vector<TuningTask> planTasks(const Project& project, const ProjectKernel& kernel, const DeviceInfo& device,
                                  const std::vector<Setting>& settings) {
    std::vector<TuningTask> tasks;
    for (const NamedValues& size : implementationOf(kernel, device).sizes) {
        TuningTask task = planTask(project, kernel, device, size, settings);
        if (!contains(tasks, task.size, &TuningTask::size)) {
            tasks.push_back(std::move(task));
        }
    }
    return tasks;
}

} // namespace tutti
