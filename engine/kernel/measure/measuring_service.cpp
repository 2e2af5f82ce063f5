#include "kernel/measure/measuring_service.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/clocks.h"
#include "device/counters/meter.h"
#include "kernel/kinds/kinds.h"
#include "kernel/kinds/program.h"
#include "kernel/measure/sampler.h"
#include "kernel/verify/reference_runner.h"
#include "worker/worker.h"

#include <fmt/format.h>
#include <fstream>

namespace tutti {
namespace {

using namespace std::chrono_literals;

/// Whether a launch takes so much longer than usual that caches and sleeping threads do not explain it.
bool isFarSlower(Nanoseconds time, Nanoseconds usual) {
    return time > 10 * usual + 200us;
}

/// Says what a launcher launched, which its project does not.
void noteCall(Measurement& measurement, const LauncherCall& call) {
    constexpr std::size_t mostListed = 12;
    std::vector<std::string> lines;
    for (const SeenKernel& kernel : std::span(call.kernels).first(std::min(mostListed, call.kernels.size()))) {
        lines.push_back(kernel.name.empty() ? kernel.launch.describe()
                                            : fmt::format("{}: {}, {}", formatDuration(kernel.time),
                                                          abridged(kernel.name, 200), kernel.launch.describe()));
    }
    measurement.log = measurement.timingNote = call.note;
    if (!lines.empty()) {
        measurement.log = trimmed(fmt::format("{}\n\nIt launched {}:\n{}", call.note,
                                              counted(call.kernels.size(), "kernel"), join(lines, "\n")));
    }
    if (call.kernels.size() == 1 || (!call.kernels.empty() && !call.kernels.front().name.empty())) {
        measurement.mainKernel = std::ranges::max(call.kernels, {}, &SeenKernel::time);
    }
}

class MeasuringService {
public:
    MeasuringService(PrepareBuffers request, const Services* services, const std::vector<int>& cores);

    bool answer(const RunReference& request);
    ReportCheck::Reply answer(const ReportCheck& /*request*/) {
        return {references_.value().report(), journal_.take()};
    }
    std::vector<LongSum> answer(const SaveAnswers& request);
    SavedVerifier answer(const SaveVerifier& request) { return verifier_.save(request.file); }
    Judgement answer(const VerifyVariant& request);
    Judgement answer(const SampleVariant& request);
    Measurement answer(const CountEvents& request);

private:
    struct TooSlow {};

    bool onCpu() const { return info_.hardware == hostHardware; }
    void load(const Variant& variant);
    void setLaunching(bool launching);
    Sample launch(Caches caches);
    void warmUp(Nanoseconds time);
    /// `beforeLaunch` is told whether that is the last.
    Samples collect(std::size_t count, Caches caches, const std::function<void(bool)>& beforeLaunch);
    void readClocks();
    void check();
    void timeFreshCalls(std::size_t count, bool suspect);
    Judgement judged(const std::function<void()>& steps);

    const Services& services_;
    CpuWatch cpu_;
    DeviceInfo info_;
    MeasureOptions options_;
    Caches caches_;
    Journal journal_;
    std::unique_ptr<Device> device_;
    Verifier verifier_;
    std::optional<ReferenceRunner> references_; ///< A saved verifier needs none.
    std::map<std::string, std::unique_ptr<Meter>> meters_;
    ClockMonitor clocks_;
    Stopwatch sinceTold_;
    bool launching_ = false;

    /// These belong to the variant in hand.
    bool startsAfresh_ = false;
    Nanoseconds firstLaunch_{};
    Nanoseconds shortest_{};
    Measurement measurement_;
    std::size_t timedLaunches_ = 0;
    std::size_t launchesWithClocks_ = 0;
};

MeasuringService::MeasuringService(PrepareBuffers request, const Services* services, const std::vector<int>& cores)
    : services_(*services), cpu_(cores), info_(std::move(request.device)), options_(request.options),
      caches_(options_.flushCache ? Caches::Cold : Caches::Warm), journal_(request.keepsJournal),
      device_(openDevice(info_)),
      verifier_(request.saved ? Verifier(*device_, info_, *request.saved, journal_)
                              : Verifier(*device_, info_, std::move(request.arguments), journal_)),
      clocks_(info_.hardware) {
    if (!request.saved) {
        references_.emplace(verifier_, info_.memoryBytes);
    }
}

void MeasuringService::load(const Variant& variant) {
    startsAfresh_ = !kindOf(variant.spec).sharesBuffers();
    verifier_.load(variant);
}

bool MeasuringService::answer(const RunReference& request) {
    if (request.secondInputs) {
        references_.value().addSecondInputs(request.reference);
    } else {
        references_.value().run(request.reference);
    }
    return verifier_.trustworthy();
}

std::vector<LongSum> MeasuringService::answer(const SaveAnswers& request) {
    for (const Inputs inputs : {Inputs::First, Inputs::Second}) {
        for (const auto& [place, path] : inputs == Inputs::First ? request.first : request.second) {
            const Bytes bytes = verifier_.buffers().at(place).expected(inputs);
            if (!std::ofstream(path).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush()) {
                throw Error::failure("cannot keep the reference's output: " + systemMessage(errno));
            }
        }
    }
    return listOf(verifier_.specs(), &ArgumentSpec::longSum);
}

Judgement MeasuringService::answer(const VerifyVariant& request) {
    measurement_ = {};
    return judged([&] {
        const std::int64_t start = profiling::now();
        load(request.variant);
        journal_.note(profiling::Operation::HostWork, "load", start);
        cpu_.begin();
        setLaunching(true);
        cpu_.beforeLaunch();
        shortest_ = firstLaunch_ = verifier_.launch();
        if (firstLaunch_ > options_.limit && (!onCpu() || firstLaunch_ - cpu_.lostInLaunch() > options_.limit)) {
            throw TooSlow();
        }
        check();
        measurement_.metrics = verifier_.metrics(options_.recordError);
    });
}

Judgement MeasuringService::answer(const SampleVariant& request) {
    return judged([&] {
        const std::size_t count = request.count;
        warmUp(request.warmUp);
        timedLaunches_ = launchesWithClocks_ = 0;
        const Samples samples = collect(count, caches_, [this](bool last) {
            ++timedLaunches_;
            if (last) { // Or the check would see what an earlier launch wrote.
                verifier_.poison();
            }
        });
        readClocks();
        measurement_.samples = samples.times;
        if (const std::optional<LauncherCall> call = verifier_.latestCall()) {
            noteCall(measurement_, *call);
        }
        measurement_.disturbed = measurement_.disturbed || samples.disturbed;
        check();
        if (startsAfresh_) {
            return;
        }
        if (request.otherCaches) {
            const Caches other = caches_ == Caches::Warm ? Caches::Cold : Caches::Warm;
            launch(other);
            measurement_.otherCacheTime = Timing::of(collect(count, other, [](bool /*last*/) {}).times).median;
        }
        verifier_.reset(verifier_.hasSecondInputs() ? Inputs::Second : Inputs::First);
        const Sample fresh = launch(Caches::Warm);
        check();
        if (request.suspect || isFarSlower(fresh.time - fresh.lost, Timing::of(measurement_.samples).median)) {
            timeFreshCalls(count, request.suspect);
        }
    });
}

/// A kernel that skips work which it has done before is right every time, but its repeats take no true time.
void MeasuringService::timeFreshCalls(std::size_t count, bool suspect) {
    const Nanoseconds repeated = Timing::of(measurement_.samples).median;
    const Samples fresh = collect(count, caches_, [this](bool /*last*/) {
        if (verifier_.hasSecondInputs()) {
            verifier_.reset(Inputs::Second);
            launch(Caches::Warm);
        }
        verifier_.reset();
    });
    check();
    // A time that beat the device's limit gets less benefit of the doubt.
    if (const Nanoseconds time = Timing::of(fresh.times).median;
        isFarSlower(time, repeated) || (suspect && time > 3 * repeated + 20us)) {
        measurement_.samples = fresh.times;
        measurement_.disturbed = fresh.disturbed;
        measurement_.otherCacheTime.reset();
        measurement_.log = fmt::format("A call that repeats the last one takes only {}, so it seems to reuse earlier "
                                       "work. Its samples were taken with fresh buffers.",
                                       formatDuration(repeated));
    }
}

Samples MeasuringService::collect(std::size_t count, Caches caches, const std::function<void(bool)>& beforeLaunch) {
    if (onCpu()) {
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
        {next, [&] { return onCpu() ? cpu_.neighbours() : Neighbours::Quiet; }, [&] { return sampling.elapsed(); }},
        count, options_.limit - firstLaunch_);
}

Sample MeasuringService::launch(Caches caches) {
    // Asking Linux would cost a very short kernel its warm caches, and it is seldom interrupted.
    const bool watched = onCpu() && !startsAfresh_ && shortest_ > 20us;
    // The parent is not told before every launch, since waking it would disturb short ones.
    if (!launching_ || sinceTold_.elapsed() > 50ms) {
        setLaunching(true);
    }
    verifier_.rewind(caches);
    if (watched) {
        cpu_.beforeLaunch();
    }
    const Nanoseconds time = verifier_.measure();
    const Sample sample{time, watched ? cpu_.lostInLaunch() : 0ns};
    shortest_ = std::min(shortest_, time);
    if (sample.time - sample.lost > options_.limit) {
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
    const std::optional<Clocks> now = launchesWithClocks_ < timedLaunches_ ? clocks_.read() : std::nullopt;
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
    constexpr Nanoseconds slack = 250ms; // For restoring buffers. Each launch's own time is checked exactly.
    launching_ = launching;
    services_.setTimeLimit(launching ? options_.limit + slack : patientLimit);
    sinceTold_.restart();
}

/// Throws the verdict unless all is well.
void MeasuringService::check() {
    setLaunching(false);
    const std::int64_t start = profiling::now();
    Verdict verdict = verifier_.check();
    journal_.note(profiling::Operation::HostWork, "verify", start);
    if (verdict.status == Status::Ok) {
        return;
    }
    if (verifier_.inputs() == Inputs::Second) {
        verdict.text += "\n\nThat was on the second set of inputs, after it had passed on the first. If it may rely on "
                        "a buffer's contents, give that buffer \"constant\": true.";
    } else if (!measurement_.samples.empty()) {
        verdict.text += "\n\nThat was in its last timed launch, after its first launch had passed.";
    }
    throw Verdict(std::move(verdict));
}

Judgement MeasuringService::judged(const std::function<void()>& steps) {
    Verdict verdict;
    try {
        steps();
    } catch (const Verdict& found) {
        verdict = found;
    } catch (const TooSlow&) {
        setLaunching(false);
        verifier_.check(); // For the guards' sake.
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
    const bool usable = verdict.status == Status::Ok || (verifier_.trustworthy() && device_->usable());
    return {measurement_, usable, journal_.take()};
}

Measurement MeasuringService::answer(const CountEvents& request) {
    const bool launches = request.variant.has_value();
    if (launches) {
        load(*request.variant);
        verifier_.launch();
    }
    const Meter::Subject subject{[this] {
                                     verifier_.rewind(caches_);
                                     device_->usable(); // Waits for it, or the launch would.
                                 },
                                 [this] { return verifier_.launch(); }, !startsAfresh_};
    Metrics metrics;
    MissingCounters missing;
    for (const std::string& counter : request.counters) {
        try {
            std::unique_ptr<Meter>& meter = meters_[counter];
            if (!meter) {
                meter = openMeter(info_, counter);
            }
            const std::vector<double> values = launches ? meter->measure(subject) : std::vector<double>();
            for (std::size_t i = 0; i < values.size(); ++i) {
                metrics[columnsOfCounter(counter).at(i)] = values[i];
            }
        } catch (const Error& error) {
            missing[counter] = error.cause();
        }
    }
    return {.metrics = metrics, .missing = missing};
}

} // namespace

void addMeasuringService(Services& services) {
    services.host<MeasuringService, PrepareBuffers, RunReference, ReportCheck, SaveAnswers, SaveVerifier, VerifyVariant,
                  SampleVariant, CountEvents>(&services, usableCoreNumbers());
}

} // namespace tutti
