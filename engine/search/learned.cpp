// The learned search: a Gaussian process over the ranks of the results proposes the row with the highest expected
// improvement. Ranks make it blind to the scale of the times, and give failures a place: last.
#include "search/gaussian_process.h"
#include "search/strategies.h"
#include "search/untried_rows.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <unordered_map>

namespace tutti {
namespace {

constexpr std::size_t randomStart = 10;
// These bound the time and memory of a choice, whatever the size of the space and the budget.
constexpr std::size_t mostCandidates = 20'000;
constexpr std::size_t mostPoints = 300;
constexpr std::size_t mostBetweenFits = 100;

/// How many rows may be unanswered. More keep more compile jobs busy, but each is chosen with less knowledge, which
/// costs most while there is little.
std::size_t lagAfter(std::size_t results) {
    return std::clamp<std::size_t>(results / 8, 4, 16);
}

double normalQuantile(double probability) {
    double x = 0;
    for (double step = 1; std::abs(step) > 1e-6; x -= step) { // Newton's method converges from 0 without overshoot.
        const double density = std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
        step = (std::erfc(-x / std::numbers::sqrt2) / 2 - probability) / density;
    }
    return x;
}

class LearnedSearch : public Strategy {
public:
    explicit LearnedSearch(const SearchProblem& problem)
        : table_(*problem.table), untried_(problem), random_(problem.seed), similarity_(table_),
          proposed_(problem.start) {}

    std::vector<Row> ask(std::size_t most) override {
        std::vector<Row> rows;
        while (rows.size() < most && !untried_.empty()) {
            if (proposed_.size() < randomStart) {
                rows.push_back(untried_.pick(random_));
            } else if (proposed_.size() - costs_.size() < lagAfter(costs_.size())) {
                rows.push_back(mostPromising());
            } else {
                break;
            }
            untried_.remove(rows.back());
            proposed_.push_back(rows.back());
        }
        return rows;
    }

    void tell(Row row, double cost) override { costs_[row] = cost; }

private:
    Row mostPromising() {
        if (!process_ || process_->full()) {
            refit();
        }
        const Eigen::VectorXf scores = scoresOf(process_->points()).cast<float>();
        process_->setScores(scores);
        const double best = scores.minCoeff();
        std::size_t chosen = 0;
        double highest = -1;
        for (std::size_t i = 0; i < process_->candidates().size(); ++i) {
            const double gain =
                untried_.contains(process_->candidates()[i]) ? process_->expectedImprovement(i, best) : -1;
            if (gain > highest) {
                highest = gain;
                chosen = i;
            }
        }
        process_->observe(chosen);
        return process_->candidates()[chosen];
    }

    /// Learns the weights again, and starts a process that lasts until the data has grown by 15%.
    void refit() {
        std::vector<Row> ranked(proposed_.begin(), proposed_.begin() + std::ssize(costs_));
        std::ranges::stable_sort(ranked, {}, [this](Row row) { return costs_.at(row); });
        std::vector<Row> points = thinned(ranked);
        similarity_.fit(points, scoresOf(points));
        points.insert(points.end(), proposed_.begin() + std::ssize(costs_), proposed_.end());
        std::vector<Row> candidates = candidatesNear(ranked);
        const std::size_t extra = std::clamp<std::size_t>(costs_.size() * 15 / 100, 3, mostBetweenFits);
        process_.emplace(similarity_, candidates, points, std::min(extra, candidates.size()));
    }

    /// All the results or, of too many, the best and an even sample of the rest.
    static std::vector<Row> thinned(const std::vector<Row>& ranked) {
        if (ranked.size() <= mostPoints) {
            return ranked;
        }
        constexpr std::size_t half = mostPoints / 2;
        std::vector<Row> points(ranked.begin(), ranked.begin() + half);
        for (std::size_t i = 0; i < half; ++i) {
            points.push_back(ranked[half + i * (ranked.size() - half) / half]);
        }
        return points;
    }

    /// All untried rows or, of too many, the neighbours of the best results and a random sample.
    std::vector<Row> candidatesNear(const std::vector<Row>& ranked) {
        if (!table_.isOpen() && untried_.rows().size() <= mostCandidates) {
            return untried_.rows();
        }
        std::set<Row> rows;
        for (const Row good : std::span(ranked).first(std::min<std::size_t>(ranked.size(), 30))) {
            for (const Row row : table_.neighbours(good)) {
                if (untried_.contains(row) && rows.size() < mostCandidates / 2) {
                    rows.insert(row);
                }
            }
        }
        for (std::size_t draws = rows.size(); draws < mostCandidates; ++draws) {
            rows.insert(untried_.pick(random_));
        }
        return {rows.begin(), rows.end()};
    }

    /// For the leading rows that have costs, the normal quantiles of their ranks. Equal costs share their mean rank.
    Eigen::VectorXd scoresOf(const std::vector<Row>& rows) const {
        std::vector<double> costs;
        for (std::size_t i = 0; i < rows.size() && costs_.contains(rows[i]); ++i) {
            costs.push_back(costs_.at(rows[i]));
        }
        std::vector<double> sorted = costs;
        std::ranges::sort(sorted);
        Eigen::VectorXd scores(costs.size());
        for (std::size_t i = 0; i < costs.size(); ++i) {
            const auto equal = std::ranges::equal_range(sorted, costs[i]);
            const double rank =
                static_cast<double>(equal.begin() - sorted.begin()) + static_cast<double>(equal.size()) / 2;
            scores[i] = normalQuantile(rank / static_cast<double>(costs.size()));
        }
        return scores;
    }

    ConfigurationTable& table_;
    UntriedRows untried_;
    Random random_;
    Similarity similarity_;
    std::vector<Row> proposed_; ///< Those with costs come first.
    std::unordered_map<Row, double> costs_;
    std::optional<GaussianProcess> process_;
};

} // namespace

std::unique_ptr<Strategy> makeLearnedSearch(const SearchProblem& problem) {
    return std::make_unique<LearnedSearch>(problem);
}

} // namespace tutti
