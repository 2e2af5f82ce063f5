// How much the CUs slow each other down by sharing the memory's bandwidth.
#pragma once

#include "partition/gpu.h"

namespace tutti::partition {

/// The bytes a nanosecond that the memory delivers when CUs would move `demand` if nothing held them up.
double deliveredAt(const Gpu& gpu, double demand);

/// A CU claims its demand, or an even share of the bandwidth if that is more. All get the same fraction of their
/// claims, and none more than it demands. So those that move much are slowed alike, and one that moves little is not.
class MemorySystem {
public:
    explicit MemorySystem(const Gpu& gpu) : gpu_(gpu), demands_(gpu.bytesPerNanosecond > 0 ? gpu.units : 0) {}

    bool limited() const { return !demands_.empty(); }
    void setDemand(std::size_t unit, double demand);
    /// Takes the new demands into account. Returns whether that changes the slowdowns of other CUs.
    bool update();
    double slowdown(std::size_t unit) const {
        return fraction_ < 1 ? std::max(demands_[unit] / (fraction_ * claimOf(demands_[unit])), 1.0) : 1;
    }

private:
    double claimOf(double demand) const {
        return std::max(demand, gpu_.bytesPerNanosecond / static_cast<double>(gpu_.units));
    }

    const Gpu& gpu_;
    std::vector<double> demands_;
    double fraction_ = 1;
    bool changed_ = false;
};

} // namespace tutti::partition
