#include "project/plan/plan_source.h"

#include "core/lists.h"
#include "device/source_text.h"
#include "kernel/source/signature.h"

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

/// Whether the source declares the function with a parameter for each argument except scratch. A plain reference needs
/// no working memory, and so need not declare any.
bool leavesOutScratch(const ProjectStep& step, const ProjectFunction& function, const TuningTask& task,
                      const Path& folder) {
    std::size_t scratch = 0;
    std::size_t others = 0;
    for (const ArgumentPlan& argument : task.arguments) {
        const ArgumentSpec& spec = argument.spec;
        const bool isGlobal = spec.symbol && usesGrid(function.language) == usesGrid(task.kernel.language);
        if (spec.access == Access::Scratch) {
            ++scratch;
        } else if (!isGlobal && (spec.access != Access::Local || function.language == Language::OpenCl)) {
            ++others;
        }
    }
    if (scratch == 0) {
        return false;
    }
    const init::Signatures signatures((folder / function.source).lexically_normal(), function.language);
    return signatures.declares(step.function.text, others) &&
           !signatures.declares(step.function.text, others + scratch);
}

/// The kernel's arguments that a step takes, in its order.
std::vector<const ProjectArgument*> takenBy(const ProjectStep& step, const ProjectKernel& kernel, bool withScratch) {
    std::vector<const ProjectArgument*> taken;
    if (step.arguments) {
        for (const ProjectExpression& name : *step.arguments) {
            taken.push_back(&*std::ranges::find(kernel.arguments, name.text, &ProjectArgument::name));
        }
        return taken;
    }
    for (const ProjectArgument& argument : kernel.arguments) {
        if (withScratch || argument.access != Access::Scratch) {
            taken.push_back(&argument);
        }
    }
    return taken;
}

/// A task has the kernel's arguments, but local memory only if the kernel is in OpenCL.
std::size_t placeOf(const ProjectArgument* argument, const ProjectKernel& kernel, const TuningTask& task) {
    return std::count_if(kernel.arguments.data(), argument, [&](const ProjectArgument& earlier) {
        return earlier.access != Access::Local || task.kernel.language == Language::OpenCl;
    });
}

StepPlan planStep(TuningTask& task, const ProjectStep& step, const ProjectFunction& function,
                  const ProjectKernel& kernel, const Path& folder) {
    Space& space = task.space;
    StepPlan plan{.function = {space, step.function.text, step.function.where},
                  .launch = {formulasOf(space, step.block), formulasOf(space, step.extent), step.extentInThreads}};
    if (step.sharedBytes) {
        plan.launch.sharedBytes = formulasOf(space, {*step.sharedBytes});
    }
    if (step.condition) {
        plan.condition = space.addFormula(step.condition->text, step.condition->where);
    }
    const bool withScratch = step.arguments || !leavesOutScratch(step, function, task, folder);
    for (const ProjectArgument* argument : takenBy(step, kernel, withScratch)) {
        // OpenCL passes local memory. CUDA and HIP have it as dynamic shared memory, and the host needs none.
        if (argument->access != Access::Local || function.language == Language::OpenCl) {
            plan.arguments.push_back(placeOf(argument, kernel, task));
        } else if (usesGrid(function.language)) {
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
                        .program = program ? planProgram(function, kernel, task) : ProgramRun()};
    for (const ProjectStep& step : function.steps) {
        source.steps.push_back(planStep(task, step, function, kernel, project.folder()));
        source.listsSteps = source.listsSteps || function.steps.size() > 1 || step.arguments || step.condition;
    }
    source.files =
        std::make_shared<SourceFiles>(project.folder(), function.source, wordsNamingFiles(space, function, source));
    if (withMacros) {
        source.macros = macrosOf(space, function, source);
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

} // namespace tutti
