#include "partition/simulation/memory_system.h"

#include <cmath>

namespace tutti::partition {
namespace {

bool differs(double left, double right) {
    return std::abs(left - right) > 1e-12 * std::max(left, right);
}

bool differs(const Response& left, const Response& right) {
    return differs(left.softness, right.softness) || differs(left.bandwidth, right.bandwidth) ||
           differs(left.latency, right.latency);
}

/// Where a falling function is 0, by the Illinois variant of regula falsi.
template <typename Function>
double zeroOf(const Function& function, double start) {
    constexpr double farthest = 64;
    double older = start;
    double atOlder = function(older);
    double newer = start;
    double atNewer = atOlder;
    for (double stride = atOlder > 0 ? 0.5 : -0.5; atOlder * atNewer > 0 && std::abs(stride) <= farthest; stride *= 2) {
        older = std::exchange(newer, newer + stride);
        atOlder = std::exchange(atNewer, function(newer));
    }
    for (int round = 0; round < 200 && atOlder * atNewer < 0 && std::abs(atNewer) > 1e-15; ++round) {
        const double next = newer - atNewer * (newer - older) / (atNewer - atOlder);
        if (next == newer) {
            break;
        }
        const double atNext = function(next);
        if (atNext * atNewer < 0) {
            older = newer;
            atOlder = atNewer;
        } else {
            atOlder /= 2;
        }
        newer = next;
        atNewer = atNext;
    }
    return newer;
}

} // namespace

double slowdownUnder(double load, double softness) {
    const double high = std::max(load, 1.0);
    return softness > 0 ? high * std::pow(1 + std::pow(std::min(load, 1.0) / high, 1 / softness), softness) : high;
}

Pressure Pressure::of(const Gpu& gpu, double load) {
    const double busy = load / slowdownUnder(load, gpu.knee > 0 ? 1 / gpu.knee : 0);
    // The twelfth power: on an H100, the latency of a load stays low until the memory is nearly saturated.
    const double fourth = busy * busy * busy * busy;
    return {load, busy, fourth * fourth * fourth};
}

Response Response::of(const Gpu& gpu, const Kernel& kernel) {
    const double knee = kernel.knee > 0 ? kernel.knee : gpu.knee;
    Response response{knee > 0 ? 1 / knee : 0, kernel.bandwidthSensitivity, kernel.latencySensitivity};
    if (response.bandwidth == 0 && kernel.bytes > 0) {
        const double atOnce = std::min(static_cast<double>(kernel.footprint(gpu).perUnit), 1 / kernel.share);
        const double demand = atOnce * kernel.bytes / static_cast<double>(kernel.work);
        response.bandwidth = demand / std::max(demand, gpu.bytesPerNanosecond / static_cast<double>(gpu.units));
    }
    return response;
}

Pressure balanceOf(const Gpu& gpu, std::span<const Traffic> traffic) {
    double demand = 0;
    for (const Traffic& one : traffic) {
        demand += one.demand;
    }
    if (demand == 0) {
        return {};
    }
    const auto excess = [&](double logarithm) {
        const Pressure pressure = Pressure::of(gpu, std::exp(logarithm));
        double moved = 0;
        for (const Traffic& one : traffic) {
            moved += one.demand / one.response.slowdownAt(pressure);
        }
        return std::log(moved / (gpu.bytesPerNanosecond * pressure.busy));
    };
    return Pressure::of(gpu, std::exp(zeroOf(excess, std::log(demand / gpu.bytesPerNanosecond))));
}

void MemorySystem::set(std::size_t unit, const Traffic& traffic) {
    Traffic& own = traffic_[unit];
    changed_ = changed_ || (balances_ && differs(own.response, traffic.response));
    own.response = traffic.response;
    if (differs(own.demand, traffic.demand)) {
        own.demand = traffic.demand;
        changed_ = true;
    }
}

bool MemorySystem::update() {
    return std::exchange(changed_, false) && (balances_ ? balance() : shareByClaims());
}

bool MemorySystem::balance() {
    merged_.clear();
    for (const Traffic& traffic : traffic_) {
        if (traffic.demand == 0) {
            continue;
        }
        if (merged_.empty() || differs(merged_.back().response, traffic.response)) {
            merged_.push_back(traffic);
        } else {
            merged_.back().demand += traffic.demand;
        }
    }
    const double before = std::exchange(pressure_, balanceOf(gpu_, merged_)).load;
    return differs(before, pressure_.load);
}

bool MemorySystem::shareByClaims() {
    double load = 0;
    bool soft = false;
    for (const Traffic& traffic : traffic_) {
        load += traffic.demand / gpu_.bytesPerNanosecond;
        soft = soft || traffic.response.softness > 0;
    }
    // Each round satisfies more CUs in full, and shares what they leave among the others.
    for (double fraction = 0, before = -1; differs(std::max(load, 1.0), 1) && fraction > before; load = 1 / fraction) {
        double left = gpu_.bytesPerNanosecond;
        double claims = 0;
        for (const Traffic& traffic : traffic_) {
            const bool satisfied = traffic.demand <= fraction * claimOf(traffic.demand);
            left -= satisfied ? traffic.demand : 0;
            claims += satisfied ? 0 : claimOf(traffic.demand);
        }
        before = std::exchange(fraction, left / claims);
    }
    const double before = std::exchange(pressure_, Pressure::of(gpu_, load)).load;
    return differs(before, load) && (soft || std::max(before, load) > 1);
}

double MemorySystem::slowdown(std::size_t unit) {
    if (!limited()) {
        return 1;
    }
    const auto& [demand, response] = traffic_[unit];
    const double load = balances_ ? response.bandwidth * pressure_.load + response.latency * pressure_.queueing
                                  : pressure_.load * demand / claimOf(demand);
    if (load != last_[0] || response.softness != last_[1]) {
        last_ = {load, response.softness, slowdownUnder(load, response.softness)};
    }
    return last_[2];
}

} // namespace tutti::partition
