// The policies that learn: profile, heft as it places one task at a time, and the fastest variant.
#include "runtime/policies/learning.h"

#include "core/lists.h"
#include "core/text.h"
#include "runtime/streams/device_streams.h"

namespace tutti::tasks {
namespace {

struct Rival {
    Timing* timing;
    std::string_view name;
    Nanoseconds cost;
};

/// The rival that must still be tried, else the cheapest, unless another is due again. Nothing while all the trials are
/// under way and none has ended.
std::optional<std::size_t> choose(const TaskSituation& situation, const std::vector<Rival>& rivals, const char* policy,
                                  const char* measure) {
    const auto tries = [](const Rival& rival) { return rival.timing->kernel.count() + rival.timing->probing; };
    const auto numberOf = [&](auto place) { return static_cast<std::size_t>(place - rivals.begin()); };
    if (const auto least = std::ranges::min_element(rivals, {}, tries);
        rivals.size() > 1 && tries(*least) < Samples::enough) {
        situation.explain([&] {
            return fmt::format("{}: learning, with try {} of {} on {}", policy, tries(*least) + 1, Samples::enough,
                               least->name);
        });
        situation.job->probe(*least->timing);
        return numberOf(least);
    }
    const auto known = [](const Rival& rival) { return rival.timing->kernel.count() > 0; };
    const auto best =
        std::ranges::min_element(rivals, {}, [&](const Rival& rival) { return std::pair(!known(rival), rival.cost); });
    if (!known(*best)) {
        return std::nullopt;
    }
    for (auto rival = rivals.begin(); rival != rivals.end(); ++rival) {
        if (rival != best && known(*rival) && dueAgain(*rival->timing, best->timing->kernel.median())) {
            situation.explain(
                [&] { return fmt::format("{}: trying {} again, in case it has become faster", policy, rival->name); });
            situation.job->probe(*rival->timing);
            return numberOf(rival);
        }
    }
    situation.explain([&] {
        std::vector<std::string> costs;
        costs.reserve(rivals.size());
        for (const Rival& rival : rivals) {
            costs.push_back(fmt::format("{} on {}", known(rival) ? formatDuration(rival.cost) : "unknown", rival.name));
        }
        return fmt::format("{}: {} {}", policy, measure, join(costs, ", "));
    });
    return numberOf(best);
}

class LearningPlacer : public Placer {
public:
    /// With `waits`, a device's cost includes its backlog and the copies.
    LearningPlacer(const char* name, bool waits) : name_(name), waits_(waits) {}

    bool plans() const override { return waits_; }

    /// The device must win although its backlog, which holds the predecessors, counts against it alone.
    bool placesAhead(const TaskSituation& situation, std::size_t device) const override {
        if (situation.job->plannedDevice) {
            return situation.job->plannedDevice == device;
        }
        return isLearnt(*situation.job) && std::ranges::all_of(situation.candidates(), [&](std::size_t other) {
                   return costOn(situation, device) <= costOn(situation, other);
               });
    }

    DeviceMask place(const TaskSituation& situation) override {
        Job* const job = situation.job;
        if (job == nullptr || !job->hasKernel()) {
            return placeWithoutKernel(situation);
        }
        std::optional<std::size_t> device = job->plannedDevice;
        if (!device && std::has_single_bit(situation.allowed) && !job->explained) {
            device = firstOf(situation.allowed);
        }
        if (!device) {
            const std::vector<std::size_t> devices = situation.candidates();
            std::vector<Rival> rivals;
            rivals.reserve(devices.size());
            for (const std::size_t one : devices) {
                rivals.push_back({&likelyTiming(*job, one), situation.idOf(one), costOn(situation, one)});
            }
            const auto chosen = choose(situation, rivals, name_, waits_ ? "it would end in" : "its median is");
            if (!chosen) {
                situation.explain(
                    [&] { return fmt::format("{}: no time is known yet, so the first to be free takes it", name_); });
                return situation.allowed;
            }
            device = devices[*chosen];
        }
        job->charge = {*device, overlapsOn(*job, *device) ? busyTime(*job, *device)
                                                          : learntTime(*job, *device).value_or(Nanoseconds()) /
                                                                sharersOf(situation, *device)};
        return maskOf(*device);
    }

private:
    static std::int64_t sharersOf(const TaskSituation& situation, std::size_t device) {
        const bool alone = (situation.job->firstExecutorOnly & maskOf(device)) != 0;
        return alone ? 1 : static_cast<std::int64_t>(situation.device(device).workers);
    }

    Nanoseconds costOn(const TaskSituation& situation, std::size_t device) const {
        Nanoseconds cost =
            learntTime(*situation.job, device).value_or(likelyTiming(*situation.job, device).kernel.median());
        if (waits_) {
            cost += fromSeconds(situation.transferSeconds(device));
            const auto& contexts = situation.machine.contexts;
            for (const auto& other : contexts) { // Two back ends may lead to one piece of hardware.
                const bool spare = other->index == device &&
                                   std::cmp_less(situation.load.queueLength(device), sharersOf(situation, device));
                if (other->info.hardware == contexts[device]->info.hardware && !spare) {
                    cost += situation.load.backlog(other->index);
                }
            }
        }
        return cost;
    }

    /// Host functions and copies to the program run on the host, wherever they are placed.
    DeviceMask placeWithoutKernel(const TaskSituation& situation) const {
        const bool uploads =
            situation.job != nullptr && contains(situation.job->task->steps, Step::Kind::Upload, &Step::kind);
        std::size_t device = firstOf(situation.allowed);
        for (const auto& context : situation.machine.contexts) {
            if (!uploads && context->isHost() && (situation.allowed & maskOf(context->index)) != 0) {
                device = context->index;
            }
        }
        situation.explain([&] { return fmt::format("{}: it has no kernel to time", name_); });
        return maskOf(device);
    }

    const char* name_;
    bool waits_;
};

class FastestSelector : public Selector {
public:
    const Option& select(const TaskSituation& situation, std::size_t device) override {
        const std::span<const Option> options = situation.job->optionsOn(device);
        std::vector<Rival> rivals;
        for (const Option& option : options) {
            rivals.push_back({option.timing, situation.variantName(option.variant), option.timing->kernel.median()});
        }
        return options[choose(situation, rivals, "fastest", "its median is").value_or(0)];
    }
};

/// Null if the step is no kernel.
const Option* likelyOption(const Job& job, std::size_t device, std::size_t step) {
    const std::span<const Option> options = job.optionsOn(device, step);
    return options.empty() ? nullptr : step == job.firstKernel ? &job.selector->likely(options) : &options.front();
}

} // namespace

bool dueAgain(Timing& timing, Nanoseconds spent) {
    constexpr std::int64_t patience = 100;
    const std::int64_t before = timing.passedOver;
    const bool due = before >= 0 && (before + spent.count()) / patience > timing.kernel.median().count();
    if (before >= 0) {
        timing.passedOver = due ? -1 : before + spent.count();
    }
    return due;
}

Timing& likelyTiming(const Job& job, std::size_t device) {
    return *job.selector->likely(job.optionsOn(device)).timing;
}

std::optional<Nanoseconds> learntTime(const Job& job, std::size_t device) {
    Nanoseconds time{};
    for (std::size_t step = job.firstKernel; step < job.task->steps.size(); ++step) {
        if (const Option* option = likelyOption(job, device, step)) {
            const Samples& samples = option->timing->kernel;
            if (samples.count() == 0) {
                return std::nullopt;
            }
            time += samples.median();
        }
    }
    return time;
}

bool overlapsOn(const Job& job, std::size_t device) {
    return (job.enqueuesOn & maskOf(device)) != 0 && job.machine.contexts[device]->info.type != DeviceType::Cpu;
}

Nanoseconds busyTime(const Job& job, std::size_t device) {
    using namespace std::chrono_literals;
    constexpr Nanoseconds launch = 5us;
    const auto streams = static_cast<std::int64_t>(job.machine.contexts[device]->streams->count());
    Nanoseconds busy{};
    for (std::size_t step = job.firstKernel; step < job.task->steps.size(); ++step) {
        if (const Option* option = likelyOption(job, device, step)) {
            const Nanoseconds time = option->timing->kernel.median();
            busy += std::max({option->busyTime(job.task->steps[step]), time / streams, std::min(time, launch)});
        }
    }
    return busy;
}

bool isLearnt(const Job& job) {
    return !job.hasKernel() || std::ranges::all_of(devicesIn(job.candidates), [&](std::size_t device) {
        return learntTime(job, device) && (std::has_single_bit(job.candidates) || likelyTiming(job, device).learnt());
    });
}

std::unique_ptr<Placer> makeProfilePlacer() {
    return std::make_unique<LearningPlacer>("profile", false);
}

std::unique_ptr<Placer> makeHeft() {
    return std::make_unique<LearningPlacer>("heft", true);
}

std::unique_ptr<Selector> makeFastestSelector() {
    return std::make_unique<FastestSelector>();
}

} // namespace tutti::tasks
