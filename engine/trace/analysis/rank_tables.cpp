// The tables and sentences about communication.
#include "core/text.h"
#include "trace/analysis/tables.h"

#include <fmt/format.h>

namespace tutti::trace {

EvidenceTable rankTable(const Trace& trace, const Analysis& analysis) {
    EvidenceTable table{{{{"Device", Table::Unit::Text, "name"},
                          {"Rank", Table::Unit::Figure, "rank"},
                          {"Compute", Table::Unit::Time, "compute_ns"},
                          {"Communication", Table::Unit::Time, "communication_ns"},
                          {"Exposed", Table::Unit::Time, "exposed_communication_ns"},
                          {"Waiting", Table::Unit::Time, "waiting_ns"},
                          {"Transfer", Table::Unit::Time, "transfer_ns"},
                          {"Others waited for it", Table::Unit::Time, "waited_for_ns"},
                          {"Clock shift", Table::Unit::Change, "clock_shift_ns"}}}};
    for (std::size_t i = 0; i < analysis.use.devices.size(); ++i) {
        const DeviceUse& use = analysis.use.devices[i];
        const DeviceWaits& waits = analysis.communication.devices[i];
        const std::uint32_t rank = trace.tracks[use.track].rank;
        table.add({use.name, use.rank, use.computing, use.communicating, use.exposed(), waits.waiting, waits.transfer,
                   waits.caused, rank != none ? trace.ranks[rank].shift : 0},
                  waits.longestWaitForIt ? Evidence::of(trace, waits.longestWaitForIt)
                                         : Evidence{analysis.span, use.track});
    }
    return table;
}

EvidenceTable collectiveTable(const Trace& trace, const Analysis& analysis) {
    EvidenceTable table{{{{"Collective", Table::Unit::Text, "name"},
                          {"Kernels", Table::Unit::Count, "count"},
                          {"Total", Table::Unit::Time, "total_ns"},
                          {"Waiting", Table::Unit::Time, "waiting_ns"},
                          {"Transfer", Table::Unit::Time, "transfer_ns"},
                          {"Unmatched", Table::Unit::Time, "unmatched_ns"}}}};
    for (const CollectiveUse& use : analysis.communication.collectives) {
        table.add({trace.families[use.family].name, use.count, use.total, use.waiting, use.transfer,
                   use.total - use.waiting - use.transfer},
                  Evidence::of(trace, use.example));
    }
    return table;
}

std::string describeRanks(const Analysis& analysis) {
    const Communication& communication = analysis.communication;
    if (const std::optional<Straggler>& slowest = communication.slowest) {
        return fmt::format("The others wait for rank {}: {} each. {}", analysis.use.devices[slowest->device].rank,
                           formatDuration(slowest->delay), slowest->cause);
    }
    if (communication.collectives.empty()) {
        return "No device runs a collective, so none is known to wait for another.";
    }
    return communication.matched > 0 ? "No rank waits for another."
                                     : "Exposed communication has no computation beside it. To tell waiting from "
                                       "transfer, open the traces of the other ranks too.";
}

std::string describeCollectives(const Analysis& analysis) {
    if (analysis.communication.collectives.empty()) {
        return "No device runs a collective.";
    }
    if (analysis.communication.matched == 0) {
        return "None has a match on another rank, so waiting cannot be told from transfer.";
    }
    return fmt::format(
        "Matched across ranks: {}. A kernel waits until the last rank arrives, and the rest is transfer.",
        counted(analysis.communication.matched, "collective"));
}

} // namespace tutti::trace
