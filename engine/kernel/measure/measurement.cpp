#include "kernel/measure/measurement.h"

#include "core/lists.h"
#include "kernel/passing_failure.h"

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
    append(result.samples, measurement.samples);
    result.timing = Timing::of(result.samples);
    result.rounds.push_back(Timing::of(measurement.samples).median);
    result.disturbed = measurement.disturbed;
    result.firstTime = result.firstTime.value_or(result.timing.median);
}

} // namespace

bool Measurement::isPassingFailure() const {
    return (status == Status::RuntimeError || status == Status::CompileError) && tellsOfPassingFailure(log);
}

void addMeasurement(FullResult& result, const Measurement& measurement) {
    result.status = measurement.status;
    result.log = measurement.log;
    result.headers = measurement.headers;
    if (result.tuningTime.count() == 0) {
        result.tuningTime = measurement.took;
    }
    if (!result.ok()) { // One that fails now and then must not win.
        if (!result.samples.empty()) {
            result.log += "\n\nIt had passed before, and failed when it was measured again.";
        }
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
