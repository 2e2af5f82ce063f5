#include "store/reuse_key.h"

#include "core/hash.h"

#include <algorithm>

namespace tutti {
namespace {

Json storedFill(const Fill& fill) {
    Json json{fill.low, fill.high, fill.seed, "", fill.hash};
    if (fill.draw != Draw::Uniform || fill.density != 1) {
        constexpr std::array names{"uniform", "normal", "distinct", "sorted", "offsets"};
        json.push_back(Json::array({names.at(static_cast<std::size_t>(fill.draw)), fill.density}));
    }
    return json;
}

Json storedValue(const PassedValue& value) {
    return {value.bytes, value.localBytes, value.text};
}

const char* storedAccess(Access access) {
    switch (access) {
    case Access::Scalar:
        return "scalar";
    case Access::Read:
        return "read";
    case Access::Write:
        return "write";
    case Access::ReadWrite:
        return "read_write";
    case Access::Scratch:
        return "scratch";
    default:
        return "local";
    }
}

Json storedStep(const KernelSpec& spec, const KernelStep& step) {
    Json json{{"grid", step.launch.grid},
              {"block", step.launch.block},
              {"dimensions", step.launch.dimensions},
              {"shared_bytes", step.launch.sharedBytes}};
    if (step.launch.blocksPerCluster() > 1 || step.launch.cooperative) {
        json.update({{"cluster", step.launch.cluster}, {"cooperative", step.launch.cooperative}});
    }
    if (step.launch.anyBlock || step.launch.offset != Launch().offset) {
        json.update({{"any_block", step.launch.anyBlock}, {"offset", step.launch.offset}});
    }
    for (std::size_t position = 0; position < step.arguments.size(); ++position) {
        if (const ArgumentSpec& argument = spec.arguments[step.arguments[position]]; argument.varies) {
            json["values"].push_back({position, storedValue(argument.value)});
        }
    }
    return json;
}

} // namespace

Json storedFormOf(std::span<const ArgumentSpec> arguments) {
    Json list = Json::array();
    for (const ArgumentSpec& argument : arguments) {
        const Tolerance& tolerance = argument.tolerance;
        list.push_back({{"name", argument.name},
                        {"type", traitsOf(argument.type).name},
                        {"access", storedAccess(argument.access)},
                        {"value", storedValue(argument.value)},
                        {"aggregate", argument.aggregate},
                        {"c_type", argument.cType},
                        {"symbol", argument.symbol},
                        {"length", argument.length},
                        {"fill", storedFill(argument.fill)},
                        {"expected", argument.expected ? storedFill(*argument.expected) : Json()},
                        {"tolerance", {tolerance.absolute, tolerance.relative, tolerance.summed}}});
        if (argument.recorded) {
            list.back()["recorded"] = true;
        }
        if (!argument.shape.empty()) {
            list.back()["shape"] = argument.shape;
        }
        if (argument.filled) {
            list.back()["filled"] = true;
        }
        if (!argument.pointsInto.empty()) {
            list.back()["points_into"] = argument.pointsInto;
        }
    }
    return list;
}

Json storedLaunchOf(const KernelSpec& spec) {
    Json json = storedStep(spec, spec.steps.front());
    for (const KernelStep& step : std::span(spec.steps).subspan(1)) {
        json["then"].push_back(Json::array({step.function, storedStep(spec, step)}));
    }
    if (const ProgramRun& run = spec.program; !run.command.empty()) {
        json["program"] = {run.command, run.metric, run.seconds, run.isRate, run.patterns};
    }
    return json;
}

std::string reuseKeyOf(const Experiment& experiment) {
    std::vector<std::string> parameters = experiment.parameters;
    std::ranges::sort(parameters);
    NamedValues size = experiment.size;
    std::ranges::sort(size, {}, &NamedValue::name);
    const DeviceInfo& device = experiment.device;
    return contentHash(
        dumpJson({experiment.kernel, toJson(size), parameters, experiment.conditions, device.id, device.name,
                  device.architecture, device.driver, device.compiler, device.limits.computeUnits}));
}

} // namespace tutti
