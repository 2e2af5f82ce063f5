#include "project/plan/plan.h"

#include "core/text.h"
#include "device/backends.h"
#include "device/counters/meter.h"
#include "kernel/source/signature.h"
#include "project/plan/kept_outputs.h"
#include "project/plan/space_source.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

std::vector<Formula> formulasOf(Space& space, const ProjectExpressions& expressions) {
    std::vector<Formula> formulas;
    for (const ProjectExpression& expression : expressions) {
        formulas.push_back(space.addFormula(expression.text, expression.where));
    }
    return formulas;
}

std::vector<TextTemplate> templatesOf(Space& space, const ProjectExpressions& words, bool inCommand) {
    std::vector<TextTemplate> templates;
    for (const ProjectExpression& word : words) {
        templates.emplace_back(space, word.text, word.where, inCommand);
    }
    return templates;
}

/// Beside each buffer, a worker keeps its first contents and, for an output, the reference's answer.
void checkMemory(const ProjectKernel& kernel, const TuningTask& task, const DeviceInfo& device) {
    double needed = 0;
    for (const ArgumentPlan& argument : task.arguments) {
        needed += static_cast<double>(argument.spec.bytes()) * (argument.spec.isOutput() ? 3 : 2);
    }
    if (needed > static_cast<double>(device.memoryBytes)) {
        throw Error::badInput(
            fmt::format("the arguments, with the copies that restore and verify them, need {:.1f} GB, "
                        "and {} has {:.1f} GB",
                        needed / 1e9, device.id, static_cast<double>(device.memoryBytes) / 1e9),
            kernel.where);
    }
}

void checkDefaults(const Space& space, const Implementation& implementation) {
    for (const NamedValue& given : implementation.defaults) {
        if (std::ranges::count(space.parameters(), given.name) == 0) {
            throw Error::badInput(fmt::format("{} has no parameter '{}'{}", implementation.space, given.name,
                                              suggestion(given.name, space.parameters())),
                                  implementation.defaultsAt);
        }
    }
}

/// A parameter that is written into a template's arguments or an option has no need of a macro, which could collide.
std::vector<std::pair<std::string, Formula>> macrosOf(Space& space, const ProjectFunction& function,
                                                      const KernelSource& source) {
    std::vector<std::pair<std::string, Formula>> macros;
    if (function.macros) {
        for (const auto& [name, body] : *function.macros) {
            macros.emplace_back(name, space.addFormula(body.text, body.where));
        }
        return macros;
    }
    std::set<std::string> substituted;
    std::vector<TextTemplate> templates = source.options;
    templates.push_back(source.function);
    for (const TextTemplate& text : templates) {
        std::ranges::transform(text.formulas(), std::inserter(substituted, substituted.end()), &Formula::text);
    }
    for (const std::string& name : space.parameters()) {
        if (!substituted.contains(name) && function.language != Language::Program) {
            macros.emplace_back(name, space.addFormula(name, function.name.where));
        }
    }
    return macros;
}

/// The words that may name files or folders which the result depends on.
std::vector<std::string> wordsNamingFiles(Space& space, const ProjectFunction& function, const KernelSource& source) {
    std::vector<std::string> words = function.inputs;
    const bool built = function.language == Language::Program && !source.options.empty();
    for (const TextTemplate& word :
         function.language == Language::Program && !built ? source.command : source.options) {
        // A build's other words may name what it writes.
        if ((!built || word.text().starts_with("-I")) && std::ranges::none_of(word.formulas(), &Formula::varies)) {
            words.push_back(word.expand(space, {}, toMacroBody));
        }
    }
    return words;
}

ProgramRun planProgram(const ProjectFunction& function, const ProjectKernel& kernel, const TuningTask& task) {
    ProgramRun run{.metric = function.metric};
    std::ranges::transform(kernel.arguments, std::back_inserter(run.patterns), &ProjectArgument::pattern);
    const std::map<std::string, double> seconds{{"", 1},
                                                {"s", 1},
                                                {"ms", 1e-3},
                                                {"us", 1e-6},
                                                {"ns", 1e-9},
                                                {"1/s", 1},
                                                {"GFLOP/s", task.flops / 1e9},
                                                {"GB/s", task.bytes / 1e9}};
    const std::string& unit = function.metricUnit.text;
    run.seconds = seconds.at(unit);
    run.isRate = unit.ends_with("/s");
    if (run.seconds <= 0) {
        throw Error::badInput(
            fmt::format("a metric in {} needs the kernel's \"{}\"", unit, unit == "GB/s" ? "bytes" : "flops"),
            function.metricUnit.where);
    }
    return run;
}

KernelSource planSource(TuningTask& task, const Project& project, const ProjectKernel& kernel,
                        const ProjectFunction& function, bool withMacros) {
    Space& space = task.space;
    const bool program = function.language == Language::Program;
    KernelSource source{
        .language = function.language,
        .file = function.source,
        .function = {space, function.name.text, function.name.where},
        .options = templatesOf(space, function.options, program),
        .launch = {formulasOf(space, function.block), formulasOf(space, function.extent), function.extentInThreads},
        .command = templatesOf(space, function.run, true),
        .program = program ? planProgram(function, kernel, task) : ProgramRun()};
    source.files =
        std::make_shared<SourceFiles>(project.folder(), function.source, wordsNamingFiles(space, function, source));
    if (withMacros) {
        source.macros = macrosOf(space, function, source);
    }
    if (function.sharedBytes) {
        source.launch.sharedBytes = formulasOf(space, {*function.sharedBytes});
    }
    for (const ProjectArgument& argument : kernel.arguments) {
        // OpenCL passes local memory. CUDA and HIP have it as dynamic shared memory, and the host needs none.
        if (argument.access == Access::Local && usesGrid(function.language) && function.language != Language::OpenCl) {
            source.launch.sharedBytes.push_back(space.addFormula(
                fmt::format("({}) * {}", argument.length->text, argument.lanes * traitsOf(argument.type).size),
                argument.length->where));
        }
    }
    for (std::size_t place = 0; place < task.arguments.size(); ++place) {
        const ArgumentSpec& spec = task.arguments[place].spec;
        if (spec.access != Access::Local || function.language == Language::OpenCl) {
            source.takes.push_back(place);
        }
        if (spec.aggregate && spec.cType.empty() && function.language == Language::C) {
            throw Error::badInput(fmt::format("C cannot deduce the type of '{}'; give its \"c_type\"", spec.name),
                                  kernel.where);
        }
    }
    return source;
}

void planGoal(TuningTask& task, const ProjectKernel& kernel) {
    std::vector<std::string>& columns = task.metricInputs = usualColumns();
    for (const ArgumentPlan& argument : task.arguments) {
        columns.insert(columns.end(), argument.spec.recorded ? 1 : 0, argument.spec.name);
    }
    std::ranges::transform(kernel.metrics, std::back_inserter(columns),
                           [](const auto& metric) { return metric.first; });
    for (const std::string& counter : task.counters = kernel.counters) {
        for (const std::string& column : columnsOfCounter(counter)) {
            if (std::ranges::count(columns, column) + std::ranges::count(task.space.parameters(), column) > 0) {
                throw Error::badInput(
                    fmt::format("the counter {} needs the column '{}', which is taken", counter, column), kernel.where);
            }
            columns.push_back(column);
        }
    }
    bool usesError = std::ranges::count(kernel.recorded, errorColumn) > 0;
    for (const auto& [name, value] : kernel.metrics) {
        if (std::ranges::count(task.space.parameters(), name) > 0) {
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

void warnOfSource(TuningTask& task, const Path& folder, const ProjectFunction& function) {
    const Path file = (folder / function.source).lexically_normal();
    std::vector<ArgumentSpec> arguments;
    std::ranges::transform(task.arguments, std::back_inserter(arguments), &ArgumentPlan::spec);
    task.warnings = init::compareSignature(file, task.kernel.language, task.kernel.function.text(), arguments);
    if (task.kernel.macros.empty()) {
        return;
    }
    KernelSpec spec{.file = function.source, .options = wordsNamingFiles(task.space, function, task.kernel)};
    for (const auto& macro : task.kernel.macros) {
        spec.defines.push_back({macro.first});
    }
    for (const auto& [name, where] : prepareSource(spec, folder).overridden) {
        task.warnings.push_back(
            {where, fmt::format("tuning ignores this #define of {0}, but in your own build it would "
                                "override -D{0}; put it inside #ifndef {0}",
                                name)});
    }
}

} // namespace

const Implementation& implementationOf(const ProjectKernel& kernel, const DeviceInfo& device) {
    if (kernel.obstacle) {
        throw Error(*kernel.obstacle);
    }
    const Implementation* implementation = kernel.implementationFor(device);
    if (implementation == nullptr) {
        std::vector<std::string> languages;
        std::ranges::transform(findBackend(device.backend).languages, std::back_inserter(languages),
                               [](Language language) { return nameOf(language); });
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
                    .defaults = implementation.defaults,
                    .defaultsAt = implementation.defaultsAt,
                    .budget = implementation.budget,
                    .budgetFraction = implementation.budgetFraction,
                    .samples = kernel.samples,
                    .flushCache = kernel.flushCache,
                    .runLimit = kernel.runLimit,
                    .compileLimit = kernel.compileLimit};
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
    for (const ProjectArgument& argument : kernel.arguments) {
        if (argument.access != Access::Local || function.language == Language::OpenCl) {
            task.arguments.push_back(planArgument(space, argument, function.language, project.folder()));
        }
    }
    checkMemory(kernel, task, device);
    task.kernel = planSource(task, project, kernel, function, true);
    warnOfSource(task, project.folder(), function);
    if (const auto& reference = implementation.reference) {
        // One that shares the kernel's file needs the kernel's macros, or the file would not compile.
        const bool shared = reference->source == function.source;
        task.reference = planSource(task, project, kernel, *reference, reference->macros.has_value());
        task.reference->macros = shared && !reference->macros ? task.kernel.macros : task.reference->macros;
    }
    for (ArgumentPlan& argument : task.arguments) {
        argument.spec.recorded =
            argument.spec.name != errorColumn && std::ranges::count(kernel.recorded, argument.spec.name) > 0;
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
    for (const BackendKind& backend : backendKinds()) {
        if (std::ranges::count(backend.languages, implementation.function.language) > 0) {
            device.backend = backend.name;
        }
    }
    return device;
}

void checkPlans(const Project& project) {
    for (const ProjectKernel& kernel : project.kernels) {
        for (const Implementation& implementation : kernel.implementations) {
            for (const NamedValues& size :
                 kernel.obstacle&& project.graph ? std::vector<NamedValues>() : implementation.sizes) {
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
        if (std::ranges::count(tasks, task.size, &TuningTask::size) == 0) {
            tasks.push_back(std::move(task));
        }
    }
    return tasks;
}

} // namespace tutti
