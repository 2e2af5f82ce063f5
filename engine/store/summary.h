// What an experiment's results come to, in the words that the CLI, the window and reports share.
#pragma once

#include "store/method.h"

#include <span>

namespace tutti {

class StatusCounts {
public:
    void add(Status status) { ++counts_.at(static_cast<std::size_t>(status)); }
    void add(const StatusCounts& other);
    std::size_t operator[](Status status) const { return counts_.at(static_cast<std::size_t>(status)); }
    std::size_t total() const;
    std::size_t failed() const { return total() - (*this)[Status::Ok]; }
    /// "37 ok, 2 compile errors, 1 time-out".
    std::string describe() const;

private:
    std::array<std::size_t, allStatuses.size()> counts_{};
};

/// A headline figure, such as {"Best time", "3.014 ms", "±0.2% over 28 samples"}.
struct Figure {
    std::string label;
    std::string value;
    std::string note;
};

struct Summary {
    Experiment experiment;
    StatusCounts counts;
    std::optional<Result> best;     ///< By the goal, which is usually the lowest time; of equals, the earliest.
    std::optional<Result> baseline; ///< The default configuration's, even if it failed.

    static Summary of(const Experiment& experiment, std::span<const Result> results);

    /// The default's time over the best's.
    std::optional<double> speedUp() const;
    /// "12.3× faster than the default (4.1 ms)", or why there is no such figure.
    std::string comparison() const;
    /// The first objective if that is not the time; then time, throughput if it is known, speed-up and counts.
    std::vector<Figure> figures() const;
};

/// A result's value in a column, if it has one that is a number.
std::optional<double> numberOf(const Experiment& experiment, const Result& result, const std::string& column);

/// GFLOP/s or GB/s, if the project gives the work of a launch.
std::optional<double> gigaflops(const Experiment& experiment, Nanoseconds time);
std::optional<double> gigabytesPerSecond(const Experiment& experiment, Nanoseconds time);
/// A rate with about four significant digits.
std::string formatRate(double rate);
/// "8,590 GFLOP/s, 120.5 GB/s", or nothing.
std::string describeThroughput(const Experiment& experiment, Nanoseconds time);

/// "64 registers, no spills, 8,192 bytes of shared memory, 50% occupancy", as far as they are known.
std::string describeResources(const Result& result);
/// "error 1.2e-06, joules 0.31", or nothing.
std::string describeMetrics(const Result& result);
/// "core 1980 MHz, memory 2619 MHz, throttled in 2 of 7 samples", or nothing.
std::string describeClocks(const FullResult& result);

/// All that is known of a result but its log, without the facts that do not apply to it.
std::vector<Fact> variantFacts(const FullResult& result, bool verified);

/// "±1.2%".
std::string formatSpread(const Timing& timing);

/// The line of a log that best says what went wrong.
std::string headlineOf(const std::string& log);

} // namespace tutti
