#include "project/plan/plan_source.h"

#include "core/lists.h"
#include "device/source_text.h"
#include "kernel/source/signature.h"
#include "project/plan/plan.h"
#include "python/outline.h"

#include <fmt/format.h>

#include <set>

namespace tutti {
namespace {

std::vector<TextTemplate> templatesOf(Space& space, const ProjectExpressions& words, bool inCommand) {
    std::vector<TextTemplate> templates;
    for (const ProjectExpression& word : words) {
        templates.emplace_back(space, word.text, word.where, inCommand);
    }
    return templates;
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
    std::ranges::transform(source.steps, std::back_inserter(templates), &StepPlan::function);
    for (const TextTemplate& text : templates) {
        std::ranges::transform(text.formulas(), std::inserter(substituted, substituted.end()), &Formula::text);
    }
    for (const std::string& name : space.parameters()) {
        if (!substituted.contains(name) && function.language != Language::Program) {
            macros.emplace_back(name, space.addFormula(name, function.name().where));
        }
    }
    return macros;
}

/// A Triton kernel is given the space's and the size's values for its tl.constexpr arguments, the parameters that it
/// takes as plain arguments, and Triton's options. If the source does not define it, it is offered every parameter.
std::vector<std::pair<std::string, Formula>> tritonConstantsOf(TuningTask& task, const ProjectFunction& function,
                                                               const Path& folder) {
    Space& space = task.space;
    std::vector<std::string> known = space.settableNames();
    append(known, listOf(task.size, &NamedValue::name));
    std::vector<std::string> names;
    const std::string text = readFile(folder / function.source, maxSourceBytes);
    for (const ProjectStep& step : function.steps) {
        const std::optional<python::Definition> definition = python::definitionIn(text, step.function.text);
        for (const auto& [name, isConstant] : definition.value_or(python::Definition()).parameters) {
            if (contains(isConstant ? known : space.parameters(), name)) {
                addOnce(names, name);
            }
        }
        if (!definition) {
            std::ranges::for_each(space.parameters(), [&](const std::string& name) { addOnce(names, name); });
        }
    }
    for (const std::string& name : thoseWhere(known, python::isTritonOption)) {
        addOnce(names, name);
    }
    return listOf(
        names, [&](const std::string& name) { return std::pair(name, space.addFormula(name, function.name().where)); });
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

/// A function with no list of arguments is not passed what it reaches through another argument. Only a kernel can use a
/// tensor map, so any other function gets the map's buffer instead.
std::vector<const ProjectArgument*> passedByDefault(const ProjectFunction& function, const ProjectKernel& kernel) {
    const bool takesMaps = !function.launcher && usesGrid(function.language) && function.language != Language::OpenCl;
    std::set<std::string> leftOut;
    for (const ProjectArgument& argument : kernel.arguments) {
        if (argument.tensorMap) {
            leftOut.insert(takesMaps ? argument.tensorMap->target.name.text : argument.name);
        }
        for (const ProjectField& field : argument.fields) {
            const ProjectArgument* target =
                field.target ? findBy(kernel.arguments, &ProjectArgument::name, field.target->name.text) : nullptr;
            // A pointer into a buffer is one more argument beside that buffer.
            if (target != nullptr && (argument.isStruct || target->access == Access::Scalar)) {
                leftOut.insert(target->name);
            }
            if (target != nullptr && target->tensorMap && !takesMaps) {
                leftOut.insert(argument.name);
            }
        }
    }
    std::vector<const ProjectArgument*> passed;
    for (const ProjectArgument& argument : kernel.arguments) {
        if (!leftOut.contains(argument.name)) {
            passed.push_back(&argument);
        }
    }
    return passed;
}

/// The kernel's arguments that a step takes, in its order. A plain reference needs no working memory, so a function
/// that is declared with a parameter for each argument except scratch gets none.
std::vector<const ProjectArgument*> takenBy(const ProjectStep& step, const ProjectFunction& function,
                                            const ProjectKernel& kernel, bool hasSymbols, const Path& folder) {
    if (step.arguments) {
        return listOf(*step.arguments, [&](const ProjectExpression& name) {
            return findBy(kernel.arguments, &ProjectArgument::name, name.text);
        });
    }
    std::vector<const ProjectArgument*> taken = passedByDefault(function, kernel);
    const auto isScratch = [](const ProjectArgument* argument) { return argument->access == Access::Scratch; };
    const bool openCl = function.language == Language::OpenCl;
    const std::size_t scratch = std::ranges::count_if(taken, isScratch);
    const std::size_t all = std::ranges::count_if(taken, [&](const ProjectArgument* argument) {
        return openCl || (argument->access != Access::Local && !(argument->symbol && hasSymbols));
    });
    if (scratch > 0) {
        const init::Signatures signatures((folder / function.source).lexically_normal(), function.language);
        if (signatures.declares(step.function.text, all - scratch) && !signatures.declares(step.function.text, all)) {
            std::erase_if(taken, isScratch);
        }
    }
    return taken;
}

/// -lNAME for a library's name. A file is given as it is.
std::vector<TextTemplate> linkOptionsOf(Space& space, const ProjectExpressions& libraries) {
    return listOf(libraries, [&](const ProjectExpression& library) {
        const bool isFile = library.text.find('/') != std::string::npos || library.text.ends_with(".a") ||
                            library.text.ends_with(".so");
        return TextTemplate(space, (isFile || library.text.starts_with("-l") ? "" : "-l") + library.text,
                            library.where);
    });
}

/// A task has the kernel's arguments, but local memory only if the kernel is in OpenCL.
std::size_t placeOf(const ProjectArgument* argument, const ProjectKernel& kernel, const TuningTask& task) {
    return std::count_if(kernel.arguments.data(), argument, [&](const ProjectArgument& earlier) {
        return earlier.access != Access::Local || task.kernel.language == Language::OpenCl;
    });
}

StepPlan planStep(TuningTask& task, const KernelSource& source, const ProjectStep& step,
                  const ProjectFunction& function, const ProjectKernel& kernel, const Path& folder) {
    Space& space = task.space;
    StepPlan plan{.function = {space, step.function.text, step.function.where},
                  .launch = LaunchFormulas{formulasOf(space, step.block),
                                           formulasOf(space, step.extent),
                                           step.extentInThreads,
                                           {},
                                           formulasOf(space, step.cluster),
                                           step.cooperative,
                                           step.anyBlock,
                                           formulasOf(space, step.offset)},
                  .condition = formulaOf(space, step.condition)};
    if (step.sharedBytes) {
        plan.launch.sharedBytes = formulasOf(space, {*step.sharedBytes});
    }
    const bool hasSymbols = task.kernel.language != Language::OpenCl && source.sharesSymbolsWith(task.kernel);
    for (const ProjectArgument* argument : takenBy(step, function, kernel, hasSymbols, folder)) {
        // OpenCL passes local memory. CUDA and HIP have it as dynamic shared memory, and the host needs none.
        if (argument->access != Access::Local || function.language == Language::OpenCl) {
            plan.arguments.push_back(placeOf(argument, kernel, task));
        } else if (usesGrid(function.language) && !function.launcher && function.language != Language::Triton) {
            const std::size_t elementBytes = argument->lanes * traitsOf(argument->type).size;
            plan.launch.sharedBytes.push_back(space.addFormula(
                fmt::format("({}) * {}", argument->length->text, elementBytes), argument->length->where));
        }
    }
    for (const std::size_t place : plan.arguments) {
        if (const ArgumentSpec& spec = task.arguments[place].spec;
            spec.aggregate && spec.cType.empty() && function.language == Language::C) {
            throw Error::badInput(fmt::format("C cannot deduce the type of '{}'; give its \"c_type\"", spec.name),
                                  kernel.where);
        }
    }
    return plan;
}

} // namespace

KernelSource planSource(TuningTask& task, const Project& project, const ProjectKernel& kernel,
                        const ProjectFunction& function, bool withMacros) {
    Space& space = task.space;
    const bool program = function.language == Language::Program;
    KernelSource source{.language = function.language,
                        .file = function.source,
                        .options = templatesOf(space, function.options, program),
                        .command = templatesOf(space, function.run, true),
                        .program = program ? planProgram(function, kernel, task) : ProgramRun(),
                        .launcher = function.launcher,
                        .takesStream = function.takesStream,
                        .torchArrays = function.torchArrays};
    append(source.options, linkOptionsOf(space, function.libraries));
    for (const ProjectStep& step : function.steps) {
        source.steps.push_back(planStep(task, source, step, function, kernel, project.folder()));
        source.listsSteps = source.listsSteps || function.steps.size() > 1 || step.arguments || step.condition;
    }
    source.files =
        std::make_shared<SourceFiles>(project.folder(), function.source, wordsNamingFiles(space, function, source));
    if (withMacros) {
        source.macros = function.language == Language::Triton && !function.macros
                            ? tritonConstantsOf(task, function, project.folder())
                            : macrosOf(space, function, source);
    }
    return source;
}

void warnOfSource(TuningTask& task, const Path& folder, const ProjectFunction& function) {
    const init::Signatures signatures((folder / function.source).lexically_normal(), function.language);
    for (const StepPlan& step : task.kernel.steps) {
        std::vector<ArgumentSpec> arguments;
        arguments.reserve(step.arguments.size());
        for (const std::size_t place : step.arguments) {
            arguments.push_back(task.arguments[place].spec);
        }
        append(task.warnings, signatures.compare(step.function.text(), arguments));
    }
    if (task.kernel.macros.empty() || function.language == Language::Triton ||
        languageOfCompiledCode(function.source)) {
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

} // namespace tutti
