// Which stored results may win. Every reader asks here, so that all of them name one winner.
#pragma once

#include "core/sqlite.h"
#include "store/records.h"

namespace tutti {

/// Whether a space has a configuration. An empty one stands for a space that is not known.
using SpaceTest = std::function<bool(const Configuration&)>;
/// Gives the space of an experiment as its project has it now.
using PresentSpaces = std::function<SpaceTest(const Experiment&)>;

/// The id of the result on which a running program's search has settled, or 0.
std::int64_t settledResultOf(const sql::Database& database, const Experiment& experiment);

class Eligibility {
public:
    /// Without `spaces`, the last sweep's word on what lies in the space stands.
    Eligibility(const sql::Database& database, const Experiment& experiment, const PresentSpaces& spaces);

    /// Whether judge() can differ from what is stored.
    bool hasOwnRules() const { return inSpace_ || settledId_ != 0; }
    /// `cost` is in the experiment's first objective.
    PassedOver judge(std::int64_t id, const Configuration& configuration, double cost, PassedOver stored) const;

private:
    SpaceTest inSpace_;
    std::int64_t settledId_;
    double settledCost_ = 0;
};

} // namespace tutti
