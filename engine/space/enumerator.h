// Counts, lists and samples the valid configurations of a space, by compiling it into loops.
#pragma once

#include "space/count.h"
#include "space/space.h"

#include <set>
#include <stop_token>

namespace tutti {

namespace lanai {
struct Model;
struct Nest;
} // namespace lanai

/// Takes configurations one row at a time. Only the values that differ from the last row's need be set.
class RowSink {
public:
    virtual ~RowSink() = default;
    virtual void set(std::size_t parameter, const Value& value) = 0;
    virtual void endRow() = 0;
};

/// Work, in steps of a few nanoseconds. Unlike a time limit, it ends a job at the same point on every machine.
using Effort = std::uint64_t;
constexpr Effort unlimitedEffort = UINT64_MAX;
constexpr Effort usualEffort = 1'000'000'000;

class Enumerator {
public:
    /// The space must outlive it. Every call throws Stopped after `stop`.
    explicit Enumerator(const Space& space, std::stop_token stop = {});

    const Space& space() const { return space_; }
    std::vector<Warning> warnings() const;

    /// Acts as if the space had only these of its conditions, by their places in Space::conditions().
    Enumerator withConditions(const std::set<std::size_t>& conditions) const;

    enum class Threads { One, All };
    /// Gives nothing if counting takes any one thread more than `effort`.
    std::optional<Count> count(Effort effort = unlimitedEffort, Threads threads = Threads::All) const;
    Tally estimate(Effort effort) const;
    /// Counts the space, or estimates its size if that takes too much effort.
    Tally tally(Effort effort = usualEffort) const;

    /// Gives the sink the first `most` configurations, and keeps none in memory. Returns false if the effort ran out.
    bool list(RowSink& sink, std::uint64_t most = UINT64_MAX, Effort effort = unlimitedEffort) const;
    std::vector<Configuration> list(std::uint64_t most = UINT64_MAX) const;
    /// Draws uniformly, with repeats. If the space cannot be counted, draws are close to uniform, and may be fewer.
    std::vector<Configuration> sample(std::size_t size, std::uint64_t seed, bool countable) const;

private:
    Count countInParallel(Effort effort) const;

    const Space& space_;
    std::stop_token stop_;
    std::shared_ptr<lanai::Model> model_;
    std::shared_ptr<const lanai::Nest> nest_;
};

} // namespace tutti
