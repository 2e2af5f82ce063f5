#include "kernel/measure/local_measure_queue.h"

#include "core/text.h"
#include "device/openmp/processor.h"
#include "kernel/build/full_disk.h"

#include <fmt/format.h>

namespace tutti {

LocalMeasureQueue::LocalMeasureQueue(MeasureSetup assignment, MeasuringWorker& measurer, Builder& pool,
                                     const RunControl& control)
    : setup_(std::move(assignment)), worker_(measurer), pool_(pool), control_(control) {
    if (const std::vector<std::string> lacking = featuresLacking(setup_.features); !lacking.empty()) {
        throw Error::badInput(fmt::format("the staged code needs a processor with {}, and that of {} is not one; "
                                          "stage for this one, or for an older one",
                                          join(lacking, ", "), hostName()));
    }
    MeasuringWorker::Setup setup{.samples = setup_.samples,
                                 .limit = setup_.runLimit,
                                 .flushCache = setup_.flushCache,
                                 .recordError = setup_.recordError};
    setup.arguments = [this] {
        std::vector<ArgumentSpec> arguments = setup_.arguments;
        if (setup_.hostTakes) {
            consultHost(arguments);
        }
        return arguments;
    };
    if (setup_.reference && !setup_.hostTakes) {
        setup.reference = [this] { return awaitReference(); };
        setup.referenceFile = referenceFile();
        setup.optionalReference =
            setup_.referenceIsDefault && std::ranges::all_of(setup_.arguments, [](const ArgumentSpec& one) {
                return !one.isVerified() || one.expected;
            });
    }
    measurer.configure(std::move(setup));
    if (!setup_.counters.empty()) {
        openCounters();
    }
}

void LocalMeasureQueue::openCounters() {
    counting_.emplace(worker_.device().id, worker_.folder(), worker_.arbiter(), control_.stopToken(),
                      CompilerIs::Optional);
    counting_->configure(
        {.arguments = [this] { return setup_.arguments; }, .limit = setup_.runLimit, .flushCache = setup_.flushCache});
    missing_ = counting_->count(setup_.counters, nullptr).missing;
    std::erase_if(setup_.counters, [this](const std::string& counter) { return missing_.contains(counter); });
    if (setup_.counters.empty()) {
        counting_.reset();
    }
}

std::shared_future<Compiled> LocalMeasureQueue::compile(const VariantSource& piece, Builder::Job job) {
    if (piece.staged) {
        std::promise<Compiled> done;
        done.set_value(*piece.staged);
        return done.get_future();
    }
    job.spec = piece.spec;
    job.limit = setup_.compileLimit;
    return pool_.submit(std::move(job));
}

void LocalMeasureQueue::startReference() {
    if (const auto& reference = setup_.reference; reference && !compiledReference_.valid()) {
        const DeviceInfo device = setup_.hostTakes && !reference->staged ? hostDevice() : worker_.device();
        compiledReference_ = compile(
            *reference, {.device = device, .sources = setup_.referenceFiles, .name = "reference", .kept = true});
    }
}

LocalMeasureQueue::Job LocalMeasureQueue::start(MeasureRequest order) {
    startReference();
    std::shared_future<Compiled> once;
    std::shared_future<Compiled>& compiled = order.final ? finalists_[order.name] : once;
    if (!compiled.valid()) {
        compiled = compile(order, {.device = worker_.device(),
                                   .sources = setup_.files,
                                   .name = order.name,
                                   .after = lastMeasurement_,
                                   .urgent = order.probe});
    }
    return {std::move(order), compiled};
}

Variant LocalMeasureQueue::awaitReference() {
    const Compiled& compiled = await(compiledReference_, control_.stopToken());
    if (!compiled.binary) {
        throw Error::badInput("the reference does not compile:\n" + compiled.log, {referenceFile()});
    }
    return {*compiled.binary, setup_.reference->spec.launch};
}

void LocalMeasureQueue::consultHost(std::vector<ArgumentSpec>& arguments) {
    const std::vector<std::size_t>& taken = *setup_.hostTakes;
    if (hostAnswers_.empty()) {
        std::vector<ArgumentSpec> own;
        std::ranges::transform(taken, std::back_inserter(own), [&](std::size_t place) { return arguments[place]; });
        MeasuringWorker host("openmp:0", worker_.folder(), worker_.arbiter(), control_.stopToken(),
                             CompilerIs::Optional);
        host.configure({.arguments = [&] { return own; },
                        .reference = [this] { return awaitReference(); },
                        .referenceFile = referenceFile(),
                        .limit = setup_.runLimit});
        const auto answersFor = [&](Inputs inputs) {
            std::map<std::size_t, MemoryFile> answers;
            std::map<std::size_t, std::string> paths;
            for (std::size_t i = 0; i < own.size(); ++i) {
                if (own[i].isVerified()) {
                    paths[i] = answers[taken[i]].path();
                }
            }
            host.saveExpected(inputs, paths);
            return answers;
        };
        hostAnswers_ = answersFor(Inputs::First);
        if (host.report().secondInputs) {
            secondHostAnswers_ = answersFor(Inputs::Second);
            hostLongSums_ = host.report().longSums;
        }
    }
    for (const auto& [place, answer] : hostAnswers_) {
        arguments[place].expected = {.file = answer.path()};
    }
    for (const auto& [place, answer] : secondHostAnswers_) {
        arguments[place].secondExpected = {.file = answer.path()};
    }
    for (const auto& [name, sum] : hostLongSums_.items()) {
        std::ranges::find(arguments, name, &ArgumentSpec::name)->longSum = longSumFromJson(sum);
    }
}

FileHashes LocalMeasureQueue::referenceHeaders() const {
    return compiledReference_.valid() ? await(compiledReference_, control_.stopToken()).headers : FileHashes();
}

void LocalMeasureQueue::saveExpected(const std::map<std::size_t, std::string>& paths) {
    startReference();
    worker_.saveExpected(Inputs::First, paths);
}

Measurement LocalMeasureQueue::run(const Job& job, profiling::Action& action) {
    const MeasureRequest& order = job.order;
    worker_.prepare();
    action.enter(profiling::PendingInputs, dumpJson({{"variant", order.name}}));
    const Compiled& compiled = await(job.compiled, control_.stopToken());
    if (!compiled.binary) {
        return {.status = compiled.timedOut ? Status::Timeout : Status::CompileError,
                .log = compiled.log,
                .took = compiled.took,
                .headers = compiled.headers};
    }
    action.enter(profiling::Schedulable, {}, std::span(&compiled.action, compiled.action != 0 ? 1 : 0));
    waitOutPause(control_, action);
    action.enter(profiling::Executing);
    lastMeasurement_ = action.id();
    constexpr std::size_t probeSamples = 3;
    const Stopwatch measuring;
    const Variant variant{*compiled.binary, order.spec.launch, order.name};
    Measurement measurement =
        worker_.measure(variant, {order.probe ? std::min(probeSamples, setup_.samples) : 0, order.otherCaches});
    if (measurement.status == Status::CompileError) { // A program that is built in place.
        refuseFullDisk(measurement.log);
    }
    if (counting_ && order.count && measurement.status == Status::Ok) {
        Measurement counted = counting_->count(setup_.counters, &variant);
        measurement.metrics.merge(counted.metrics);
        measurement.missing = std::move(counted.missing);
    }
    measurement.resources = compiled.resources;
    measurement.headers = compiled.headers;
    measurement.headers.merge(referenceHeaders());
    measurement.took = compiled.took + measuring.elapsed();
    if (compiled.binary->sourceOptions || compiled.binary->isProgram) { // The files may just have been read again.
        setup_.files->checkUnchanged();
    }
    if (!compiled.log.empty()) {
        measurement.log = trimmed(measurement.log + "\n\nThe compiler said:\n" + compiled.log);
    }
    return measurement;
}

Measurement LocalMeasureQueue::measure(const Job& job) {
    profiling::Action action = worker_.events().action(profiling::Operation::HostWork, "measure", ++measurements_);
    Measurement measurement = run(job, action);
    if (measurements_ == 1) {
        measurement.check = worker_.report();
    }
    conclude(action, measurement.status);
    return measurement;
}

} // namespace tutti
