// The configuration that serves all of a kernel's sizes best.
#pragma once

#include "kernel/plan/task.h"
#include "store/merit_order.h"
#include "tune/export/winners.h"

namespace tutti {

/// All that an export knows of one size.
struct ExportedSize {
    Winner winner;
    std::optional<TuningTask> task; ///< If the project is known, and would build the winner as it was.
    std::vector<MeritOrder::Entry> stored;
    Eligibility eligibility;
    std::vector<FullResult> trials; ///< Of other sizes' winners, with the experiment's order of parameters.

    /// The configuration, if the task's space has it now.
    std::optional<Configuration> inSpace(const NamedValues& values) const;
    /// Nothing if it is passed over.
    std::optional<FullResult> storedResult(const ResultReader& reader, std::int64_t id) const;
};

/// Sets the winners' `common`, if any configuration has run correctly on every size. It reorders what is stored.
void chooseCommonWinner(const ResultReader& reader, std::vector<ExportedSize>& sizes, DeviceWinners& winners);

} // namespace tutti
