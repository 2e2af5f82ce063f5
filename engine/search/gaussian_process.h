// A Gaussian process over a fixed set of candidate rows, extended by one observed point at a time.
#pragma once

#include "search/similarity.h"

namespace tutti {

class GaussianProcess {
public:
    /// `points` are the first observed rows; there is room for `extra` more.
    GaussianProcess(const Similarity& similarity, std::vector<Row> candidates, const std::vector<Row>& points,
                    std::size_t extra);

    const std::vector<Row>& candidates() const { return candidates_; }
    const std::vector<Row>& points() const { return points_; }
    bool full() const { return std::ssize(points_) == factor_.rows(); }

    /// Makes a candidate the next point.
    void observe(std::size_t candidate);

    /// Gives the scores of the first points. Later points count as measured at their predicted mean, so they only
    /// shrink the variance around them.
    void setScores(const Eigen::VectorXf& scores);

    /// By how much each candidate is expected to score below `best`.
    double expectedImprovement(std::size_t candidate, double best) const;

private:
    const Similarity& similarity_;
    std::vector<Row> candidates_;
    Similarity::Columns columns_;
    std::vector<Row> points_;
    Eigen::MatrixXf factor_;    ///< The Cholesky factor L of the points' covariance.
    Eigen::MatrixXf projected_; ///< The candidates' covariance with the points, times the inverse of L transposed.
    Eigen::VectorXf means_;
    Eigen::VectorXf variances_;
};

} // namespace tutti
