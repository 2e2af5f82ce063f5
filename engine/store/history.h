// The runs of a kernel: its experiments at one size on one device, as its source and its conditions changed.
#pragma once

#include "core/table.h"
#include "store/result_reader.h"

namespace tutti {

struct KernelRun {
    Experiment experiment;
    std::optional<Result> winner; ///< Under the goal of its last sweep.
    std::size_t results = 0;
    bool isBaseline = false;
    std::map<std::string, std::string> sources; ///< Each file's hash, by its name. Release 0.1.0 kept none.
};

/// The runs that have results, oldest first. The latest is the one that every page shows.
std::vector<KernelRun> runsLike(const ResultReader& reader, const Experiment& experiment);

/// What the experiment's winner is to be compared with: the baseline run, or else the latest other run whose times
/// were taken in the same way.
std::optional<EarlierRun> earlierRunFor(const ResultReader& reader, const Experiment& experiment);

/// Makes the run with this id the baseline among its like, or takes that from it.
void chooseBaselineRun(const Path& database, std::int64_t id, bool chosen);

/// The baseline run, or else the run before. Null for the baseline itself, or for the first run.
const KernelRun* runToCompareWith(std::span<const KernelRun> runs, const KernelRun& run);

/// Each run's winner, with its change since that run.
Table historyTable(std::span<const KernelRun> runs);

/// A unified diff of their sources, and then of each other condition that differs.
std::string differencesBetween(const ResultReader& reader, const KernelRun& before, const KernelRun& after);

} // namespace tutti
