// From a scenario's plain values to its JSON.
#include "device/element_type.h"
#include "project/json_document.h"
#include "project/scenario/scenario_file.h"

#include <set>

namespace tutti {
namespace {

Json shortNumber(double value) {
    return value == std::trunc(value) && std::abs(value) < 1e15 ? Json(std::llround(value)) : Json(value);
}

Json inMicroseconds(const std::optional<partition::Time>& time) {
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
                         {"launch_us", inMicroseconds(kernel.launch)},
                         {"after", unless(after, Json::array())},
                         {"repeats", kernel.repeats > 1 || kernel.period > 0 ? Json(kernel.repeats) : Json()},
                         {"period_us", unless(inMicroseconds(kernel.period), 0)},
                         {"deadline_us", inMicroseconds(kernel.deadline)},
                         {"priority", kernel.priority ? Json(*kernel.priority) : Json()},
                         {"steps", unless(kernel.steps, 1)},
                         {"run", run}});
}

using Changes = std::vector<JsonDocument::Change>;

/// What turns one scenario's JSON into another's, in a file that may leave out what is implied.
class Differences {
public:
    Differences(const Json& file, const Json& before, const Json& after) : file_(file) {
        compare(before, after, Json::json_pointer());
    }

    /// Lists change their lengths last, when their items' numbers no longer matter.
    Changes members;
    Changes items;

private:
    void compare(const Json& before, const Json& after, const Json::json_pointer& place) {
        Json both = after;
        both.update(before);
        for (const auto& member : both.items()) {
            const Json was = before.value(member.key(), Json());
            const Json is = after.value(member.key(), Json());
            // Each item that comes or goes costs a reading of the text.
            if (place.empty() && is.is_array() && file_.contains(member.key()) &&
                std::abs(std::ssize(was) - std::ssize(is)) <= 32) {
                compareLists(was, is, place / member.key());
            } else if (was != is) {
                members.push_back({place, member.key(), is});
            }
        }
    }

    void compareLists(const Json& before, const Json& after, const Json::json_pointer& place) {
        std::size_t kept = 0;
        for (std::size_t item = 0; item < before.size(); ++item) {
            if (kept == after.size() ||
                (before.size() - item > after.size() - kept && before[item]["name"] != after[kept]["name"])) {
                items.push_back({place, std::to_string(kept), Json()});
            } else {
                compare(before[item], after[kept++], place / item);
            }
        }
        for (; kept < after.size(); ++kept) {
            items.push_back({place, std::to_string(kept), after[kept]});
        }
    }

    const Json& file_;
};

/// One reading of the text serves one change in each list or object.
std::string applied(std::string text, const Path& file, Changes changes) {
    while (!changes.empty()) {
        std::set<std::string> places;
        Changes now;
        Changes later;
        for (JsonDocument::Change& change : changes) {
            (places.insert(change.place.to_string()).second ? now : later).push_back(std::move(change));
        }
        text = JsonDocument(text, file).withChanges(text, now);
        changes = std::move(later);
    }
    return text;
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
    const Differences differences(file, known, toJson(after));
    return applied(applied(std::move(text), before.file, differences.members), before.file, differences.items);
}

} // namespace tutti
