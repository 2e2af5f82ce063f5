// All that an export knows of one kernel at one size on one device.
#pragma once

#include "kernel/plan/task.h"
#include "store/merit_order.h"
#include "tune/export/winners.h"

namespace tutti {

struct ExportedSize {
    Winner winner;
    std::optional<TuningTask> task; ///< If the project is known, and would build the winner as it was.
    std::vector<MeritOrder::Entry> stored;
    Eligibility eligibility;
    std::vector<FullResult> trials; ///< Of other sizes' winners, with the experiment's order of parameters.
    double winnersCost = 0;

    /// The configuration, if the task's space has it now.
    std::optional<Configuration> inSpace(const NamedValues& values) const {
        return validIn(task.value().space, values);
    }
    /// Nothing if it is passed over.
    std::optional<FullResult> storedResult(const ResultReader& reader, std::int64_t id) const;

    /// Adds the trials to what is stored, with ids below 0, and sorts all for the next two. A configuration is named by
    /// MeritOrder::hashOf().
    void indexByConfiguration();
    /// How many times worse than the winner it is. That is infinite if it has no good result.
    double slowdownOf(std::uint64_t configuration) const;
    /// Nothing unless it has a result that could win.
    std::optional<FullResult> resultOf(const ResultReader& reader, std::uint64_t configuration) const;
};

/// One configuration's results at several sizes, without what differs among them. Only that can be offered for all.
Winner commonPartOf(std::span<const std::pair<const ExportedSize*, FullResult>> results);

} // namespace tutti
