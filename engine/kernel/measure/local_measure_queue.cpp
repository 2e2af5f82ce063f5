#include "kernel/measure/local_measure_queue.h"

#include "core/text.h"
#include "device/openmp/processor.h"
#include "kernel/build/full_disk.h"

#include <fmt/format.h>

namespace tutti {

Bench::Bench(Assignment assignment, Measurer& measurer, CompilePool& pool, const RunControl& control)
    : assignment_(std::move(assignment)), measurer_(measurer), pool_(pool), control_(control) {
    if (const std::vector<std::string> lacking = featuresLacking(assignment_.features); !lacking.empty()) {
        throw Error::badInput(fmt::format("the staged code needs a processor with {}, and that of {} is not one; "
                                          "stage for this one, or for an older one",
                                          join(lacking, ", "), hostName()));
    }
    Measurer::Setup setup{.samples = assignment_.samples,
                          .limit = assignment_.runLimit,
                          .flushCache = assignment_.flushCache,
                          .recordError = assignment_.recordError};
    setup.arguments = [this] {
        std::vector<ArgumentSpec> arguments = assignment_.arguments;
        if (assignment_.hostTakes) {
            consultHost(arguments);
        }
        return arguments;
    };
    if (assignment_.reference && !assignment_.hostTakes) {
        setup.reference = [this] { return awaitReference(); };
        setup.referenceFile = referenceFile();
        setup.optionalReference =
            assignment_.referenceIsDefault && std::ranges::all_of(assignment_.arguments, [](const ArgumentSpec& one) {
                return !one.isVerified() || one.expected;
            });
    }
    measurer.configure(std::move(setup));
    if (!assignment_.counters.empty()) {
        openCounters();
    }
}

void Bench::openCounters() {
    counting_.emplace(measurer_.device().id, measurer_.folder(), measurer_.arbiter(), control_.stopToken(),
                      CompilerIs::Optional);
    counting_->configure({.arguments = [this] { return assignment_.arguments; },
                          .limit = assignment_.runLimit,
                          .flushCache = assignment_.flushCache});
    missing_ = counting_->count(assignment_.counters, nullptr).missing;
    std::erase_if(assignment_.counters, [this](const std::string& counter) { return missing_.contains(counter); });
    if (assignment_.counters.empty()) {
        counting_.reset();
    }
}

std::shared_future<Compiled> Bench::compile(const Piece& piece, CompilePool::Job job) {
    if (piece.staged) {
        std::promise<Compiled> done;
        done.set_value(*piece.staged);
        return done.get_future();
    }
    job.spec = piece.spec;
    job.limit = assignment_.compileLimit;
    return pool_.submit(std::move(job));
}

void Bench::startReference() {
    if (const auto& reference = assignment_.reference; reference && !compiledReference_.valid()) {
        const DeviceInfo device = assignment_.hostTakes && !reference->staged ? hostDevice() : measurer_.device();
        compiledReference_ = compile(
            *reference, {.device = device, .sources = assignment_.referenceFiles, .name = "reference", .kept = true});
    }
}

Bench::Job Bench::start(Order order) {
    startReference();
    std::shared_future<Compiled> once;
    std::shared_future<Compiled>& compiled = order.final ? finalists_[order.name] : once;
    if (!compiled.valid()) {
        compiled = compile(order, {.device = measurer_.device(),
                                   .sources = assignment_.files,
                                   .name = order.name,
                                   .after = lastMeasurement_,
                                   .urgent = order.probe});
    }
    return {std::move(order), compiled};
}

Variant Bench::awaitReference() {
    const Compiled& compiled = await(compiledReference_, control_.stopToken());
    if (!compiled.binary) {
        throw Error::badInput("the reference does not compile:\n" + compiled.log, {referenceFile()});
    }
    return {*compiled.binary, assignment_.reference->spec.launch};
}

void Bench::consultHost(std::vector<ArgumentSpec>& arguments) {
    const std::vector<std::size_t>& taken = *assignment_.hostTakes;
    if (hostAnswers_.empty()) {
        std::vector<ArgumentSpec> own;
        std::ranges::transform(taken, std::back_inserter(own), [&](std::size_t place) { return arguments[place]; });
        Measurer host("openmp:0", measurer_.folder(), measurer_.arbiter(), control_.stopToken(), CompilerIs::Optional);
        host.configure({.arguments = [&] { return own; },
                        .reference = [this] { return awaitReference(); },
                        .referenceFile = referenceFile(),
                        .limit = assignment_.runLimit});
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

FileHashes Bench::referenceHeaders() const {
    return compiledReference_.valid() ? await(compiledReference_, control_.stopToken()).headers : FileHashes();
}

void Bench::saveExpected(const std::map<std::size_t, std::string>& paths) {
    startReference();
    measurer_.saveExpected(Inputs::First, paths);
}

Measurement Bench::run(const Job& job, profiling::Action& action) {
    const Order& order = job.order;
    measurer_.prepare();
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
        measurer_.measure(variant, {order.probe ? std::min(probeSamples, assignment_.samples) : 0, order.otherCaches});
    if (measurement.status == Status::CompileError) { // A program that is built in place.
        refuseFullDisk(measurement.log);
    }
    if (counting_ && order.count && measurement.status == Status::Ok) {
        Measurement counted = counting_->count(assignment_.counters, &variant);
        measurement.metrics.merge(counted.metrics);
        measurement.missing = std::move(counted.missing);
    }
    measurement.resources = compiled.resources;
    measurement.headers = compiled.headers;
    measurement.headers.merge(referenceHeaders());
    measurement.took = compiled.took + measuring.elapsed();
    if (compiled.binary->sourceOptions || compiled.binary->isProgram) { // The files may just have been read again.
        assignment_.files->checkUnchanged();
    }
    if (!compiled.log.empty()) {
        measurement.log = trimmed(measurement.log + "\n\nThe compiler said:\n" + compiled.log);
    }
    return measurement;
}

Measurement Bench::measure(const Job& job) {
    profiling::Action action = measurer_.events().action(profiling::Operation::HostWork, "measure", ++measurements_);
    Measurement measurement = run(job, action);
    if (measurements_ == 1) {
        measurement.check = measurer_.report();
    }
    conclude(action, measurement.status);
    return measurement;
}

} // namespace tutti
