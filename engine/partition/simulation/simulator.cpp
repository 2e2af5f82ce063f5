// An instant touches only the CUs on which something changed. That is enough, because after each dispatch a kernel
// with workgroups left has no room on any of its CUs, and a change of owner or of turn touches the whole domain.
#include "partition/simulation/simulator.h"

#include "core/duration.h"
#include "core/run_control.h"
#include "core/text.h"
#include "partition/simulation/dispatcher.h"
#include "partition/simulation/memory_system.h"
#include "partition/simulation/pipe_traffic.h"
#include "partition/simulation/unit.h"

#include <fmt/format.h>

namespace tutti::partition {
namespace {

class Simulator {
public:
    Simulator(const Scenario& scenario, const Layout& layout, const SimulationOptions& options)
        : scenario_(scenario), layout_(layout), options_(options), units_(scenario.gpu.units), ends_(units_.size()),
          dispatcher_(scenario, layout), pipes_(scenario, options.history), memory_(scenario),
          pool_(layout.domains.back()), balancer_(scenario, pool_.adaptive ? pool_.count : 0, options.rule),
          turns_(layout.domains.size()) {
        for (std::size_t domain = 0; domain < layout.domains.size(); ++domain) {
            for (Unit& unit : std::span(units_).subspan(layout.domains[domain].first, layout.domains[domain].count)) {
                unit.domain = domain;
            }
        }
        for (const Kernel& kernel : scenario.kernels) {
            const std::size_t number = kernels_.size();
            const std::size_t domain = layout.kernels[number].domain;
            const auto work = static_cast<double>(kernel.work);
            const bool piped = pipes_.joins(number);
            kernels_.push_back({kernel.footprint(scenario.gpu), piped ? work / static_cast<double>(kernel.steps) : work,
                                kernel.share, kernel.bytes / work, Response::of(scenario.gpu, kernel), domain,
                                layout.domains[domain].adaptive, piped});
        }
    }

    Outcome run() {
        for (Time next = 0; (next = std::min(ends_.time(), dispatcher_.nextActivation())) != never;) {
            now_ = next;
            if (now_ > Scenario::maxTime) {
                throw Error::badInput("the scenario would take more than 30 years", {scenario_.file});
            }
            ends_.forEachAt(now_, [this](std::size_t unit) { retire(unit); });
            flow();
            do {
                activate();
                dispatch();
            } while (flow());
            settle();
        }
        return outcome();
    }

private:
    struct Live {
        Footprint footprint;
        double work = 0; ///< Of one step.
        double share = 0;
        double demand = 0;
        Response response;
        std::size_t domain = 0;
        bool adaptive = false;
        bool piped = false;

        bool heldUp = false; ///< Its launch is taking longer than one on an idle GPU.
        Turn turn;
        std::int64_t waiting = 0;
        std::int64_t unfinished = 0;
        Time start = never;
        /// The CUs that it may fill at this instant, from the lowest, and the room on each.
        std::vector<std::pair<std::size_t, std::int64_t>> offers;
    };

    Unit& touch(std::size_t number) {
        Unit& unit = units_[number];
        if (!std::exchange(unit.touched, true)) {
            unit.advance(now_);
            touched_.push_back(number);
        }
        return unit;
    }

    void touchAll(const Domain& domain) {
        for (std::size_t unit = domain.first; unit < domain.first + domain.count; ++unit) {
            touch(unit);
        }
    }

    void retire(std::size_t number) {
        Unit& unit = touch(number);
        unit.retire([&](const Batch& batch) {
            done_ += batch.count;
            if (batch.traveller == Batch::noTraveller) {
                leave(number, {batch.kernel, batch.count, batch.start, now_});
            } else {
                ++unit.resident(batch.kernel).stalled;
                pipes_.resume(batch.traveller);
            }
        });
    }

    void leave(std::size_t unit, const Stay& stay) {
        Live& kernel = kernels_[stay.kernel];
        units_[unit].admit(stay.kernel, kernel.footprint.usage, -std::int64_t{stay.count});
        if (options_.history != nullptr) {
            options_.history->noteStay(unit, stay);
        }
        kernel.unfinished -= stay.count;
        if (kernel.unfinished == 0) {
            dispatcher_.end(stay.kernel, kernel.start, now_);
            if (kernel.adaptive) {
                balancer_.remove(kernel.turn);
                unbalanced_ = true;
            }
        }
    }

    /// Returns whether a workgroup ended.
    bool flow() {
        bool ended = false;
        while (const auto departure = scenario_.pipes.empty() ? std::nullopt : pipes_.flow(now_)) {
            const PipeTraffic::Traveller& traveller = pipes_[departure->traveller];
            const auto number = static_cast<std::uint32_t>(traveller.kernel);
            Unit& unit = touch(traveller.unit);
            --unit.resident(number).stalled;
            if (departure->ended) {
                leave(traveller.unit, {number, 1, traveller.start, now_});
                ended = true;
            } else {
                const Live& kernel = kernels_[number];
                unit.start({kernel.work, kernel.share, kernel.demand, &kernel.response, now_, number, 1,
                            departure->traveller});
            }
        }
        return ended;
    }

    /// What a launch that is due now takes more, because of other kernels.
    Time holdUpOf(std::size_t kernel) const {
        const Gpu& gpu = scenario_.gpu;
        const bool unlucky = dispatcher_.runs[kernel].size() % 10 == 9;
        const Time cold = layout_.queues > 1 ? gpu.coldLaunch + (unlucky ? gpu.launchJitter : 0) : 0;
        const auto idle = static_cast<double>(std::min(dispatcher_.idleBefore(kernel), Gpu::coolingTime));
        return std::llround(static_cast<double>(cold) * idle / Gpu::coolingTime) +
               std::llround(static_cast<double>(gpu.loadedLaunch) * memory_.pressure().queueing);
    }

    void activate() {
        while (dispatcher_.nextActivation() == now_) {
            const std::size_t number = dispatcher_.activate();
            Live& kernel = kernels_[number];
            if (const Time more = std::exchange(kernel.heldUp, false) ? 0 : holdUpOf(number); more > 0) {
                kernel.heldUp = true;
                dispatcher_.postpone(number, now_ + more);
                continue;
            }
            kernel.turn = {layout_.kernels[number].rank, now_, number};
            kernel.waiting = kernel.unfinished = scenario_.kernels[number].workgroups;
            kernel.start = never;
            if (kernel.adaptive) {
                balancer_.add(kernel.turn);
                unbalanced_ = true;
                continue;
            }
            turns_[kernel.domain].insert(kernel.turn);
            if (turns_[kernel.domain].begin()->kernel == number) {
                touchAll(layout_.domains[kernel.domain]);
            }
        }
        if (std::exchange(unbalanced_, false)) {
            handOvers_ += balancer_.rebalance([this](std::size_t kernel) {
                return std::pair(kernels_[kernel].unfinished,
                                 now_ - scenario_.kernels[kernel].arrivalOf(std::ssize(dispatcher_.runs[kernel])));
            });
            touchAll(pool_);
        }
    }

    std::size_t ownerOf(std::size_t unit) const {
        return pool_.adaptive && unit >= pool_.first ? balancer_.ownerOf(unit - pool_.first) : nobody;
    }

    /// The kernel that may start workgroups on the CU.
    std::size_t claimantOf(std::size_t number) const {
        const Unit& unit = units_[number];
        if (const std::size_t owner = ownerOf(number); owner != nobody) {
            return unit.residents.empty() || unit.residents[0].kernel == owner ? owner : nobody;
        }
        return unit.domain == nobody || turns_[unit.domain].empty() ? nobody : turns_[unit.domain].begin()->kernel;
    }

    void offer(std::size_t number, std::size_t unit) {
        Live& kernel = kernels_[number];
        const std::int64_t room =
            kernel.footprint.roomBeside(scenario_.gpu, units_[unit].used, units_[unit].countOf(number));
        if (room > 0 && kernel.waiting > 0) {
            if (kernel.offers.empty()) {
                claimants_.push_back(number);
            }
            kernel.offers.emplace_back(unit, room);
        }
    }

    void dispatch() {
        if (!std::ranges::is_sorted(touched_)) {
            std::ranges::sort(touched_);
        }
        for (const std::size_t unit : touched_) {
            if (const std::size_t kernel = claimantOf(unit); kernel != nobody) {
                offer(kernel, unit);
            }
        }
        // NOLINTNEXTLINE(modernize-loop-convert): it grows.
        for (std::size_t place = 0; place < claimants_.size(); ++place) {
            const Live& kernel = kernels_[claimants_[place]];
            fill(claimants_[place]);
            if (kernel.waiting == 0 && !kernel.adaptive) {
                std::set<Turn>& turns = turns_[kernel.domain];
                turns.erase(kernel.turn);
                const Domain& domain = layout_.domains[kernel.domain];
                for (std::size_t unit = domain.first; unit < domain.first + domain.count && !turns.empty(); ++unit) {
                    offer(turns.begin()->kernel, unit);
                }
            }
        }
        claimants_.clear();
    }

    /// Cuts the room in the offers down to what the kernel's last workgroups take, pass by pass.
    static void spread(Live& kernel) {
        std::vector<std::int64_t> taken(kernel.offers.size());
        for (std::int64_t left = kernel.waiting; left > 0;) {
            for (std::size_t place = 0; place < taken.size() && left > 0; ++place) {
                if (taken[place] < kernel.offers[place].second) {
                    ++taken[place];
                    --left;
                }
            }
        }
        for (std::size_t place = 0; place < taken.size(); ++place) {
            kernel.offers[place].second = taken[place];
        }
    }

    void fill(std::size_t number) {
        Live& kernel = kernels_[number];
        std::int64_t total = 0;
        for (const auto& [unit, room] : kernel.offers) {
            total += room;
        }
        if (total > kernel.waiting && scenario_.scheduling == Scheduling::Latency) {
            spread(kernel);
        }
        kernel.start = std::min(kernel.start, now_);
        for (const auto& [unit, room] : kernel.offers) {
            if (const std::int64_t count = std::min(room, kernel.waiting); count > 0) {
                kernel.waiting -= count;
                place(number, unit, static_cast<std::uint32_t>(count));
            }
        }
        kernel.offers.clear();
    }

    void place(std::size_t number, std::size_t where, std::uint32_t count) {
        const Live& kernel = kernels_[number];
        Unit& unit = touch(where);
        unit.admit(number, kernel.footprint.usage, count);
        if (!kernel.piped) {
            unit.start({kernel.work, kernel.share * count, kernel.demand * count, &kernel.response, now_,
                        static_cast<std::uint32_t>(number), count});
            return;
        }
        unit.resident(number).stalled += count;
        for (std::uint32_t one = 0; one < count; ++one) {
            pipes_.enter(number, where, now_);
        }
    }

    void shareMemory() {
        for (const std::size_t unit : touched_) {
            units_[unit].weigh();
            memory_.set(unit, units_[unit].traffic());
        }
        if (memory_.update()) {
            touchAll({.count = units_.size()});
        }
    }

    void settle() {
        if (memory_.limited()) {
            shareMemory();
        }
        for (const std::size_t number : touched_) {
            Unit& unit = units_[number];
            const std::size_t owner = ownerOf(number);
            unit.weigh();
            ends_.set(number, unit.schedule(memory_.slowdown(number)));
            unit.isBlocked = owner != nobody && !unit.residents.empty() && unit.residents[0].kernel != owner;
            unit.touched = false;
            if (options_.history != nullptr) {
                options_.history->notePhase(number, now_, owner, unit.residents);
            }
        }
        effort_ += touched_.size();
        if (effort_ > 1 << 16) {
            effort_ = 0;
            throwIfStopped(options_.stop);
            if (options_.progress) {
                options_.progress(static_cast<double>(done_) / size_);
            }
        }
        touched_.clear();
    }

    std::string waitOf(std::size_t number) const {
        std::vector<std::string> waits = pipes_.waitsOf(number);
        if (const std::size_t awaited = dispatcher_.awaitedBy(number); awaited != nobody) {
            return fmt::format("for '{}' to end", scenario_.kernels[awaited].name);
        }
        if (!waits.empty()) {
            return join(waits, ", and ");
        }
        std::set<std::string> holders;
        for (const Unit& unit : units_) {
            for (const Resident& resident : unit.residents) {
                if (unit.domain == kernels_[number].domain) {
                    holders.insert("'" + scenario_.kernels[resident.kernel].name + "'");
                }
            }
        }
        return fmt::format("for a CU, behind the workgroups of {}", fmt::join(holders, " and "));
    }

    Outcome outcome() {
        Outcome outcome{.makespan = now_, .pipes = pipes_.outcomes(now_), .handOvers = handOvers_};
        std::vector<std::string> waits;
        for (const bool piped : {true, false}) {
            for (std::size_t number = 0; number < kernels_.size() && waits.size() < 12; ++number) {
                const Kernel& kernel = scenario_.kernels[number];
                if (kernels_[number].piped == piped && std::ssize(dispatcher_.runs[number]) < kernel.repeats) {
                    waits.push_back(fmt::format("'{}' waits {}", kernel.name, waitOf(number)));
                }
            }
        }
        if (!waits.empty()) {
            outcome.deadlock = fmt::format("deadlock at {}: {}", formatDuration(now_), join(waits, "; "));
        }
        double busy = 0;
        for (Unit& unit : units_) {
            unit.advance(now_);
            busy += static_cast<double>(unit.busy);
            outcome.blocked += unit.blocked;
        }
        outcome.utilization = busy / static_cast<double>(units_.size()) / static_cast<double>(std::max<Time>(now_, 1));
        outcome.runs = std::move(dispatcher_.runs);
        return outcome;
    }

    const Scenario& scenario_;
    const Layout& layout_;
    const SimulationOptions& options_;
    const double size_ = scenario_.size();
    std::vector<Unit> units_;
    Earliest ends_;
    Dispatcher dispatcher_;
    PipeTraffic pipes_;
    MemorySystem memory_;
    const Domain& pool_;
    Balancer balancer_;
    /// By fixed domain, the active kernels that have workgroups to dispatch.
    std::vector<std::set<Turn>> turns_;
    std::vector<Live> kernels_;

    Time now_ = 0;
    std::vector<std::size_t> touched_;
    std::vector<std::size_t> claimants_;
    bool unbalanced_ = false;
    std::size_t handOvers_ = 0;
    std::size_t effort_ = 0;
    std::int64_t done_ = 0;
};

} // namespace

Outcome simulate(const Scenario& scenario, const Layout& layout, const SimulationOptions& options) {
    return Simulator(scenario, layout, options).run();
}

} // namespace tutti::partition
