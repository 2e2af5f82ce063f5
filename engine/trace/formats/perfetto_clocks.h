// Brings the time stamps of Perfetto's many clocks onto the trace's own, by the snapshots that read several at once.
#pragma once

#include "trace/formats/perfetto_fields.h"
#include "trace/time.h"

#include <map>
#include <set>
#include <vector>

namespace tutti::trace {

class PerfettoClocks {
public:
    void addSnapshot(std::string_view snapshot, std::uint32_t sequence);

    /// Nothing if the time is out of range, or on a clock that its sequence has not defined. Clock 0 is the trace's
    /// own.
    std::optional<Time> timeOf(std::uint64_t stamp, std::uint32_t clock, std::uint32_t sequence);
    /// For a stamp whose time is not needed. A clock can count from its last stamp, so it must hear of them all.
    void pass(std::uint64_t stamp, std::uint32_t clock, std::uint32_t sequence);

    /// Whether snapshots came after the stamps that needed them, so that a second reading would get other times.
    bool learntTooLate();
    /// For that reading. It keeps the snapshots.
    void rewind();
    /// Whether stamps of clocks that no snapshot relates have been taken as they are, beside those of other clocks.
    bool mixesClocks() const { return unrelated_.size() + (usedPrimary_ ? 1 : 0) > 1; }

private:
    /// A clock's number, and above that its sequence if it belongs to one.
    using Id = std::uint64_t;
    /// What two clocks showed at the same moments, in order.
    using Readings = std::vector<std::pair<Time, Time>>;
    using Route = std::optional<std::vector<const Readings*>>;

    struct Clock {
        std::uint64_t unitNs = 1;
        bool isIncremental = false;
        std::uint64_t last = 0;
    };

    const Route& routeFrom(Id clock);

    Id primary_ = perfetto::snapshot::Boot;
    std::map<Id, Clock> clocks_;
    std::map<Id, std::map<Id, Readings>> readings_;
    std::map<Id, Route> routes_;
    std::set<Id> unrelated_;
    bool usedPrimary_ = false;
    bool primaryChangedLate_ = false;
    bool rewound_ = false;
};

} // namespace tutti::trace
