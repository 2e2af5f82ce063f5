#include "search/search.h"

#include "core/run_control.h"

namespace tutti {

Search::Search(const StrategyMaker& make, SearchProblem problem)
    : total_(std::min(problem.budget, problem.table->size())),
      mostPending_(std::max<std::size_t>(512, 4 * problem.batch)) {
    problem.start.resize(std::min(problem.start.size(), total_));
    pending_.assign(problem.start.begin(), problem.start.end());
    problem.moves = &path_.moves;
    strategy_ = make(problem);
    refill();
}

void Search::tell(const Costs& costs) {
    strategy_->tell(pending_.front(), costs);
    path_.rows.push_back(pending_.front());
    pending_.pop_front();
    refill();
}

std::vector<Row> Search::runnersUp(std::size_t most) const {
    return path_.rows.size() + pending_.size() < total_ ? strategy_->runnersUp(most) : std::vector<Row>();
}

void Search::refill() {
    const std::size_t chosen = path_.rows.size() + pending_.size();
    const std::size_t room = std::min(total_ - chosen, mostPending_ - std::min(mostPending_, pending_.size()));
    if (room > 0) {
        const std::vector<Row> rows = strategy_->ask(room);
        pending_.insert(pending_.end(), rows.begin(), rows.end());
    }
}

SearchPath replay(const StrategyMaker& make, const SearchProblem& problem, const std::function<Costs(Row)>& costsOf,
                  const std::stop_token& stop) {
    Search search(make, problem);
    while (!search.pending().empty()) {
        throwIfStopped(stop);
        search.tell(costsOf(search.pending().front()));
    }
    return search.path();
}

} // namespace tutti
