#include "kernel/measure/local_measure_queue.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/launch_limits.h"
#include "device/openmp/processor.h"
#include "kernel/kinds/kinds.h"
#include "kernel/passing_failure.h"

#include <fmt/format.h>

namespace tutti {

namespace {

bool isReady(const std::shared_future<Compiled>& compiled) {
    return compiled.wait_for(Nanoseconds()) == std::future_status::ready;
}

auto firstCompiled(std::deque<LocalMeasureQueue::Started>& waiting, const std::stop_token& stop) {
    while (true) {
        const auto found = std::ranges::find_if(waiting, isReady, &LocalMeasureQueue::Started::compiled);
        if (found != waiting.end()) {
            return found;
        }
        throwIfStopped(stop);
        waiting.front().compiled.wait_for(std::chrono::milliseconds(2));
    }
}

} // namespace

LocalMeasureQueue::LocalMeasureQueue(const std::string& device, Builder& builder, CompilerIs compiler)
    : builder_(builder), stop_(builder.control().stopToken()),
      worker_(device, builder.folder(), builder.arbiter(), stop_, compiler, builder.profiler()) {}

TaskFacts LocalMeasureQueue::begin(const MeasureSetup& setup, const MeasureFiles& files) {
    if (const std::vector<std::string> lacking = featuresLacking(setup.features); !lacking.empty()) {
        throw Error::badInput(fmt::format("the staged code needs a processor with {}, and that of {} is not one; "
                                          "stage for this one, or for an older one",
                                          join(lacking, ", "), hostName()));
    }
    setup_ = setup;
    files_ = files;
    counting_.reset();
    measurements_ = 0;
    compiledReference_ = {};
    finalists_.clear();
    builtAhead_.clear();
    hostAnswers_.reset();
    // Nothing is measured until PyTorch is imported, which takes half as long again with every core busy.
    sparedCores_ = setup.reference && setup.reference->spec.torchArrays ? builder_.spareCores() : nullptr;

    MeasuringWorker::Setup own{.arguments = [this] { return argumentsWithAnswers(); }, .options = setup.options};
    if (setup.reference && !setup.referenceOnHost) {
        const auto needsNoReference = [](const ArgumentSpec& one) { return !one.isVerified() || one.expected; };
        own.reference = [this] { return awaitReference(); };
        own.optionalReference = setup.referenceIsDefault && std::ranges::all_of(setup.arguments, needsNoReference);
    }
    worker_.configure(std::move(own));
    TaskFacts facts{.compiler = setup.compiled ? kindOf({*setup.compiled}).ownCompiler() : std::nullopt};
    if (!setup.counters.empty()) {
        facts.missing = openCounters();
    }
    return facts;
}

MeasuringWorker& LocalMeasureQueue::countingWorker() {
    if (!counting_) {
        counting_.emplace(device().id, builder_.folder(), builder_.arbiter(), stop_, CompilerIs::Optional);
        counting_->configure({.arguments = [this] { return setup_.arguments; }, .options = setup_.options});
    }
    return *counting_;
}

MissingCounters LocalMeasureQueue::openCounters() {
    MissingCounters missing = countingWorker().count(setup_.counters, std::nullopt).missing;
    std::erase_if(setup_.counters, [&](const std::string& counter) { return missing.contains(counter); });
    if (setup_.counters.empty()) {
        counting_.reset();
    }
    return missing;
}

/// One job stays free for a request that nobody foresaw.
std::optional<std::size_t> LocalMeasureQueue::roomToBuildAhead() const {
    const std::size_t taken =
        1 + std::ranges::count_if(builtAhead_, [](const auto& one) { return !isReady(one.second); });
    return std::min(builder_.idleJobs(), builder_.jobs() - std::min<std::size_t>(builder_.jobs(), taken));
}

void LocalMeasureQueue::buildAhead(const std::string& name, const KernelSpec& spec) {
    if (builtAhead_.size() >= lookahead()) {
        builtAhead_.pop_front();
    }
    builtAhead_.emplace_back(name, build({spec}, {.device = device(), .sources = files_.sources},
                                         {.name = name, .after = lastMeasurement_}));
}

void LocalMeasureQueue::submit(MeasureRequest request) {
    const bool first = request.probe;
    waiting_.insert(first ? waiting_.begin() : waiting_.end(), start(std::move(request)));
}

MeasureQueue::Done LocalMeasureQueue::next() {
    // A GPU would stand idle behind one slow compilation. A CPU would not, and finalists must keep their turns.
    const bool inAnyOrder = device().hardware != hostHardware && measurements_ > 0 && !waiting_.front().request.final;
    const auto chosen = inAnyOrder ? firstCompiled(waiting_, stop_) : waiting_.begin();
    Done done{chosen->request.ticket, measure(*chosen)};
    waiting_.erase(chosen);
    return done;
}

std::vector<MeasureQueue::Done> LocalMeasureQueue::abandon() {
    builder_.abandon(device().id);
    sparedCores_.reset();
    waiting_.clear();
    builtAhead_.clear();
    finalists_.clear(); // A probe's build may have been among those dropped, and a final will ask for it again.
    return {};
}

std::shared_future<Compiled> LocalMeasureQueue::build(const VariantSource& source, BuildJob job,
                                                      const Builder::Placing& placing) {
    if (source.staged) {
        std::promise<Compiled> done;
        done.set_value(*source.staged);
        return done.get_future();
    }
    job.spec = source.spec;
    job.limit = setup_.compileLimit;
    return builder_.submit(std::move(job), placing);
}

void LocalMeasureQueue::startReference() {
    if (const auto& reference = setup_.reference; reference && !compiledReference_.valid()) {
        const DeviceInfo target = setup_.referenceOnHost && !reference->staged ? hostDevice() : device();
        compiledReference_ = build(*reference, {.device = target, .sources = files_.referenceSources},
                                   {.name = "reference", .kept = true});
    }
}

LocalMeasureQueue::Started LocalMeasureQueue::start(MeasureRequest request) {
    startReference();
    std::shared_future<Compiled> once;
    std::shared_future<Compiled>& compiled = request.final ? finalists_[request.name] : once;
    const auto ahead = std::ranges::find_if(builtAhead_, [&](const auto& one) { return one.first == request.name; });
    if (!compiled.valid() && !request.baseline && ahead != builtAhead_.end()) {
        compiled = ahead->second;
        builtAhead_.erase(ahead);
    } else if (!compiled.valid()) {
        compiled = build(request.variant,
                         {.device = device(), .sources = request.baseline ? files_.baselineSources : files_.sources},
                         {.name = request.name, .after = lastMeasurement_, .urgent = request.probe});
    }
    return {std::move(request), compiled};
}

Variant LocalMeasureQueue::awaitReference() {
    const Compiled& compiled = await(compiledReference_, stop_);
    if (!compiled.binary) {
        throw Error::badInput("the reference does not compile:\n" + compiled.log,
                              {builder_.folder() / setup_.reference->spec.file});
    }
    return {setup_.reference->spec, *compiled.binary};
}

std::vector<ArgumentSpec> LocalMeasureQueue::argumentsWithAnswers() {
    if (setup_.referenceOnHost && !hostAnswers_) {
        hostAnswers_ = answersOnHost(setup_.arguments, awaitReference(), builder_.folder(), setup_.options.limit,
                                     /*secondInputs=*/true, builder_.arbiter(), stop_);
    }
    return hostAnswers_ ? hostAnswers_->arguments : setup_.arguments;
}

RightAnswers LocalMeasureQueue::rightAnswers() {
    startReference();
    return worker_.rightAnswers();
}

Measurement LocalMeasureQueue::run(const Started& started, profiling::Action& action) {
    const MeasureRequest& request = started.request;
    worker_.prepare();
    sparedCores_.reset();
    action.enter(profiling::PendingInputs, dumpJson({{"variant", request.name}}));
    const Compiled& compiled = await(started.compiled, stop_);
    if (!compiled.binary) {
        return {.status = compiled.timedOut ? Status::Timeout : Status::CompileError,
                .log = compiled.log,
                .took = compiled.took,
                .headers = compiled.headers};
    }
    action.enter(profiling::Schedulable, {}, std::span(&compiled.action, compiled.action != 0 ? 1 : 0));
    waitOutPause(builder_.control(), action);
    action.enter(profiling::Executing);
    lastMeasurement_ = action.id();
    constexpr std::size_t probeSamples = 3;
    const std::size_t samples = request.probe ? std::min(probeSamples, setup_.options.samples) : setup_.options.samples;
    const Stopwatch measuring;
    const Variant variant{request.variant.spec, *compiled.binary, request.name};
    const std::vector<Launch> launches = kindOf(variant.spec).launchesOf(variant.spec, variant.binary);
    const std::string obstacle = whyUnlaunchable(withLaunches(variant.spec, launches), compiled.resources, device());
    // A launch that the project chose is tried in any case, since its driver knows best.
    Measurement measurement = launches.empty() || obstacle.empty()
                                  ? worker_.measure(variant, {samples, request.otherCaches, request.suspect})
                                  : Measurement{Status::RuntimeError};
    measurement.launches = launches;
    if (measurement.status == Status::CompileError) { // A program that is built in place.
        refuseFullDisk(measurement.log);
    }
    std::vector<std::string> counters = request.count ? setup_.counters : std::vector<std::string>();
    append(counters, request.moreCounters);
    if (!counters.empty() && measurement.status == Status::Ok) {
        Measurement counted = countingWorker().count(counters, variant);
        measurement.metrics.merge(counted.metrics);
        measurement.missing = std::move(counted.missing);
    }
    if (measurement.status == Status::RuntimeError) {
        measurement.log = trimmed(obstacle + "\n\n" + measurement.log);
    }
    measurement.resources = compiled.resources;
    measurement.headers = compiled.headers;
    if (compiledReference_.valid()) {
        measurement.headers.merge(FileHashes(await(compiledReference_, stop_).headers));
    }
    measurement.took = compiled.took + measuring.elapsed();
    if (compiled.binary->sourceOptions || compiled.binary->isProgram) { // The files may just have been read again.
        files_.sources->checkUnchanged();
    } else {
        measurement.codeHash =
            contentHash(compiled.binary->code + compiled.binary->loadOptions + compiled.binary->launches);
    }
    if (!compiled.log.empty()) {
        measurement.log = trimmed(measurement.log + "\n\nThe compiler said:\n" + compiled.log);
    }
    return measurement;
}

Measurement LocalMeasureQueue::measure(const Started& started) {
    profiling::Action action = events().action(profiling::Operation::HostWork, "measure", ++measurements_);
    Measurement measurement = run(started, action);
    if (measurements_ == 1) {
        measurement.check = report();
    }
    conclude(action, measurement.status);
    return measurement;
}

} // namespace tutti
