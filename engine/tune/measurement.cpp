#include "tune/measurement.h"

#include "tune/message.h"

#include <algorithm>

namespace tutti {
namespace {

void addSamples(FullResult& result, const Measurement& measurement) {
    for (const std::size_t sample : measurement.clocks.throttledSamples) {
        result.clocks.throttledSamples.push_back(result.samples.size() + sample);
    }
    for (const auto clock : {&ClockRecord::coreMegahertz, &ClockRecord::memoryMegahertz}) {
        if (const auto& now = measurement.clocks.*clock) {
            result.clocks.*clock = std::min(*now, (result.clocks.*clock).value_or(*now));
        }
    }
    result.samples.insert(result.samples.end(), measurement.samples.begin(), measurement.samples.end());
    result.timing = Timing::of(result.samples);
    result.metrics.insert(measurement.metrics.begin(), measurement.metrics.end()); // The first stay, as for the time.
    result.firstTime = result.firstTime.value_or(result.timing.median);
}

} // namespace

Json toJson(const Measurement& measurement) {
    Json json{{"status", nameOf(measurement.status)}, {"text", measurement.log},
              {"samples", measurement.samples},       {"metrics", measurement.metrics},
              {"missing", measurement.missing},       {"took", measurement.took}};
    if (const ClockRecord& clocks = measurement.clocks; clocks.coreMegahertz) {
        json["clocks"] = {*clocks.coreMegahertz, clocks.memoryMegahertz.value_or(0), clocks.throttledSamples};
    }
    if (measurement.resources) {
        json["resources"] = toJson(CompileResult{.resources = *measurement.resources});
    }
    return json;
}

Measurement measurementFromJson(const Json& json) {
    Measurement measurement{.status = statusFromName(json.at("status").get<std::string>()),
                            .log = json.at("text"),
                            .samples = json.at("samples"),
                            .metrics = json.value("metrics", Metrics()),
                            .missing = json.value("missing", MissingCounters()),
                            .took = json.value("took", Nanoseconds())};
    if (json.contains("clocks")) {
        const Json& clocks = json["clocks"];
        measurement.clocks = {clocks.at(0).get<std::int64_t>(), clocks.at(1).get<std::int64_t>(), clocks.at(2)};
    }
    if (json.contains("resources")) {
        measurement.resources = compileResultFromJson(json["resources"]).resources;
    }
    return measurement;
}

void addMeasurement(FullResult& result, const Measurement& measurement) {
    result.status = measurement.status;
    result.log = measurement.log;
    result.tuningTime = result.tuningTime.count() == 0 ? measurement.took : result.tuningTime;
    if (result.ok()) {
        addSamples(result, measurement);
    } else if (!result.samples.empty()) { // One that fails now and then must not win.
        result.log += "\n\nIt had passed before, and failed when it was measured again.";
    }
}

} // namespace tutti
