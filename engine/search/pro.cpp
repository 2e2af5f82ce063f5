// Active Harmony's Parallel Rank Ordering. A simplex of kN vertices, in the N parameters that vary, is reflected
// through its best vertex. If that finds a better point it tries twice the distance; if not, it shrinks by half.
// All the vertices of one move are measured as one batch.
#include "search/strategies.h"
#include "search/untried_rows.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

namespace tutti {
namespace {

using Simplex = std::vector<Row>;

class ParallelRankOrdering : public Strategy {
public:
    explicit ParallelRankOrdering(const SearchProblem& problem)
        : table_(*problem.table), untried_(problem), random_(problem.seed), owed_(problem.start.size()) {
        std::size_t dimensions = 0;
        for (std::size_t parameter = 0; parameter < table_.parameters().size(); ++parameter) {
            const std::size_t steps = std::max<std::size_t>(table_.values(parameter).size(), 1) - 1;
            scales_.push_back(steps == 0 ? 0 : 1.0 / static_cast<double>(steps));
            dimensions += steps == 0 ? 0 : 1;
        }
        vertices_ = std::max(verticesPerDimension * dimensions, fewestVertices);
        restart(problem.start);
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

    void tell(Row row, double cost) override {
        costs_[row] = cost;
        --owed_;
    }

private:
    enum class Move { Settle, Reflect, Expand };
    static constexpr std::size_t verticesPerDimension = 2;
    static constexpr std::size_t fewestVertices = 4;

    Row bestOf(const Simplex& simplex) const {
        return std::ranges::min(simplex, {}, [this](Row row) { return costs_.at(row); });
    }

    bool improves(const Simplex& simplex, const Simplex& over) const {
        return costs_.at(bestOf(simplex)) < costs_.at(bestOf(over));
    }

    void advance() {
        if (move_ == Move::Settle) {
            accept(trial_);
        } else if (move_ == Move::Expand) {
            accept(improves(trial_, reflected_) ? trial_ : reflected_);
        } else if (improves(trial_, simplex_)) {
            reflected_ = trial_;
            measure(Move::Expand, scaled(-2));
        } else if (const Simplex shrunk = scaled(0.5); shrunk != simplex_ && ++shrinks_ <= mostShrinks) {
            measure(Move::Settle, shrunk);
        } else {
            restart({}); // It has collapsed: to one point, or as far as the valid configurations allow.
        }
    }

    void accept(const Simplex& simplex) {
        simplex_ = simplex;
        measure(Move::Reflect, scaled(-1));
    }

    void restart(Simplex simplex) {
        while (simplex.size() < vertices_ && !untried_.empty()) {
            simplex.push_back(untried_.draw(random_));
            queued_.push_back(simplex.back());
        }
        shrinks_ = 0;
        measure(Move::Settle, std::move(simplex));
    }

    void measure(Move move, Simplex simplex) {
        for (const Row row : simplex) {
            if (untried_.contains(row)) {
                untried_.remove(row);
                queued_.push_back(row);
            }
        }
        move_ = move;
        trial_ = std::move(simplex);
    }

    /// The simplex with each vertex v moved to best + factor * (v - best), and projected.
    Simplex scaled(double factor) const {
        const auto best = table_.levels(bestOf(simplex_));
        Simplex moved;
        for (const Row vertex : simplex_) {
            std::vector<double> point;
            for (const double level : table_.levels(vertex)) {
                const double centre = best[point.size()];
                // A shade less than the factor, so that a point halfway between two levels goes towards the best.
                point.push_back(centre + factor * (1 - 1e-6) * (level - centre));
            }
            moved.push_back(nearestValid(point));
        }
        return moved;
    }

    /// By Euclidean distance, with each parameter's levels spread over 0 to 1.
    Row nearestValid(const std::vector<double>& point) const {
        std::vector<ConfigurationTable::Level> rounded;
        for (const double coordinate : point) {
            const auto top = static_cast<double>(table_.values(rounded.size()).size() - 1);
            rounded.push_back(static_cast<ConfigurationTable::Level>(std::lround(std::clamp(coordinate, 0.0, top))));
        }
        if (const auto row = table_.find(rounded)) {
            return *row;
        }
        Row nearest = 0;
        double least = std::numeric_limits<double>::infinity();
        for (Row row = 0; row < table_.size(); ++row) {
            double distance = 0;
            for (std::size_t i = 0; i < point.size() && distance < least; ++i) {
                const double gap = (table_.level(row, i) - point[i]) * scales_[i];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                nearest = row;
            }
        }
        return nearest;
    }

    /// Halving ends within 32 steps on any table; projection could otherwise make it go round in circles.
    static constexpr int mostShrinks = 64;

    ConfigurationTable& table_;
    UntriedRows untried_;
    Random random_;
    std::vector<double> scales_;
    std::size_t vertices_ = 0;
    std::unordered_map<Row, double> costs_;
    std::deque<Row> queued_;
    std::size_t owed_;
    Move move_ = Move::Settle;
    int shrinks_ = 0;
    Simplex simplex_;
    Simplex reflected_;
    Simplex trial_; ///< The vertices that the current move is measuring.
};

} // namespace

std::unique_ptr<Strategy> makeParallelRankOrdering(const SearchProblem& problem) {
    return std::make_unique<ParallelRankOrdering>(problem);
}

} // namespace tutti
