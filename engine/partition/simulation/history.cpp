#include "partition/simulation/history.h"

#include <algorithm>

namespace tutti::partition {
namespace {

/// Adds up, over the CUs, what `amounts` gives for each phase.
template <typename Amounts>
std::vector<Steps> summed(const History& history, std::size_t kernels, Amounts amounts) {
    std::vector<Steps> all(kernels);
    for (const std::vector<Phase>& phases : history.phases) {
        for (auto phase = phases.begin(); phase != phases.end(); ++phase) {
            amounts(*phase, [&](std::size_t kernel, double amount) {
                all[kernel].emplace_back(phase->start, amount);
                if (phase + 1 != phases.end()) {
                    all[kernel].emplace_back(phase[1].start, -amount);
                }
            });
        }
    }
    for (Steps& changes : all) {
        std::ranges::sort(changes, {}, &Steps::value_type::first);
        Steps levels;
        double level = 0;
        for (auto change = changes.begin(); change != changes.end(); ++change) {
            level += change->second;
            const bool last = change + 1 == changes.end() || change[1].first != change->first;
            if (last && (levels.empty() || levels.back().second != level)) {
                levels.emplace_back(change->first, level);
            }
        }
        changes = std::move(levels);
    }
    return all;
}

} // namespace

History::History(const Scenario& scenario, std::size_t limit)
    : phases(scenario.gpu.units), stays(scenario.gpu.units), fills(scenario.pipes.size()), limit_(limit) {}

bool History::hasRoom(Time now) {
    if (!cutAt && ++entries_ > limit_) {
        cutAt = now;
    }
    return !cutAt;
}

void History::notePhase(std::size_t unit, Time now, std::size_t owner, std::span<const Resident> residents) {
    std::vector<Phase>& own = phases[unit];
    if ((own.empty() || own.back().owner != owner || !std::ranges::equal(own.back().residents, residents)) &&
        hasRoom(now)) {
        own.push_back({now, owner, {residents.begin(), residents.end()}});
    }
}

void History::noteStay(std::size_t unit, const Stay& stay) {
    if (++stayCount_ <= limit_) {
        stays[unit].push_back(stay);
    } else if (stayCount_ == limit_ + 1) {
        stays = std::vector<std::vector<Stay>>(stays.size());
    }
}

void History::noteFill(std::size_t pipe, Time now, std::int64_t packets) {
    Steps& own = fills[pipe];
    if (!own.empty() && own.back().first == now) {
        own.back().second = static_cast<double>(packets);
    } else if ((own.empty() || own.back().second != static_cast<double>(packets)) && hasRoom(now)) {
        own.emplace_back(now, packets);
    }
}

std::vector<Steps> History::allocation(const Scenario& scenario, const Layout& layout) const {
    return summed(*this, scenario.kernels.size(), [&](const Phase& phase, const auto& add) {
        if (phase.owner != nobody) {
            add(phase.owner, 1);
        }
        for (const Resident& resident : phase.residents) {
            if (!layout.domains[layout.kernels[resident.kernel].domain].adaptive) {
                add(resident.kernel, 1);
            }
        }
    });
}

std::vector<Steps> History::occupancy(const Scenario& scenario) const {
    std::vector<Steps> all = summed(*this, scenario.kernels.size(), [](const Phase& phase, const auto& add) {
        for (const Resident& resident : phase.residents) {
            add(resident.kernel, resident.count);
        }
    });
    for (std::size_t kernel = 0; kernel < all.size(); ++kernel) {
        const Footprint footprint = scenario.kernels[kernel].footprint(scenario.gpu);
        for (auto& [time, value] : all[kernel]) {
            value *= 100 * footprint.occupancy / static_cast<double>(footprint.perUnit * scenario.gpu.units);
        }
    }
    return all;
}

} // namespace tutti::partition
