#include "tune/task.h"

#include "tune/measurer.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

Json textsOf(const std::vector<Formula>& formulas) {
    Json texts = Json::array();
    for (const Formula& formula : formulas) {
        texts.push_back(formula.text);
    }
    return texts;
}

Json identityOf(const KernelSpec& spec) {
    return {{"language", nameOf(spec.language)},
            {"file", spec.file},
            {"function", spec.name},
            {"source_hash", spec.sourceHash},
            {"options", spec.options}};
}

} // namespace

std::size_t evaluateCount(const Space& space, const Formula& formula, const Configuration& configuration) {
    constexpr double most = 1e15;
    const Value value = space.evaluate(formula, configuration);
    const double number = toNumber(value).value_or(0);
    if (!(number >= 1 && number <= most) || number != std::floor(number)) {
        throw Error::badInput(
            fmt::format("\"{}\" is {}, but must be a whole number from 1 to {}", formula.text, toText(value), most),
            formula.where);
    }
    return static_cast<std::size_t>(number);
}

Launch LaunchFormulas::evaluate(const Space& space, const Configuration& configuration) const {
    Launch launch{.dimensions = std::max({block.size(), extent.size(), std::size_t{1}})};
    for (std::size_t i = 0; i < block.size(); ++i) {
        launch.block.at(i) = evaluateCount(space, block[i], configuration);
    }
    for (std::size_t i = 0; i < extent.size(); ++i) {
        const std::size_t count = evaluateCount(space, extent[i], configuration);
        launch.grid.at(i) = extentInThreads ? (count + launch.block[i] - 1) / launch.block[i] : count;
    }
    return launch;
}

KernelSpec TuningTask::variant(const Configuration& configuration) const {
    KernelSpec spec = kernel.spec;
    spec.defines = withNames(space.parameters(), configuration);
    spec.launch = kernel.launch.evaluate(space, configuration);
    return spec;
}

KernelSpec TuningTask::referenceVariant(const Configuration& configuration) const {
    KernelSpec spec = reference->spec;
    if (spec.file == kernel.spec.file) {
        spec.defines = withNames(space.parameters(), configuration);
    }
    spec.launch = reference->launch.evaluate(space, configuration);
    return spec;
}

Json TuningTask::conditions(const std::optional<KernelSpec>& builtReference) const {
    Json all = identityOf(kernel.spec);
    all["block"] = textsOf(kernel.launch.block);
    all[kernel.launch.extentInThreads ? "global" : "grid"] = textsOf(kernel.launch.extent);
    all["arguments"] = toJson(kernel.spec.arguments);
    all["timing"] = {{"samples", samples}, {"untimed_launches", 1}, {"warm_up_ns", Measurer::warmUp}};
    if (builtReference) {
        Json identity = identityOf(*builtReference);
        identity["launch"] = toJson(builtReference->launch);
        // Another function in the same file gets the macros only so that the file compiles.
        if (builtReference->name == kernel.spec.name) {
            identity["defines"] = toJson(builtReference->defines);
        }
        all["reference"] = identity;
    }
    return all;
}

} // namespace tutti
