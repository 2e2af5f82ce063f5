#include "search/search.h"

namespace tutti {

Search::Search(const StrategyKind& kind, SearchProblem problem)
    : total_(std::min(problem.budget, problem.table->size())) {
    problem.start.resize(std::min(problem.start.size(), total_));
    pending_.assign(problem.start.begin(), problem.start.end());
    chosen_ = pending_.size();
    strategy_ = kind.make(problem);
    refill();
}

void Search::tell(double cost) {
    strategy_->tell(pending_.front(), cost);
    pending_.pop_front();
    refill();
}

void Search::refill() {
    constexpr std::size_t mostPending = 512;
    const std::size_t room = std::min(total_ - chosen_, mostPending - std::min(mostPending, pending_.size()));
    if (room > 0) {
        const std::vector<Row> rows = strategy_->ask(room);
        pending_.insert(pending_.end(), rows.begin(), rows.end());
        chosen_ += rows.size();
    }
}

} // namespace tutti
