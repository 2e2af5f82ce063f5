#include "tune/bench.h"

#include "core/text.h"
#include "device/backends.h"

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

Bench::Bench(const TuningTask& task, Measurer& measurer, CompilePool& pool, const RunControl& control)
    : task_(task), measurer_(measurer), pool_(pool), control_(control),
      arguments_(task.space, task.arguments, control.stopToken()) {
    Measurer::Setup setup{.samples = task.samples,
                          .limit = task.runLimit,
                          .flushCache = task.flushCache,
                          .recordError = task.recordError};
    setup.arguments = [this] {
        std::vector<ArgumentSpec> arguments = arguments_.specs();
        if (task_.referenceOnHost()) {
            consultHost(arguments);
        }
        return arguments;
    };
    if (task.reference) {
        base_ = task.baseConfiguration(control.stopToken());
        reference_ = task.build(*task.reference, base_);
        setup.referenceFile = measurer.folder() / reference_->file;
    }
    if (task.reference && !task.referenceOnHost()) {
        setup.reference = [this] { return awaitReference(); };
    }
    measurer.configure(std::move(setup));
}

Json Bench::conditions() const {
    Json all = task_.kernel.identity();
    all["arguments"] = arguments_.identity();
    all["timing"] = {{"samples", task_.samples},
                     {"untimed_launches", 1},
                     {"warm_up_ns", Measurer::warmUp},
                     {"flush_cache", task_.flushCache}};
    if (const ProgramRun& program = task_.kernel.program; !program.metric.empty()) {
        all["timing"].update({{"metric", program.metric}, {"seconds", program.seconds}, {"rate", program.isRate}});
    }
    if (reference_) {
        Json identity = task_.reference->identity();
        identity.update({{"options", reference_->options}, {"launch", toJson(reference_->launch)}});
        // Another function in the same file gets the macros only so that the file compiles.
        if (reference_->file == task_.kernel.file && task_.reference->function.text() == task_.kernel.function.text()) {
            identity["configuration"] = toJson(withNames(task_.space.parameters(), base_));
        }
        all["reference"] = identity;
    } else if (task_.verifies()) {
        all["reference"] = "data";
    }
    return all;
}

Bench::Candidate Bench::describe(const Configuration& configuration) const {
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

void Bench::startReference() {
    if (reference_ && !compiledReference_.valid()) {
        compiledReference_ = pool_.submit({task_.referenceOnHost() ? hostDevice() : measurer_.device(), *reference_,
                                           task_.reference->files, task_.compileLimit, "reference"});
    }
}

void Bench::startCompiling(Candidate& candidate) {
    if (candidate.spec) {
        startReference();
        candidate.compiled = pool_.submit({measurer_.device(), *candidate.spec, task_.kernel.files, task_.compileLimit,
                                           nameOf(candidate), lastMeasurement_});
    }
}

Variant Bench::awaitReference() {
    startReference();
    const Compiled& compiled = await(compiledReference_, control_.stopToken());
    if (!compiled.binary) {
        throw Error::badInput("the reference does not compile:\n" + compiled.log,
                              {measurer_.folder() / reference_->file});
    }
    return {*compiled.binary, reference_->launch};
}

void Bench::consultHost(std::vector<ArgumentSpec>& arguments) {
    const std::vector<std::size_t>& taken = task_.reference->takes;
    if (hostAnswers_.empty()) {
        std::map<std::size_t, MemoryFile> answers;
        std::map<std::size_t, std::string> paths;
        std::vector<ArgumentSpec> own;
        for (const std::size_t place : taken) {
            if (arguments[place].isVerified()) {
                paths[own.size()] = answers[place].path();
            }
            own.push_back(arguments[place]);
        }
        Measurer host("openmp:0", measurer_.folder(), measurer_.arbiter(), control_.stopToken());
        host.configure({.arguments = [&] { return own; },
                        .reference = [this] { return awaitReference(); },
                        .referenceFile = measurer_.folder() / reference_->file,
                        .limit = task_.runLimit});
        host.saveExpected(paths);
        hostAnswers_ = std::move(answers);
    }
    for (const auto& [place, answer] : hostAnswers_) {
        arguments[place].expected = {.file = answer.path()};
    }
}

std::string Bench::nameOf(const Candidate& candidate) const {
    return task_.name + ' ' + toText(withNames(task_.space.parameters(), candidate.result.configuration));
}

Measurement Bench::run(Candidate& candidate, profiling::Action& action) {
    const std::string name = nameOf(candidate);
    measurer_.prepare();
    action.enter(profiling::PendingInputs, dumpJson({{"variant", name}}));
    const Compiled& compiled = await(candidate.compiled, control_.stopToken());
    const bool first = candidate.result.tuningTime.count() == 0;
    candidate.result.tuningTime = first ? compiled.took : candidate.result.tuningTime;
    if (!compiled.binary) {
        return {compiled.timedOut ? Status::Timeout : Status::CompileError, compiled.log};
    }
    noteResources(candidate.result, compiled.resources, *candidate.spec, measurer_.device());
    action.enter(profiling::Schedulable, {}, std::span(&compiled.action, 1));
    waitOutPause(control_, action);
    action.enter(profiling::Executing);
    lastMeasurement_ = action.id();
    const Stopwatch measuring;
    Measurement measurement = measurer_.measure({*compiled.binary, candidate.spec->launch, name});
    candidate.result.tuningTime += first ? measuring.elapsed() : Nanoseconds();
    if (compiled.binary->sourceOptions || compiled.binary->isProgram) { // The files may just have been read again.
        task_.kernel.files->checkUnchanged();
    }
    if (!compiled.log.empty()) {
        measurement.log = trimmed(measurement.log + "\n\nThe compiler said:\n" + compiled.log);
    }
    return measurement;
}

void Bench::measure(Candidate& candidate) {
    if (!candidate.spec) {
        return;
    }
    profiling::Action action = measurer_.events().action(profiling::Operation::HostWork, "measure", ++measurements_);
    const Measurement measurement = run(candidate, action);
    action.enter(measurement.status == Status::Ok        ? profiling::Completed
                 : measurement.status == Status::Timeout ? profiling::Killed
                                                         : profiling::Failed,
                 dumpJson({{"status", tutti::nameOf(measurement.status)}}));
    FullResult& result = candidate.result;
    result.status = measurement.status;
    result.log = measurement.log;
    if (result.ok()) {
        addSamples(result, measurement);
    } else if (!result.samples.empty()) { // One that fails now and then must not win.
        result.log += "\n\nIt had passed before, and failed when it was measured again.";
    }
    if (result.status == Status::Timeout) {
        const bool compiling = candidate.compiled.get().timedOut;
        (compiling ? result.compileLimit : result.runLimit) = compiling ? task_.compileLimit : task_.runLimit;
    }
}

} // namespace tutti
