#include "search/rank_ordering.h"

#include <algorithm>
#include <cmath>

namespace tutti {

const char* nameOf(SimplexMove::Kind kind) {
    constexpr const char* names[] = {"start", "reflect", "expand", "shrink"};
    return names[static_cast<int>(kind)];
}

RankOrdering::RankOrdering(Simplex vertices, Projection project, bool adaptive)
    : project_(std::move(project)), adaptive_(adaptive), trial_(std::move(vertices)) {}

double RankOrdering::extent() const {
    double largest = 0;
    for (const Point& vertex : simplex_) {
        for (std::size_t i = 0; i < vertex.size(); ++i) {
            largest = std::max(largest, std::abs(vertex[i] - best()[i]));
        }
    }
    return largest;
}

void RankOrdering::tell(std::span<const double> costs) {
    using enum SimplexMove::Kind;
    const std::size_t lowest = std::ranges::min_element(costs) - costs.begin();
    if (move_ == Start || move_ == Shrink) {
        accept(trial_, lowest, costs[lowest]);
    } else if (move_ == Expand && costs[lowest] < reflectedCost_) {
        if (adaptive_) {
            step_ = std::min(step_ * 1.5, 2.0);
        }
        accept(trial_, lowest, costs[lowest]);
    } else if (move_ == Expand) {
        accept(reflected_, bestReflected_, reflectedCost_);
    } else if (costs[lowest] < bestCost_) {
        reflected_ = trial_;
        bestReflected_ = lowest;
        reflectedCost_ = costs[lowest];
        shrink_ = 0.5;
        propose(Expand, -2 * step_);
    } else {
        propose(Shrink, shrink_);
        if (adaptive_) {
            step_ = std::max(step_ / 1.5, 0.5);
            shrink_ = std::max(shrink_ * 0.7, 0.25);
        }
    }
}

void RankOrdering::accept(const Simplex& simplex, std::size_t best, double cost) {
    simplex_ = simplex;
    best_ = best;
    bestCost_ = cost;
    ++iterations_;
    propose(SimplexMove::Kind::Reflect, -step_);
}

void RankOrdering::propose(SimplexMove::Kind move, double factor) {
    move_ = move;
    trial_ = simplex_;
    for (Point& vertex : trial_) {
        for (std::size_t i = 0; i < vertex.size(); ++i) {
            // A shade less than the factor, so that a point halfway between two levels goes towards the best.
            vertex[i] = best()[i] + factor * (1 - 1e-9) * (vertex[i] - best()[i]);
        }
        vertex = project_(vertex);
    }
}

} // namespace tutti
