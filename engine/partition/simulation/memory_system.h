// How much the CUs slow each other down by sharing the memory's bandwidth.
#pragma once

#include "partition/gpu.h"

namespace tutti::partition {

/// The bytes a nanosecond that the memory delivers when CUs would move `demand` if nothing held them up.
double deliveredAt(const Gpu& gpu, double demand);

/// Every byte is held up equally, by just enough to bring the total down to what is delivered. So a CU that moves
/// little is hardly slowed.
class MemorySystem {
public:
    explicit MemorySystem(const Gpu& gpu) : gpu_(gpu), demands_(gpu.bytesPerNanosecond > 0 ? gpu.units : 0) {}

    bool limited() const { return !demands_.empty(); }
    void setDemand(std::size_t unit, double demand);
    /// Takes the new demands into account. Returns whether that changes the slowdowns of other CUs.
    bool update();
    double slowdown(std::size_t unit) const { return delay_ > 0 ? 1 + delay_ * demands_[unit] : 1; }

private:
    const Gpu& gpu_;
    std::vector<double> demands_;
    double delay_ = 0; ///< In nanoseconds a byte.
    bool changed_ = false;
};

} // namespace tutti::partition
