#include "kernel/measure/measuring_worker.h"

#include "core/error.h"
#include "core/text.h"
#include "kernel/build/builder.h"

#include <fmt/format.h>

namespace tutti {

using namespace std::chrono_literals;

MeasuringWorker::MeasuringWorker(const std::string& id, Path folder, Arbiter& arbiter, std::stop_token stop,
                                 CompilerIs compiler, profiling::Profiler* profiler)
    : folder_(std::move(folder)), arbiter_(arbiter), stop_(std::move(stop)),
      worker_(std::make_unique<Worker>(folder_, stop_)) {
    try {
        device_ = deviceInfoFromJson(worker_->ask({{"do", "describe"}, {"id", id}, {"compiler", compiler}}));
    } catch (const WorkerLost& lost) {
        throw Error::failure(fmt::format("the driver of {} {}\n{}", id, lost.cause, lost.output));
    }
    events_.emplace(profiler, device_.id, device_.type == DeviceType::Cpu);
}

void MeasuringWorker::configure(Setup setup) {
    setup_ = std::move(setup);
    prepared_ = false;
    wantsSecondInputs_ = true;
}

void MeasuringWorker::saveExpected(Inputs inputs, const std::map<std::size_t, std::string>& paths) {
    prepare();
    try {
        worker_->ask({{"do", "save_expected"}, {"inputs", inputs}, {"paths", paths}});
    } catch (const WorkerLost& lost) {
        throw Error::failure("the worker " + lost.cause + " while it saved the reference's outputs\n" + lost.output);
    }
}

void MeasuringWorker::prepare() {
    if (prepared_ && worker_) {
        return;
    }
    profiling::Action action = events_->action(profiling::Operation::HostWork, "set up");
    action.enter(profiling::Executing);
    fillBuffers();
    while (!findAnswers()) {
        worker_.reset();
        fillBuffers();
    }
    try {
        report_ = checkReportFromJson(worker_->ask({{"do", "report"}}));
    } catch (const WorkerLost& lost) {
        throw Error::failure(
            fmt::format("the worker for {} {} after the reference\n{}", device_.id, lost.cause, lost.output));
    }
    worker_->takeOutput();
    prepared_ = true;
    action.enter(profiling::Completed);
}

void MeasuringWorker::fillBuffers() {
    events_->freeAll();
    if (!worker_) {
        worker_ = std::make_unique<Worker>(folder_, stop_);
    }
    sinceSamples_.reset();
    const Json arguments = toJson(setup_.arguments());
    try {
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        worker_->setBackground(&arbiter_); // Filling buffers is work for the CPU, whatever the device.
        events_->relay(worker_->ask({{"do", "prepare"},
                                     {"device", toJson(device_)},
                                     {"arguments", arguments},
                                     {"flush_cache", setup_.flushCache},
                                     {"journal", events_->observed()}}));
        worker_->setBackground(nullptr);
    } catch (const WorkerLost& lost) {
        throw Error::failure(
            fmt::format("the worker for {} {} while it set up the arguments\n{}", device_.id, lost.cause, lost.output));
    } catch (const Error& error) {
        throw Error::failure(fmt::format("on {}: {}", device_.id, error.cause()));
    }
}

bool MeasuringWorker::findAnswers() {
    if (!setup_.reference) {
        return true;
    }
    try {
        runReference("reference");
    } catch (const Error&) {
        if (!setup_.optionalReference) {
            throw;
        }
        setup_.reference = nullptr;
        return false;
    }
    try {
        if (!wantsSecondInputs_ || runReference("second_inputs").at("usable").get<bool>()) {
            return true;
        }
    } catch (const Error&) {
        // Tutti made those inputs up, so a reference that cannot take them has done nothing wrong.
    }
    wantsSecondInputs_ = false;
    return false;
}

Json MeasuringWorker::runReference(const char* step) {
    const Variant reference = setup_.reference();
    const auto failure = [this](const std::string& cause) {
        return Error::badInput(fmt::format("the reference failed on {}: {}", device_.id, cause),
                               {setup_.referenceFile});
    };
    const Nanoseconds limit = std::max<Nanoseconds>(10 * setup_.limit, 1min); // A reference is often naive.
    try {
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        Json answer = worker_->ask({{"do", step},
                                    {"binary", toJson(reference.binary)},
                                    {"launch", toJson(reference.launch)},
                                    {"journal", events_->observed()}},
                                   limit);
        events_->relay(answer);
        return answer;
    } catch (const WorkerLost& lost) {
        throw failure(lost.timedOut ? "it did not finish within " + formatWait(limit)
                                    : trimmed("it " + lost.cause + "; check the buffers' lengths and the launch\n" +
                                              lost.output));
    } catch (const Error& error) {
        throw failure(error.cause());
    }
}

Measurement MeasuringWorker::measure(const Variant& variant, const Sampling& sampling) {
    prepare();
    Measurement measurement = attempt(variant, sampling);
    // An earlier variant may have done the damage, so only a fresh worker's word counts against this one.
    if (measurement.status != Status::Ok && measurement.status != Status::Timeout &&
        (!worker_ || measurement.isPassingFailure())) {
        worker_.reset();
        prepare();
        measurement = attempt(variant, sampling);
    }
    return measurement;
}

Measurement MeasuringWorker::count(const std::vector<std::string>& counters, const Variant* variant) {
    Json request{{"do", "count"}, {"counters", counters}};
    if (variant != nullptr) {
        request.update({{"binary", toJson(variant->binary)}, {"launch", toJson(variant->launch)}});
    }
    std::string cause;
    try {
        prepare();
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        std::optional<Arbiter::Quiet> quiet;
        if (device_.hardware == hostHardware) {
            quiet.emplace(arbiter_);
        }
        const Json answer = worker_->ask(request, patientLimit + 4 * std::ssize(counters) * setup_.limit);
        return {.metrics = answer.at("metrics"), .missing = answer.at("missing")};
    } catch (const WorkerLost& lost) {
        cause = trimmed("the process that counts " + lost.cause + "\n" + lost.output);
    } catch (const Error& error) {
        cause = error.cause();
    }
    worker_.reset();
    Measurement failed;
    std::ranges::for_each(counters, [&](const std::string& counter) { failed.missing[counter] = cause; });
    return failed;
}

Measurement MeasuringWorker::attempt(const Variant& variant, const Sampling& sampling) {
    Measurement measurement;
    std::string output;
    try {
        const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
        Json answer = exchange({{"do", "verify"},
                                {"binary", toJson(variant.binary)},
                                {"launch", toJson(variant.launch)},
                                {"limit", setup_.limit},
                                {"error", setup_.recordError}},
                               variant);
        output = worker_->takeOutput();
        if (answer.at("status") == nameOf(Status::Ok)) {
            std::optional<Arbiter::Quiet> quiet;
            if (device_.hardware == hostHardware) {
                quiet.emplace(arbiter_);
            }
            const bool cold = !sinceSamples_ || sinceSamples_->elapsed() > 2s;
            answer = exchange({{"do", "sample"},
                               {"count", sampling.count > 0 ? sampling.count : setup_.samples},
                               {"other_caches", sampling.otherCaches},
                               {"warm_up", cold ? warmUp : 0ns}},
                              variant);
            sinceSamples_.emplace();
            worker_->takeOutput(); // The same again, for each sample.
        }
        measurement = measurementFromJson(answer);
        if (!answer.at("usable").get<bool>()) {
            worker_.reset();
        }
    } catch (const WorkerLost& lost) {
        worker_.reset();
        measurement = {lost.timedOut ? Status::Timeout : Status::RuntimeError,
                       "It crashed: its process " + lost.cause + "."};
        output = lost.output;
    }
    if (measurement.status == Status::Timeout) {
        measurement.log = "A launch did not finish within " + formatDuration(setup_.limit) + ".";
    }
    if (!output.empty()) {
        measurement.log = trimmed(measurement.log + "\n\nIt printed:\n" + output);
    }
    return measurement;
}

/// Sends a request and follows the worker in and out of launches, which alone are under the user's limit.
Json MeasuringWorker::exchange(Json request, const Variant& variant) {
    constexpr Nanoseconds slack = 250ms; // For restoring buffers. The worker checks each launch's own time exactly.
    request["journal"] = events_->observed();
    Json message = worker_->ask(request);
    while (message.contains("launching")) {
        message = worker_->receive(message["launching"].get<bool>() ? setup_.limit + slack : patientLimit);
    }
    events_->relay(message, variant.name);
    return message;
}

} // namespace tutti
