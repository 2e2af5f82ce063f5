// A value that changes in steps over time.
#pragma once

#include "trace/lane.h"

namespace tutti::trace {

struct Sample {
    Time time;
    double value;
};

struct Extremes {
    double least;
    double most;
};

class Counter {
public:
    TrackId track = 0;
    std::string name;
    /// In order of time, and never empty.
    std::vector<Sample> samples;

    /// How many samples lie at or before `time`. The last of them gives the value then.
    std::size_t countUntil(Time time) const {
        return std::ranges::upper_bound(samples, time, {}, &Sample::time) - samples.begin();
    }

    /// Call it once the samples are final.
    void summarise();
    /// Of the samples from `first` to before `last`, of which there must be one. The cost is logarithmic.
    Extremes extremes(std::size_t first, std::size_t last) const;

private:
    static constexpr std::size_t fanOut = 8;

    Extremes at(std::size_t level, std::size_t index) const;

    std::vector<std::vector<Extremes>> levels_; ///< Each stands for `fanOut` of the level before, or of the samples.
};

} // namespace tutti::trace
