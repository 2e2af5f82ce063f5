// A program's declarations, turned into a space to search and an experiment to store.
#pragma once

#include "online/setup.h"
#include "search/strategy.h"
#include "space/search_table.h"
#include "store/records.h"

namespace tutti::online {

class Problem {
public:
    /// Refuses a space with a fault or with nothing valid, an unknown strategy, and an invalid default.
    Problem(const Setup& setup, std::size_t ranks);
    Problem(const Problem&) = delete;
    Problem& operator=(const Problem&) = delete;

    ConfigurationTable& table() { return table_->table; }
    const StrategyMaker& strategy() const { return strategy_; }
    /// Its conditions lack the code's identity and the search's.
    const Experiment& experiment() const { return experiment_; }
    const std::vector<Warning>& warnings() const { return warnings_; }
    /// The program's default, or else the first valid configuration.
    Row defaultRow() const { return default_; }
    /// If the values name every parameter and are valid.
    std::optional<Row> find(const NamedValues& values);

private:
    Experiment experiment_;
    std::optional<Space> space_;
    std::optional<SearchTable> table_;
    StrategyMaker strategy_;
    std::vector<Warning> warnings_;
    Row default_ = 0;
};

} // namespace tutti::online
