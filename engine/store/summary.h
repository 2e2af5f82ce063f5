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
    std::optional<Result> best;          ///< By the goal, which is usually the lowest time; of equals, the earliest.
    std::optional<Result> defaultResult; ///< The default configuration's, even if it failed.
    std::size_t ties = 0;                ///< The other finalists whose times cannot be told from the best's.
    std::size_t outsideSpace = 0;        ///< These three are among the counts.
    std::size_t unchecked = 0;
    std::size_t disturbed = 0;

    static Summary of(const Experiment& experiment, std::span<const Result> results);

    /// Of the best over the default.
    std::optional<SpeedUp> speedUp() const;
    /// "12.3× faster than the default (11.9 to 12.7), which takes 4.1 ms", or why there is no such figure.
    std::string comparison() const;
    /// Of the best over the baseline, so that 0.94 is 94% of the baseline's speed.
    std::optional<SpeedUp> shareOfBaseline() const;
    std::optional<ShareOfLimit> shareOfLimit() const;
    /// Of the best over the winner of the experiment's earlier run.
    std::optional<SpeedUp> change() const;
    Verification verification() const { return experiment.verification(best && best->graphChecked); }
    /// Whole sentences on how far to trust the winner, and what to do next.
    std::vector<std::string> notes() const;
    /// The first objective if that is not the time; then the time, what is known of the throughput, the limit
    /// and the change, the speed-up, and the counts.
    std::vector<Figure> figures() const;
};

/// "94% of cuBLAS (92% to 96%), which takes 185 µs".
std::string describeShare(const SpeedUp& share, const Baseline& baseline);

/// "limit", "work" and "change", as far as they are known.
std::vector<Fact> limitFacts(const Experiment& experiment, const std::optional<ShareOfLimit>& limit,
                             const std::optional<SpeedUp>& change);

/// A result's value in a column, if it has one that is a number.
std::optional<double> numberOf(const Experiment& experiment, const Result& result, const std::string& column);

/// GFLOP/s or GB/s, if the project gives the work of a launch.
std::optional<double> gigaflops(const Experiment& experiment, Nanoseconds time);
std::optional<double> gigabytesPerSecond(const Experiment& experiment, Nanoseconds time);
/// "8,590 GFLOP/s, 120.5 GB/s", or nothing.
std::string describeThroughput(const Experiment& experiment, Nanoseconds time);

/// "64 registers, no spills, 8,192 bytes of shared memory, 50% occupancy", as far as they are known.
std::string describeResources(const Result& result);
/// "error 1.2e-06, joules 0.31", or nothing.
std::string describeMetrics(const Result& result);

/// "3.014 ms ±0.2% (median of 21 samples) with warm caches, 3.2 ms with cold".
std::string describeTime(const Experiment& experiment, const Result& result);
/// The keys "caches", which is "warm", "cold" or null, "warm_time_ms" and "cold_time_ms".
Json cachesJson(const Experiment& experiment, const Result& result);
/// All that is known of a result but its log, without the facts that do not apply to it.
std::vector<Fact> variantFacts(const Experiment& experiment, const FullResult& result);

/// "±1.2%".
std::string formatSpread(const Timing& timing);

/// The line of a log that best says what went wrong.
std::string headlineOf(const std::string& log);

} // namespace tutti
