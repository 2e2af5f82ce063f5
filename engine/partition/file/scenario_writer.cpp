// From a scenario's plain values to its JSON.
#include "device/element_type.h"
#include "partition/file/scenario_file.h"
#include "project/json/json_document.h"
#include "project/json/json_rewriting.h"

namespace tutti {
namespace {

Json shortNumber(double value) {
    return value == std::trunc(value) && std::abs(value) < 1e15 ? Json(std::llround(value)) : Json(value);
}

Json inMicroseconds(const std::optional<Time>& time) {
    return time ? shortNumber(static_cast<double>(*time) / 1000) : Json();
}

Json unless(const Json& value, const Json& usual) {
    return value == usual ? Json() : value;
}

Json withoutNulls(const Json& object) {
    Json kept = Json::object();
    for (const auto& member : object.items()) {
        if (!member.value().is_null()) {
            kept[member.key()] = member.value();
        }
    }
    return kept;
}

Json jsonOfGpu(partition::Gpu gpu) {
    Json json{{"name", gpu.name}, {"calibrated_on", unless(gpu.calibratedOn, "")}};
    partition::Gpu plain;
    const auto usual = wholeNumbersOf(plain);
    for (std::size_t place = 0; const auto& [key, number] : wholeNumbersOf(gpu)) {
        const std::int64_t implied = number == &gpu.unit.singleWaveBlocks ? gpu.unit.blocks : *usual[place].second;
        json[key] = place++ == 0 ? Json(*number) : unless(*number, implied);
    }
    json["plain_functions"] = unless(gpu.plainFunctions, false);
    json["launch_us"] = unless(inMicroseconds(gpu.launch), 0);
    json["cold_launch_us"] = unless(inMicroseconds(gpu.coldLaunch), 0);
    json["launch_jitter_us"] = unless(inMicroseconds(gpu.launchJitter), 0);
    json["loaded_launch_us"] = unless(inMicroseconds(gpu.loadedLaunch), 0);
    json["memory_gb_s"] = unless(shortNumber(gpu.bytesPerNanosecond), 0);
    json["memory_knee"] = unless(shortNumber(gpu.knee), 0);
    return withoutNulls(json);
}

Json jsonOfKernel(const partition::Scenario& scenario, const partition::Kernel& kernel) {
    Json after = Json::array();
    for (const std::size_t other : kernel.after) {
        after.push_back(scenario.kernels[other].name);
    }
    Json run;
    if (const auto& code = kernel.code) {
        const Path folder = absolute(scenario.file).lexically_normal().parent_path();
        run =
            withoutNulls({{"project", absolute(code->project).lexically_normal().lexically_proximate(folder).string()},
                          {"kernel", unless(code->kernel, "")},
                          {"size", code->size.empty() ? Json() : toJson(code->size)},
                          {"config", code->configuration.empty() ? Json() : toJson(code->configuration)}});
    }
    return withoutNulls({{"name", kernel.name},
                         {"sub_device", scenario.subDevices[kernel.subDevice].name},
                         {"queue", unless(kernel.queue, 0)},
                         {"arrival_us", unless(inMicroseconds(kernel.arrival), 0)},
                         {"workgroups", unless(kernel.workgroups, 0)},
                         {"workgroup_size", kernel.workgroups > 0 ? Json(kernel.workgroupSize) : Json()},
                         {"registers", unless(kernel.registers, 0)},
                         {"local_bytes", unless(kernel.localBytes, 0)},
                         {"workgroup_us", unless(inMicroseconds(kernel.work), 0)},
                         {"cu_share", unless(shortNumber(kernel.share), 1)},
                         {"workgroup_bytes", unless(shortNumber(kernel.bytes), 0)},
                         {"memory_knee", unless(shortNumber(kernel.knee), 0)},
                         {"bandwidth_sensitivity", unless(shortNumber(kernel.bandwidthSensitivity), 0)},
                         {"latency_sensitivity", unless(shortNumber(kernel.latencySensitivity), 0)},
                         {"launch_us", inMicroseconds(kernel.launch)},
                         {"after", unless(after, Json::array())},
                         {"repeats", kernel.repeats > 1 || kernel.period > 0 ? Json(kernel.repeats) : Json()},
                         {"period_us", unless(inMicroseconds(kernel.period), 0)},
                         {"deadline_us", inMicroseconds(kernel.deadline)},
                         {"priority", kernel.priority ? Json(*kernel.priority) : Json()},
                         {"steps", unless(kernel.steps, 1)},
                         {"run", run}});
}

} // namespace

Json toJson(const partition::Scenario& scenario) {
    Json json{
        {"tutti_scenario", partition::Scenario::formatVersion}, {"name", scenario.name},
        {"description", unless(scenario.description, "")},      {"gpu", jsonOfGpu(scenario.gpu)},
        {"policy", unless(scenario.policy, "partitions")},      {"workgroup_scheduling", nameOf(scenario.scheduling)}};
    for (const partition::SubDevice& one : scenario.subDevices) {
        json["sub_devices"].push_back(one.units > 0 ? Json{{"name", one.name}, {"compute_units", one.units}}
                                                    : Json{{"name", one.name}, {"adaptive", true}});
    }
    for (const partition::Kernel& kernel : scenario.kernels) {
        json["kernels"].push_back(jsonOfKernel(scenario, kernel));
    }
    for (const partition::Pipe& pipe : scenario.pipes) {
        json["pipes"].push_back(
            withoutNulls({{"name", pipe.name},
                          {"from", scenario.kernels[pipe.from].name},
                          {"to", scenario.kernels[pipe.to].name},
                          {"type", pipe.type},
                          {"lanes", unless(pipe.packetBytes / traitsOf(*findElementType(pipe.type)).size, 1)},
                          {"capacity", pipe.capacity},
                          {"packets", pipe.packets},
                          {"patience_ms", unless(shortNumber(static_cast<double>(pipe.patience) / 1e6), 2000)}}));
    }
    return withoutNulls(json);
}

std::string formatScenario(const partition::Scenario& scenario) {
    return formatJsonFile(toJson(scenario));
}

std::string rewriteScenario(std::string text, const partition::Scenario& before, const partition::Scenario& after) {
    const JsonDocument document(text, before.file);
    const Json& file = document.root().json();
    Json known = toJson(before);
    for (std::size_t kernel = 0; kernel < before.kernels.size() && after.subDevices.size() > 1; ++kernel) {
        if (!file["kernels"][kernel].contains("sub_device")) { // It can no longer be implied.
            known["kernels"][kernel].erase("sub_device");
        }
    }
    return rewriteJson(std::move(text), before.file, known, toJson(after));
}

} // namespace tutti
