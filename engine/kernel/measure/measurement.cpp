#include "kernel/measure/measurement.h"

#include "kernel/passing_failure.h"
#include "worker/message.h"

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
    result.rounds.push_back(Timing::of(measurement.samples).median);
    result.disturbed = measurement.disturbed;
    result.firstTime = result.firstTime.value_or(result.timing.median);
}

} // namespace

bool Measurement::isPassingFailure() const {
    return (status == Status::RuntimeError || status == Status::CompileError) && tellsOfPassingFailure(log);
}

Json toJson(const Measurement& measurement) {
    Json json{{"status", nameOf(measurement.status)}, {"text", measurement.log},
              {"samples", measurement.samples},       {"metrics", measurement.metrics},
              {"missing", measurement.missing},       {"took", measurement.took},
              {"disturbed", measurement.disturbed},   {"headers", measurement.headers}};
    if (measurement.otherCacheTime) {
        json["other_cache_time"] = *measurement.otherCacheTime;
    }
    if (measurement.check) {
        json["check"] = toJson(*measurement.check);
    }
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
                            .metrics = json.at("metrics"),
                            .missing = json.at("missing"),
                            .took = json.at("took"),
                            .disturbed = json.at("disturbed"),
                            .headers = json.at("headers")};
    if (json.contains("other_cache_time")) {
        measurement.otherCacheTime = json["other_cache_time"].get<Nanoseconds>();
    }
    if (json.contains("check")) {
        measurement.check = checkReportFromJson(json["check"]);
    }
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
    const bool hasSamples = !result.samples.empty();
    result.status = measurement.status;
    result.log = measurement.log;
    result.headers = measurement.headers;
    result.tuningTime = result.tuningTime.count() == 0 ? measurement.took : result.tuningTime;
    if (!result.ok()) { // One that fails now and then must not win.
        result.log += hasSamples ? "\n\nIt had passed before, and failed when it was measured again." : "";
        return;
    }
    result.metrics.insert(measurement.metrics.begin(), measurement.metrics.end()); // The first stay, as for firstTime.
    if (measurement.otherCacheTime) {
        result.otherCacheTime = measurement.otherCacheTime;
    }
    addSamples(result, measurement);
}

void dropSamples(FullResult& result) {
    result.samples.clear();
    result.rounds.clear();
    result.clocks = {};
    result.finalist = false;
}

} // namespace tutti
