#include "project/plan.h"

#include "core/text.h"
#include "device/backends.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

const Implementation& implementationOf(const ProjectKernel& kernel, const DeviceInfo& device) {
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

Space loadSpace(const Project& project, const Implementation& implementation, const DeviceInfo& device,
                const std::vector<Setting>& settings) {
    SpaceOptions options{.settings = settings};
    for (const NamedValues& constants : {constantsOf(device), implementation.size}) {
        for (const NamedValue& constant : constants) {
            options.surroundings[constant.name] = [value = constant.value] { return value; };
        }
    }
    return Space::load((project.folder() / implementation.space).lexically_normal(), options);
}

Formula compile(Space& space, const ProjectExpression& expression) {
    return space.addFormula(expression.text, expression.where);
}

Value numberOf(Space& space, const ProjectExpression& expression, ElementType type) {
    Value value = space.evaluate(compile(space, expression));
    if (!toNumber(value) || !std::isfinite(*toNumber(value)) || !fitsIn(type, exactNumber(value))) {
        throw Error::badInput(fmt::format("\"{}\" is {}, which the type {} cannot hold", expression.text, toText(value),
                                          traitsOf(type).name),
                              expression.where);
    }
    return value;
}

ArgumentSpec planArgument(Space& space, const ProjectArgument& argument) {
    ArgumentSpec spec{.name = argument.name, .type = argument.type, .access = argument.access};
    if (!spec.isBuffer()) {
        spec.value = numberOf(space, argument.amount, spec.type);
        return spec;
    }
    spec.length = evaluateCount(space, compile(space, argument.amount));
    spec.tolerance = argument.tolerance;
    spec.fill = {*toNumber(numberOf(space, argument.low, spec.type)),
                 *toNumber(numberOf(space, argument.high, spec.type)), argument.seed};
    if (spec.fill.low > spec.fill.high) {
        throw Error::badInput("the lowest value is above the highest", argument.low.where);
    }
    return spec;
}

/// Beside each buffer, a worker keeps its first contents and, for an output, the reference's answer.
void checkMemory(const ProjectKernel& kernel, const std::vector<ArgumentSpec>& arguments, const DeviceInfo& device) {
    double needed = 0;
    for (const ArgumentSpec& argument : arguments) {
        needed += static_cast<double>(argument.bytes()) * (argument.isOutput() ? 3 : 2);
    }
    if (needed > static_cast<double>(device.memoryBytes)) {
        throw Error::badInput(
            fmt::format("the arguments, with the copies that restore and verify them, need {:.1f} GB, "
                        "and {} has {:.1f} GB",
                        needed / 1e9, device.id, static_cast<double>(device.memoryBytes) / 1e9),
            kernel.where);
    }
}

KernelSource planSource(Space& space, const Project& project, const ProjectFunction& function, KernelSpec spec) {
    KernelSource source{.files = std::make_shared<SourceFiles>(project.folder(), function.source, function.options)};
    spec.file = function.source;
    spec.sourceHash = source.files->hash();
    spec.name = function.name;
    spec.options = function.options;
    source.spec = std::move(spec);
    const auto formula = [&](const ProjectExpression& expression) { return compile(space, expression); };
    std::ranges::transform(function.block, std::back_inserter(source.launch.block), formula);
    std::ranges::transform(function.extent, std::back_inserter(source.launch.extent), formula);
    source.launch.extentInThreads = function.extentInThreads;
    return source;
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

} // namespace

TuningTask planTask(const Project& project, const ProjectKernel& kernel, const DeviceInfo& device,
                    const std::vector<Setting>& settings) {
    const Implementation& implementation = implementationOf(kernel, device);
    TuningTask task{.project = project.name,
                    .name = kernel.name,
                    .space = loadSpace(project, implementation, device, settings),
                    .defaults = implementation.defaults,
                    .defaultsAt = implementation.defaultsAt,
                    .budget = implementation.budget,
                    .samples = kernel.samples,
                    .runLimit = kernel.runLimit,
                    .compileLimit = kernel.compileLimit};
    Space& space = task.space;
    checkDefaults(space, implementation);
    for (const NamedValue& size : implementation.size) { // Through the space, since a setting may have replaced it.
        task.size.push_back({size.name, space.evaluate(space.addFormula(size.name, kernel.where))});
    }

    KernelSpec spec{.language = implementation.language};
    for (const ProjectArgument& argument : kernel.arguments) {
        spec.arguments.push_back(planArgument(space, argument));
    }
    checkMemory(kernel, spec.arguments, device);
    task.kernel = planSource(space, project, implementation.function, spec);
    if (implementation.reference) {
        task.reference = planSource(space, project, *implementation.reference, spec);
    }
    const auto work = [&](const std::optional<ProjectExpression>& amount) {
        return amount ? *toNumber(numberOf(space, *amount, ElementType::Float64)) : 0;
    };
    task.flops = work(kernel.flops);
    task.bytes = work(kernel.bytes);
    return task;
}

} // namespace tutti
