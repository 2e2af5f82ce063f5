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
    const double asked = std::reduce(demands_.begin(), demands_.end());
    const double delivered = deliveredAt(gpu_, asked);
    double fraction = differs(asked, delivered) ? 0 : 1;
    // Each round satisfies more CUs in full, and shares what they leave among the others.
    for (double before = -1; fraction < 1 && fraction > before;) {
        double left = delivered;
        double claims = 0;
        for (const double demand : demands_) {
            const bool satisfied = demand <= fraction * claimOf(demand);
            left -= satisfied ? demand : 0;
            claims += satisfied ? 0 : claimOf(demand);
        }
        before = std::exchange(fraction, left / claims);
    }
    return differs(std::exchange(fraction_, fraction), fraction);
}

} // namespace tutti::partition
