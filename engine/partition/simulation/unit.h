// One simulated CU: the workgroups on it, and how far those that compute have come.
#pragma once

#include "partition/simulation/earliest.h"
#include "partition/simulation/history.h"
#include "partition/simulation/memory_system.h"

#include <algorithm>

namespace tutti::partition {

/// Workgroups that began to compute together, and so end together.
struct Batch {
    static constexpr std::uint32_t noTraveller = UINT32_MAX;

    double left = 0; ///< In nanoseconds alone on the CU.
    double share = 0;
    double demand = 0; ///< For memory, in bytes for each of those nanoseconds.
    const Response* response = nullptr;
    Time start = 0;
    std::uint32_t kernel = 0;
    std::uint32_t count = 0;
    std::uint32_t traveller = noTraveller;
};

class Unit {
public:
    /// Brings the batches up to `now`, at the pace that has held since the last call.
    void advance(Time now) {
        const double done = static_cast<double>(now - updated_) / pace_;
        for (Batch& batch : batches_) {
            batch.left -= done;
        }
        busy += used.workgroups > 0 ? now - updated_ : 0;
        blocked += isBlocked ? now - updated_ : 0;
        updated_ = now;
    }

    /// Removes the batches that have ended, in the order that they began, and shows each to `visit`.
    template <typename Visit>
    void retire(const Visit& visit) {
        auto kept = batches_.begin();
        for (const Batch& batch : batches_) {
            if (batch.left * pace_ + rounding < 1) {
                visit(batch);
            } else {
                *kept++ = batch;
            }
        }
        batches_.erase(kept, batches_.end());
    }

    void start(const Batch& batch) { batches_.push_back(batch); }

    /// Finds how crowded the CU is, and which batch ends first.
    void weigh() {
        double shares = 0;
        least_ = HUGE_VAL;
        for (const Batch& batch : batches_) {
            shares += batch.share;
            least_ = std::min(least_, batch.left);
        }
        crowding_ = std::max(shares, 1.0);
    }

    /// After weigh(). Its response is the mean of the batches' responses, weighted by their demands.
    Traffic traffic() const {
        double demand = 0;
        Response sum;
        const Response* only = batches_.empty() ? nullptr : batches_.front().response;
        for (const Batch& batch : batches_) {
            demand += batch.demand;
            sum.softness += batch.demand * batch.response->softness;
            sum.bandwidth += batch.demand * batch.response->bandwidth;
            sum.latency += batch.demand * batch.response->latency;
            only = batch.response == only ? only : nullptr;
        }
        if (demand == 0) {
            return {};
        }
        return {demand / crowding_,
                only != nullptr ? *only
                                : Response{sum.softness / demand, sum.bandwidth / demand, sum.latency / demand}};
    }

    /// Sets the pace, after weigh(), and returns when the next batch ends.
    Time schedule(double slowdown) {
        pace_ = crowding_ * slowdown;
        const double wait = std::clamp<double>(least_ * pace_ + rounding, 1, 2 * Scenario::maxTime);
        return batches_.empty() ? never : updated_ + static_cast<Time>(wait);
    }

    Resident& resident(std::size_t kernel) {
        const auto found = std::ranges::find(residents, kernel, &Resident::kernel);
        return found != residents.end() ? *found : residents.emplace_back(Resident{static_cast<std::uint32_t>(kernel)});
    }
    std::int64_t countOf(std::size_t kernel) const {
        const auto found = std::ranges::find(residents, kernel, &Resident::kernel);
        return found != residents.end() ? found->count : 0;
    }
    /// Or evicts them, with a negative count.
    void admit(std::size_t kernel, const Usage& usage, std::int64_t count) {
        used.add(usage, count);
        Resident& own = resident(kernel);
        own.count += count;
        if (own.count == 0) {
            residents.erase(residents.begin() + (&own - residents.data()));
        }
    }

    Usage used;
    std::vector<Resident> residents;
    std::size_t domain = nobody;
    bool touched = false;
    bool isBlocked = false;
    Time busy = 0;
    Time blocked = 0;

private:
    /// Ends fall on the nearest nanosecond. The extra makes an exact half round up whatever the doubles' error.
    static constexpr double rounding = 0.5 + 1e-5;

    std::vector<Batch> batches_;
    Time updated_ = 0;
    double pace_ = 1; ///< Nanoseconds for each one of work.
    double crowding_ = 1;
    double least_ = 0;
};

} // namespace tutti::partition
