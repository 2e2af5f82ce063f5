#include "store/reuse_key.h"

#include "core/hash.h"

#include <algorithm>

namespace tutti {
namespace {

Json storedFill(const Fill& fill) {
    return {fill.low, fill.high, fill.seed, "", fill.hash};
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
    default:
        return "local";
    }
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
    }
    return list;
}

Json storedFormOf(const Launch& launch) {
    Json json{{"grid", launch.grid},
              {"block", launch.block},
              {"dimensions", launch.dimensions},
              {"shared_bytes", launch.sharedBytes}};
    for (const auto& [place, value] : launch.values) {
        json["values"].push_back({place, storedValue(value)});
    }
    if (const ProgramRun& run = launch.program; !run.command.empty()) {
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
