// A graph's latest runs before tuning, after it, and under a plan. They are kept in the cache for as long as the
// project's file stays as it is.
#pragma once

#include "core/table.h"
#include "graph/comparison.h"

namespace tutti {

/// It is only a convenience, so a cache that cannot be written is no error.
void keepComparison(const Project& project, const GraphComparison& comparison, bool asStep);
std::optional<GraphComparison> latestComparison(const Project& project);

struct Story {
    struct Step {
        std::string title;    ///< "Untuned", "Tuned" or "Planned".
        GraphComparison runs; ///< Under its best policy alone.

        SpeedUp gainOver(const Step& earlier) const {
            return SpeedUp::of(earlier.shown().repeatedTime(), shown().repeatedTime());
        }
        const PolicyRuns& shown() const { return runs.policies.front(); }
    };

    /// Those that have run and succeeded, in that order, on the sources of the latest run.
    std::vector<Step> steps;

    static Story of(const Project& project);

    /// Whether the steps ran on the same devices under the same policy and options, so that the gains are their own.
    bool isLikeForLike() const;

    /// Each has a header.
    Table stepTable() const;
    /// Each kernel's time in all its tasks, step by step.
    Table kernelTable(const GraphPlan& plan) const;
};

/// The kernels that ran in a winning configuration.
Table winnerTable(const GraphComparison& comparison);

} // namespace tutti
