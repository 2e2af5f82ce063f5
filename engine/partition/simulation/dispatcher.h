// When each kernel's next run becomes active: after its arrival, its predecessors and its launch cost.
#pragma once

#include "partition/simulation/earliest.h"
#include "partition/simulation/simulator.h"

#include <queue>

namespace tutti::partition {

/// How many runs of `awaited`, which it is "after", must have ended before a kernel's run. Kernels that repeat equally
/// often go run by run.
inline std::int64_t runsAwaited(const Kernel& kernel, std::int64_t run, const Kernel& awaited) {
    return kernel.repeats == awaited.repeats ? run + 1 : awaited.repeats;
}

class Dispatcher {
public:
    Dispatcher(const Scenario& scenario, const Layout& layout)
        : runs(scenario.kernels.size()), scenario_(scenario), layout_(layout), states_(runs.size()) {
        for (std::size_t kernel = 0; kernel < runs.size(); ++kernel) {
            consider(kernel, 0);
        }
    }

    Time nextActivation() const { return due_.empty() ? never : due_.top().first; }
    std::size_t activate() {
        const std::size_t kernel = due_.top().second;
        due_.pop();
        return kernel;
    }

    /// Has a kernel that activate() has just given become due again.
    void postpone(std::size_t kernel, Time until) { due_.emplace(until, kernel); }

    void end(std::size_t kernel, Time start, Time now) {
        runs[kernel].push_back({states_[kernel].ready, start, now});
        consider(kernel, now);
        for (const std::size_t waiter : std::exchange(states_[kernel].waiters, {})) {
            consider(waiter, now);
        }
    }

    /// How long its queue had been idle when its next run became ready. Before the queue's first run, that is `never`.
    Time idleBefore(std::size_t kernel) const {
        const std::size_t latest = runs[kernel].empty() ? layout_.kernels[kernel].previous : kernel;
        return latest == nobody ? never : states_[kernel].ready - runs[latest].back().end;
    }

    /// The kernel that keeps this one from becoming active, if any does.
    std::size_t awaitedBy(std::size_t kernel) const { return states_[kernel].awaited; }

    std::vector<std::vector<Run>> runs; ///< By kernel, those that have ended.

private:
    struct State {
        Time ready = 0;
        std::size_t cleared = 0; ///< Of the kernels that it is after, for this run.
        std::size_t awaited = nobody;
        std::vector<std::size_t> waiters;
    };

    void consider(std::size_t number, Time now) {
        const Kernel& kernel = scenario_.kernels[number];
        State& state = states_[number];
        const std::int64_t run = std::ssize(runs[number]);
        const auto waitsFor = [&](std::size_t other, std::int64_t count) {
            if (std::ssize(runs[other]) < count) {
                states_[state.awaited = other].waiters.push_back(number);
            }
            return state.awaited != nobody;
        };
        state.awaited = nobody;
        const std::size_t previous = layout_.kernels[number].previous;
        if (run == kernel.repeats || (previous != nobody && waitsFor(previous, scenario_.kernels[previous].repeats))) {
            return;
        }
        for (; state.cleared < kernel.after.size(); ++state.cleared) {
            const std::size_t other = kernel.after[state.cleared];
            if (waitsFor(other, runsAwaited(kernel, run, scenario_.kernels[other]))) {
                return;
            }
        }
        state.cleared = 0;
        state.ready = std::max(now, kernel.arrivalOf(run));
        due_.emplace(state.ready + kernel.launch.value_or(scenario_.gpu.launch), number);
    }

    using Due = std::pair<Time, std::size_t>;

    const Scenario& scenario_;
    const Layout& layout_;
    std::vector<State> states_;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
};

} // namespace tutti::partition
