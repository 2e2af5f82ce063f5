// What happened on each CU and in each pipe, for pictures and traces.
#pragma once

#include "partition/model/layout.h"
#include "trace/trace.h"

namespace tutti::partition {

/// A kernel's workgroups on one CU.
struct Resident {
    std::uint32_t kernel = 0;
    std::uint32_t count = 0;
    std::uint32_t stalled = 0; ///< Of those, at a pipe.

    bool operator==(const Resident&) const = default;
};

/// It lasts until the CU's next.
struct Phase {
    Time start = 0;
    std::size_t owner = nobody; ///< In the adaptive pool.
    std::vector<Resident> residents;

    /// The owner waits for another kernel's workgroups to leave.
    bool blocked() const { return owner != nobody && !residents.empty() && residents[0].kernel != owner; }
};

/// Workgroups that began and ended together.
struct Stay {
    std::uint32_t kernel = 0;
    std::uint32_t count = 0;
    Time start = 0;
    Time end = 0;
};

/// A value, and the times from which it changes.
using Steps = std::vector<std::pair<Time, double>>;

class History {
public:
    /// Past `limit` phases it records no more, and past `limit` stays it drops those.
    History(const Scenario& scenario, std::size_t limit);

    void notePhase(std::size_t unit, Time now, std::size_t owner, std::span<const Resident> residents);
    void noteStay(std::size_t unit, const Stay& stay);
    void noteFill(std::size_t pipe, Time now, std::int64_t packets);

    /// By kernel: the CUs that it owns or, outside the pool, is on.
    std::vector<Steps> allocation(const Scenario& scenario, const Layout& layout) const;
    /// By kernel: the percentage of the GPU's wavefront slots that it fills.
    std::vector<Steps> occupancy(const Scenario& scenario) const;

    std::vector<std::vector<Phase>> phases; ///< By CU.
    std::vector<std::vector<Stay>> stays;   ///< By CU, in order of their ends.
    std::vector<Steps> fills;               ///< By pipe.
    std::optional<Time> cutAt;

private:
    bool hasRoom(Time now);

    std::size_t limit_;
    std::size_t entries_ = 0;
    std::size_t stayCount_ = 0;
};

/// A track for each CU, with a slice for each workgroup. The history must be whole.
trace::Trace traceOf(const Scenario& scenario, const Layout& layout, const History& history, Time end);

} // namespace tutti::partition
