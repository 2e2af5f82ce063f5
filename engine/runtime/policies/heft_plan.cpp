// HEFT over a whole graph (Topcuoglu, Hariri and Wu, 2002): tasks are taken by rank, each to where it would end first.
//
// That greedy choice gives work to a far slower device whenever the fast one has a queue, and the fast one then waits
// for it. So several plans are made, which allow slower and slower devices, beside one for each device alone. A plan
// that uses more devices must promise a clear gain, since its estimate rests on more guesses.
#include "runtime/memory/memory_state.h"
#include "runtime/policies/learning.h"

#include <numeric>

namespace tutti::tasks {
namespace {

using Seconds = double;
constexpr Seconds never = 1e30;
/// From one task's end until another thread has begun its successor.
constexpr Seconds handOver = 30e-6;

struct Piece {
    std::size_t bytes;
    std::vector<Seconds> firstCost; ///< Of bringing it to each device, from where it is now.
    std::vector<Seconds> toDevice;
    std::vector<Seconds> toHost;
};

struct Item {
    std::vector<Seconds> time; ///< By device.
    std::vector<Seconds> busy; ///< The part of that for which no other kernel can start there.
    Seconds least = 0;
    Seconds rank = 0;
    std::vector<std::pair<std::size_t, Touch>> pieces;
};

struct Slot {
    std::size_t device = 0;
    Seconds start = 0;
    Seconds end = 0;
};

struct Plan {
    std::vector<Slot> slots;
    Seconds makespan = 0;
};

/// The devices and the data, as a plan fills them.
class Rehearsal {
public:
    Rehearsal(const Machine& machine, const std::vector<Piece>& pieces)
        : machine_(machine), pieces_(pieces), places_(pieces.size()), computing_(machine.contexts.size()) {
        for (const auto& context : machine.contexts) {
            executors_.emplace_back(context->executors);
            host_ |= context->isHost() ? maskOf(context->index) : 0;
        }
    }

    Slot tryOn(std::size_t device, const Item& item, bool wide, Seconds ready) const {
        const DeviceContext& context = *machine_.contexts[device];
        const std::vector<Seconds>& executors = executors_[device];
        Seconds start =
            std::max(ready, context.isHost() && wide ? std::ranges::max(executors) : std::ranges::min(executors));
        for (const auto& [piece, touch] : item.pieces) {
            start += touch.reads ? costOf(piece, context.keeper.index) : 0;
        }
        for (const auto& other : machine_.contexts) {
            const bool apart =
                other->index == device ? context.isHost() : context.parent && other->parent == context.parent;
            if (other->info.hardware == context.info.hardware && !apart) {
                start = std::max(start, computing_[other->index]);
            }
        }
        return {device, start, start + item.time[device]};
    }

    void commit(const Slot& slot, const Item& item, bool wide) {
        std::vector<Seconds>& executors = executors_[slot.device];
        const Seconds freed = slot.start + item.busy[slot.device];
        if (wide && machine_.contexts[slot.device]->isHost()) {
            std::ranges::fill(executors, slot.end);
        } else { // The executor that is left idle for the shortest time.
            *std::ranges::max_element(executors, {}, [&](Seconds free) { return free <= slot.start ? free : -free; }) =
                freed;
        }
        computing_[slot.device] = std::max(computing_[slot.device], freed);
        const DeviceMask keeper = maskOf(machine_.contexts[slot.device]->keeper.index);
        for (const auto& [piece, touch] : item.pieces) {
            Place& place = places_[piece];
            place = touch.writes
                        ? Place{keeper, true}
                        : Place{place.devices | keeper | ((place.devices & keeper) == 0 ? host_ : 0), place.written};
        }
    }

private:
    struct Place {
        DeviceMask devices = 0;
        bool written = false;
    };

    Seconds costOf(std::size_t number, std::size_t device) const {
        const Piece& piece = pieces_[number];
        const Place& place = places_[number];
        if ((place.devices & maskOf(device)) != 0) {
            return 0;
        }
        return !place.written
                   ? piece.firstCost[device]
                   : piece.toDevice[device] + ((place.devices & host_) != 0 ? 0 : piece.toHost[firstOf(place.devices)]);
    }

    const Machine& machine_;
    const std::vector<Piece>& pieces_;
    std::vector<Place> places_;
    std::vector<std::vector<Seconds>> executors_; ///< When each is free.
    std::vector<Seconds> computing_;
    DeviceMask host_ = 0;
};

class Planner {
public:
    Planner(Machine& machine, std::vector<PlannedJob>& jobs) : machine_(machine), jobs_(jobs), items_(jobs.size()) {
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            if (jobs[job].job != nullptr) {
                describe(*jobs[job].job, items_[job]);
            }
        }
        for (std::size_t job = jobs.size(); job-- > 0;) {
            items_[job].rank += items_[job].least + 1e-9; // So that a predecessor always ranks higher.
            for (const std::size_t before : jobs[job].predecessors) {
                items_[before].rank = std::max(items_[before].rank, items_[job].rank);
            }
        }
        order_.resize(jobs.size());
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, std::greater(), [this](std::size_t job) { return items_[job].rank; });
        for (std::size_t place = 0; place < order_.size(); ++place) {
            jobs[order_[place]].priority = static_cast<int>(order_.size() - place);
        }
        findCriticalJobs();
    }

    void placeAll() {
        if (!learnt_) {
            return;
        }
        Plan best{.makespan = never};
        std::size_t alone = 0;
        for (std::size_t device = 0; device < machine_.contexts.size(); ++device) {
            if (Plan plan = rehearse(maskOf(device), never); plan.makespan < best.makespan) {
                best = std::move(plan);
                alone = device;
            }
        }
        const Seconds single = best.makespan;
        for (const double slowdown : {1.0, 2.0, 4.0, 16.0, 64.0, never}) {
            if (!hasChoices_) {
                break;
            }
            if (Plan plan = rehearse(anyDevice, slowdown); plan.makespan < 0.96 * best.makespan) {
                best = std::move(plan);
            }
        }
        const std::string& device = machine_.facts[alone].id;
        const std::string verdict =
            " of " + textOf(best.makespan) +
            (best.makespan < single ? fmt::format("; keeping to {} would take {}", device, textOf(single))
                                    : "; sharing the work promised no gain over keeping to " + device);
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            adopt(job, best, verdict);
        }
        if (hasChoices_) {
            probeAgain(best);
        }
    }

private:
    void findCriticalJobs() {
        constexpr double nearly = 0.99;
        std::vector<Seconds> earliest(jobs_.size());
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            for (const std::size_t before : jobs_[job].predecessors) {
                earliest[job] = std::max(earliest[job], earliest[before] + items_[before].least);
            }
            jobs_[job].critical = earliest[job] + items_[job].rank >= nearly * items_[order_.front()].rank;
        }
    }

    void describe(const Job& job, Item& item) {
        learnt_ = learnt_ && isLearnt(job);
        hasChoices_ = hasChoices_ || !std::has_single_bit(job.candidates);
        item.time.assign(machine_.contexts.size(), never);
        item.busy = item.time;
        for (const std::size_t device : devicesIn(job.candidates)) {
            const auto time = job.hasKernel() ? learntTime(job, device) : Nanoseconds();
            item.time[device] = time ? toSeconds(*time) : never;
            item.busy[device] = time && overlapsOn(job, device) ? toSeconds(busyTime(job, device)) : item.time[device];
        }
        item.least = std::ranges::min(item.time) < never ? std::ranges::min(item.time) : 1e-3;
        forEachTouch(*job.task, [&](const MemoryState& memory, const Touch& touch) {
            const auto [entry, isNew] = numbers_.try_emplace({&memory, touch.offset, touch.size}, pieces_.size());
            item.pieces.emplace_back(entry->second, touch);
            if (isNew) {
                Piece& piece = pieces_.emplace_back(Piece{touch.size});
                for (const auto& context : machine_.contexts) {
                    piece.firstCost.push_back(toSeconds(memory.lackOn(*context, touch.offset, touch.size).time));
                    piece.toDevice.push_back(toSeconds(context->estimateCopy(Direction::ToDevice, touch.size)));
                    piece.toHost.push_back(toSeconds(context->estimateCopy(Direction::ToHost, touch.size)));
                }
            }
        });
    }

    /// A job goes to one of `preferred` if it can, and only where it is at most `slowdown` times slower than its best.
    Plan rehearse(DeviceMask preferred, double slowdown) const {
        Rehearsal rehearsal(machine_, pieces_);
        Plan plan{std::vector<Slot>(jobs_.size())};
        for (const std::size_t number : order_) {
            if (jobs_[number].job == nullptr) { // A join ends with the last of its predecessors.
                for (const std::size_t before : jobs_[number].predecessors) {
                    plan.slots[number] = std::ranges::max(plan.slots[number], plan.slots[before], {}, &Slot::end);
                }
                continue;
            }
            const Job& job = *jobs_[number].job;
            const Item& item = items_[number];
            Slot best{.end = never};
            for (DeviceMask rest = (job.candidates & preferred) != 0 ? job.candidates & preferred : job.candidates;
                 rest != 0; rest &= rest - 1) {
                const std::size_t device = firstOf(rest);
                if (item.time[device] > slowdown * item.least) {
                    continue;
                }
                Seconds ready = 0;
                for (const std::size_t before : jobs_[number].predecessors) {
                    ready =
                        std::max(ready, plan.slots[before].end + (plan.slots[before].device != device ? handOver : 0));
                }
                const Slot slot = rehearsal.tryOn(device, item, (job.firstExecutorOnly & maskOf(device)) != 0, ready);
                if (slot.end < best.end) {
                    best = slot;
                }
            }
            rehearsal.commit(best, item, (job.firstExecutorOnly & maskOf(best.device)) != 0);
            plan.slots[number] = best;
            plan.makespan = std::max(plan.makespan, best.end);
        }
        return plan;
    }

    /// `verdict` ends every reason.
    void adopt(std::size_t number, const Plan& plan, const std::string& verdict) {
        if (!jobs_[number].free || !jobs_[number].job->hasKernel()) {
            return;
        }
        Job& job = *jobs_[number].job;
        job.plannedDevice = plan.slots[number].device;
        if (!job.explained) {
            return;
        }
        const auto [opening, isNew] = openings_.try_emplace(items_[number].time, "heft: it takes ");
        if (isNew) {
            for (const std::size_t device : devicesIn(job.candidates)) {
                opening->second +=
                    fmt::format("{} on {}, ", textOf(items_[number].time[device]), machine_.facts[device].id);
            }
        }
        const std::string end = textOf(plan.slots[number].end);
        constexpr std::string_view middle = "and was planned to end at ";
        job.reason.reserve(opening->second.size() + middle.size() + end.size() + verdict.size());
        job.reason.assign(opening->second).append(middle).append(end).append(verdict);
    }

    static std::string textOf(Seconds time) { return formatDuration(fromSeconds(time)); }

    /// A time that the plan leaves unused is tried again in its turn, by the job that has most slack.
    void probeAgain(const Plan& plan) {
        struct Unused {
            Seconds spent = 0;
            Seconds path = never;
            std::size_t job = 0;
            std::size_t device = 0;
            bool used = false;
        };
        std::map<Timing*, Unused> timings;
        for (std::size_t number = 0; number < jobs_.size(); ++number) {
            if (jobs_[number].job == nullptr || !jobs_[number].job->plannedDevice) {
                continue;
            }
            const Job& job = *jobs_[number].job;
            for (const std::size_t device : devicesIn(job.candidates)) {
                Unused& unused = timings[&likelyTiming(job, device)];
                const Seconds path = plan.slots[number].start + items_[number].rank;
                unused.used = unused.used || device == job.plannedDevice;
                unused.spent += items_[number].time[*job.plannedDevice];
                if (path < unused.path) {
                    unused = {unused.spent, path, number, device, unused.used};
                }
            }
        }
        for (const auto& [timing, unused] : timings) {
            if (!unused.used && dueAgain(*timing, fromSeconds(unused.spent))) {
                Job& job = *jobs_[unused.job].job;
                job.plannedDevice = unused.device;
                job.probe(*timing);
                job.reason = fmt::format("heft: trying {} again, in case it has become faster",
                                         machine_.facts[unused.device].id);
                return; // One in a run, so that no run pays for several.
            }
        }
    }

    Machine& machine_;
    std::vector<PlannedJob>& jobs_;
    std::vector<Item> items_;
    std::vector<std::size_t> order_;
    /// Parts that overlap without being equal count as separate, which only blurs the estimate.
    std::map<std::tuple<const MemoryState*, std::size_t, std::size_t>, std::size_t> numbers_;
    std::vector<Piece> pieces_;
    std::map<std::vector<Seconds>, std::string> openings_; ///< Of the reasons, by the times that they give.
    bool learnt_ = true;
    bool hasChoices_ = false;
};

} // namespace

void planGraph(Machine& machine, std::vector<PlannedJob>& jobs) {
    Planner(machine, jobs).placeAll();
}

} // namespace tutti::tasks
