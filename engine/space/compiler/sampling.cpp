#include "space/compiler/sampling.h"

#include "core/lists.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tutti::lanai {
namespace {

/// Samples that have reached a loop with the same context, and one way to get there.
struct Group {
    std::vector<std::int64_t> path;
    std::vector<std::size_t> members;
};
using Groups = std::map<std::vector<std::int64_t>, Group>;

/// Moves all samples inwards one loop at a time, so that each context is run once however many pass through it.
class Sampler {
public:
    Sampler(Walker& walker, std::size_t size, Random& random)
        : walker_(walker), loops_(walker.nest().loops), random_(random), samples_(size, walker.fixedValues()) {}

    std::vector<Configuration> run() && {
        Group all{{}, std::vector<std::size_t>(samples_.size())};
        std::iota(all.members.begin(), all.members.end(), 0);
        next_[{}] = std::move(all);
        for (std::size_t depth = 0; depth < loops_.size(); ++depth) {
            for (const auto& entry : std::exchange(next_, {})) {
                spread(entry.second, depth);
            }
        }
        return std::move(samples_);
    }

private:
    void spread(const Group& group, std::size_t depth) {
        for (std::size_t outer = 0; outer < depth; ++outer) {
            walker_.choose(outer, group.path[outer]);
        }
        const Count total = walker_.count(depth);
        const Candidates candidates = walker_.open(depth);
        if (loops_[depth].isolated && loops_[depth].body.empty() && candidates.divisors == nullptr) {
            for (const std::size_t member : group.members) {
                walker_.enter(depth, candidates, static_cast<std::int64_t>(random_.below(candidates.count)));
                place(member, group, depth);
            }
            return;
        }
        std::vector<std::pair<Count, std::size_t>> targets;
        targets.reserve(group.members.size());
        for (const std::size_t member : group.members) {
            targets.emplace_back(total * random_.unit(), member);
        }
        std::ranges::sort(targets);
        auto target = targets.begin();
        Count passed = 0;
        for (std::int64_t i = 0; i < candidates.count && target != targets.end(); ++i) {
            passed += walker_.enter(depth, candidates, i) ? walker_.count(depth + 1) : 0;
            for (; target != targets.end() && target->first < passed; ++target) {
                place(target->second, group, depth);
            }
        }
    }

    void place(std::size_t member, const Group& from, std::size_t depth) {
        samples_[member][loops_[depth].parameter] = walker_.valueAt(depth);
        if (depth + 1 == loops_.size()) {
            return;
        }
        const std::vector<std::int64_t> key =
            listOf(loops_[depth + 1].context, [&](Register value) { return walker_.registers()[value]; });
        Group& to = next_[key];
        if (to.members.empty()) {
            to.path = from.path;
            to.path.push_back(walker_.choice(depth));
        }
        to.members.push_back(member);
    }

    Walker& walker_;
    const std::vector<Loop>& loops_;
    Random& random_;
    std::vector<Configuration> samples_;
    Groups next_;
};

/// One random way down, and how many configurations it stands for. 0 at a dead end.
Count descend(VirtualMachine& machine, Random& random) {
    constexpr std::int64_t mostTried = 64;
    Count weight = 1;
    machine.charge(1);
    for (std::size_t depth = 0; depth < machine.nest().loops.size() && weight > 0; ++depth) {
        const Candidates candidates = machine.open(depth);
        const bool unfiltered = machine.nest().loops[depth].body.empty() && candidates.divisors == nullptr;
        const std::int64_t tries = std::min(candidates.count, unfiltered ? 1 : mostTried);
        std::uint64_t passing = 0;
        std::int64_t chosen = 0;
        for (std::int64_t i = 0; i < tries; ++i) {
            const auto index =
                tries == candidates.count ? i : static_cast<std::int64_t>(random.below(candidates.count));
            if (machine.enter(depth, candidates, index) && random.below(++passing) == 0) {
                chosen = index;
            }
        }
        weight *= passing > 0 && machine.enter(depth, candidates, chosen)
                      ? static_cast<Count>(candidates.count) * passing / tries
                      : 0;
    }
    if (weight > 0) {
        machine.finish();
    }
    return weight;
}

} // namespace

std::vector<Configuration> sampleByCounting(Walker& walker, std::size_t size, Random& random) {
    return walker.count(0) > 0 ? Sampler(walker, size, random).run() : std::vector<Configuration>();
}

Probing probe(VirtualMachine& machine, std::size_t sampleSize, Random& random) {
    Count descents = 0;
    Count sum = 0;
    Count squares = 0;
    std::multimap<Count, Configuration> kept; // By an exponential draw over the weight: the lowest are a fair sample.
    try {
        for (;; ++descents) {
            const Count weight = descend(machine, random);
            sum += weight;
            squares += weight * weight;
            const Count draw = weight > 0 && sampleSize > 0 ? -std::log1p(-random.unit()) / weight : -1;
            if (draw >= 0 && (kept.size() < sampleSize || draw < kept.rbegin()->first)) {
                Configuration& configuration = kept.emplace(draw, machine.fixedValues())->second;
                for (std::size_t depth = 0; depth < machine.nest().loops.size(); ++depth) {
                    configuration[machine.nest().loops[depth].parameter] = machine.valueAt(depth);
                }
                if (kept.size() > sampleSize) {
                    kept.erase(std::prev(kept.end()));
                }
            }
        }
    } catch (const OutOfEffort&) {
        descents = std::max<Count>(descents, 1);
    }
    const Count mean = sum / descents;
    const Count deviation = std::sqrt(std::max<Count>(squares / descents - mean * mean, 0) / descents);
    Probing probing{{std::round(mean), false, mean > 0 ? static_cast<double>(deviation / mean) : 1}};
    for (auto& entry : kept) {
        probing.sample.push_back(std::move(entry.second));
    }
    return probing;
}

} // namespace tutti::lanai
