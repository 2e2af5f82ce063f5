#include "tune/drift_watch.h"

#include <algorithm>

namespace tutti {

bool isSlowedDown(Nanoseconds time, Nanoseconds usual) {
    return time > usual + usual / 5 + std::chrono::microseconds(1);
}

void DriftWatch::noteResult(const Result& result, Nanoseconds now) {
    if (!result.ok()) {
        return;
    }
    ids_.push_back(result.id);
    if (readings_.empty()) {
        constexpr int launchesInProbe = 5;
        probe_ = result.configuration;
        noteProbe(result.timing.median, launchesInProbe * result.timing.median, now);
    }
}

void DriftWatch::noteProbe(Nanoseconds time, Nanoseconds took, Nanoseconds now) {
    readings_.push_back({time, ids_.size()});
    due_ = now + std::max<Nanoseconds>(10 * took, std::chrono::milliseconds(100));
}

std::set<std::int64_t> DriftWatch::disturbedResults() const {
    std::set<std::int64_t> disturbed;
    if (readings_.empty()) {
        return disturbed;
    }
    // The lower quartile, since one lucky reading must not condemn all the others.
    std::vector<Reading> sorted = readings_;
    std::ranges::sort(sorted, {}, &Reading::time);
    const Nanoseconds usual = sorted[(sorted.size() - 1) / 4].time;
    for (std::size_t i = 0; i < readings_.size(); ++i) {
        if (isSlowedDown(readings_[i].time, usual)) {
            const std::size_t first = i > 0 ? readings_[i - 1].results : 0;
            const std::size_t end = i + 1 < readings_.size() ? readings_[i + 1].results : ids_.size();
            disturbed.insert(ids_.data() + first, ids_.data() + end);
        }
    }
    return disturbed;
}

} // namespace tutti
