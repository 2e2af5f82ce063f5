// The time of each CU's next event, in a tournament tree.
#pragma once

#include "partition/model/gpu.h"

#include <bit>

namespace tutti::partition {

constexpr Time never = INT64_MAX;

class Earliest {
public:
    explicit Earliest(std::size_t count) : leaves_(std::bit_ceil(count)), times_(2 * leaves_, never) {}

    Time time() const { return times_[1]; }

    void set(std::size_t place, Time time) {
        std::size_t node = leaves_ + place;
        for (; node > 1 && times_[node] != time; node /= 2) {
            times_[node] = time;
            time = std::min(time, times_[node ^ 1]);
        }
        times_[node] = time;
    }

    /// Visits, from the lowest, each place whose time is `now`, which is not after time().
    template <typename Visit>
    void forEachAt(Time now, const Visit& visit, std::size_t node = 1) const {
        while (times_[node] == now && node < leaves_) {
            node *= 2;
            if (times_[node] == times_[node + 1]) {
                forEachAt(now, visit, node);
            }
            node += times_[node + 1] == now ? 1 : 0;
        }
        if (times_[node] == now) {
            visit(node - leaves_);
        }
    }

private:
    std::size_t leaves_;
    std::vector<Time> times_;
};

} // namespace tutti::partition
