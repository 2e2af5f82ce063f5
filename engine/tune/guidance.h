// What steers a sweep's searches: its strategy, and results from other devices and sizes.
#pragma once

#include "store/result_set.h"
#include "store/result_writer.h"
#include "tune/sweep.h"

namespace tutti {

class Guidance {
public:
    /// Finds the strategy and reads the priors, so that a mistake in either shows before any device is started.
    Guidance(const SweepOptions& options, std::stop_token stop, std::function<void(const Warning&)> warn);

    const StrategyMaker& strategy() const { return strategy_; }
    bool isExhaustive() const { return name_ == "exhaustive"; }
    /// Those that were named, and then the project's own. Safe from several threads.
    std::vector<Prior> priorsFor(const Experiment& experiment, const ConfigurationTable& table,
                                 ResultWriter& writer) const;

private:
    Json snapshotsFor(const Experiment& experiment) const;

    const SweepOptions& options_;
    std::stop_token stop_;
    std::function<void(const Warning&)> warn_;
    std::string name_;
    StrategyMaker strategy_;
    std::vector<ResultSet> named_;
};

} // namespace tutti
