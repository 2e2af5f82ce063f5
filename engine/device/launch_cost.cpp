#include "device/launch_cost.h"

#include "core/statistics.h"

#include <algorithm>
#include <vector>

namespace tutti {

Nanoseconds LaunchCost::takeOff(Nanoseconds whole) {
    constexpr std::size_t readingsKept = 21;
    constexpr std::size_t samplesPerReading = 16;
    if (samples_++ % samplesPerReading == 0) {
        if (!readings_.empty()) {
            readings_.pop_front();
        }
        timeBatch_(); // The sample may have pushed the timer's own code out of the caches.
        while (readings_.size() < readingsKept) {
            const Nanoseconds one = timeOne_();
            const Nanoseconds eachFurther = std::max(timeBatch_() - one, Nanoseconds(0)) / (batchSize - 1);
            readings_.push_back(one - eachFurther);
        }
        cost_ = std::max(percentile(std::vector(readings_.begin(), readings_.end()), 50), Nanoseconds(0));
    }
    return std::max(whole - cost_, whole / 10 + Nanoseconds(1));
}

} // namespace tutti
