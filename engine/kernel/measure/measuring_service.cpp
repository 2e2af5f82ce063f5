#include "kernel/measure/measuring_service.h"

#include "device/program.h"
#include "worker/message.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using namespace std::chrono_literals;

/// Whether a launch takes so much longer than usual that caches and sleeping threads do not explain it.
bool isFarSlower(Nanoseconds time, Nanoseconds usual) {
    return time > 10 * usual + 200us;
}

} // namespace

std::optional<Json> MeasuringService::answer(const Json& request) {
    static const std::map<std::string, Json (MeasuringService::*)(const Json&)> handlers{
        {"prepare", &MeasuringService::prepare},
        {"reference", &MeasuringService::reference},
        {"second_inputs", &MeasuringService::secondInputs},
        {"report", &MeasuringService::report},
        {"save_expected", &MeasuringService::saveExpected},
        {"verify", &MeasuringService::verify},
        {"sample", &MeasuringService::sample},
        {"count", &MeasuringService::count}};
    const auto handler = handlers.find(request.at("do"));
    return handler != handlers.end() ? std::optional((this->*handler->second)(request)) : std::nullopt;
}

Json MeasuringService::prepare(const Json& request) {
    device_ = deviceInfoFromJson(request.at("device"));
    caches_ = request.at("flush_cache") ? Caches::Cold : Caches::Warm;
    meters_.clear();
    verifier_.emplace(device_, argumentsFromJson(request.at("arguments")), journal_);
    clocks_.emplace(device_.hardware);
    return Json::object();
}

void MeasuringService::load(const Json& request) {
    const Binary binary = binaryFromJson(request.at("binary"));
    isProgram_ = binary.isProgram;
    verifier_->load(binary, launchFromJson(request.at("launch")));
}

Json MeasuringService::reference(const Json& request) {
    load(request);
    verifier_->adoptAsReference();
    return Json::object();
}

Json MeasuringService::secondInputs(const Json& request) {
    verifier_->addSecondInputs(binaryFromJson(request.at("binary")), launchFromJson(request.at("launch")));
    return {{"usable", verifier_->trustworthy()}};
}

Json MeasuringService::report(const Json& /*request*/) {
    return toJson(verifier_->report());
}

Json MeasuringService::saveExpected(const Json& request) {
    for (const Json& entry : request.at("paths")) {
        verifier_->saveExpected(entry.at(0), request.at("inputs"), entry.at(1));
    }
    return Json::object();
}

Json MeasuringService::verify(const Json& request) {
    measurement_ = {};
    limit_ = request.at("limit");
    return judged([&] {
        const std::int64_t start = profiling::now();
        load(request);
        verifier_->reset();
        journal_.note(profiling::Operation::HostWork, "load", start);
        cpu_.begin();
        setLaunching(true);
        cpu_.beforeLaunch();
        shortest_ = firstLaunch_ = verifier_->launch();
        if (firstLaunch_ > limit_ &&
            (device_.hardware != hostHardware || firstLaunch_ - cpu_.lostInLaunch() > limit_)) {
            throw TooSlow();
        }
        check();
        measurement_.metrics = verifier_->metrics(request.at("error"));
    });
}

Json MeasuringService::sample(const Json& request) {
    return judged([&] {
        const std::size_t count = request.at("count");
        warmUp(request.at("warm_up"));
        timedLaunches_ = launchesWithClocks_ = 0;
        const Samples samples = collect(count, caches_, [this](bool last) {
            ++timedLaunches_;
            if (last) { // Or the check would see what an earlier launch wrote.
                verifier_->poisonOutputs();
            }
        });
        readClocks();
        measurement_.samples = samples.times;
        measurement_.disturbed = measurement_.disturbed || samples.disturbed;
        check();

        if (request.at("other_caches") && !isProgram_) {
            const Caches other = caches_ == Caches::Warm ? Caches::Cold : Caches::Warm;
            launch(other);
            measurement_.otherCacheTime = Timing::of(collect(count, other, [](bool /*last*/) {}).times).median;
        }
        if (!isProgram_) { // A program starts afresh every time.
            verifier_->reset(verifier_->hasSecondInputs() ? Inputs::Second : Inputs::First);
            const Sample fresh = launch(Caches::Warm);
            check();
            timeFreshCalls(count, fresh.time - fresh.lost);
        }
    });
}

/// A kernel that skips work which it has done before is right every time, but its repeats take no true time.
void MeasuringService::timeFreshCalls(std::size_t count, Nanoseconds freshCall) {
    const Nanoseconds repeated = Timing::of(measurement_.samples).median;
    if (!isFarSlower(freshCall, repeated)) {
        return;
    }
    const Samples fresh = collect(count, caches_, [this](bool /*last*/) {
        if (verifier_->hasSecondInputs()) {
            verifier_->reset(Inputs::Second);
            launch(Caches::Warm);
        }
        verifier_->reset();
    });
    check();
    if (isFarSlower(Timing::of(fresh.times).median, repeated)) {
        measurement_.samples = fresh.times;
        measurement_.disturbed = fresh.disturbed;
        measurement_.otherCacheTime.reset();
        measurement_.log = fmt::format("A call that repeats the last one takes only {}, so it seems to reuse earlier "
                                       "work. Its samples were taken with fresh buffers.",
                                       formatDuration(repeated));
    }
}

Samples MeasuringService::collect(std::size_t count, Caches caches, const std::function<void(bool)>& beforeLaunch) {
    const bool onCpu = device_.hardware == hostHardware;
    if (onCpu) {
        cpu_.begin();
    }
    const Stopwatch sampling;
    const auto next = [&](bool last) {
        beforeLaunch(last);
        const Sample sample = launch(caches);
        if (sample.time >= 5ms) { // A reading takes about 1 ms, in which a GPU would cool and slow down.
            readClocks();
        }
        return sample;
    };
    return takeSamples(
        {next, [&] { return onCpu ? cpu_.neighbours() : Neighbours::Quiet; }, [&] { return sampling.elapsed(); }},
        count, limit_ - firstLaunch_);
}

Sample MeasuringService::launch(Caches caches) {
    // Asking Linux would cost a very short kernel its warm caches, and it is seldom interrupted.
    const bool watched = device_.hardware == hostHardware && !isProgram_ && shortest_ > 20us;
    if (!launching_ ||
        sinceTold_.elapsed() > 50ms) { // Not before every launch: waking the parent would disturb short ones.
        setLaunching(true);
    }
    verifier_->rewind(caches);
    if (watched) {
        cpu_.beforeLaunch();
    }
    const Nanoseconds time = verifier_->measure();
    const Sample sample{time, watched ? cpu_.lostInLaunch() : 0ns};
    shortest_ = std::min(shortest_, time);
    if (sample.time - sample.lost > limit_) {
        throw TooSlow();
    }
    return sample;
}

/// It can take thousands of launches, which the journal has as one.
void MeasuringService::warmUp(Nanoseconds time) {
    const std::int64_t start = profiling::now();
    const bool kept = journal_.kept();
    journal_.setKept(false);
    for (const Stopwatch warming; firstLaunch_ + warming.elapsed() < time;) {
        launch(caches_);
    }
    journal_.setKept(kept);
    if (firstLaunch_ < time) {
        journal_.note(profiling::Operation::Kernel, "warm-up", start);
    }
}

/// A reading stands for all timed launches since the last.
void MeasuringService::readClocks() {
    const std::optional<Clocks> now = launchesWithClocks_ < timedLaunches_ ? clocks_->read() : std::nullopt;
    if (!now) {
        return;
    }
    ClockRecord& record = measurement_.clocks;
    if (!record.coreMegahertz || now->coreMegahertz <= *record.coreMegahertz) {
        record.coreMegahertz = now->coreMegahertz;
        record.memoryMegahertz = now->memoryMegahertz;
    }
    measurement_.disturbed = measurement_.disturbed || now->slowedDown;
    for (; launchesWithClocks_ < timedLaunches_; ++launchesWithClocks_) {
        if (now->throttled) {
            record.throttledSamples.push_back(launchesWithClocks_);
        }
    }
}

void MeasuringService::setLaunching(bool launching) {
    launching_ = launching;
    tell_({{"launching", launching}});
    sinceTold_.restart();
}

/// Throws the verdict unless all is well.
void MeasuringService::check() {
    setLaunching(false);
    const std::int64_t start = profiling::now();
    Verdict verdict = verifier_->check();
    journal_.note(profiling::Operation::HostWork, "verify", start);
    if (verdict.status == Status::Ok) {
        return;
    }
    if (verifier_->inputs() == Inputs::Second) {
        verdict.text += "\n\nThat was on the second set of inputs, after it had passed on the first. If it may rely on "
                        "a buffer's contents, give that buffer \"constant\": true.";
    } else if (!measurement_.samples.empty()) {
        verdict.text += "\n\nThat was in its last timed launch, after its first launch had passed.";
    }
    throw Verdict(std::move(verdict));
}

Json MeasuringService::judged(const std::function<void()>& steps) {
    Verdict verdict;
    try {
        steps();
    } catch (const Verdict& found) {
        verdict = found;
    } catch (const TooSlow&) {
        setLaunching(false);
        verifier_->check(); // For the guards' sake.
        verdict.status = Status::Timeout;
    } catch (const BuildFailure& failure) {
        verdict = {Status::CompileError, failure.what()};
    } catch (const std::exception& problem) {
        verdict = {Status::RuntimeError, problem.what()};
    }
    launching_ = false;
    if (verdict.status != Status::Ok) {
        measurement_ = {verdict.status, verdict.text};
    }
    Json judgement = toJson(measurement_);
    judgement["usable"] = verdict.status == Status::Ok || (verifier_->trustworthy() && verifier_->device().usable());
    return judgement;
}

Json MeasuringService::count(const Json& request) {
    const bool launches = request.contains("binary");
    if (launches) {
        load(request);
        verifier_->reset();
        verifier_->launch();
    }
    const Meter::Subject subject{[this] {
                                     verifier_->rewind(caches_);
                                     verifier_->device().usable(); // Waits for it, or the launch would.
                                 },
                                 [this] { return verifier_->launch(); }, !isProgram_};
    Metrics metrics;
    MissingCounters missing;
    for (const std::string counter : request.at("counters")) {
        try {
            std::unique_ptr<Meter>& meter = meters_[counter];
            meter = meter ? std::move(meter) : openMeter(device_, counter);
            const std::vector<double> values = launches ? meter->measure(subject) : std::vector<double>();
            for (std::size_t i = 0; i < values.size(); ++i) {
                metrics[columnsOfCounter(counter).at(i)] = values[i];
            }
        } catch (const Error& error) {
            missing[counter] = error.cause();
        }
    }
    return {{"metrics", metrics}, {"missing", missing}};
}

} // namespace tutti
