// Drives a strategy within a budget.
#pragma once

#include "search/strategy.h"

#include <deque>
#include <stop_token>

namespace tutti {

/// The rows that a search evaluated, in order.
struct SearchPath {
    std::vector<Row> rows;
    std::vector<SimplexMove> moves;
};

/// The strategy is asked for more after each cost, and at no other time. So the rows and their order depend on the
/// problem and the costs alone, and not on how many are being prepared at once or how long that takes.
class Search {
public:
    Search(const StrategyMaker& make, SearchProblem problem);
    Search(const Search&) = delete;
    Search& operator=(const Search&) = delete;

    /// How many rows it will evaluate in all.
    std::size_t total() const { return total_; }
    /// The rows chosen but not yet told, next first. Empty when the search has ended.
    const std::deque<Row>& pending() const { return pending_; }
    /// Rows that may be chosen next. There are none once the budget is spoken for.
    std::vector<Row> runnersUp(std::size_t most) const;
    /// Gives the costs of the first pending row.
    void tell(const Costs& costs);
    const SearchPath& path() const { return path_; }

private:
    void refill();

    std::size_t total_;
    std::size_t mostPending_;
    SearchPath path_;
    std::unique_ptr<Strategy> strategy_;
    std::deque<Row> pending_;
};

/// A whole search of a space whose costs can be looked up.
SearchPath replay(const StrategyMaker& make, const SearchProblem& problem, const std::function<Costs(Row)>& costsOf,
                  const std::stop_token& stop = {});

} // namespace tutti
