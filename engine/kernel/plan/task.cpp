#include "kernel/plan/task.h"

#include "core/lists.h"
#include "space/interpretation.h"
#include "space/survey.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

Json identityOf(const StepPlan& step) {
    return {{"function", step.function.text()},
            {"arguments", step.arguments},
            {"block", listOf(step.launch.block, &Formula::text)},
            {step.launch.extentInThreads ? "global" : "grid", listOf(step.launch.extent, &Formula::text)},
            {"if", step.condition ? step.condition->text : ""}};
}

std::string gigabytes(double bytes) {
    return fmt::format("{:.1f} GB", bytes / 1e9);
}

StepRecord recordOf(const KernelSpec& spec, const KernelStep& step) {
    const Launch& launch = step.launch;
    StepRecord record{.function = step.function,
                      .grid = {launch.grid.begin(), launch.grid.begin() + launch.dimensions},
                      .block = {launch.block.begin(), launch.block.begin() + launch.dimensions},
                      .sharedBytes = launch.sharedBytes,
                      .cooperative = launch.cooperative};
    if (launch.compilerChoosesBlock) {
        record.block.clear();
    }
    if (launch.blocksPerCluster() > 1) {
        record.cluster = {launch.cluster.begin(), launch.cluster.end()};
    }
    for (const std::size_t place : step.arguments) {
        if (!spec.arguments[place].symbol) {
            record.arguments.push_back(spec.arguments[place].name);
        }
    }
    return record;
}

} // namespace

Launch LaunchFormulas::evaluate(const Space& space, const Configuration& configuration) const {
    Launch launch{.dimensions = std::max({block.size(), extent.size(), offset.size()}),
                  .anyBlock = anyBlock,
                  .cooperative = cooperative,
                  .compilerChoosesBlock = block.empty() && !extent.empty() && !anyBlock};
    for (std::size_t i = 0; i < offset.size(); ++i) {
        launch.offset.at(i) = evaluateCount(space, offset[i], configuration, 0);
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
        launch.block.at(i) = evaluateCount(space, block[i], configuration);
    }
    for (std::size_t i = 0; i < extent.size(); ++i) {
        const std::size_t count = evaluateCount(space, extent[i], configuration);
        launch.grid.at(i) = extentInThreads ? (count + launch.block[i] - 1) / launch.block[i] : count;
    }
    for (std::size_t i = 0; i < cluster.size(); ++i) {
        const std::size_t blocks = launch.cluster.at(i) = evaluateCount(space, cluster[i], configuration);
        if (extentInThreads && i < extent.size()) {
            launch.grid[i] = (launch.grid[i] + blocks - 1) / blocks * blocks;
        } else if (launch.grid[i] % blocks != 0) {
            throw Error::badInput(
                fmt::format("a grid of {} blocks cannot be divided into clusters of {}", launch.grid[i], blocks),
                cluster[i].where);
        }
    }
    for (const Formula& bytes : sharedBytes) {
        launch.sharedBytes += evaluateCount(space, bytes, configuration, 0);
    }
    return launch;
}

std::vector<std::string> KernelSource::functions() const {
    return listOf(steps, [](const StepPlan& step) { return step.function.text(); });
}

bool KernelSource::sharesSymbolsWith(const KernelSource& kernel) const {
    if (isWrittenInPython(language)) {
        return false;
    }
    return launcher ? file == kernel.file : usesGrid(language) == usesGrid(kernel.language);
}

Json KernelSource::identity() const {
    const LaunchFormulas& launch = steps.front().launch;
    Json all{{"language", nameOf(language)},
             {"file", file},
             {"function", steps.front().function.text()},
             {"source_hash", files->hash()},
             {"options", listOf(options, &TextTemplate::text)},
             {"block", listOf(launch.block, &Formula::text)},
             {launch.extentInThreads ? "global" : "grid", listOf(launch.extent, &Formula::text)}};
    if (listsSteps) {
        all["steps"] = listOf(steps, identityOf);
    }
    if (launcher) {
        all["launcher"] = true;
    }
    if (takesStream) {
        all["stream"] = true;
    }
    if (torchArrays) {
        all["arrays"] = "torch";
    }
    for (const auto& [name, value] : macros) {
        if (language == Language::Triton && value.varies) {
            all["tuned"].push_back(name);
        }
    }
    if (language == Language::Program) {
        all["run"] = listOf(command, &TextTemplate::text);
        all["patterns"] = program.patterns;
    }
    return all;
}

std::optional<KernelSpec> TuningTask::variantIfAny(const Configuration& configuration) const {
    try {
        return variant(configuration);
    } catch (const Error&) {
        return std::nullopt;
    }
}

KernelSpec TuningTask::build(const KernelSource& source, const Configuration& configuration) const {
    KernelSpec spec{.language = source.language,
                    .file = source.file,
                    .sourceHash = source.files->hash(),
                    .options = TextTemplate::expandWords(source.options, space, configuration),
                    .program = source.program,
                    .launcher = source.launcher,
                    .takesStream = source.takesStream,
                    .torchArrays = source.torchArrays};
    spec.program.command = TextTemplate::expandWords(source.command, space, configuration);
    for (const auto& [macro, body] : source.macros) {
        spec.defines.push_back({macro, space.evaluate(body, configuration)});
    }
    for (const StepPlan& step : source.steps) {
        if (!step.condition || toNumber(space.evaluate(*step.condition, configuration)) != 0) {
            spec.steps.push_back({step.function.expand(space, configuration, toText), step.arguments,
                                  step.launch.evaluate(space, configuration)});
        }
    }
    if (spec.steps.empty()) {
        throw Error::badInput(R"(the "if" of every step is false, so nothing would run)",
                              source.steps.front().condition->where);
    }
    for (std::size_t place = 0; place < arguments.size(); ++place) {
        const ArgumentPlan& plan = arguments[place];
        ArgumentSpec& argument =
            spec.arguments.emplace_back(plan.varies() ? plan.specFor(space, configuration) : plan.spec);
        argument.symbol = argument.symbol && source.sharesSymbolsWith(kernel);
        if (argument.symbol) {
            addOnce(spec.steps.front().arguments, place);
        }
    }
    checkTargets(spec.arguments);
    checkMemory(spec.arguments, deviceId, memoryBytes);
    return spec;
}

std::vector<const KernelSource*> TuningTask::sources() const {
    std::vector<const KernelSource*> all{&kernel};
    for (const std::optional<KernelSource>* other : {&reference, &baseline, &inputs}) {
        if (*other) {
            all.push_back(&**other);
        }
    }
    return all;
}

void checkMemory(std::span<const ArgumentSpec> specs, const std::string& deviceId, std::uint64_t memoryBytes,
                 const Location& where) {
    const auto available = static_cast<double>(memoryBytes);
    double needed = 0;
    for (const ArgumentSpec& argument : specs) {
        const auto bytes = static_cast<double>(argument.bytes());
        if (argument.access == Access::Scratch && bytes > available) {
            throw Error::badInput(fmt::format("the scratch buffer '{}' needs {}, and {} has {} of memory",
                                              argument.name, gigabytes(bytes), deviceId, gigabytes(available)),
                                  where);
        }
        // Beside each buffer, a worker keeps its first contents and, for an output, the reference's answer.
        needed += bytes * (argument.isOutput() ? 3 : argument.isPoisoned() ? 1 : 2);
    }
    if (needed > available) {
        throw Error::badInput(
            fmt::format("the arguments, with the copies that restore and verify them, need {}, and {} has {}",
                        gigabytes(needed), deviceId, gigabytes(available)),
            where);
    }
}

void TuningTask::deriveMetrics(const Experiment& experiment, Result& result) const {
    for (const auto& [metric, formula] : metrics) {
        result.metrics.erase(metric);
        if (!result.ok()) {
            continue;
        }
        const std::vector<Value> inputs = listOf(metricInputs, [&](const std::string& column) {
            return valueOf(experiment, result, column).value_or(Value(std::nan("")));
        });
        try {
            if (const auto value = toNumber(space.evaluate(formula, result.configuration, inputs));
                value && std::isfinite(*value)) {
                result.metrics[metric] = *value;
            }
        } catch (const Error&) {
            continue; // Such as a division by an error of 0.
        }
    }
}

bool TuningTask::verifies() const {
    return reference ||
           std::ranges::any_of(arguments, [](const ArgumentPlan& plan) { return plan.spec.expected.has_value(); });
}

bool TuningTask::referenceIsDefault() const {
    return reference && reference->file == kernel.file && reference->functions() == kernel.functions();
}

bool TuningTask::referenceOnHost() const {
    return reference && reference->language != kernel.language &&
           (reference->language == Language::C || reference->language == Language::Cpp);
}

Against TuningTask::verifiesAgainst() const {
    const bool allGiven = std::ranges::all_of(
        arguments, [](const ArgumentPlan& plan) { return !plan.spec.isVerified() || plan.spec.expected; });
    if (std::ranges::any_of(arguments, &ArgumentPlan::kept)) {
        return Against::Kept;
    }
    return !reference || allGiven ? Against::Expected : referenceIsDefault() ? Against::Default : Against::Reference;
}

std::optional<Configuration> TuningTask::defaultConfiguration() const {
    return defaults.empty() ? std::nullopt : completed(space, defaults);
}

Configuration TuningTask::baseConfiguration(const std::stop_token& stop) const {
    // Narrowing a list, or pinning a parameter, must not change what results are verified against.
    const std::optional<Configuration> preferred = defaultConfiguration();
    if (preferred && std::ranges::all_of(exclusionsOf(space, *preferred), &Exclusion::unlisted)) {
        return *preferred;
    }
    const Enumerator enumerator(space, stop);
    const std::vector<Configuration> first = enumerator.list(1);
    if (first.empty()) {
        throw Error::badInput("no configuration is valid: " + whyEmpty(enumerator), {space.file()});
    }
    return first.front();
}

VariantRecord recordOf(const KernelSpec& spec) {
    const StepRecord first = recordOf(spec, spec.steps.front());
    VariantRecord record{first.function, spec.compilerArguments(), spec.describeLaunch(), first.grid,
                         first.block,    first.sharedBytes};
    for (const ArgumentSpec& argument : spec.arguments) {
        if (argument.access == Access::Scratch || (argument.isBuffer() && argument.varies)) {
            record.lengths.push_back({argument.name, static_cast<std::int64_t>(argument.length)});
        }
    }
    const bool takesAllInOrder = spec.steps.front().arguments == spec.allPlaces();
    if (spec.steps.size() > 1 || !takesAllInOrder || !record.lengths.empty() || !first.cluster.empty() ||
        first.cooperative) {
        for (const KernelStep& step : spec.steps) {
            record.steps.push_back(recordOf(spec, step));
        }
    }
    return record;
}

void noteLaunches(VariantRecord& record, std::span<const Launch> launches) {
    for (std::size_t place = 0; place < std::min(launches.size(), record.steps.size()); ++place) {
        record.steps[place].block = {launches[place].threadsPerBlock()};
        record.steps[place].sharedBytes = launches[place].sharedBytes;
    }
    if (!launches.empty()) {
        record.block = {launches.front().threadsPerBlock()};
        record.sharedBytes = launches.front().sharedBytes;
    }
}

bool isRecordOf(VariantRecord stored, const VariantRecord& planned) {
    if (planned.block.empty() && !planned.grid.empty()) {
        stored.block.clear();
        stored.sharedBytes = 0;
        for (StepRecord& step : stored.steps) {
            step.block.clear();
            step.sharedBytes = 0;
        }
    }
    return stored == planned;
}

KernelSpec withLaunches(KernelSpec spec, std::span<const Launch> launches) {
    for (std::size_t place = 0; place < launches.size(); ++place) {
        spec.steps.at(place).launch = launches[place];
    }
    return spec;
}

void noteResources(Result& result, std::span<const KernelResources> compiled, const KernelSpec& spec,
                   const DeviceInfo& device) {
    result.resources = {};
    result.occupancy.reset();
    for (std::size_t place = 0; place < std::min(compiled.size(), spec.steps.size()); ++place) {
        const KernelStep& step = spec.steps[place];
        KernelResources used = compiled[place];
        if (used.sharedBytes) {
            *used.sharedBytes += static_cast<std::int64_t>(step.launch.sharedBytes);
            for (const std::size_t argument : step.arguments) {
                *used.sharedBytes += static_cast<std::int64_t>(spec.arguments[argument].value.localBytes);
            }
        }
        if (const auto unit = ComputeUnit::of(device.architecture, device.limits);
            unit && used.registers && step.launch.dimensions > 0) {
            const double occupancy =
                occupancyOf(*unit, used, static_cast<std::int64_t>(step.launch.threadsPerBlock())).fraction;
            result.occupancy = std::min(occupancy, result.occupancy.value_or(occupancy));
        }
        result.resources = mostOf(std::array{result.resources, used});
    }
}

void noteResources(Result& result, const KernelResources& compiled, const SeenKernel& seen, const DeviceInfo& device) {
    KernelResources used = compiled;
    if (seen.resources.registers) {
        used.registers = seen.resources.registers;
        used.sharedBytes = seen.resources.sharedBytes;
    }
    noteResources(result, {&used, 1}, KernelSpec().addStep(seen.name, seen.launch), device);
}

} // namespace tutti
