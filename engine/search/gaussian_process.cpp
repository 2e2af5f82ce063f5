#include "search/gaussian_process.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

namespace tutti {

GaussianProcess::GaussianProcess(const Similarity& similarity, std::vector<Row> candidates,
                                 const std::vector<Row>& points, std::size_t extra)
    : similarity_(similarity), candidates_(std::move(candidates)), columns_(similarity.columnsOf(candidates_)),
      points_(points), factor_(points.size() + extra, points.size() + extra),
      projected_(candidates_.size(), points.size() + extra) {
    const auto count = std::ssize(points);
    const Similarity::Columns pointColumns = similarity.columnsOf(points);
    Eigen::MatrixXd covariance(count, count);
    for (Eigen::Index i = 0; i < count; ++i) {
        covariance.col(i) = similarity.between(points[i], pointColumns, points.size()).cast<double>();
        projected_.col(i) = similarity.between(points[i], columns_, candidates_.size());
    }
    covariance.diagonal().array() += similarity.noise();
    factor_.topLeftCorner(count, count) = covariance.llt().matrixLLT().cast<float>();
    factor_.topLeftCorner(count, count)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace<Eigen::OnTheRight>(projected_.leftCols(count));
    variances_.setOnes(projected_.rows());
    for (Eigen::Index i = 0; i < count; ++i) {
        variances_ -= projected_.col(i).cwiseAbs2();
    }
}

void GaussianProcess::observe(std::size_t candidate) {
    // The candidate's projection is the new row of the factor, so nothing needs solving.
    const auto count = std::ssize(points_);
    const Eigen::VectorXf known = projected_.row(candidate).head(count);
    const float pivot = std::sqrt(std::max(variances_[candidate], 0.0F) + static_cast<float>(similarity_.noise()));
    factor_.row(count).head(count) = known;
    factor_(count, count) = pivot;
    const Eigen::VectorXf covariance = similarity_.between(candidates_[candidate], columns_, candidates_.size());
    projected_.col(count) = (covariance - projected_.leftCols(count) * known) / pivot;
    variances_ -= projected_.col(count).cwiseAbs2();
    points_.push_back(candidates_[candidate]);
}

void GaussianProcess::setScores(const Eigen::VectorXf& scores) {
    const Eigen::Index count = scores.size();
    means_ =
        projected_.leftCols(count) * factor_.topLeftCorner(count, count).triangularView<Eigen::Lower>().solve(scores);
}

double GaussianProcess::expectedImprovement(std::size_t candidate, double best) const {
    const double deviation = std::sqrt(std::max(variances_[candidate], 1e-8F));
    const double z = (best - means_[candidate]) / deviation;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
}

} // namespace tutti
