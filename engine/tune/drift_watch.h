// Notices when a device ran slower for a part of a sweep, by measuring one variant, the probe, again and again.
#pragma once

#include "store/records.h"

#include <set>

namespace tutti {

/// Whether a time lies too far above the usual one to be ordinary scatter.
bool isSlowedDown(Nanoseconds time, Nanoseconds usual);

class DriftWatch {
public:
    /// A result that has just been measured and stored. The first that works becomes the probe. `now` counts from any
    /// fixed moment.
    void noteResult(const Result& result, Nanoseconds now);
    /// `took` is how long it kept the device.
    void noteProbe(Nanoseconds time, Nanoseconds took, Nanoseconds now);

    /// Whether any result has come since the probe was last measured.
    bool hasUnwatchedResults() const { return !readings_.empty() && readings_.back().results < ids_.size(); }
    /// Probes take at most about a tenth of the time.
    bool isDue(Nanoseconds now) const { return hasUnwatchedResults() && now >= due_; }
    const Configuration& probe() const { return probe_; }

    /// The ids of the results that were measured next to a slow reading.
    std::set<std::int64_t> disturbedResults() const;

private:
    struct Reading {
        Nanoseconds time{};
        std::size_t results = 0; ///< How many came before it.
    };

    Configuration probe_;
    std::vector<std::int64_t> ids_;
    std::vector<Reading> readings_;
    Nanoseconds due_{};
};

} // namespace tutti
