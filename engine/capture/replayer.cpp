#include "capture/replayer.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "core/text.h"
#include "device/backends.h"
#include "kernel/verify/verifier.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

struct OpenReplay {
    DeviceInfo device;
    Variant original;
    std::map<std::size_t, std::string> outcomes; ///< The file with each buffer as the program's launch left it.

    TUTTI_FIELDS(device, original, outcomes)
};

struct RunReplay {
    using Reply = Replay;
    std::map<std::size_t, std::string> contents;

    TUTTI_FIELDS(contents)
};

struct TimeReplay {
    using Reply = std::pair<Nanoseconds, Nanoseconds>;
};

class ReplayService {
public:
    explicit ReplayService(const OpenReplay& request)
        : outcomes_(request.outcomes), device_(openDevice(request.device)),
          verifier_(*device_, request.device, request.original.spec.arguments, journal_) {
        for (const auto& [place, file] : outcomes_) {
            hashes_[place] = contentHash(readData(file));
        }
        verifier_.load(request.original);
    }

    Replay answer(const RunReplay& request) {
        for (auto& [place, buffer] : verifier_.buffers()) {
            buffer.dropSecondInputs();
        }
        for (const auto& [place, file] : request.contents) {
            const std::string bytes = readData(file);
            verifier_.buffers().at(place).setInitial(Inputs::Second, std::as_bytes(std::span(bytes)));
        }
        verifier_.reset(Inputs::Second);
        Replay replay{.time = verifier_.launch()};
        replay.failure = verifier_.check().text;
        for (const auto& [place, file] : outcomes_) {
            if (const Bytes bytes = verifier_.buffers().at(place).contents();
                contentHash(asText(bytes)) != hashes_[place]) {
                saveData(replay.differing[place] = file + ".replayed", asText(bytes));
            }
        }
        return replay;
    }

    TimeReplay::Reply answer(const TimeReplay& /*request*/) {
        constexpr std::size_t mostSamples = 9;
        const auto timeWith = [this](Caches caches) {
            std::vector<Nanoseconds::rep> times;
            for (const Stopwatch all;
                 times.size() < mostSamples && (times.empty() || all.elapsed() < std::chrono::seconds(1));) {
                verifier_.rewind(caches);
                times.push_back(verifier_.measure().count());
            }
            return Nanoseconds(median(times));
        };
        verifier_.reset();
        verifier_.launch();
        const Nanoseconds warm = timeWith(Caches::Warm);
        return {warm, timeWith(Caches::Cold)};
    }

private:
    std::map<std::size_t, std::string> outcomes_;
    std::map<std::size_t, std::string> hashes_;
    Journal journal_;
    std::unique_ptr<Device> device_;
    Verifier verifier_;
};

/// The buffers keep their places, and the parameters follow them.
KernelSpec specOf(const Snapshot& snapshot) {
    KernelSpec spec{.language = snapshot.launch.language};
    for (const CapturedBuffer& buffer : snapshot.buffers) {
        spec.arguments.push_back({.name = buffer.name,
                                  .type = buffer.storedType(),
                                  .access = Access::ReadWrite,
                                  .length = buffer.bytes / traitsOf(buffer.storedType()).size,
                                  .fill = Fill{.file = buffer.before},
                                  .pointsInto = buffer.pointsInto});
    }
    KernelStep step{.function = snapshot.launch.function, .launch = snapshot.launch.launch};
    for (const probe::Parameter& parameter : snapshot.launch.parameters) {
        const std::map<std::size_t, Target>& targets = snapshot.targets[step.arguments.size()];
        step.arguments.push_back(spec.arguments.size());
        spec.arguments.push_back(
            {.value = PassedValue{.bytes = parameter.bytes, .localBytes = parameter.localBytes, .pointers = targets},
             .symbol = !parameter.symbol.empty(),
             .pointer = parameter.bytes.size() == sizeof(probe::Address) && !targets.empty()});
    }
    spec.steps = {step};
    return spec;
}

} // namespace

Replayer::Replayer(const Snapshot& snapshot, Binary code, Path folder, DeviceInfo device, const RunControl& control)
    : snapshot_(snapshot), code_(std::move(code)), folder_(std::move(folder)), device_(std::move(device)),
      stop_(control.stopToken()) {}

Worker& Replayer::worker() {
    if (!worker_) {
        OpenReplay opening{.device = device_, .original = Variant{specOf(snapshot_), code_}};
        for (std::size_t place = 0; place < snapshot_.buffers.size(); ++place) {
            if (snapshot_.buffers[place].isUsed) {
                opening.outcomes[place] = snapshot_.buffers[place].after;
            }
        }
        worker_ = std::make_unique<Worker>(folder_, stop_);
        worker_->ask(opening);
    }
    return *worker_;
}

Replay Replayer::run(const std::map<std::size_t, std::string>& contents) {
    const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
    Replay replay;
    try {
        Worker& own = worker();
        const Stopwatch running;
        replay = own.ask(RunReplay{contents}, limit_);
        limit_ = std::min<Nanoseconds>(limit_, 10 * running.elapsed() + std::chrono::seconds(3));
    } catch (const WorkerLost& lost) {
        replay.failure = trimmed(fmt::format("It {}.\n{}", lost.timedOut ? "did not end" : lost.cause, lost.output));
    } catch (const Error& error) {
        replay.failure = error.cause();
    }
    if (!replay.failure.empty()) {
        worker_.reset();
    }
    return replay;
}

std::pair<Nanoseconds, Nanoseconds> Replayer::time() try {
    const Arbiter::Turn turn(arbiter_, device_.hardware, stop_);
    return worker().ask(TimeReplay());
} catch (const WorkerLost& lost) {
    throw Error::failure(fmt::format("while the kernel was timed, its worker {}\n{}", lost.cause, lost.output));
}

void addReplayService(Services& services) {
    services.host<ReplayService, OpenReplay, RunReplay, TimeReplay>();
}

} // namespace tutti::capture
