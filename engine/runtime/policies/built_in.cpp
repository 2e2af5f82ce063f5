// The list of the built-in policies, and those among them that need no history.
#include "core/random.h"
#include "core/text.h"
#include "runtime/policies/learning.h"
#include "runtime/policies/registry.h"

namespace tutti::tasks {
namespace {

/// The allowed device with the least `cost`; of equals, the first.
template <typename Cost>
std::size_t cheapest(DeviceMask allowed, Cost cost) {
    std::size_t best = firstOf(allowed);
    auto least = cost(best);
    for (DeviceMask rest = allowed & (allowed - 1); rest != 0; rest &= rest - 1) {
        if (const auto own = cost(firstOf(rest)); own < least) {
            best = firstOf(rest);
            least = own;
        }
    }
    return best;
}

class RoundRobin : public Placer {
public:
    DeviceMask place(const TaskSituation& situation) override {
        // Tasks that are allowed on other devices take turns of their own, or they would upset these.
        std::size_t& next = next_[situation.allowed];
        const DeviceMask ahead = situation.allowed >> next << next;
        const std::size_t device = firstOf(ahead != 0 ? ahead : situation.allowed);
        next = device + 1;
        situation.explain([&] { return "roundrobin: it was the turn of " + situation.idOf(device); });
        return maskOf(device);
    }

private:
    std::map<DeviceMask, std::size_t> next_;
};

class RandomPlacer : public Placer {
public:
    DeviceMask place(const TaskSituation& situation) override {
        DeviceMask rest = situation.allowed;
        for (std::uint64_t skipped = random_.below(std::popcount(rest)); skipped > 0; --skipped) {
            rest &= rest - 1;
        }
        situation.explain([&] { return "random: drawn from " + situation.machine.idsOf(situation.allowed); });
        return maskOf(firstOf(rest));
    }

private:
    Random random_{0};
};

class DependPlacer : public Placer {
public:
    bool placesAhead(const TaskSituation& /*situation*/, std::size_t /*device*/) const override { return true; }

    DeviceMask place(const TaskSituation& situation) override {
        const DeviceMask shared = situation.predecessors & situation.allowed;
        situation.explain([&] {
            return shared != 0 ? "depend: its predecessors ran on " + situation.machine.idsOf(shared)
                               : "depend: no predecessor ran where it can, so it takes the first device";
        });
        return shared != 0 ? shared : maskOf(firstOf(situation.allowed));
    }
};

class DataPlacer : public Placer {
public:
    /// The queues' lengths matter only in a tie.
    bool placesAhead(const TaskSituation& situation, std::size_t device) const override {
        return std::ranges::all_of(situation.candidates(), [&](std::size_t other) {
            return other == device || situation.residentBytes(other) < situation.residentBytes(device);
        });
    }

    DeviceMask place(const TaskSituation& situation) override {
        const std::size_t device = cheapest(situation.allowed, [&](std::size_t one) {
            return std::pair(SIZE_MAX - situation.residentBytes(one), situation.load.queueLength(one));
        });
        situation.explain([&] {
            return fmt::format("data: {} held {} of its {} of input", situation.idOf(device),
                               withThousands(situation.residentBytes(device)), counted(situation.inputBytes(), "byte"));
        });
        return maskOf(device);
    }
};

class ShortestQueue : public Placer {
public:
    DeviceMask place(const TaskSituation& situation) override {
        const std::size_t device =
            cheapest(situation.allowed, [&](std::size_t one) { return situation.load.queueLength(one); });
        situation.explain([&] {
            std::vector<std::string> lengths;
            for (const std::size_t one : situation.candidates()) {
                lengths.push_back(fmt::format("{} on {}", situation.queueLength(one), situation.idOf(one)));
            }
            return "sdq: the queues held " + join(lengths, ", ");
        });
        return maskOf(device);
    }
};

class FirstToFree : public Placer {
public:
    DeviceMask place(const TaskSituation& situation) override {
        situation.explain([&] {
            return (std::has_single_bit(situation.allowed) ? "it was allowed only on "
                                                           : "it was the first to be free of ") +
                   situation.machine.idsOf(situation.allowed);
        });
        return situation.allowed;
    }
};

class FirstPlacer : public Placer {
public:
    bool placesAhead(const TaskSituation& /*situation*/, std::size_t /*device*/) const override { return true; }

    DeviceMask place(const TaskSituation& situation) override {
        situation.explain([] { return "it is the first device that can run it"; });
        return maskOf(firstOf(situation.allowed));
    }
};

class FirstSelector : public Selector {
public:
    const Option& select(const TaskSituation& situation, std::size_t device) override {
        return situation.job->optionsOn(device).front();
    }
    const Option& likely(std::span<const Option> options) const override { return options.front(); }
    bool learns() const override { return false; }
};

template <typename Base, typename Derived>
std::unique_ptr<Base> make() {
    return std::make_unique<Derived>();
}

} // namespace

std::span<const BuiltInPolicy> builtInPolicies() {
    static constexpr BuiltInPolicy policies[] = {
        {"heft", "The earliest finish, by learnt times. It plans a graph as a whole.", makeHeft},
        {"profile", "Tries each device, and then takes the fastest for that kernel.", makeProfilePlacer},
        {"data", "The device that holds most of the task's inputs.", make<Placer, DataPlacer>},
        {"depend", "A device that ran one of the task's predecessors.", make<Placer, DependPlacer>},
        {"ftf", "The first device to be free.", make<Placer, FirstToFree>},
        {"sdq", "The device with the shortest queue.", make<Placer, ShortestQueue>},
        {"roundrobin", "Each device in turn.", make<Placer, RoundRobin>},
        {"random", "Any device, by chance.", make<Placer, RandomPlacer>},
        {"first", "The first variant that suits the device.", nullptr, make<Selector, FirstSelector>},
        {"fastest", "Tries each variant, and then takes the fastest.", nullptr, makeFastestSelector},
    };
    return policies;
}

std::unique_ptr<Placer> makeFirstPlacer() {
    return std::make_unique<FirstPlacer>();
}

} // namespace tutti::tasks
