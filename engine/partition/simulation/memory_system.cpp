#include "partition/simulation/memory_system.h"

#include <cmath>

namespace tutti::partition {
namespace {

bool differs(double left, double right) {
    return std::abs(left - right) > 1e-12 * std::max(left, right);
}

} // namespace

double slowdownUnder(double load, double softness) {
    const double high = std::max(load, 1.0);
    return softness > 0 ? high * std::pow(1 + std::pow(std::min(load, 1.0) / high, 1 / softness), softness) : high;
}

void MemorySystem::set(std::size_t unit, Traffic traffic) {
    traffic_[unit].softness = traffic.softness;
    if (differs(traffic_[unit].demand, traffic.demand)) {
        traffic_[unit].demand = traffic.demand;
        changed_ = true;
    }
}

bool MemorySystem::update() {
    if (!std::exchange(changed_, false)) {
        return false;
    }
    double load = 0;
    bool soft = false;
    for (const Traffic& traffic : traffic_) {
        load += traffic.demand / bandwidth_;
        soft = soft || traffic.softness > 0;
    }
    // Each round satisfies more CUs in full, and shares what they leave among the others.
    for (double fraction = 0, before = -1; differs(std::max(load, 1.0), 1) && fraction > before; load = 1 / fraction) {
        double left = bandwidth_;
        double claims = 0;
        for (const Traffic& traffic : traffic_) {
            const bool satisfied = traffic.demand <= fraction * claimOf(traffic.demand);
            left -= satisfied ? traffic.demand : 0;
            claims += satisfied ? 0 : claimOf(traffic.demand);
        }
        before = std::exchange(fraction, left / claims);
    }
    const double before = std::exchange(load_, load);
    return differs(before, load) && (soft || std::max(before, load) > 1);
}

double MemorySystem::slowdown(std::size_t unit) {
    if (!limited()) {
        return 1;
    }
    const auto [demand, softness] = traffic_[unit];
    if (const double load = load_ * demand / claimOf(demand); load != last_[0] || softness != last_[1]) {
        last_ = {load, softness, slowdownUnder(load, softness)};
    }
    return last_[2];
}

} // namespace tutti::partition
