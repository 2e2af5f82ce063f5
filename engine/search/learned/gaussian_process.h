// A Gaussian process over a fixed set of candidates, extended by one observed point at a time.
#pragma once

#include "search/learned/similarity.h"

namespace tutti::learned {

class GaussianProcess {
public:
    /// `points` are the first that were observed; there is room for `extra` more.
    GaussianProcess(const Similarity& similarity, Points candidates, const Points& points, std::size_t extra);

    bool full() const { return count_ == factor_.rows(); }

    /// Makes a candidate the next point.
    void observe(Eigen::Index candidate);

    /// By how much each candidate is expected to score below `mark`, given the scores of the first points. Later
    /// points count as measured at their predicted mean, so they only shrink the variance around them.
    Eigen::ArrayXf expectedImprovements(const Eigen::VectorXf& scores, float mark) const;

private:
    const Similarity& similarity_;
    Points candidates_;
    Eigen::Index count_;
    Eigen::VectorXf expected_;  ///< Of the points.
    Eigen::MatrixXf factor_;    ///< The Cholesky factor L of the points' covariance.
    Eigen::MatrixXf projected_; ///< The candidates' covariance with the points, times the inverse of L transposed.
    Eigen::VectorXf variances_;
};

} // namespace tutti::learned
