// How much the CUs slow each other down by sharing the memory's bandwidth.
#pragma once

#include "partition/model/gpu.h"

#include <algorithm>

namespace tutti::partition {

/// The slowdown under a load, where 1 is the bandwidth. `softness` is 1 over the knee, and 0 makes a hard limit.
double slowdownUnder(double load, double softness);

/// What a CU would move if the memory kept up.
struct Traffic {
    double demand = 0; ///< In bytes a nanosecond.
    double softness = 0;
};

/// A CU claims its demand, or an even share of the bandwidth if that is more. All get the same fraction of their
/// claims, and none more than it demands. So those that move much are slowed alike, and one that moves little is not.
class MemorySystem {
public:
    explicit MemorySystem(const Gpu& gpu)
        : bandwidth_(gpu.bytesPerNanosecond), evenShare_(bandwidth_ / static_cast<double>(gpu.units)),
          traffic_(bandwidth_ > 0 ? gpu.units : 0) {}

    bool limited() const { return !traffic_.empty(); }
    void set(std::size_t unit, Traffic traffic);
    /// Takes the new traffic into account. Returns whether that changes the slowdowns of other CUs.
    bool update();
    double slowdown(std::size_t unit);

private:
    double claimOf(double demand) const { return std::max(demand, evenShare_); }

    double bandwidth_;
    double evenShare_;
    std::vector<Traffic> traffic_;
    /// All demands over the bandwidth or, past it, 1 over the fraction that claims get.
    double load_ = 0;
    bool changed_ = false;
    std::array<double, 3> last_{0, 0, 1}; ///< A load, a softness and their slowdown, which neighbours mostly share.
};

} // namespace tutti::partition
