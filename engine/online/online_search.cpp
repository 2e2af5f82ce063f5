#include "online/online_search.h"
#include "core/statistics.h"

#include <algorithm>

namespace tutti::online {
namespace {

constexpr std::size_t roundsOfFinal = 3;

} // namespace

double Tried::cost() const {
    return status != Status::Ok || costs.empty() ? failedCost : median(costs);
}

OnlineSearch::OnlineSearch(const StrategyMaker& strategy, const SearchProblem& problem, Plan plan, Owner& owner)
    : search_(strategy, problem), plan_(plan), owner_(owner), turns_(plan.ranks) {}

std::vector<std::optional<Row>> OnlineSearch::deal() {
    advance();
    // Enough is asked for to keep the compilers busy, and little enough that a long search starts at once.
    const std::size_t reach = std::min(search_.pending().size(), 2 * plan_.ranks + 14);
    std::deque<Row> ready;
    for (std::size_t i = 0; i < reach && !searchHasEnded(); ++i) {
        const Row row = search_.pending()[i];
        if (!tried_.contains(row) && !owner_.recall(row) && owner_.isReady(row)) {
            ready.push_back(row);
        }
    }
    std::deque<Row>& waiting = inFinal_ ? finalTurns_ : ready;
    std::vector<std::optional<Row>> rows;
    for (std::optional<Turn>& turn : turns_) {
        if (!turn && !waiting.empty() && owner_.isReady(waiting.front())) {
            const bool isNew = plan_.loadsCode && warmed_.emplace(rows.size(), waiting.front()).second;
            turn = {waiting.front(), std::max<std::size_t>(plan_.warmup, isNew ? 1 : 0), plan_.samples};
            tried_.try_emplace(turn->row);
            waiting.pop_front();
        }
        rows.push_back(turn ? std::optional(turn->row) : std::nullopt);
    }
    return rows;
}

void OnlineSearch::takeCost(std::size_t rank, double cost, Nanoseconds time) {
    std::optional<Turn>& turn = turns_.at(rank);
    if (!turn) {
        return;
    }
    if (turn->warmups > 0) {
        --turn->warmups;
        return;
    }
    const Row row = turn->row;
    tried_[row].costs.push_back(cost);
    tried_[row].times.push_back(time);
    if (--turn->samples == 0) {
        turn.reset();
        conclude(row);
    }
}

void OnlineSearch::takeFailure(std::size_t rank, const std::string& reason) {
    if (const std::optional<Turn> turn = std::exchange(turns_.at(rank), {})) {
        tried_[turn->row].status = Status::RuntimeError;
        tried_[turn->row].log = reason;
        std::erase(finalTurns_, turn->row);
        conclude(turn->row);
    }
}

void OnlineSearch::conclude(Row row) {
    tried_[row].finalist = inFinal_;
    owner_.record(row, tried_[row]);
    if (best_ == row && tried_[row].status != Status::Ok) {
        best_.reset();
    }
}

void OnlineSearch::advance() {
    if (!inFinal_) {
        tellWhatIsKnown();
    }
    const auto idle = [this] {
        return std::ranges::none_of(turns_, [](const auto& turn) { return turn.has_value(); });
    };
    if (!inFinal_ && searchHasEnded() && idle()) {
        beginFinal();
    }
    // A stored finalist may no longer build.
    std::erase_if(finalTurns_, [this](Row row) {
        const std::optional<Tried> known = owner_.recall(row);
        if (known && known->status != Status::Ok) {
            tried_[row] = *known;
        }
        return tried_[row].status != Status::Ok;
    });
    while (!finalists_.empty() && finalTurns_.empty() && idle()) {
        if (round_ < roundsOfFinal) {
            beginRound();
        } else {
            endFinal();
        }
    }
}

void OnlineSearch::tellWhatIsKnown() {
    while (!searchHasEnded() && !isDealt(search_.pending().front())) {
        const Row row = search_.pending().front();
        if (!tried_.contains(row)) {
            std::optional<Tried> known = owner_.recall(row);
            if (!known) {
                return;
            }
            tried_[row] = std::move(*known);
        }
        const double cost = tried_[row].cost();
        if (cost < (best_ ? tried_[*best_].cost() : failedCost)) {
            best_ = row;
        }
        search_.tell({cost});
    }
}

bool OnlineSearch::searchHasEnded() const {
    const SearchPath& done = search_.path();
    const bool collapsed = done.moves.size() > 1 && done.moves.back().kind == SimplexMove::Kind::Start &&
                           done.moves.back().spent <= done.rows.size();
    return search_.pending().empty() || (plan_.endsAtCollapse && collapsed && best_);
}

bool OnlineSearch::isDealt(Row row) const {
    return std::ranges::any_of(turns_, [&](const auto& turn) { return turn && turn->row == row; });
}

void OnlineSearch::beginFinal() {
    inFinal_ = true;
    std::vector<std::pair<double, Row>> ranked;
    for (const auto& [row, tried] : tried_) {
        if (tried.status == Status::Ok) {
            ranked.emplace_back(tried.cost(), row);
        }
    }
    std::ranges::sort(ranked);
    const std::size_t most = std::clamp<std::size_t>(tried_.size() / 10, 3, 8);
    for (const auto& [cost, row] : ranked) {
        if (finalists_.size() < most && couldBeBest(cost, ranked.front().first)) {
            finalists_.push_back(row);
        }
    }
}

/// In turns, so that a change in the machine's speed falls on all alike. Each round has the better half of the last.
void OnlineSearch::beginRound() {
    std::ranges::stable_sort(finalists_, {}, [this](Row row) { return tried_[row].cost(); });
    const std::size_t left = std::max<std::size_t>(finalists_.size() >> round_++, 2);
    for (const Row row : std::span(finalists_).first(std::min(finalists_.size(), left))) {
        if (tried_[row].status == Status::Ok) {
            finalTurns_.push_back(row);
        }
    }
}

void OnlineSearch::endFinal() {
    finalists_.clear();
    const auto merit = [](const auto& entry) {
        return std::tuple(entry.second.status != Status::Ok, !entry.second.finalist, entry.second.cost(), entry.first);
    };
    const auto& [row, tried] = *std::ranges::min_element(tried_, {}, merit);
    best_ = tried.status == Status::Ok ? std::optional(row) : std::nullopt;
}

} // namespace tutti::online
