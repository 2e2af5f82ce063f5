#include "search/learned/gaussian_process.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

namespace tutti::learned {

GaussianProcess::GaussianProcess(const Similarity& similarity, Points candidates, const Points& points,
                                 std::size_t extra)
    : similarity_(similarity), candidates_(std::move(candidates)), count_(points.size()), expected_(count_ + extra),
      factor_(count_ + extra, count_ + extra), projected_(candidates_.size(), count_ + extra) {
    expected_.head(count_) = points.expected;
    for (Eigen::Index i = 0; i < count_; ++i) {
        projected_.col(i) = similarity.between(points, i, candidates_);
    }
    factor_.topLeftCorner(count_, count_) = similarity.covariance(points).llt().matrixLLT().cast<float>();
    factor_.topLeftCorner(count_, count_)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace<Eigen::OnTheRight>(projected_.leftCols(count_));
    variances_.setOnes(projected_.rows());
    for (Eigen::Index i = 0; i < candidates_.trends.cols(); ++i) {
        variances_ += candidates_.trends.col(i).cwiseAbs2();
    }
    for (Eigen::Index i = 0; i < count_; ++i) {
        variances_ -= projected_.col(i).cwiseAbs2();
    }
}

void GaussianProcess::observe(Eigen::Index candidate) {
    // The candidate's projection is the new row of the factor, so nothing needs solving.
    const Eigen::VectorXf known = projected_.row(candidate).head(count_);
    const float pivot = std::sqrt(std::max(variances_[candidate], 0.0F) + static_cast<float>(similarity_.noise()));
    factor_.row(count_).head(count_) = known;
    factor_(count_, count_) = pivot;
    const Eigen::VectorXf covariance = similarity_.between(candidates_, candidate, candidates_);
    projected_.col(count_) = (covariance - projected_.leftCols(count_) * known) / pivot;
    variances_ -= projected_.col(count_).cwiseAbs2();
    expected_[count_++] = candidates_.expected[candidate];
}

Eigen::ArrayXf GaussianProcess::expectedImprovements(const Eigen::VectorXf& scores, float mark) const {
    const Eigen::Index count = scores.size();
    // Scores are ranks among the points, so only differences from the points' mean can be expected.
    const float centre = expected_.head(count).mean();
    Eigen::VectorXf weights = (scores - expected_.head(count)).array() + centre;
    factor_.topLeftCorner(count, count).triangularView<Eigen::Lower>().solveInPlace(weights);
    const Eigen::VectorXf means = projected_.leftCols(count) * weights + candidates_.expected;
    const Eigen::ArrayXf deviations = variances_.array().max(1e-8F).sqrt();
    const Eigen::ArrayXf z = (mark + centre - means.array()) / deviations;
    // z Φ(z) + φ(z) is max(z, 0) + φ(z) g(|z|). This g is right at 0 and in the tail, and within 7% between.
    const Eigen::ArrayXf size = z.abs().min(12);
    const Eigen::ArrayXf density =
        (-0.5F * size.square()).exp() * (std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>);
    return deviations * (z.max(0) + density * (1 + 0.6F * size) / (1 + size * (1.85F + size * (1.35F + 0.6F * size))));
}

} // namespace tutti::learned
