// From a scenario's JSON to its plain values.
#include "core/stored_formats.h"
#include "core/text.h"
#include "device/element_type.h"
#include "partition/file/scenario_file.h"
#include "partition/model/layout.h"
#include "project/examples.h"
#include "project/file_kind.h"
#include "project/json/json_schema.h"
#include "worker/discovery.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using partition::Gpu;
using partition::Scenario;

constexpr std::string_view scenarioSchema =
#include "scenario_schema.text"
    ;

std::optional<Time> microsecondsAt(const JsonNode& node, const char* key) {
    return node.has(key) ? std::optional(std::llround(node[key].number() * 1000)) : std::nullopt;
}

/// The names of one kind of thing.
class Directory {
public:
    explicit Directory(const char* noun) : noun_(noun) {}

    /// False if the name is taken.
    bool add(const std::string& name) {
        const auto [entry, isNew] = places_.try_emplace(name, names_.size());
        if (!isNew) {
            entry->second = partition::nobody;
        }
        names_.push_back(name);
        return isNew;
    }

    std::size_t find(const JsonNode& node) const {
        const auto found = places_.find(node.text());
        if (found == places_.end()) {
            node.refuse(
                fmt::format("there is no {} '{}'{}", noun_, node.text(), suggestionOrList(node.text(), names_)));
        }
        if (found->second == partition::nobody) {
            node.refuse(fmt::format("several {}s are called '{}'", noun_, node.text()));
        }
        return found->second;
    }

private:
    const char* noun_;
    std::vector<std::string> names_;
    std::map<std::string, std::size_t> places_;
};

Gpu readGpu(const JsonNode& node, const DeviceLookup& lookup) {
    Gpu gpu;
    if (node.has("preset") && node.has("device")) {
        node["device"].refuse(R"(the GPU is a "preset" or a "device", and not both)");
    }
    if (node.has("preset") || node.has("device")) {
        const JsonNode name = node[node.has("preset") ? "preset" : "device"];
        try {
            gpu = Gpu::of(node.has("preset") ? presetDevice(name.text())
                          : lookup           ? lookup(name.text())
                                             : findDevice(name.text()));
        } catch (const Error& error) {
            name.refuse(error.cause());
        }
    } else if (!node.has("compute_units")) {
        node.refuse(R"(the GPU needs a "preset", a "device" or its "compute_units")");
    }
    gpu.unit.singleWaveBlocks = node.get("max_workgroups_per_cu", gpu.unit.singleWaveBlocks);
    for (const auto& [key, number] : wholeNumbersOf(gpu)) {
        *number = node.get(key, *number);
    }
    gpu.unit.scalarRegisters = 0; // A scenario does not say how many its kernels use.
    gpu.name = node.get("name", gpu.name);
    gpu.calibratedOn = node.get("calibrated_on", gpu.calibratedOn);
    gpu.device = node.get("device", gpu.device);
    gpu.plainFunctions = node.get("plain_functions", false);
    gpu.launch = microsecondsAt(node, "launch_us").value_or(0);
    gpu.coldLaunch = microsecondsAt(node, "cold_launch_us").value_or(0);
    gpu.launchJitter = microsecondsAt(node, "launch_jitter_us").value_or(0);
    gpu.loadedLaunch = microsecondsAt(node, "loaded_launch_us").value_or(0);
    gpu.bytesPerNanosecond = node.get("memory_gb_s", 0.0);
    gpu.knee = node.get("memory_knee", 0.0);
    return gpu;
}

class ScenarioReader {
public:
    explicit ScenarioReader(Scenario& scenario) : scenario_(scenario) {}

    void readRules(const JsonNode& root) {
        scenario_.policyAt = root.has("policy") ? root["policy"].where() : Location{scenario_.file};
        const std::string policy = trimmed(root.get("policy", scenario_.policy));
        scenario_.policy = partition::isBuiltIn(lowerCase(policy)) ? lowerCase(policy) : policy;
        const std::string scheduling = lowerCase(trimmed(root.get<std::string>("workgroup_scheduling", "latency")));
        if (scheduling != "latency" && scheduling != "occupancy") {
            root["workgroup_scheduling"].refuse(fmt::format(
                R"("workgroup_scheduling" must be "latency" or "occupancy", not "{}")", abridged(scheduling, 60)));
        }
        scenario_.scheduling =
            scheduling == "latency" ? partition::Scheduling::Latency : partition::Scheduling::Occupancy;
    }

    void readSubDevices(const JsonNode& root) {
        if (!root.has("sub_devices")) {
            subDevices_.add(scenario_.subDevices.emplace_back(partition::SubDevice{"all", 0, root.where()}).name);
            return;
        }
        for (const JsonNode& node : root["sub_devices"].items()) {
            const std::string name = node["name"].text();
            if (node.has("compute_units") == node.get("adaptive", false)) {
                node.refuse(fmt::format(R"(sub-device '{}' needs either "compute_units" or "adaptive": true)", name));
            }
            if (!subDevices_.add(name)) {
                node["name"].refuse(fmt::format("there are two sub-devices called '{}'", name));
            }
            scenario_.subDevices.push_back({name, node.get<std::int64_t>("compute_units", 0),
                                            (node.has("compute_units") ? node["compute_units"] : node).where()});
        }
    }

    void readKernels(const std::vector<JsonNode>& nodes) {
        for (const JsonNode& node : nodes) {
            kernels_.add(node["name"].text());
        }
        for (const JsonNode& node : nodes) {
            scenario_.kernels.push_back(readKernel(node));
        }
    }

    void readPipe(const JsonNode& node) {
        const auto type = findElementType(lowerCase(node["type"].text()));
        if (!type) {
            node["type"].refuse(
                R"(a packet's type is a number's, such as "int32" or "float32"; "lanes" makes a vector)");
        }
        const partition::Pipe pipe{node["name"].text(),
                                   kernels_.find(node["from"]),
                                   kernels_.find(node["to"]),
                                   traitsOf(*type).name,
                                   traitsOf(*type).size * node.get<std::size_t>("lanes", 1),
                                   node["capacity"].json(),
                                   node["packets"].json(),
                                   std::llround(node.get("patience_ms", 2000.0) * 1e6),
                                   node.where()};
        if (pipe.from == pipe.to) {
            node["to"].refuse("a kernel can read a pipe or write it, and not both");
        }
        if (!pipes_.add(pipe.name)) {
            node["name"].refuse(fmt::format("there are two pipes called '{}'", pipe.name));
        }
        scenario_.pipes.push_back(pipe);
    }

private:
    partition::Kernel readKernel(const JsonNode& node) const {
        partition::Kernel kernel{.name = node["name"].text(),
                                 .queue = node.get<std::int64_t>("queue", 0),
                                 .arrival = microsecondsAt(node, "arrival_us").value_or(0),
                                 .workgroups = node.get<std::int64_t>("workgroups", 0),
                                 .workgroupSize = node.get<std::int64_t>("workgroup_size", 1),
                                 .registers = node.get<std::int64_t>("registers", 0),
                                 .localBytes = node.get<std::int64_t>("local_bytes", 0),
                                 .work = microsecondsAt(node, "workgroup_us").value_or(0),
                                 .share = node.get("cu_share", 1.0),
                                 .bytes = node.get("workgroup_bytes", 0.0),
                                 .knee = node.get("memory_knee", 0.0),
                                 .bandwidthSensitivity = node.get("bandwidth_sensitivity", 0.0),
                                 .latencySensitivity = node.get("latency_sensitivity", 0.0),
                                 .launch = microsecondsAt(node, "launch_us"),
                                 .repeats = node.get<std::int64_t>("repeats", 1),
                                 .period = microsecondsAt(node, "period_us").value_or(0),
                                 .deadline = microsecondsAt(node, "deadline_us"),
                                 .priority =
                                     node.has("priority") ? std::optional(node.get("priority", 0)) : std::nullopt,
                                 .steps = node.get<std::int64_t>("steps", 1),
                                 .where = node.where()};
        for (const char* key : {"sub_device", "workgroups", "workgroup_size", "workgroup_us"}) {
            const bool implied =
                key == std::string_view("sub_device") ? scenario_.subDevices.size() == 1 : node.has("run");
            if (!node.has(key) && !implied) {
                node.refuse(fmt::format("kernel '{}' needs the key \"{}\"", kernel.name, key));
            }
        }
        if (node.has("period_us") && !node.has("repeats")) {
            node["period_us"].refuse(R"(a periodic kernel needs "repeats", the number of its arrivals)");
        }
        kernel.subDevice = node.has("sub_device") ? subDevices_.find(node["sub_device"]) : 0;
        for (const JsonNode& name : node.has("after") ? node["after"].oneOrMore() : std::vector<JsonNode>()) {
            kernel.after.push_back(kernels_.find(name));
        }
        if (node.has("run")) {
            const JsonNode run = node["run"];
            kernel.code = {(scenario_.file.parent_path() / run["project"].text()).lexically_normal(),
                           run.get<std::string>("kernel", ""), namedValuesFromJson(run.get("size", Json::object())),
                           namedValuesFromJson(run.get("config", Json::object())), run.where()};
        }
        return kernel;
    }

    Scenario& scenario_;
    Directory subDevices_{"sub-device"};
    Directory kernels_{"kernel"};
    Directory pipes_{"pipe"};
};

} // namespace

std::vector<std::pair<const char*, std::int64_t*>> wholeNumbersOf(Gpu& gpu) {
    return {{"compute_units", &gpu.units},
            {"partition_step", &gpu.step},
            {"max_workgroups_per_cu", &gpu.unit.blocks},
            {"max_single_wavefront_workgroups_per_cu", &gpu.unit.singleWaveBlocks},
            {"wavefront_size", &gpu.unit.lanes},
            {"simds", &gpu.unit.simds},
            {"wavefronts_per_simd", &gpu.unit.wavesPerSimd},
            {"registers_per_lane", &gpu.unit.registersPerLane},
            {"register_step", &gpu.unit.registerStep},
            {"local_bytes_per_cu", &gpu.unit.sharedBytes},
            {"local_step", &gpu.unit.sharedStep},
            {"local_reserved", &gpu.unit.sharedReserved},
            {"max_workgroup_size", &gpu.maxWorkgroupSize},
            {"max_registers", &gpu.maxRegisters},
            {"max_local_bytes", &gpu.maxLocalBytes}};
}

std::string readScenarioText(const Path& path) {
    expectKind(path, {FileKind::Scenario});
    return readFile(path, Scenario::maxFileBytes);
}

Scenario parseScenario(const std::string& text, const Path& file, const DeviceLookup& lookup) {
    const JsonDocument document(text, file);
    const JsonNode root = document.root();
    if (root.has("tutti")) {
        root.refuse("this is a project, and not a scenario");
    }
    if (root.has("tutti_scenario")) {
        const JsonNode version = root["tutti_scenario"];
        refuseNewerFormat("scenario", version.json(), Scenario::formatVersion, version.where());
    }
    if (root.has("kernels") && root["kernels"].json().size() > Scenario::maxKernels) {
        root["kernels"].refuse("the scenario is too large: it passes the limit of " +
                               counted(Scenario::maxKernels, "kernel"));
    }
    checkAgainstSchema(document, scenarioSchema);
    Scenario scenario{.file = file,
                      .name = root.get("name", file.stem().string()),
                      .description = root.get<std::string>("description", ""),
                      .gpu = readGpu(root["gpu"], lookup)};
    ScenarioReader reader(scenario);
    reader.readRules(root);
    reader.readSubDevices(root);
    reader.readKernels(root["kernels"].items());
    for (const JsonNode& pipe : root.has("pipes") ? root["pipes"].items() : std::vector<JsonNode>()) {
        reader.readPipe(pipe);
    }
    return scenario;
}

std::vector<Scenario> exampleScenarios() {
    return loadExamples("scenarios", [](const Path& file) { return parseScenario(readScenarioText(file), file); });
}

} // namespace tutti
