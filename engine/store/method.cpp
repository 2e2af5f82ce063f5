#include "store/method.h"

#include "core/text.h"
#include "device/kernel_spec.h"

#include <fmt/format.h>

namespace tutti {
namespace {

std::string describeKernel(const Json& identity) {
    const std::string options = join(identity.at("options"), " ");
    return fmt::format("{} in {} ({}, hash {:.12}){}{}", identity.value("function", ""), identity.value("file", ""),
                       identity.value("language", ""), identity.value("source_hash", ""),
                       options.empty() ? "" : ", with ", options);
}

std::string describeVerification(const Experiment& experiment) {
    if (!experiment.verified()) {
        return "None: the project has no reference, so the results are unverified.";
    }
    std::vector<std::string> outputs;
    for (const ArgumentSpec& argument : argumentsFromJson(experiment.conditions.at("arguments"))) {
        if (argument.isOutput()) {
            outputs.push_back(fmt::format("{} within {} + {} × |reference|", argument.name, argument.tolerance.absolute,
                                          argument.tolerance.relative));
        }
    }
    return fmt::format("Each configuration against {}, before and after its samples: {}.",
                       describeKernel(experiment.conditions.at("reference")), join(outputs, "; "));
}

} // namespace

std::vector<Fact> deviceFacts(const DeviceInfo& device) {
    return {{"Device", fmt::format("{} ({}, {})", device.name, device.id, nameOf(device.type))},
            {"Size", fmt::format("{}, {:.1f} GB", counted(device.limits.computeUnits, "compute unit"),
                                 static_cast<double>(device.memoryBytes) / 1e9)},
            {"Architecture", device.architecture},
            {"Driver", device.driver},
            {"Compiler", device.compiler}};
}

std::vector<Fact> methodFacts(const Experiment& experiment) {
    const SearchRecord& search = experiment.search;
    return {
        {"Kernel", describeKernel(experiment.conditions)},
        {"Search",
         fmt::format("Strategy {}, seed {}, a budget of {} from {}. Last started {} UTC.", search.strategy, search.seed,
                     withThousands(search.budget), counted(search.spaceSize, "valid configuration"), search.startedAt)},
        {"Timing", fmt::format("The median of {} by the device's timer, after one untimed launch. Read-write buffers "
                               "are restored before each launch. The finalists and the default are measured again, "
                               "in turns. The spread is half the interquartile range.",
                               counted(experiment.conditions.at("timing").at("samples"), "sample"))},
        {"Verification", describeVerification(experiment)}};
}

} // namespace tutti
