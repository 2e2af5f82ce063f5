#include "partition/planner.h"

#include "core/lists.h"
#include "core/run_control.h"
#include "core/text.h"
#include "device/capabilities.h"
#include "partition/model/checks.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <numeric>

namespace tutti::partition {
namespace {

constexpr Score unrunnable{HUGE_VAL, HUGE_VAL, HUGE_VAL};
/// CUs by queue. 0 is adaptive.
using Split = std::vector<std::int64_t>;

class Planner {
public:
    Planner(const Scenario& scenario, const Goal& goal, const PlanOptions& options)
        : given_(scenario), apart_(withQueuesApart(scenario)), goal_(goal), options_(options),
          alone_(timesAlone(scenario, options.stop)), step_(scenario.gpu.step), steps_(scenario.gpu.units / step_),
          queues_(std::ranges::max(apart_.kernels, {}, &Kernel::subDevice).subDevice + 1),
          budget_(static_cast<std::size_t>(std::clamp(3e8 / (scenario.size() + 100 * runs()), 40.0, 4000.0))) {
        apart_.policy = "partitions";
        for (const SubDevice& reserved : std::span(apart_.subDevices).subspan(queues_)) {
            steps_ -= (reserved.units + step_ - 1) / step_;
        }
    }

    std::vector<Plan> run() {
        for (const Scheduling scheduling : {Scheduling::Latency, Scheduling::Occupancy}) {
            if (scheduling == Scheduling::Latency || options_.abilities.choosesScheduling) {
                given_.scheduling = apart_.scheduling = scheduling;
                seen_.clear();
                searchWhole();
                searchSplits();
                considerAsGiven();
            }
        }
        if (best_.empty()) {
            throw Error(refusal_.kind(), refusal_.where(), "no plan runs: " + refusal_.cause());
        }
        std::ranges::stable_sort(best_, {},
                                 [](const auto& entry) { return std::pair(entry.first[0], entry.first[1]); });
        return listOf(best_, [](auto& entry) { return std::move(entry.second); });
    }

private:
    double runs() const {
        return std::transform_reduce(given_.kernels.begin(), given_.kernels.end(), 0.0, std::plus(),
                                     [](const Kernel& kernel) { return static_cast<double>(kernel.repeats); });
    }

    Score consider(const Scenario& scenario) {
        throwIfStopped(options_.stop);
        if (options_.progress) {
            options_.progress(std::min(static_cast<double>(++trials_) / static_cast<double>(2 * budget_), 1.0));
        }
        Plan plan;
        try {
            const Layout layout = Layout::of(scenario);
            const Outcome outcome = simulate(scenario, layout, {.stop = options_.stop});
            if (!outcome.deadlock.empty()) {
                throw Error::failure(outcome.deadlock, {scenario.file});
            }
            plan = {Scenario(), layout.whole ? scenario.policy : layout.kind(),
                    Assessment::of(scenario, outcome, alone_)};
        } catch (const Error& error) {
            refusal_ = error;
            return unrunnable;
        }
        const Score score = scoreOf(given_, goal_, plan.assessment);
        auto entry = std::ranges::find(best_, plan.kind, [](const auto& one) { return one.second.kind; });
        if (entry == best_.end()) {
            entry = best_.emplace(entry, unrunnable, Plan());
        }
        if (score < entry->first) {
            plan.scenario = scenario;
            *entry = {score, std::move(plan)};
        }
        return score;
    }

    Score consider(const Split& split) {
        if (!seen_.contains(split) && seen_.size() < budget_) {
            for (std::size_t queue = 0; queue < queues_; ++queue) {
                apart_.subDevices[queue].units = split[queue] * step_;
            }
            seen_[split] = consider(apart_);
        }
        return seen_.contains(split) ? seen_[split] : unrunnable;
    }

    /// So that no plan is worse than what the user has.
    void considerAsGiven() {
        const auto inSteps = [this](const SubDevice& one) { return one.units > 0 && one.units % step_ == 0; };
        if (given_.policy == "partitions" &&
            (options_.abilities.adapts || std::ranges::all_of(given_.subDevices, inSteps))) {
            consider(given_);
        }
    }

    /// Sets of queues to favour, with a priority or with CUs of their own. For a deadline they are the kernel's own,
    /// and that with all that it needs.
    std::vector<std::set<std::size_t>> favourites() const {
        std::vector<std::set<std::size_t>> sets;
        if (goal_.kind != Goal::Kind::Deadline) {
            for (std::size_t queue = 0; queue < std::min<std::size_t>(queues_, 16); ++queue) {
                sets.push_back({queue});
            }
            return sets;
        }
        sets.assign(2, {apart_.kernels[goal_.kernel].subDevice});
        for (std::size_t before = 0; std::exchange(before, sets[1].size()) != sets[1].size();) {
            for (const Kernel& kernel : apart_.kernels) {
                for (const std::size_t awaited :
                     sets[1].contains(kernel.subDevice) ? kernel.after : std::vector<std::size_t>()) {
                    sets[1].insert(apart_.kernels[awaited].subDevice);
                }
            }
            for (const Pipe& pipe : apart_.pipes) {
                const std::set ends{apart_.kernels[pipe.from].subDevice, apart_.kernels[pipe.to].subDevice};
                if (sets[1].contains(*ends.begin()) || sets[1].contains(*ends.rbegin())) {
                    sets[1].insert(ends.begin(), ends.end());
                }
            }
        }
        if (sets[1].size() <= 1) {
            sets.resize(1);
        }
        return sets;
    }

    void searchWhole() {
        Scenario whole = given_;
        whole.policy = "leftover";
        consider(whole);
        if (!options_.abilities.hasPriorities || queues_ == 1) {
            return;
        }
        whole.policy = "priority";
        if (const auto [low, high] = std::ranges::minmax(whole.kernels, {}, &Kernel::rank); low.rank() != high.rank()) {
            consider(whole);
        }
        for (const std::set<std::size_t>& favoured : favourites_) {
            for (std::size_t number = 0; number < whole.kernels.size(); ++number) {
                const int rank = favoured.contains(apart_.kernels[number].subDevice) ? 1 : 0;
                const Kernel& own = given_.kernels[number];
                whole.kernels[number].priority = own.rank() == rank ? own.priority : rank;
            }
            consider(whole);
        }
    }

    /// One step for each queue, and the others one at a time to the queue with the most work for each.
    Split inProportionTo(const std::vector<double>& weights) const {
        Split split(queues_, 1);
        for (auto given = static_cast<std::int64_t>(queues_); given < steps_; ++given) {
            std::pair<double, std::size_t> neediest{-1, 0};
            for (std::size_t queue = 0; queue < queues_; ++queue) {
                neediest = std::max(neediest, {weights[queue] / static_cast<double>(split[queue]), queue});
            }
            ++split[neediest.second];
        }
        return split;
    }

    void climb(Split split) {
        Score score = consider(split);
        for (std::int64_t stride = std::max<std::int64_t>(steps_ / 4, 1); stride > 0 && seen_.size() < budget_;) {
            const Score before = score;
            for (std::size_t pair = 0; pair < queues_ * queues_ && seen_.size() < budget_; ++pair) {
                if (split[pair / queues_] <= stride) {
                    pair += queues_ - 1 - pair % queues_;
                    continue;
                }
                throwIfStopped(options_.stop);
                Split moved = split;
                moved[pair % queues_] += stride;
                moved[pair / queues_] -= stride;
                if (const Score other = consider(moved); other < score) {
                    score = other;
                    split = moved;
                }
            }
            if (!(score < before)) {
                stride /= 2;
            }
        }
    }

    void searchSplits() {
        if (options_.abilities.adapts) {
            consider(Split(queues_));
        }
        if (static_cast<std::int64_t>(queues_) <= steps_) {
            std::vector<double> work(queues_);
            for (std::size_t number = 0; number < alone_.size(); ++number) {
                const Kernel& kernel = apart_.kernels[number];
                work[kernel.subDevice] += static_cast<double>(alone_[number]) * static_cast<double>(kernel.repeats);
            }
            climb(inProportionTo(work));
            climb(inProportionTo(std::vector<double>(queues_, 1)));
        }
        // The favoured queues get each size in turn, and the rest goes to the other queue or to the pool.
        const bool paired = queues_ == 2;
        for (std::int64_t own = 1;
             own < steps_ && queues_ > 1 && (paired || options_.abilities.adapts) && seen_.size() < budget_; ++own) {
            for (const std::set<std::size_t>& favoured : favourites_) {
                Split split(queues_, paired ? steps_ - own : 0);
                std::ranges::for_each(favoured, [&](std::size_t queue) { split[queue] = own; });
                consider(split);
            }
        }
    }

    Scenario given_;
    Scenario apart_;
    const Goal& goal_;
    const PlanOptions& options_;
    std::vector<Time> alone_;
    std::int64_t step_;
    std::int64_t steps_;
    std::size_t queues_;
    std::size_t budget_; ///< Of splits, for each scheduling.
    std::vector<std::set<std::size_t>> favourites_ = favourites();
    std::size_t trials_ = 0;
    std::map<Split, Score> seen_;
    std::vector<std::pair<Score, Plan>> best_;
    Error refusal_ = Error::failure("");
};

} // namespace

Score scoreOf(const Scenario& scenario, const Goal& goal, const Assessment& assessment) {
    double ends = 0;
    double spread = 0;
    for (const KernelVerdict& kernel : assessment.kernels) {
        ends += std::pow(static_cast<double>(kernel.end), 4);
        spread += std::pow(kernel.slowdown, 4);
    }
    const auto makespan = static_cast<double>(assessment.makespan);
    if (goal.kind != Goal::Kind::Deadline) {
        return goal.kind == Goal::Kind::Makespan ? Score{makespan, 0, ends}
                                                 : Score{-std::round(assessment.fairness * 200), makespan, spread};
    }
    const KernelVerdict& own = assessment.kernels[goal.kernel];
    const bool met = scenario.kernels[goal.kernel].deadline && own.missedDeadlines == 0;
    return {met ? 0 : static_cast<double>(own.latency95), static_cast<double>(assessment.endWithout(goal.kernel)),
            ends};
}

Abilities Abilities::of(const std::string& device, bool plainFunctions) {
    if (device.empty()) {
        return {};
    }
    const Capabilities can = capabilitiesOfId(device);
    return {.adapts = can.callsHostFunctions && !plainFunctions,
            .choosesScheduling = false,
            .hasPriorities = can.hasPriorities && !(can.callsHostFunctions && plainFunctions)};
}

std::string Plan::recommendation(const Goal& goal) const {
    const bool misses = goal.kind == Goal::Kind::Deadline && assessment.kernels[goal.kernel].missedDeadlines > 0;
    return (misses ? "No plan meets the deadline in every run. The nearest: " : "Recommended: ") + describe() + ".";
}

std::string Plan::describe() const {
    std::vector<std::string> parts;
    if (scenario.policy == "partitions") {
        for (const SubDevice& one : scenario.subDevices) {
            parts.push_back(one.name + " " + (one.units > 0 ? counted(one.units, "CU") : "adaptive"));
        }
    }
    const int lowest = std::ranges::min(scenario.kernels, {}, &Kernel::rank).rank();
    std::vector<std::string> favoured;
    for (const Kernel& kernel : scenario.kernels) {
        if (scenario.policy == "priority" && kernel.rank() > lowest) {
            favoured.push_back(kernel.name);
        }
    }
    if (!favoured.empty()) {
        parts.push_back(favoured.size() > 3 ? fmt::format("{} and {} more first", favoured[0], favoured.size() - 1)
                                            : join(favoured, ", ") + " first");
    }
    return (kind == "adaptive" ? "one pool"
            : parts.empty()    ? "plain streams"
                               : abridged(join(parts, ", "), 300)) +
           (scenario.scheduling == Scheduling::Occupancy ? "; occupancy scheduling" : "");
}

std::vector<Plan> planPartitions(const Scenario& scenario, const Goal& goal, const PlanOptions& options) {
    checkScenario(scenario);
    return Planner(scenario, goal, options).run();
}

} // namespace tutti::partition
