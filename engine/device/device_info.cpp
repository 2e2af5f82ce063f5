#include "device/device_info.h"

#include "hardware/presets.h"

namespace tutti {

const char* nameOf(DeviceType type) {
    return type == DeviceType::Cpu ? "cpu" : type == DeviceType::Gpu ? "gpu" : "accelerator";
}

DeviceInfo presetDevice(const std::string& preset) {
    const GpuPreset& gpu = findPreset(preset);
    return {.id = gpu.id,
            .backend = gpu.backend,
            .type = DeviceType::Gpu,
            .name = gpu.name,
            .architecture = gpu.architecture,
            .memoryBytes = gpu.memoryBytes,
            .limits = gpu.limits};
}

Json toJson(const DeviceInfo& device) {
    Json json{{"id", device.id},
              {"backend", device.backend},
              {"type", nameOf(device.type)},
              {"name", device.name},
              {"compute_units", device.limits.computeUnits},
              {"memory_bytes", device.memoryBytes},
              {"architecture", device.architecture},
              {"driver", device.driver},
              {"compiler", device.compiler},
              {"hardware", device.hardware}};
    for (const NamedLimit& limit : namedLimits()) {
        json["limits"][limit.name] = device.limits.*limit.member;
    }
    if (!device.division.empty()) {
        json["division"] = device.division;
    }
    return json;
}

DeviceInfo deviceInfoFromJson(const Json& json) {
    DeviceInfo device{.id = json.at("id"),
                      .backend = json.at("backend"),
                      .name = json.at("name"),
                      .architecture = json.at("architecture"),
                      .driver = json.at("driver"),
                      .compiler = json.at("compiler"),
                      .hardware = json.at("hardware"),
                      .memoryBytes = json.at("memory_bytes"),
                      .division = json.value("division", std::vector<std::int64_t>())};
    for (const DeviceType type : {DeviceType::Gpu, DeviceType::Accelerator}) {
        if (json.at("type") == nameOf(type)) {
            device.type = type;
        }
    }
    for (const NamedLimit& limit : namedLimits()) {
        device.limits.*limit.member = json.at("limits").value(limit.name, DeviceLimits::none);
    }
    return device;
}

NamedValues constantsOf(const DeviceInfo& device) {
    NamedValues constants{{"backend", device.backend}, {"device_type", nameOf(device.type)}};
    for (const NamedLimit& limit : namedLimits()) {
        constants.push_back({limit.name, device.limits.*limit.member});
    }
    return constants;
}

} // namespace tutti
