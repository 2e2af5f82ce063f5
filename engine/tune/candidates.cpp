#include "tune/candidates.h"

#include "kernel/build/staged_code.h"
#include "kernel/measure/measuring_worker.h"
#include "store/reuse_key.h"

namespace tutti {

Candidates::Candidates(const TuningTask& task, const StagedCode* stage, const std::stop_token& stop)
    : task_(task), stage_(stage), arguments_(task.space, task.arguments, stop),
      setup_{.arguments = arguments_.specs(),
             .referenceIsDefault = task.referenceIsDefault(),
             .samples = task.samples,
             .flushCache = task.flushCache,
             .recordError = task.recordError,
             .runLimit = task.runLimit,
             .compileLimit = task.compileLimit,
             .counters = task.counters,
             .features = stage != nullptr ? stage->features : std::vector<std::string>(),
             .file = task.kernel.file,
             .files = task.kernel.files} {
    if (task.reference) {
        base_ = task.baseConfiguration(stop);
        setup_.reference = pieceOf(task.build(*task.reference, base_));
        setup_.referenceFiles = task.reference->files;
        setup_.hostTakes = task.referenceOnHost() ? std::optional(task.reference->takes) : std::nullopt;
    }
}

Json Candidates::conditions() const {
    Json all = task_.kernel.identity();
    all["arguments"] = storedFormOf(arguments_.specs());
    all["timing"] = {{"samples", task_.samples},
                     {"untimed_launches", 1},
                     {"warm_up_ns", MeasuringWorker::warmUp},
                     {"flush_cache", task_.flushCache}};
    if (const ProgramRun& program = task_.kernel.program; !program.metric.empty()) {
        all["timing"].update({{"metric", program.metric}, {"seconds", program.seconds}, {"rate", program.isRate}});
    }
    if (setup_.reference) {
        const KernelSpec& reference = setup_.reference->spec;
        Json identity = task_.reference->identity();
        identity.update({{"options", reference.options}, {"launch", storedFormOf(reference.launch)}});
        // Another function in the same file gets the macros only so that the file compiles.
        if (task_.referenceIsDefault()) {
            identity["configuration"] = toJson(withNames(task_.space.parameters(), base_));
        }
        all["reference"] = identity;
    } else if (task_.verifies()) {
        all["reference"] = "data";
    }
    Json& checks = all["checks"] = {{"against", task_.verifies() ? nameOf(task_.verifiesAgainst()) : ""}};
    for (const ArgumentSpec& argument : arguments_.specs()) {
        for (const auto& [key, holds] : {std::pair("scaled", argument.isVerified() && argument.tolerance.scaled),
                                         {"sparse", argument.sparse},
                                         {"constant", argument.constant}}) {
            if (holds) {
                checks[key].push_back(argument.name);
            }
        }
    }
    return all;
}

Candidates::Candidate Candidates::describe(const Configuration& configuration) const {
    Candidate candidate;
    candidate.result.configuration = configuration;
    try {
        candidate.spec = task_.variant(configuration);
        candidate.result.variant = recordOf(*candidate.spec);
    } catch (const Error& error) {
        candidate.result.status = Status::RuntimeError;
        candidate.result.log = std::string("It has no valid launch: ") + error.what();
    }
    return candidate;
}

VariantSource Candidates::pieceOf(const KernelSpec& spec) const {
    return {spec, stage_ != nullptr ? std::optional(stage_->read(spec)) : std::nullopt};
}

MeasureRequest Candidates::requestFor(const Candidate& candidate) const {
    return {pieceOf(candidate.spec.value()), 0,
            task_.name + ' ' + toText(withNames(task_.space.parameters(), candidate.result.configuration))};
}

bool Candidates::stillHolds(const FullResult& stored, const Candidate& candidate, const Path& folder) {
    return stored.passedOver != PassedOver::Unchecked && stored.variant == candidate.result.variant &&
           areUnchanged(stored.headers, folder);
}

void Candidates::add(Candidate& candidate, const Measurement& measurement, const DeviceInfo& device) const {
    FullResult& result = candidate.result;
    addMeasurement(result, measurement);
    if (measurement.resources) {
        noteResources(result, *measurement.resources, candidate.spec.value(), device);
    }
    if (result.status == Status::Timeout) {
        const bool ran = measurement.resources.has_value();
        (ran ? result.runLimit : result.compileLimit) = ran ? task_.runLimit : task_.compileLimit;
    }
}

} // namespace tutti
