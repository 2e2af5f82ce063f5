// What a GPU's timer counts beside the kernel, so that it can be taken off.
//
// An empty kernel that is timed alone takes longer than each further one in a row adds, and the difference is the
// timer's own: about 2.3 µs on an H200. It is the same for a kernel of any length.
#pragma once

#include "core/duration.h"

#include <deque>
#include <functional>

namespace tutti {

class LaunchCost {
public:
    static constexpr int batchSize = 20;

    /// Each function times empty kernels as a sample is timed: one, and `batchSize` in a row.
    LaunchCost(std::function<Nanoseconds()> timeOne, std::function<Nanoseconds()> timeBatch)
        : timeOne_(std::move(timeOne)), timeBatch_(std::move(timeBatch)) {}

    /// The kernel's share of a sample's time. Now and then it measures the cost again, which follows the GPU's clock.
    Nanoseconds takeOff(Nanoseconds whole);

private:
    std::function<Nanoseconds()> timeOne_;
    std::function<Nanoseconds()> timeBatch_;
    std::deque<Nanoseconds> readings_;
    Nanoseconds cost_{};
    std::size_t samples_ = 0;
};

} // namespace tutti
