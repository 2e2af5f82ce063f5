#include "kernel/plan/task.h"

#include "space/interpretation.h"
#include "space/survey.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

template <typename Items, typename Text>
Json textsOf(const Items& items, Text text) {
    Json texts = Json::array();
    std::ranges::transform(items, std::back_inserter(texts), text);
    return texts;
}

} // namespace

Launch LaunchFormulas::evaluate(const Space& space, const Configuration& configuration) const {
    Launch launch{.dimensions = std::max(block.size(), extent.size())};
    for (std::size_t i = 0; i < block.size(); ++i) {
        launch.block.at(i) = evaluateCount(space, block[i], configuration);
    }
    for (std::size_t i = 0; i < extent.size(); ++i) {
        const std::size_t count = evaluateCount(space, extent[i], configuration);
        launch.grid.at(i) = extentInThreads ? (count + launch.block[i] - 1) / launch.block[i] : count;
    }
    for (const Formula& bytes : sharedBytes) {
        launch.sharedBytes += evaluateCount(space, bytes, configuration, 0);
    }
    return launch;
}

Json KernelSource::identity() const {
    Json all{{"language", nameOf(language)},
             {"file", file},
             {"function", function.text()},
             {"source_hash", files->hash()},
             {"options", textsOf(options, &TextTemplate::text)},
             {"block", textsOf(launch.block, &Formula::text)},
             {launch.extentInThreads ? "global" : "grid", textsOf(launch.extent, &Formula::text)}};
    if (language == Language::Program) {
        all["run"] = textsOf(command, &TextTemplate::text);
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
                    .name = source.function.expand(space, configuration, toText),
                    .options = TextTemplate::expandWords(source.options, space, configuration),
                    .launch = source.launch.evaluate(space, configuration)};
    for (const auto& [macro, body] : source.macros) {
        spec.defines.push_back({macro, space.evaluate(body, configuration)});
    }
    for (const std::size_t place : source.takes) {
        if (arguments[place].varies()) {
            spec.launch.values[spec.arguments.size()] = arguments[place].value(space, configuration);
        }
        spec.arguments.push_back(arguments[place].spec);
        // A function for the host is passed what a GPU's kernel finds in constant memory.
        spec.arguments.back().symbol =
            arguments[place].spec.symbol && usesGrid(source.language) == usesGrid(kernel.language);
    }
    spec.launch.program = source.program;
    spec.launch.program.command = TextTemplate::expandWords(source.command, space, configuration);
    return spec;
}

void TuningTask::deriveMetrics(const Experiment& experiment, Result& result) const {
    for (const auto& [metric, formula] : metrics) {
        result.metrics.erase(metric);
        if (!result.ok()) {
            continue;
        }
        std::vector<Value> inputs;
        std::ranges::transform(metricInputs, std::back_inserter(inputs), [&](const std::string& column) {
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
    return reference && reference->file == kernel.file && reference->function.text() == kernel.function.text();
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
    const Launch& launch = spec.launch;
    return {spec.name,
            spec.compilerArguments(),
            launch.describe(),
            {launch.grid.begin(), launch.grid.begin() + launch.dimensions},
            {launch.block.begin(), launch.block.begin() + launch.dimensions},
            launch.sharedBytes};
}

void noteResources(Result& result, const KernelResources& compiled, const KernelSpec& spec, const DeviceInfo& device) {
    KernelResources& used = result.resources = compiled;
    if (used.sharedBytes) {
        *used.sharedBytes += static_cast<std::int64_t>(spec.launch.sharedBytes);
        for (std::size_t place = 0; place < spec.arguments.size(); ++place) {
            *used.sharedBytes += static_cast<std::int64_t>(spec.valueOf(place).localBytes);
        }
    }
    if (const auto unit = ComputeUnit::of(device.architecture, device.limits); unit && used.registers) {
        result.occupancy = occupancyOf(*unit, used, static_cast<std::int64_t>(spec.launch.threadsPerBlock())).fraction;
    }
}

} // namespace tutti
