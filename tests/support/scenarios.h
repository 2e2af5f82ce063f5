// Small scenarios for tests, written with few words.
#pragma once

#include "partition/file/scenario_file.h"
#include "partition/simulation/simulation.h"
#include "support/support.h"

namespace tutti::test {

/// On four CUs of an HD 7970 that hold one workgroup each, with one adaptive sub-device "a". `changes` is a JSON merge
/// patch for that. Kernels are "k0", "k1" and so on, on queues of their own, with one 10 µs workgroup of 64.
inline std::string scenarioText(const std::string& kernels, const std::string& changes = "{}") {
    Json json = Json::parse(R"({"gpu": {"preset": "hd7970", "compute_units": 4, "max_workgroups_per_cu": 1},
                                "sub_devices": [{"name": "a", "adaptive": true}], "kernels": []})");
    json.merge_patch(Json::parse(changes));
    for (const Json& own : Json::parse("[" + kernels + "]")) {
        const std::size_t number = json["kernels"].size();
        Json kernel{{"name", "k" + std::to_string(number)},
                    {"sub_device", "a"},
                    {"queue", number},
                    {"workgroups", 1},
                    {"workgroup_size", 64},
                    {"registers", 16},
                    {"workgroup_us", 10}};
        kernel.merge_patch(own);
        json["kernels"].push_back(kernel);
    }
    return json.dump(1);
}

inline partition::Scenario scenarioOf(const std::string& kernels, const std::string& changes = "{}") {
    return parseScenario(scenarioText(kernels, changes), "s.json");
}

} // namespace tutti::test
