// A second simulator, written from the manual's rules with no thought for speed. It keeps every workgroup by itself,
// looks at everything at every instant, and has the Radeon HD 7970's limits of its own. It shares only plain data with
// the real one.
#pragma once

#include "partition/simulation/simulator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tutti::test {

class NaiveSimulator {
public:
    struct Workgroup {
        int unit = 0;
        int kernel = 0;
        Time start = 0;
        Time end = 0;
        long double left = 0;

        auto key() const { return std::tuple(unit, kernel, start, end); }
    };

    /// `mostPerUnit` is 0 unless the scenario overrides it.
    NaiveSimulator(const partition::Scenario& scenario, int mostPerUnit)
        : scenario_(scenario), mostPerUnit_(mostPerUnit), units_(static_cast<int>(scenario.gpu.units)),
          kernels_(scenario.kernels.size()), owners_(units_, -1) {
        for (Time next = 0; next != INT64_MAX; next = nextInstant()) {
            advanceTo(next);
            const bool changed = endWorkgroups();
            if (activate() || changed) {
                giveQuotas();
            }
            dispatch();
        }
    }

    Time makespan() const { return now_; }
    double utilization() const { return static_cast<double>(busy_) / static_cast<double>(units_ * now_); }

    std::vector<Workgroup> ended;

private:
    struct State {
        std::vector<Time> ends;
        bool active = false;
        Time activated = 0;
        std::int64_t undispatched = 0;
        Time heldUntil = 0; ///< Of a launch that takes longer than usual.
    };

    const partition::Kernel& spec(int kernel) const { return scenario_.kernels[kernel]; }
    bool whole() const { return scenario_.policy == "leftover" || scenario_.policy == "priority"; }
    bool adaptive(int kernel) const { return !whole() && scenario_.subDevices[spec(kernel).subDevice].units == 0; }

    int fixedBefore(std::size_t subDevice) const {
        int count = 0;
        for (std::size_t other = 0; other < subDevice; ++other) {
            count += static_cast<int>(scenario_.subDevices[other].units);
        }
        return count;
    }

    std::vector<int> activeInOrder() const {
        std::vector<int> order;
        for (int kernel = 0; kernel < std::ssize(kernels_); ++kernel) {
            if (kernels_[kernel].active) {
                order.push_back(kernel);
            }
        }
        std::ranges::stable_sort(order, {}, [&](int kernel) {
            return std::pair(scenario_.policy == "priority" ? -spec(kernel).priority.value_or(0) : 0,
                             kernels_[kernel].activated);
        });
        return order;
    }

    Time activationOf(int kernel) const {
        const auto run = std::ssize(kernels_[kernel].ends);
        if (kernels_[kernel].active || run == spec(kernel).repeats) {
            return INT64_MAX;
        }
        if (kernels_[kernel].heldUntil > 0) {
            return kernels_[kernel].heldUntil;
        }
        Time ready =
            std::max(spec(kernel).arrival + run * spec(kernel).period, run > 0 ? kernels_[kernel].ends.back() : 0);
        for (int other = 0; other < std::ssize(kernels_); ++other) {
            const bool queued = other < kernel && spec(other).subDevice == spec(kernel).subDevice &&
                                spec(other).queue == spec(kernel).queue;
            if (queued || std::ranges::count(spec(kernel).after, other) > 0) {
                const auto awaited =
                    !queued && spec(other).repeats == spec(kernel).repeats ? run : spec(other).repeats - 1;
                if (std::ssize(kernels_[other].ends) <= awaited) {
                    return INT64_MAX;
                }
                ready = std::max(ready, kernels_[other].ends[awaited]);
            }
        }
        return ready + scenario_.gpu.launch;
    }

    /// What the launch that is due now takes more than one on an idle GPU.
    Time holdUpOf(int kernel) const {
        const partition::Gpu& gpu = scenario_.gpu;
        Time idle = 3'000'000;
        bool others = false;
        for (int other = 0; other < std::ssize(kernels_); ++other) {
            if (spec(other).subDevice != spec(kernel).subDevice || spec(other).queue != spec(kernel).queue) {
                others = true;
            } else if (!kernels_[other].ends.empty()) {
                idle = std::min(idle, now_ - gpu.launch - kernels_[other].ends.back());
            }
        }
        const Time cold = gpu.coldLaunch + ((kernels_[kernel].ends.size() + 1) % 10 == 0 ? gpu.launchJitter : 0);
        return (others ? std::llround(static_cast<long double>(cold * idle) / 3e6L) : 0) +
               std::llround(gpu.loadedLaunch * std::pow(busyMemory_, 12));
    }

    static long double softened(long double load, long double knee) {
        return knee > 0 ? std::pow(1 + std::pow(load, knee), 1 / knee) : std::max(load, 1.0L);
    }

    /// Where kernels have sensitivities. `paces` has how crowded each CU is, and `demands` what it would move.
    void balance(std::vector<long double>& paces, const std::vector<long double>& demands) {
        const partition::Gpu& gpu = scenario_.gpu;
        // By CU: 1 over the knee and the two sensitivities, each as a mean that is weighted by demand.
        std::vector<std::array<long double, 3>> means(units_);
        for (const Workgroup& one : running_) {
            const partition::Kernel& kernel = spec(one.kernel);
            const long double knee = kernel.knee > 0 ? kernel.knee : gpu.knee;
            const long double weight = kernel.bytes > 0 ? kernel.bytes / static_cast<long double>(kernel.work) /
                                                              paces[one.unit] / demands[one.unit]
                                                        : 0;
            means[one.unit][0] += knee > 0 ? weight / knee : 0;
            means[one.unit][1] += weight * kernel.bandwidthSensitivity;
            means[one.unit][2] += weight * kernel.latencySensitivity;
        }
        long double load = 1;
        const auto slowdown = [&](int unit) {
            const auto [softness, bandwidth, latency] = means[unit];
            return softened(bandwidth * load + latency * std::pow(busyMemory_, 12), softness > 0 ? 1 / softness : 0);
        };
        for (int digit = 4; digit > -50; --digit) {
            busyMemory_ = load / softened(load, gpu.knee);
            long double moved = 0;
            for (int unit = 0; unit < units_; ++unit) {
                moved += demands[unit] / slowdown(unit);
            }
            load *= std::exp(std::ldexp(moved > gpu.bytesPerNanosecond * busyMemory_ ? 1.0L : -1.0L, digit));
        }
        for (int unit = 0; unit < units_; ++unit) {
            paces[unit] *= slowdown(unit);
        }
    }

    /// How many times slower each CU runs.
    std::vector<long double> paces() {
        std::vector<long double> shares(units_);
        std::vector<long double> demands(units_);
        for (const Workgroup& one : running_) {
            shares[one.unit] += spec(one.kernel).share;
            demands[one.unit] += spec(one.kernel).bytes / static_cast<long double>(spec(one.kernel).work);
        }
        for (int unit = 0; unit < units_; ++unit) {
            demands[unit] /= shares[unit] = std::max(shares[unit], 1.0L);
        }
        const long double bandwidth = scenario_.gpu.bytesPerNanosecond;
        if (spec(0).bandwidthSensitivity > 0) {
            balance(shares, demands);
            return shares;
        }
        busyMemory_ = bandwidth > 0 ? std::min(std::reduce(demands.begin(), demands.end()) / bandwidth, 1.0L) : 0;
        if (bandwidth == 0 || std::reduce(demands.begin(), demands.end()) <= bandwidth) {
            return shares;
        }
        long double fraction = 0.5;
        const auto granted = [&](long double demand) {
            return std::min(demand, fraction * std::max(demand, bandwidth / units_));
        };
        for (int digit = 2; digit < 62; ++digit) {
            const bool over =
                std::transform_reduce(demands.begin(), demands.end(), 0.0L, std::plus(), granted) > bandwidth;
            fraction += std::ldexp(over ? -1.0L : 1.0L, -digit);
        }
        for (int unit = 0; unit < units_; ++unit) {
            shares[unit] *= demands[unit] > 0 ? demands[unit] / granted(demands[unit]) : 1;
        }
        return shares;
    }

    Time nextInstant() {
        Time next = INT64_MAX;
        paces_ = paces();
        for (Workgroup& one : running_) {
            one.end = now_ + std::max<Time>(static_cast<Time>(one.left * paces_[one.unit] + 0.50001L), 1);
            next = std::min(next, one.end);
        }
        for (int kernel = 0; kernel < std::ssize(kernels_); ++kernel) {
            next = std::min(next, activationOf(kernel));
        }
        return next;
    }

    void advanceTo(Time time) {
        for (int unit = 0; unit < units_; ++unit) {
            busy_ += std::ranges::count(running_, unit, &Workgroup::unit) > 0 ? time - now_ : 0;
        }
        for (Workgroup& one : running_) {
            one.left -= static_cast<long double>(time - now_) / paces_[one.unit];
        }
        now_ = time;
    }

    /// These two tell whether the active adaptive kernels changed.
    bool endWorkgroups() {
        const auto ends = [&](const Workgroup& one) { return one.end == now_; };
        std::ranges::copy_if(running_, std::back_inserter(ended), ends);
        std::erase_if(running_, ends);
        bool changed = false;
        for (const int kernel : activeInOrder()) {
            if (kernels_[kernel].undispatched == 0 && std::ranges::count(running_, kernel, &Workgroup::kernel) == 0) {
                kernels_[kernel].active = false;
                kernels_[kernel].ends.push_back(now_);
                std::ranges::replace(owners_, kernel, -1);
                changed = changed || adaptive(kernel);
            }
        }
        return changed;
    }

    bool activate() {
        bool changed = false;
        for (int kernel = 0; kernel < std::ssize(kernels_); ++kernel) {
            if (activationOf(kernel) == now_ && kernels_[kernel].heldUntil == 0) {
                kernels_[kernel].heldUntil = now_ + holdUpOf(kernel);
            }
            if (activationOf(kernel) == now_) {
                kernels_[kernel] = {kernels_[kernel].ends, true, now_, spec(kernel).workgroups};
                changed = changed || adaptive(kernel);
            }
        }
        return changed;
    }

    void giveQuotas() {
        const int first = fixedBefore(scenario_.subDevices.size());
        std::vector<int> order = activeInOrder();
        std::erase_if(order, [&](int kernel) { return !adaptive(kernel); });
        order.resize(std::min<std::size_t>(order.size(), units_ - first));
        const auto sizeOf = [&](int kernel) { return spec(kernel).workgroups * spec(kernel).workgroupSize; };
        const std::int64_t total =
            std::transform_reduce(order.begin(), order.end(), std::int64_t{0}, std::plus(), sizeOf);
        const std::int64_t others = units_ - first - std::ssize(order);
        std::vector<std::int64_t> quotas(kernels_.size());
        for (const int kernel : order) {
            quotas[kernel] = 1 + others * sizeOf(kernel) / total;
        }
        std::vector<int> byRemainder = order;
        std::ranges::stable_sort(byRemainder, std::greater(),
                                 [&](int kernel) { return others * sizeOf(kernel) % total; });
        for (const int kernel : byRemainder) {
            quotas[kernel] += std::reduce(quotas.begin(), quotas.end()) < units_ - first ? 1 : 0;
        }
        for (const int kernel : order) {
            while (std::ranges::count(owners_, kernel) > quotas[kernel]) {
                *std::find(owners_.rbegin(), owners_.rend(), kernel) = -1;
            }
        }
        for (const int kernel : order) {
            while (std::ranges::count(owners_, kernel) < quotas[kernel]) {
                *std::find(owners_.begin() + first, owners_.end(), -1) = kernel;
            }
        }
    }

    bool mayStart(int kernel, int unit) const {
        std::vector<int> there{kernel};
        for (const Workgroup& one : running_) {
            if (one.unit == unit) {
                there.push_back(one.kernel);
            }
        }
        const auto own = std::ranges::count(there, kernel);
        const std::size_t subDevice = spec(kernel).subDevice;
        const bool allowed = adaptive(kernel)
                                 ? owners_[unit] == kernel && own == std::ssize(there)
                                 : whole() || (unit >= fixedBefore(subDevice) && unit < fixedBefore(subDevice + 1));
        const auto sum = [&](const auto& amount) {
            return std::transform_reduce(there.begin(), there.end(), std::int64_t{0}, std::plus(), amount);
        };
        const auto waves = [&](int one) { return (spec(one).workgroupSize + 63) / 64; };
        const auto registers = [&](int one) { return (spec(one).registers + 3) / 4 * 4; };
        return allowed && sum(waves) <= 40 && own * waves(kernel) <= 4 * (256 / registers(kernel)) &&
               sum([&](int one) { return waves(one) * registers(one); }) <= 1024 &&
               sum([&](int one) { return (spec(one).localBytes + 255) / 256 * 256; }) <= 65'536 &&
               (mostPerUnit_ > 0 ? std::ssize(there) <= mostPerUnit_
                                 : sum([&](int one) { return waves(one) > 1 ? 1 : 0; }) <= 16);
    }

    void dispatch() {
        std::vector<int> earlier;
        for (const int kernel : activeInOrder()) {
            const bool behind = !adaptive(kernel) && std::ranges::any_of(earlier, [&](int other) {
                return kernels_[other].undispatched > 0 && (whole() || spec(other).subDevice == spec(kernel).subDevice);
            });
            earlier.push_back(kernel);
            for (std::int64_t before = 0, &left = kernels_[kernel].undispatched; !behind && left != before;) {
                before = left;
                for (int unit = 0; unit < units_; ++unit) {
                    for (bool more = true; more && left > 0 && mayStart(kernel, unit); --left) {
                        running_.push_back({unit, kernel, now_, 0, static_cast<long double>(spec(kernel).work)});
                        more = scenario_.scheduling == partition::Scheduling::Occupancy;
                    }
                }
            }
        }
    }

    const partition::Scenario& scenario_;
    int mostPerUnit_;
    int units_;
    std::vector<State> kernels_;
    std::vector<int> owners_;
    std::vector<Workgroup> running_;
    std::vector<long double> paces_;
    Time now_ = 0;
    Time busy_ = 0;
    long double busyMemory_ = 0; ///< The share of the bandwidth that has been used since the last instant.
};

} // namespace tutti::test
