// Runs a strategy within a budget, for whoever evaluates the rows.
#pragma once

#include "search/strategies.h"

#include <deque>

namespace tutti {

/// The strategy is asked for more after each cost, and at no other time. So the rows and their order depend on the
/// problem and the costs alone, and not on how many are being prepared at once or how long that takes.
class Search {
public:
    Search(const StrategyKind& kind, SearchProblem problem);

    /// How many rows it will evaluate in all.
    std::size_t total() const { return total_; }
    /// The rows chosen but not yet told, next first. Empty when the search has ended.
    const std::deque<Row>& pending() const { return pending_; }
    /// Gives the cost of the first pending row.
    void tell(double cost);

private:
    void refill();

    std::size_t total_;
    std::size_t chosen_ = 0;
    std::unique_ptr<Strategy> strategy_;
    std::deque<Row> pending_;
};

} // namespace tutti
