// Active Harmony's Parallel Rank Ordering, in any space of points. A simplex is reflected through its best vertex. If
// that finds a better point it tries twice the distance; if not, it shrinks towards the best.
#pragma once

#include "search/strategy.h"

namespace tutti {

class RankOrdering {
public:
    using Point = std::vector<double>;
    using Simplex = std::vector<Point>;
    /// The allowed point that is nearest.
    using Projection = std::function<Point(const Point&)>;

    /// With fixed steps it reflects by 1, expands by 2 and shrinks by half. With adaptive ones, a reflection reaches
    /// further after an expansion has paid, and less far after one has failed; and each shrink in a row is harder.
    RankOrdering(Simplex vertices, Projection project, bool adaptive);

    /// What to measure next. All its vertices can be measured at once.
    const Simplex& trial() const { return trial_; }
    SimplexMove::Kind move() const { return move_; }
    /// The last simplex that was accepted.
    const Simplex& simplex() const { return simplex_; }
    const Point& best() const { return simplex_[best_]; }
    /// How often a simplex has been accepted, the first apart.
    int iterations() const { return iterations_; }
    /// The largest gap between the best vertex and any other, in any coordinate.
    double extent() const;
    /// Whether it can shrink no further: it is one point, or the projection undoes the shrinking.
    bool collapsed() const { return move_ == SimplexMove::Kind::Shrink && trial_ == simplex_; }

    /// Takes the cost of each vertex of the trial, and makes the next.
    void tell(std::span<const double> costs);

private:
    void accept(const Simplex& simplex, std::size_t best, double cost);
    /// The simplex with each vertex v moved to best + factor * (v - best), and projected.
    void propose(SimplexMove::Kind move, double factor);

    Projection project_;
    bool adaptive_;
    double step_ = 1;
    double shrink_ = 0.5;
    int iterations_ = -1;
    SimplexMove::Kind move_ = SimplexMove::Kind::Start;
    Simplex trial_;
    Simplex simplex_;
    std::size_t best_ = 0;
    double bestCost_ = 0;
    Simplex reflected_;
    std::size_t bestReflected_ = 0;
    double reflectedCost_ = 0;
};

} // namespace tutti
