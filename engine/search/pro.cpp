// Parallel Rank Ordering over a table's levels, with kN vertices for the N parameters that vary. A simplex that has
// collapsed starts again elsewhere.
#include "core/lists.h"
#include "search/rank_ordering.h"
#include "search/strategies.h"
#include "search/untried_rows.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <unordered_map>

namespace tutti {
namespace {

class ParallelRankOrdering : public Strategy {
public:
    ParallelRankOrdering(const SearchProblem& problem, const NamedValues& parameters)
        : table_(*problem.table), untried_(problem), random_(problem.seed), moves_(problem.moves),
          shape_(toText(*findValue(parameters, "simplex"))),
          adaptive_(*findValue(parameters, "step") == Value("adaptive")), owed_(problem.start.size()), chosen_(owed_) {
        constexpr std::size_t fewestVertices = 4;
        for (std::size_t parameter = 0; parameter < table_.parameters().size(); ++parameter) {
            const std::size_t steps = std::max<std::size_t>(table_.values(parameter).size(), 1) - 1;
            scales_.push_back(steps == 0 ? 0 : 1.0 / static_cast<double>(steps));
            if (steps > 0) {
                varying_.push_back(parameter);
            }
        }
        vertices_ =
            std::max(std::get<std::int64_t>(*findValue(parameters, "vertices")) * varying_.size(), fewestVertices);
        const std::size_t batch = std::max<std::size_t>(problem.batch, 1);
        vertices_ = (vertices_ + batch - 1) / batch * batch;
        if (table_.size() > 0) {
            restart(problem.start, shape_ == "default");
        }
    }

    std::vector<Row> ask(std::size_t most) override {
        // A move onto rows that were all measured before costs nothing, so go on to the next.
        while (queued_.empty() && owed_ == 0 && !untried_.empty()) {
            advance();
        }
        std::vector<Row> rows;
        for (; rows.size() < most && !queued_.empty(); queued_.pop_front()) {
            rows.push_back(queued_.front());
            ++owed_;
        }
        return rows;
    }

    void tell(Row row, const Costs& costs) override {
        costs_[row] = costs.front();
        --owed_;
    }

private:
    using Point = RankOrdering::Point;

    void advance() {
        constexpr int mostIterations = 200; // Projection could otherwise make it go round in circles.
        const std::vector<double> costs = listOf(trial_, [this](Row row) { return costs_.at(row); });
        ordering_->tell(costs);
        if (ordering_->collapsed() || ordering_->iterations() > mostIterations) {
            restart({}, false);
        } else {
            queueTrial();
        }
    }

    void restart(std::vector<Row> rows, bool aboutFirst) {
        if (aboutFirst && rows.empty()) {
            Point middle(scales_.size());
            std::ranges::transform(scales_, middle.begin(), [](double scale) { return scale == 0 ? 0 : 0.5 / scale; });
            rows.push_back(nearestValid(middle));
        }
        for (std::size_t step = 0; aboutFirst && !varying_.empty() && rows.size() < vertices_; ++step) {
            rows.push_back(stepFrom(rows.front(), step));
        }
        const std::set<Row> distinct(rows.begin(), rows.end());
        const std::size_t taken = std::ranges::count_if(distinct, [this](Row row) { return untried_.contains(row); });
        const std::size_t count = std::min(vertices_, rows.size() + untried_.rows().size() - taken);
        while (rows.size() < count) {
            rows.push_back(drawVertex(rows));
        }
        RankOrdering::Simplex simplex;
        std::ranges::transform(rows, std::back_inserter(simplex), [this](Row row) { return pointAt(row); });
        ordering_.emplace(
            simplex, [this](const Point& point) { return pointAt(nearestValid(point)); }, adaptive_);
        queueTrial();
    }

    /// Along each axis in turn, by a quarter of its length: first up, then down, and then further.
    Row stepFrom(Row centre, std::size_t step) const {
        const std::size_t parameter = varying_[step % varying_.size()];
        const std::size_t round = step / varying_.size();
        const std::size_t quarters = 1 + round / 2;
        const double length = std::ceil(0.25 * static_cast<double>(quarters) / scales_[parameter]);
        Point point = pointAt(centre);
        const double moved = point[parameter] + (round % 2 == 0 ? length : -length);
        point[parameter] = moved < 0 || moved * scales_[parameter] > 1 + 1e-9 ? 2 * point[parameter] - moved : moved;
        return nearestValid(point);
    }

    /// An untried row: at random or, to spread them, the one of several that is furthest from the others.
    Row drawVertex(const std::vector<Row>& others) {
        Row furthest = 0;
        double widest = 0;
        for (int draw = 0; widest == 0 || (shape_ == "spread" && draw < 30); ++draw) {
            const Row row = untried_.pick(random_);
            const Point point = pointAt(row);
            double gap = HUGE_VAL;
            for (const Row other : others) {
                gap = std::min(gap, distance(other, point, gap));
            }
            if (gap > widest) {
                widest = gap;
                furthest = row;
            }
        }
        return furthest;
    }

    void queueTrial() {
        const auto rowsAt = [this](const RankOrdering::Simplex& simplex) {
            return listOf(simplex, [this](const Point& point) { return nearestValid(point); });
        };
        trial_ = rowsAt(ordering_->trial());
        const std::size_t before = ordering_->move() == SimplexMove::Kind::Start && costs_.empty() ? 0 : chosen_;
        for (const Row row : trial_) {
            if (untried_.contains(row)) {
                untried_.remove(row);
                queued_.push_back(row);
                ++chosen_;
            }
        }
        if (moves_ != nullptr && chosen_ > before) {
            moves_->push_back({ordering_->move(), before, rowsAt(ordering_->simplex()), trial_});
        }
    }

    Point pointAt(Row row) const {
        const auto levels = table_.levels(row);
        return {levels.begin(), levels.end()};
    }

    /// Squared, with each parameter's levels spread over 0 to 1. It may stop counting past `enough`.
    double distance(Row row, const Point& point, double enough) const {
        double sum = 0;
        for (std::size_t i = 0; i < point.size() && sum < enough; ++i) {
            const double gap = (table_.level(row, i) - point[i]) * scales_[i];
            sum += gap * gap;
        }
        return sum;
    }

    Row nearestValid(const Point& point) const {
        std::vector<ConfigurationTable::Level> rounded;
        for (const double coordinate : point) {
            const auto top = static_cast<double>(table_.values(rounded.size()).size() - 1);
            rounded.push_back(static_cast<ConfigurationTable::Level>(std::lround(std::clamp(coordinate, 0.0, top))));
        }
        if (const auto row = table_.find(rounded)) {
            return *row;
        }
        Row nearest = 0;
        double least = HUGE_VAL;
        for (Row row = 0; row < table_.size(); ++row) {
            if (const double gap = distance(row, point, least); gap < least) {
                least = gap;
                nearest = row;
            }
        }
        return nearest;
    }

    ConfigurationTable& table_;
    UntriedRows untried_;
    Random random_;
    std::vector<SimplexMove>* moves_;
    std::string shape_;
    bool adaptive_;
    std::vector<double> scales_;
    std::vector<std::size_t> varying_;
    std::size_t vertices_ = 0;
    std::optional<RankOrdering> ordering_;
    std::vector<Row> trial_;
    std::unordered_map<Row, double> costs_;
    std::deque<Row> queued_;
    std::size_t owed_;
    std::size_t chosen_;
};

} // namespace

std::unique_ptr<Strategy> makeParallelRankOrdering(const SearchProblem& problem, const NamedValues& parameters) {
    return std::make_unique<ParallelRankOrdering>(problem, parameters);
}

} // namespace tutti
