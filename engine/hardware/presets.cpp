#include "hardware/presets.h"

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"

#include <cctype>

namespace tutti {
namespace {

constexpr std::string_view presetsText =
#include "presets.text"
    ;

std::string simplified(const std::string& name) {
    std::string letters;
    for (const unsigned char letter : name) {
        if (std::isalnum(letter) != 0) {
            letters.push_back(static_cast<char>(std::tolower(letter)));
        }
    }
    return letters;
}

std::vector<GpuPreset> readPresets() {
    std::vector<GpuPreset> presets;
    for (const Json& entry : Json::parse(presetsText)) {
        GpuPreset preset{entry.at("id"), entry.at("name"), entry.at("backend"), entry.at("architecture"),
                         entry.at("memory_gib").get<std::uint64_t>() << 30};
        for (const NamedLimit& limit : namedLimits()) {
            preset.limits.*limit.member = entry.at("limits").value(limit.name, preset.limits.*limit.member);
        }
        presets.push_back(preset);
    }
    return presets;
}

} // namespace

const std::vector<GpuPreset>& gpuPresets() {
    static const std::vector<GpuPreset> presets = readPresets();
    return presets;
}

const GpuPreset& findPreset(const std::string& name) {
    std::vector<std::string> ids;
    for (const GpuPreset& preset : gpuPresets()) {
        if (simplified(name) == preset.id || simplified(name) == simplified(preset.name)) {
            return preset;
        }
        ids.push_back(preset.id);
    }
    throw Error::badInput("unknown GPU preset '" + name + "'; choose from " + join(ids, ", "));
}

} // namespace tutti
