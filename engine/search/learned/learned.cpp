// The learned search: a Gaussian process over the ranks of the results proposes the row with the highest expected
// improvement.
#include "core/lists.h"
#include "search/learned/encoding.h"
#include "search/learned/gaussian_process.h"
#include "search/learned/scores.h"
#include "search/learned/settings.h"
#include "search/strategies.h"
#include "search/untried_rows.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

namespace tutti::learned {
namespace {

// These bound the time and memory of a choice, whatever the size of the space and the budget.
constexpr std::size_t mostCandidates = 20'000;
constexpr std::size_t mostPoints = 300;
constexpr std::size_t mostBetweenFits = 100;

struct Model {
    Model(ConfigurationTable& table, std::span<const Prior> priors, const Settings& settings)
        : encoding(table, priors, settings), similarity(encoding.axes()) {}

    Encoding encoding;
    Similarity similarity;
};

class LearnedSearch : public Strategy {
public:
    LearnedSearch(const SearchProblem& problem, const Settings& settings)
        : table_(*problem.table), allowance_(static_cast<float>(settings.allowance)), untried_(problem),
          random_(problem.seed), proposed_(problem.start), batch_(problem.batch), wantsSeveral_(problem.wantsSeveral) {
        models_.emplace_back(table_, problem.priors, settings);
        if (!problem.priors.empty()) {
            models_.emplace_back(table_, std::span<const Prior>(), settings);
        }
        queueFavourites();
        opening_ = std::max({openers, proposed_.size() + favourites_.size() + 2, batch_ + 2});
    }

    std::vector<Row> ask(std::size_t most) override {
        std::vector<Row> rows;
        while (rows.size() < most && !untried_.empty()) {
            if (!favourites_.empty()) {
                rows.push_back(favourites_.front());
                favourites_.pop_front();
            } else if (proposed_.size() < opening_) {
                rows.push_back(farFromTheOthers());
            } else if (proposed_.size() - costs_.size() < mostUnanswered()) {
                rows.push_back(mostPromising());
            } else {
                break;
            }
            untried_.remove(rows.back());
            proposed_.push_back(rows.back());
        }
        return rows;
    }

    void tell(Row /*row*/, const Costs& costs) override { costs_.push_back(costs); }

    std::vector<Row> runnersUp(std::size_t most) const override {
        return listOf(bestUntried(most), [this](Eigen::Index place) { return candidates_[place]; });
    }

private:
    /// More keep more compile jobs busy, but each is chosen with less knowledge, which costs most while there is
    /// little.
    std::size_t mostUnanswered() const {
        constexpr std::size_t aloneUntil = 50;
        const std::size_t told = costs_.size();
        const std::size_t own =
            wantsSeveral_ ? std::max<std::size_t>(told / 8, 4) : 1 + told * told / (aloneUntil * aloneUntil);
        return batch_ > 0 ? batch_ : std::min<std::size_t>(own, 16);
    }

    /// The row that is best over all the priors, and then each one's own best.
    void queueFavourites() {
        const std::vector<Row> rows = models_.front().encoding.favourites();
        const Eigen::MatrixXf scores = models_.front().encoding.priorScores(rows);
        for (Eigen::Index column = rows.empty() ? 0 : scores.cols(); column-- > 0;) {
            Eigen::Index best = 0;
            scores.col(column).minCoeff(&best);
            if (untried_.contains(rows[best]) && !contains(favourites_, rows[best])) {
                favourites_.push_back(rows[best]);
            }
        }
    }

    Row farFromTheOthers() {
        Row furthest = 0;
        double widest = -1;
        for (int draw = 0; draw < drawsPerOpener; ++draw) {
            const Row row = untried_.pick(random_);
            double gap = HUGE_VAL;
            for (const Row other : proposed_) {
                gap = std::min(gap, models_.front().encoding.distance(row, other));
            }
            if (gap > widest) {
                widest = gap;
                furthest = row;
            }
        }
        return furthest;
    }

    Row mostPromising() {
        weighObjectives();
        if (!process_ || process_->full()) {
            refit();
        }
        const Eigen::VectorXf scores = scoresOf(points_).cast<float>();
        gains_ = process_->expectedImprovements(scores, scores.minCoeff() + allowance_);
        Eigen::Index chosen = bestUntried(1).front();
        if (models_.size() > 1 && proposed_.size() >= firstProbe && proposed_.size() % choicesPerProbe == 0) {
            chosen = probe().value_or(chosen);
        }
        process_->observe(chosen);
        points_.push_back(proposed_.size());
        return candidates_[chosen];
    }

    /// Places among the candidates, by their last gains.
    std::vector<Eigen::Index> bestUntried(std::size_t most) const {
        std::vector<Eigen::Index> places;
        for (Eigen::Index i = 0; i < gains_.size(); ++i) {
            if (untried_.contains(candidates_[i])) {
                places.push_back(i);
            }
        }
        const auto end =
            places.begin() + std::min<std::ptrdiff_t>(std::ssize(places), static_cast<std::ptrdiff_t>(most));
        std::ranges::partial_sort(places, end, {}, [this](Eigen::Index i) { return std::pair(-gains_[i], i); });
        places.erase(end, places.end());
        return places;
    }

    /// A look at another region that is good in the prior which agrees best with the results: its best candidate that
    /// is no neighbour of any of the process's points.
    std::optional<Eigen::Index> probe() {
        Encoding& encoding = models_.front().encoding;
        const Eigen::VectorXf scores = normalScores(costsOf(points_)).cast<float>();
        Eigen::MatrixXf foretold = encoding.priorScores(rowsAt(points_)).topRows(scores.size());
        foretold.rowwise() -= foretold.colwise().mean().eval();
        const Eigen::VectorXf agreements =
            (foretold.transpose() * scores).array() / (foretold.colwise().norm().transpose().array() + 1e-6F);
        Eigen::Index prior = 0;
        if (agreements.maxCoeff(&prior) <= 0) {
            return std::nullopt;
        }
        const std::vector<Row> rows = encoding.favourites();
        const Eigen::VectorXf hopes = encoding.priorScores(rows).col(prior);
        for (const std::size_t place : thinned(std::vector<double>(hopes.begin(), hopes.end()), rows.size())) {
            const auto isFar = [&](std::size_t point) { return encoding.distance(rows[place], proposed_[point]) > 1; };
            if (untried_.contains(rows[place]) && std::ranges::all_of(points_, isFar)) {
                return std::ranges::find(candidates_, rows[place]) - candidates_.begin();
            }
        }
        return std::nullopt;
    }

    /// Of several objectives, every third choice is for the first alone, which picks the winner. The others take
    /// weights that are uniform over the simplex.
    void weighObjectives() {
        weights_.assign(costs_.front().size(), 0);
        weights_[0] = 1;
        if (weights_.size() > 1 && proposed_.size() % 3 != 0) {
            std::ranges::generate(weights_,
                                  [this] { return -std::log(static_cast<double>(1 + random_.below(1000)) / 1001); });
        }
    }

    /// Learns the weights again, and starts a process that lasts until the data has grown by 15%.
    void refit() {
        std::vector<std::size_t> told(costs_.size());
        std::iota(told.begin(), told.end(), 0);
        points_ = thinned(costsOf(told), mostPoints);
        candidates_ = candidatesNear(rowsAt(points_));
        // Taking turns finds what the priors hide, and bounds what false ones cost.
        auto& [encoding, similarity] = fits_++ % 2 == 0 ? models_.back() : models_.front();
        similarity.fit(encoding.encode(rowsAt(points_)), scoresOf(points_));
        for (std::size_t owed = costs_.size(); owed < proposed_.size(); ++owed) {
            points_.push_back(owed);
        }
        const std::size_t extra = std::clamp<std::size_t>(costs_.size() * 15 / 100, 3, mostBetweenFits);
        process_.emplace(similarity, encoding.encode(candidates_), encoding.encode(rowsAt(points_)),
                         std::min(extra, candidates_.size()));
    }

    /// All untried rows or, of too many, the priors' favourites, the neighbours of the best results, and a sample.
    std::vector<Row> candidatesNear(const std::vector<Row>& ranked) {
        if (!table_.isOpen() && untried_.rows().size() <= mostCandidates) {
            return untried_.rows();
        }
        std::vector<Row> rows = models_.front().encoding.favourites();
        for (std::size_t i = 0; i < std::min<std::size_t>(ranked.size(), 30) && rows.size() < mostCandidates / 2; ++i) {
            append(rows, table_.neighbours(ranked[i]));
        }
        while (rows.size() < mostCandidates) {
            rows.push_back(untried_.pick(random_));
        }
        std::ranges::sort(rows);
        rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
        std::erase_if(rows, [this](Row row) { return !untried_.contains(row); });
        return rows;
    }

    std::vector<Row> rowsAt(const std::vector<std::size_t>& places) const {
        return listOf(places, [this](std::size_t place) { return proposed_[place]; });
    }

    /// Of the leading places that have been told.
    std::vector<double> costsOf(const std::vector<std::size_t>& places) const {
        std::vector<const Costs*> results;
        for (std::size_t i = 0; i < places.size() && places[i] < costs_.size(); ++i) {
            results.push_back(&costs_[places[i]]);
        }
        return blendedCosts(results, weights_);
    }

    Eigen::VectorXd scoresOf(const std::vector<std::size_t>& places) const {
        const Eigen::VectorXd scores = normalScores(costsOf(places));
        return scores.cwiseMin(0) + weightOfPoorScores * scores.cwiseMax(0);
    }

    ConfigurationTable& table_;
    float allowance_;
    UntriedRows untried_;
    Random random_;
    std::deque<Model> models_; ///< With the priors and, if there are any, without them.
    std::size_t fits_ = 0;
    std::vector<Row> proposed_;
    std::vector<Costs> costs_; ///< Of the first that were proposed.
    std::deque<Row> favourites_;
    std::size_t batch_;
    bool wantsSeveral_;
    std::size_t opening_ = 0;
    std::vector<double> weights_;
    std::vector<Row> candidates_;
    Eigen::ArrayXf gains_;            ///< What was expected of each candidate at the last choice.
    std::vector<std::size_t> points_; ///< The process's, as places in proposed_.
    std::optional<GaussianProcess> process_;
};

} // namespace

std::unique_ptr<Strategy> makeSearch(const SearchProblem& problem, const Settings& settings) {
    return std::make_unique<LearnedSearch>(problem, settings);
}

} // namespace tutti::learned

namespace tutti {

std::unique_ptr<Strategy> makeLearnedSearch(const SearchProblem& problem) {
    return learned::makeSearch(problem, {});
}

} // namespace tutti
