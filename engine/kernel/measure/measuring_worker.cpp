#include "kernel/measure/measuring_worker.h"

#include "core/error.h"
#include "core/text.h"
#include "device/openmp/processor.h"
#include "worker/discovery.h"

#include <fmt/format.h>

namespace tutti {

using namespace std::chrono_literals;

MeasuringWorker::MeasuringWorker(const std::string& id, Path folder, Arbiter& arbiter, std::stop_token stop,
                                 CompilerIs compiler, profiling::Profiler* profiler)
    : folder_(std::move(folder)), arbiter_(arbiter), stop_(std::move(stop)),
      worker_(std::make_unique<Worker>(folder_, stop_)), device_(findDevice(*worker_, id, compiler)),
      events_(profiler, device_.id, device_.type == DeviceType::Cpu) {}

void MeasuringWorker::configure(Setup setup) {
    setup_ = std::move(setup);
    prepared_ = false;
    saved_.reset();
}

RightAnswers MeasuringWorker::rightAnswers() {
    prepare();
    RightAnswers answers{arguments_};
    SaveAnswers request;
    for (std::size_t place = 0; place < arguments_.size(); ++place) {
        ArgumentSpec& output = answers.arguments[place];
        if (!output.isVerified()) {
            continue;
        }
        output.expected = {.file = request.first[place] = answers.files.emplace_back().path()};
        if (report_.secondInputs) {
            output.secondExpected = {.file = request.second[place] = answers.files.emplace_back().path()};
        }
    }
    try {
        const std::vector<LongSum> sums = worker_->ask(request);
        for (std::size_t place = 0; place < sums.size(); ++place) {
            answers.arguments[place].longSum = sums[place];
        }
    } catch (const WorkerLost& lost) {
        throw Error::failure("the worker " + lost.cause + " while it saved the reference's outputs\n" + lost.output);
    }
    return answers;
}

void MeasuringWorker::prepare() {
    if (prepared_ && worker_) {
        return;
    }
    profiling::Action action = events_.action(profiling::Operation::HostWork, "set up");
    action.enter(profiling::Executing);
    if (saved_) {
        fillBuffers();
    } else {
        findInputsAndAnswers();
    }
    worker_->takeOutput();
    prepared_ = true;
    action.enter(profiling::Completed);
}

void MeasuringWorker::findInputsAndAnswers() {
    fillBuffers();
    while (!findAnswers()) {
        worker_.reset();
        fillBuffers();
    }
    try {
        ReportCheck::Reply reply = worker_->ask(ReportCheck());
        report_ = std::move(reply.report);
        events_.relay(reply.journal);
        if (prepared_) {
            saveForNextWorkers();
        }
    } catch (const WorkerLost& lost) {
        throw Error::failure(
            fmt::format("the worker for {} {} after the reference\n{}", device_.id, lost.cause, lost.output));
    }
}

void MeasuringWorker::saveForNextWorkers() {
    constexpr std::size_t mostCopies = 4;
    std::size_t bytes = 0;
    for (const ArgumentSpec& argument : arguments_) {
        bytes += mostCopies * argument.bytes();
    }
    const auto holdsAddresses = [](const ArgumentSpec& argument) { return !argument.pointsInto.empty(); };
    if (bytes > hostMemoryBytes() / 4 || std::ranges::any_of(arguments_, holdsAddresses)) {
        return;
    }
    try {
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        MemoryFile file;
        SavedVerifier saved = worker_->ask(SaveVerifier{file.path()});
        saved_.emplace(std::move(file), std::move(saved));
    } catch (const Error&) {
        return; // It would only have saved time.
    }
}

void MeasuringWorker::replaceWorker() {
    std::future<std::unique_ptr<Worker>> spare = std::move(spare_);
    // A spare only starts the driver. With a context, it would take memory and time from the GPU.
    if (device_.hardware != hostHardware) {
        spare_ = std::async(std::launch::async, [folder = folder_, stop = stop_, id = device_.id] {
            auto worker = std::make_unique<Worker>(folder, stop);
            findDevice(*worker, id, CompilerIs::Optional);
            return worker;
        });
    }
    try {
        worker_ = spare.valid() ? spare.get() : nullptr;
    } catch (const Error&) {
        worker_ = nullptr; // A new one will tell what is wrong.
    }
    if (!worker_) {
        worker_ = std::make_unique<Worker>(folder_, stop_);
    }
    variantsRun_ = 0;
}

void MeasuringWorker::fillBuffers() {
    events_.freeAll();
    if (!worker_) {
        replaceWorker();
    }
    sinceSamples_.reset();
    arguments_ = setup_.arguments();
    try {
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        worker_->setBackground(&arbiter_); // Filling buffers is work for the CPU, whatever the device.
        worker_->ask(PrepareBuffers{device_, arguments_, setup_.options, events_.observed(),
                                    saved_ ? std::optional(saved_->second) : std::nullopt});
        worker_->setBackground(nullptr);
    } catch (const WorkerLost& lost) {
        throw Error::failure(
            fmt::format("the worker for {} {} while it set up the arguments\n{}", device_.id, lost.cause, lost.output));
    } catch (const Error& error) {
        throw Error::failure(fmt::format("on {}: {}", device_.id, error.what()));
    }
}

bool MeasuringWorker::findAnswers() {
    if (!setup_.reference) {
        return true;
    }
    try {
        runReference(false);
    } catch (const Error&) {
        if (!setup_.optionalReference) {
            throw;
        }
        setup_.reference = nullptr;
        return false;
    }
    try {
        if (!setup_.secondInputs || runReference(true)) {
            return true;
        }
    } catch (const Error&) {
        // Tutti made those inputs up, so a reference that cannot take them has done nothing wrong.
    }
    setup_.secondInputs = false;
    return false;
}

bool MeasuringWorker::runReference(bool secondInputs) {
    const Variant reference = setup_.reference();
    const auto failure = [&](const std::string& cause, Location where = {}) {
        where.file = folder_ / (where.file.empty() ? reference.spec.file : where.file);
        return Error::badInput(fmt::format("the reference failed on {}: {}", device_.id, cause), where);
    };
    const Nanoseconds limit = std::max<Nanoseconds>(10 * setup_.options.limit, 1min); // A reference is often naive.
    try {
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        return worker_->ask(RunReference{reference, secondInputs}, limit);
    } catch (const WorkerLost& lost) {
        throw failure(lost.timedOut ? "it did not finish within " + formatWait(limit)
                                    : trimmed("it " + lost.cause + "; check the buffers' lengths and the launch\n" +
                                              lost.output));
    } catch (const Error& error) {
        throw failure(error.cause(), error.where());
    }
}

std::optional<Arbiter::Quiet> MeasuringWorker::keepQuiet() {
    if (device_.hardware != hostHardware) {
        return std::nullopt;
    }
    return std::optional<Arbiter::Quiet>(std::in_place, arbiter_);
}

Measurement MeasuringWorker::measure(const Variant& variant, const SampleVariant& sampling) {
    prepare();
    Measurement measurement = attempt(variant, sampling);
    // An earlier variant may have done the damage, so only a fresh worker's word counts against this one.
    if (measurement.status != Status::Ok && measurement.status != Status::Timeout &&
        ((!worker_ && variantsRun_ > 1) || measurement.isPassingFailure())) {
        worker_.reset();
        prepare();
        measurement = attempt(variant, sampling);
    }
    return measurement;
}

Measurement MeasuringWorker::count(const std::vector<std::string>& counters, const std::optional<Variant>& variant) {
    std::string cause;
    try {
        prepare();
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        const auto quiet = keepQuiet();
        return worker_->ask(CountEvents{counters, variant},
                            patientLimit + 4 * std::ssize(counters) * setup_.options.limit);
    } catch (const WorkerLost& lost) {
        cause = trimmed("the process that counts " + lost.cause + "\n" + lost.output);
    } catch (const Error& error) {
        cause = error.what();
    }
    worker_.reset();
    Measurement failed;
    std::ranges::for_each(counters, [&](const std::string& counter) { failed.missing[counter] = cause; });
    return failed;
}

Measurement MeasuringWorker::attempt(const Variant& variant, SampleVariant sampling) {
    Measurement measurement;
    std::string output;
    ++variantsRun_;
    try {
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        Judgement judgement = worker_->ask(VerifyVariant{variant});
        events_.relay(judgement.journal, variant.name);
        output = worker_->takeOutput();
        if (judgement.measurement.status == Status::Ok) {
            const Arbiter::Quiet quiet(arbiter_, device_.hardware);
            const bool cold = !sinceSamples_ || sinceSamples_->elapsed() > 2s;
            sampling.warmUp = cold ? warmUp : 0ns;
            judgement = worker_->ask(sampling);
            events_.relay(judgement.journal, variant.name);
            sinceSamples_.emplace();
            worker_->takeOutput(); // The same again, for each sample.
        }
        measurement = std::move(judgement.measurement);
        if (!judgement.usable) {
            worker_.reset();
        }
    } catch (const WorkerLost& lost) {
        worker_.reset();
        measurement = {lost.timedOut ? Status::Timeout : Status::RuntimeError,
                       "It crashed: its process " + lost.cause + "."};
        output = lost.output;
    }
    if (measurement.status == Status::Timeout) {
        measurement.log = "A launch did not finish within " + formatDuration(setup_.options.limit) + ".";
    }
    if (!output.empty()) {
        measurement.log = trimmed(measurement.log + "\n\nIt printed:\n" + output);
    }
    return measurement;
}

RightAnswers answersOnHost(const std::vector<ArgumentSpec>& arguments, const Variant& reference, const Path& folder,
                           Nanoseconds limit, bool secondInputs, Arbiter& arbiter, const std::stop_token& stop) {
    MeasuringWorker host(hostDeviceId, folder, arbiter, stop, CompilerIs::Optional);
    host.configure({.arguments = [&] { return arguments; },
                    .reference = [&] { return reference; },
                    .secondInputs = secondInputs,
                    .options = {.limit = limit}});
    return host.rightAnswers();
}

} // namespace tutti
