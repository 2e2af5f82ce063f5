#include "partition/simulation/memory_system.h"

#include <cmath>
#include <numeric>

namespace tutti::partition {
namespace {

bool differs(double left, double right) {
    return std::abs(left - right) > 1e-12 * std::max(left, right);
}

} // namespace

double deliveredAt(const Gpu& gpu, double demand) {
    const auto [low, high] = std::minmax(demand, gpu.bytesPerNanosecond);
    return gpu.knee > 0 ? low / std::pow(1 + std::pow(low / high, gpu.knee), 1 / gpu.knee) : low;
}

void MemorySystem::setDemand(std::size_t unit, double demand) {
    if (differs(demands_[unit], demand)) {
        demands_[unit] = demand;
        changed_ = true;
    }
}

bool MemorySystem::update() {
    if (!std::exchange(changed_, false)) {
        return false;
    }
    double moved = std::reduce(demands_.begin(), demands_.end());
    const double wanted = deliveredAt(gpu_, moved);
    double delay = 0;
    // Newton's method on 1 / moved, which is a straight line when all demands are equal.
    for (int round = 0; round < 50 && differs(moved, wanted); ++round) {
        double slope = 0;
        moved = 0;
        for (const double demand : demands_) {
            const double own = demand / (1 + delay * demand);
            moved += own;
            slope += own * own;
        }
        delay += moved * (moved - wanted) / (wanted * slope);
    }
    return differs(std::exchange(delay_, delay), delay);
}

} // namespace tutti::partition
