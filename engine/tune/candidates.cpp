#include "tune/candidates.h"

#include "core/hash.h"
#include "kernel/build/staged_code.h"
#include "kernel/measure/measuring_worker.h"
#include "store/reuse_key.h"

namespace tutti {

Candidates::Candidates(const TuningTask& task, const StagedCode* stage, const std::stop_token& stop)
    : task_(task), stage_(stage), arguments_(task, stop),
      setup_{.arguments = arguments_.specs(),
             .referenceOnHost = task.referenceOnHost(),
             .referenceIsDefault = task.referenceIsDefault(),
             .options = {task.samples, task.runLimit, task.flushCache, task.recordError},
             .compileLimit = task.compileLimit,
             .counters = task.counters,
             .features = stage != nullptr ? stage->features : std::vector<std::string>(),
             .compiled = stage == nullptr ? std::optional(task.kernel.language) : std::nullopt},
      files_{.source = task.kernel.file, .sources = task.kernel.files, .data = arguments_.data()} {
    if (task.reference || task.baseline) {
        base_ = task.baseConfiguration(stop);
    }
    if (task.baseline) {
        files_.baselineSource = task.baseline->file;
        files_.baselineSources = task.baseline->files;
    }
    if (task.reference) {
        setup_.reference = sourceOf(task.build(*task.reference, base_));
        arguments_.complete(setup_.reference->spec, base_);
        files_.referenceSources = task.reference->files;
    }
}

Json Candidates::conditions() const {
    Json all = task_.kernel.identity();
    all["arguments"] = storedFormOf(arguments_.specs());
    for (const ArgumentPlan& argument : task_.arguments) {
        if (argument.varies() && argument.contents && argument.contents->element) {
            all["layouts"][argument.spec.name] = task_.space.fingerprintOf(*argument.contents->element);
        }
    }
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
        identity.update({{"options", reference.options}, {"launch", storedLaunchOf(reference)}});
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

Candidates::Candidate Candidates::describeBaseline() const {
    Candidate candidate{.spec = task_.build(task_.baseline.value(), base_), .isBaseline = true};
    candidate.result.configuration = base_;
    return candidate;
}

std::string Candidates::baselineIdentity() const {
    const KernelSpec spec = task_.build(task_.baseline.value(), base_);
    Json identity{task_.baselineName, compilerInputs(spec), spec.describeLaunch(), spec.steps.front().arguments};
    if (spec.torchArrays) {
        identity.push_back("torch");
    }
    return contentHash(dumpJson(identity));
}

VariantSource Candidates::sourceOf(const KernelSpec& spec) const {
    return {spec, stage_ != nullptr ? std::optional(stage_->read(spec)) : std::nullopt};
}

std::string Candidates::nameFor(const Candidate& candidate) const {
    return candidate.isBaseline
               ? task_.baselineName
               : task_.name + ' ' + toText(withNames(task_.space.parameters(), candidate.result.configuration));
}

MeasureRequest Candidates::requestFor(const Candidate& candidate) {
    MeasureRequest request{sourceOf(candidate.spec.value()), nameFor(candidate)};
    request.baseline = candidate.isBaseline;
    request.data = arguments_.complete(request.variant.spec, candidate.result.configuration);
    return request;
}

bool Candidates::stillHolds(const FullResult& stored, const Candidate& candidate, const Path& folder) {
    return stored.passedOver != PassedOver::Unchecked && isRecordOf(stored.variant, candidate.result.variant) &&
           areUnchanged(stored.headers, folder);
}

void Candidates::add(Candidate& candidate, const Measurement& measurement, const DeviceInfo& device) const {
    FullResult& result = candidate.result;
    addMeasurement(result, measurement);
    if (measurement.resources && measurement.mainKernel) {
        noteResources(result, measurement.resources->at(0), *measurement.mainKernel, device);
    } else if (measurement.resources) {
        noteLaunches(result.variant, measurement.launches);
        noteResources(result, *measurement.resources, withLaunches(candidate.spec.value(), measurement.launches),
                      device);
    }
    if (result.status == Status::Timeout && measurement.resources) {
        result.runLimit = task_.runLimit;
    } else if (result.status == Status::Timeout) {
        result.compileLimit = task_.compileLimit;
    }
}

} // namespace tutti
