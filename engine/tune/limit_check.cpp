#include "tune/limit_check.h"

#include "store/summary.h"
#include "tune/explain/work.h"

#include <fmt/format.h>

namespace tutti {

std::optional<Ceilings> LimitCheck::ceilings(Remeasure remeasure) {
    const DeviceInfo& device = context_.queue.device();
    if (environmentVariable(ceilingsVariable) == "off" || context_.task.kernel.language == Language::Program) {
        return std::nullopt;
    }
    try {
        return context_.queue.ceilings(remeasure);
    } catch (const Error& error) {
        if (!device.compiler.empty()) { // Staged code is meant to run where nothing can be compiled.
            context_.warn(
                {{},
                 fmt::format("the ceilings of {} could not be measured, so there is no share of the limit: {}",
                             device.id, headlineOf(error.what()))});
        }
        return std::nullopt;
    }
}

void LimitCheck::begin(std::span<const StoredSource> sources) {
    Experiment& experiment = context_.experiment;
    std::optional<Ceilings> known = ceilings(Remeasure::IfMissing);
    if (!known && experiment.roofline) {
        known = experiment.roofline->ceilings;
    }
    if (known) {
        context_.writer.noteRoofline(experiment, rooflineOf(context_.task, sources, *known, experiment.roofline));
    }
}

void LimitCheck::remeasureIfBeaten(const Result& leader) {
    if (const auto limit = ShareOfLimit::of(context_.experiment, leader); !limit || !limit->suspect) {
        return;
    }
    if (const std::optional<Ceilings> again = ceilings(Remeasure::Always)) {
        Roofline roofline = context_.experiment.roofline.value();
        roofline.ceilings = *again;
        context_.writer.noteRoofline(context_.experiment, roofline);
    }
}

void LimitCheck::countWork(Candidates& candidates, const Result& winner) {
    Experiment& experiment = context_.experiment;
    const std::vector<std::string> counters = workCounters(experiment.device);
    if (!experiment.roofline || experiment.flops > 0 || experiment.bytes > 0 || counters.empty()) {
        return;
    }
    MeasureRequest request = candidates.requestFor(candidates.describe(winner.configuration));
    request.final = request.probe = true;
    request.moreCounters = counters;
    context_.queue.submit(std::move(request));
    Roofline roofline = *experiment.roofline;
    addCountedWork(roofline, withNames(experiment.parameters, winner.configuration),
                   Counts::in(context_.queue.next().measurement.metrics));
    context_.writer.noteRoofline(experiment, roofline);
}

} // namespace tutti
