#include "project/stage_manifest.h"

#include "core/stored_formats.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr const char* manifestName = "tutti-stage.json";
/// It also stands for the form of the code, and how that is called.
constexpr int stageFormat = 1;

} // namespace

bool StageManifest::isIn(const Path& folder) {
    std::error_code absent;
    return is_regular_file(folder / manifestName, absent);
}

StageManifest StageManifest::read(const Path& folder) try {
    if (!isIn(folder)) {
        throw Error::badInput(fmt::format("it has no {}, so `tutti stage` did not make it", manifestName), {folder});
    }
    const Path file = folder / manifestName;
    const Json json = parseShallowJson(readFile(file, 1024 * mebibyte), file);
    refuseNewerFormat("staging", json.at("tutti_stage"), stageFormat, {file});
    if (json.at("tutti_stage") != stageFormat) {
        throw Error::badInput("this Tutti does not read its format; stage it again, into a new folder", {file});
    }
    StageManifest manifest{.complete = json.at("complete"),
                           .project = json.at("project").get<std::string>(),
                           .kernel = json.at("kernel"),
                           .target = deviceInfoFromJson(json.at("target")),
                           .features = json.at("features"),
                           .sources = json.at("sources"),
                           .parameters = json.at("parameters")};
    for (const Json& setting : json.at("settings")) {
        manifest.settings.push_back(Setting::parse(setting));
    }
    for (const Json& row : json.at("sample")) {
        Configuration& configuration = manifest.sample.emplace_back();
        for (std::size_t i = 0; i < manifest.parameters.size(); ++i) {
            configuration.push_back(valueFromJson(row.at(i)));
        }
    }
    return manifest;
} catch (const Json::exception& problem) {
    throw Error::badInput(fmt::format("it is damaged: {}", problem.what()), {folder / manifestName});
}

void StageManifest::write(const Path& folder) const {
    Json json{{"tutti_stage", stageFormat},  {"version", TUTTI_VERSION}, {"complete", complete},
              {"project", project.string()}, {"kernel", kernel},         {"settings", Json::array()},
              {"target", toJson(target)},    {"features", features},     {"sources", sources},
              {"parameters", parameters},    {"sample", Json::array()}};
    for (const Setting& setting : settings) {
        json["settings"].push_back(setting.name + "=" + setting.value);
    }
    for (const Configuration& configuration : sample) {
        Json& row = json["sample"].emplace_back(Json::array());
        std::ranges::for_each(configuration, [&](const Value& value) { row.push_back(toJson(value)); });
    }
    saveFile(folder / manifestName, dumpJson(json, sample.size() > 1000 ? -1 : 1) + "\n");
}

} // namespace tutti
