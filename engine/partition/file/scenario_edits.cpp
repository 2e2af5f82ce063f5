#include "partition/file/scenario_edits.h"

#include "core/lists.h"
#include "core/text.h"
#include "partition/file/scenario_file.h"

#include <fmt/format.h>
#include <sstream>

namespace tutti {
namespace {

using partition::Scenario;

Json typedValue(const std::string& key, const std::string& typed) {
    if (key == "after") {
        Json names = Json::array();
        std::istringstream list(typed);
        for (std::string name; std::getline(list, name, ',');) {
            names.push_back(trimmed(name));
        }
        return names;
    }
    const bool isText = key == "sub_device" || key == "from" || key == "to" || key == "type";
    const Json number =
        isText || typed.size() > 100 ? Json() : Json::parse((typed[0] == '.' ? "0" : "") + typed, nullptr, false);
    return number.is_number() ? number : Json(typed);
}

template <typename Entry>
std::string unusedName(const std::vector<Entry>& entries, const char* noun) {
    for (std::size_t number = entries.size() + 1;; ++number) {
        if (std::string name = fmt::format("{} {}", noun, number); !contains(entries, name, &Entry::name)) {
            return name;
        }
    }
}

template <typename Entry>
void renameEntry(std::vector<Entry>& entries, std::size_t row, const std::string& name) {
    if (name.empty() || (entries.at(row).name != name && contains(entries, name, &Entry::name))) {
        throw Error::badInput(name.empty() ? "it needs a name" : "the name '" + name + "' is taken");
    }
    entries[row].name = name;
}

void removeKernel(Scenario& scenario, std::size_t row) {
    if (scenario.kernels.size() <= 1) {
        throw Error::badInput("a scenario needs a kernel");
    }
    const auto renumber = [row](std::size_t& kernel) { kernel -= kernel > row ? 1 : 0; };
    scenario.kernels.erase(scenario.kernels.begin() + static_cast<std::ptrdiff_t>(row));
    std::erase_if(scenario.pipes, [row](const partition::Pipe& pipe) { return pipe.from == row || pipe.to == row; });
    for (partition::Kernel& kernel : scenario.kernels) {
        std::erase(kernel.after, row);
        std::ranges::for_each(kernel.after, renumber);
    }
    for (partition::Pipe& pipe : scenario.pipes) {
        renumber(pipe.from);
        renumber(pipe.to);
    }
}

} // namespace

Scenario ScenarioList::withValue(const Scenario& scenario, std::size_t row, const std::string& name,
                                 const std::string& typed) const {
    const std::string text = trimmed(typed);
    Scenario changed = scenario;
    if (name == "name") {
        if (key == "kernels") {
            renameEntry(changed.kernels, row, text);
        } else if (key == "pipes") {
            renameEntry(changed.pipes, row, text);
        } else {
            renameEntry(changed.subDevices, row, text);
        }
    }
    Json json = toJson(changed);
    Json& entry = json.at(key).at(row);
    if (key == "sub_devices" && name == "compute_units") {
        const bool adaptive = text.empty() || lowerCase(text) == "adaptive";
        entry = {{"name", entry["name"]},
                 {adaptive ? "adaptive" : name, adaptive ? Json(true) : typedValue(name, text)}};
    } else if (text.empty()) {
        entry.erase(name);
    } else if (name != "name") {
        entry[name] = typedValue(name, text);
    }
    if (entry.contains("period_us") && !entry.contains("repeats")) {
        entry["repeats"] = 1;
    }
    try {
        return parseScenario(dumpJson(json), scenario.file);
    } catch (const Error& error) {
        throw Error::badInput(error.cause()); // Its place is in no file.
    }
}

Scenario ScenarioList::withNewRow(Scenario scenario, std::optional<std::size_t> row) const {
    if (key == "sub_devices") {
        scenario.subDevices.push_back({unusedName(scenario.subDevices, "sub-device")});
    } else if (key == "kernels") {
        partition::Kernel kernel = scenario.kernels.at(row.value_or(scenario.kernels.size() - 1));
        kernel.name = unusedName(scenario.kernels, "kernel");
        kernel.queue = std::ranges::max(scenario.kernels, {}, &partition::Kernel::queue).queue + 1;
        scenario.kernels.push_back(std::move(kernel));
    } else if (scenario.kernels.size() < 2) {
        throw Error::badInput("a pipe needs two kernels");
    } else {
        const partition::Pipe pipe =
            row ? scenario.pipes.at(*row) : partition::Pipe{"", 0, 1, "int32", 4, 1024, 16'384, 2'000'000'000};
        const std::string name = unusedName(scenario.pipes, "pipe");
        scenario.pipes.emplace_back(pipe).name = name;
    }
    return scenario;
}

Scenario ScenarioList::withoutRow(Scenario scenario, std::size_t row) const {
    if (key == "pipes") {
        scenario.pipes.erase(scenario.pipes.begin() + static_cast<std::ptrdiff_t>(row));
    } else if (key == "kernels") {
        removeKernel(scenario, row);
    } else {
        for (partition::Kernel& kernel : scenario.kernels) {
            if (kernel.subDevice == row) {
                throw Error::badInput(fmt::format("'{}' is on this sub-device; move it first", kernel.name));
            }
            kernel.subDevice -= kernel.subDevice > row ? 1 : 0;
        }
        scenario.subDevices.erase(scenario.subDevices.begin() + static_cast<std::ptrdiff_t>(row));
    }
    return scenario;
}

void moveBoundary(Scenario& scenario, std::size_t subDevice, std::int64_t end) {
    std::vector<partition::SubDevice>& all = scenario.subDevices;
    const std::int64_t step = scenario.gpu.step;
    std::int64_t first = 0;
    for (std::size_t earlier = 0; earlier < subDevice; ++earlier) {
        first += all[earlier].units;
    }
    const auto next = std::find_if(all.begin() + static_cast<std::ptrdiff_t>(subDevice) + 1, all.end(),
                                   [](const partition::SubDevice& one) { return one.units > 0; });
    const bool pooled = contains(all, 0, &partition::SubDevice::units);
    std::int64_t& own = all[subDevice].units;
    const std::int64_t room = next != all.end() ? own + next->units : scenario.gpu.units - first;
    const std::int64_t most = (room - (next != all.end() || pooled ? step : 0)) / step;
    if (most >= 1) {
        own = step * std::clamp<std::int64_t>((end - first + step / 2) / step, 1, most);
    }
    if (next != all.end()) {
        next->units = room - own;
    }
}

std::string_view newScenarioText() {
    return R"({
  "tutti_scenario": 1,
  "gpu": {"preset": "h100"},
  "sub_devices": [{"name": "quick", "compute_units": 16}, {"name": "rest", "adaptive": true}],
  "kernels": [
    {"name": "long", "sub_device": "rest", "workgroups": 8192, "workgroup_size": 256, "registers": 32, "workgroup_us": 40, "cu_share": 0.25},
    {"name": "short", "sub_device": "quick", "arrival_us": 50, "workgroups": 64, "workgroup_size": 256, "registers": 32, "workgroup_us": 20,
     "cu_share": 0.25, "repeats": 6, "period_us": 100, "deadline_us": 40}
  ]
}
)";
}

} // namespace tutti
