// The policies that need no history.
#include "core/random.h"
#include "core/text.h"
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
};

} // namespace

std::unique_ptr<Placer> makeRoundRobin() {
    return std::make_unique<RoundRobin>();
}

std::unique_ptr<Placer> makeRandomPlacer() {
    return std::make_unique<RandomPlacer>();
}

std::unique_ptr<Placer> makeDependPlacer() {
    return std::make_unique<DependPlacer>();
}

std::unique_ptr<Placer> makeDataPlacer() {
    return std::make_unique<DataPlacer>();
}

std::unique_ptr<Placer> makeShortestQueue() {
    return std::make_unique<ShortestQueue>();
}

std::unique_ptr<Placer> makeFirstToFree() {
    return std::make_unique<FirstToFree>();
}

std::unique_ptr<Placer> makeFirstPlacer() {
    return std::make_unique<FirstPlacer>();
}

std::unique_ptr<Selector> makeFirstSelector() {
    return std::make_unique<FirstSelector>();
}

} // namespace tutti::tasks
