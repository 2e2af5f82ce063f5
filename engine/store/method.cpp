#include "store/method.h"

#include "core/text.h"
#include "device/kernel_spec.h"

#include <fmt/format.h>

namespace tutti {
namespace {

std::string describeKernel(const Json& identity) {
    const std::string options = join(identity.at("options"), " ");
    if (identity.contains("run")) {
        return fmt::format("The program `{}` (hash {:.12}){}{}", join(identity["run"], " "),
                           identity.value("source_hash", ""), options.empty() ? "" : ", built by ", options);
    }
    return fmt::format("{} in {} ({}, hash {:.12}){}{}", identity.value("function", ""), identity.value("file", ""),
                       identity.value("language", ""), identity.value("source_hash", ""),
                       options.empty() ? "" : ", with ", options);
}

std::string describeVerification(const Experiment& experiment) {
    if (!experiment.conditions.contains("reference")) {
        return "None: the project has no reference, so the results are unverified.";
    }
    const Json& reference = experiment.conditions.at("reference");
    std::vector<std::string> outputs;
    for (const Json& argument : experiment.conditions.at("arguments")) {
        const std::string name = argument.at("name");
        const bool given = !argument.at("expected").is_null();
        const bool compared =
            argument.at("access").get<std::string>().ends_with("write") && !argument.contains("recorded");
        if (!given && !(compared && reference.is_object())) {
            continue;
        }
        const Json& stated = argument.at("tolerance");
        const bool applied = experiment.check && experiment.check->tolerances.contains(name);
        outputs.push_back(
            fmt::format("{} within {}{}", name,
                        applied ? experiment.check->tolerances.at(name)
                                : Tolerance{stated.at(0), stated.at(1), stated.at(2)}.describe(),
                        given && reference.is_object() ? ", against the values that the project gives" : ""));
    }
    const bool byDefault = reference.contains("configuration");
    const bool second = experiment.check && experiment.check->secondInputs;
    return fmt::format("Each configuration against {}, before and after its samples{}: {}.",
                       byDefault ? "the default variant, " + toText(namedValuesFromJson(reference["configuration"]))
                       : reference.is_object() ? describeKernel(reference)
                                               : "the values that the project gives",
                       second ? ", and on a second set of inputs" : ", on one set of inputs", join(outputs, "; "));
}

std::string describeTiming(const Json& conditions) {
    const Json& timing = conditions.at("timing");
    const std::string metric = timing.value("metric", "");
    const std::string how = !conditions.contains("run")
                                ? "by the device's timer, after one untimed launch. Read-write buffers are restored "
                                  "before each launch"
                            : metric.empty()
                                ? "of the program's wall time, after one untimed run"
                                : "of what the program prints for \"" + metric + "\", after one untimed run";
    return fmt::format("The median of {} {}{}. The finalists and the default are measured again, in turns. The spread "
                       "is half the interquartile range, and a speed-up's interval has 99% confidence.",
                       counted(timing.at("samples"), "sample"), how,
                       timing.value("flush_cache", false) ? ", and the caches are flushed" : "");
}

std::string describeOnlineWork(const Experiment& experiment) {
    std::vector<std::string> parts{experiment.kernel + ", tuned inside the running program"};
    for (const Json& code : experiment.conditions.at("online").value("code", Json::array())) {
        parts.push_back(fmt::format("{} is built from {} (hash {:.12})", code.value("function", ""),
                                    code.value("file", ""), code.value("source_hash", "")));
    }
    return join(parts, "; ") + ".";
}

std::string describeOnlineTiming(const Json& online) {
    const std::size_t warmup = online.value("warmup", 0);
    const std::size_t ranks = online.value("ranks", 1);
    return fmt::format("{} for each configuration{}{}. {} The finalists are measured again, in turns.",
                       counted(online.value("samples", 1), "iteration"),
                       warmup > 0 ? fmt::format(", after {} unmeasured", warmup) : "",
                       ranks > 1 ? fmt::format(", on any of {} ranks", ranks) : "",
                       online.contains("unit_seconds")
                           ? "The time is what the program reported."
                           : "The cost is what the program reported, and the time is from the fetch to the report.");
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
    const Json& conditions = experiment.conditions;
    const bool online = conditions.contains("online");
    return {{"Kernel", online ? describeOnlineWork(experiment) : describeKernel(conditions)},
            {"Search", fmt::format("Strategy {}, seed {}, a budget of {} from {} valid. Last started {} UTC.",
                                   search.strategy, search.seed, counted(search.budget, "configuration"),
                                   search.spaceSize.describe(), search.startedAt)},
            {"Goal", "The " + search.goal.describe() + "."},
            {"Timing", online ? describeOnlineTiming(conditions["online"]) : describeTiming(conditions)},
            {"Verification", online ? "Only what the program does itself." : describeVerification(experiment)}};
}

} // namespace tutti
