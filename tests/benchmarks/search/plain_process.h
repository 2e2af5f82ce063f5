// The textbook method that `auto` is compared with: a Gaussian process over the logarithms of the times, which
// chooses one row at a time after 10 random ones.
#pragma once

#include "search/untried_rows.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace tutti::test {

/// It has a Matérn 5/2 covariance over the parameters' levels, and takes the likeliest of a few lengths.
class PlainProcess : public Strategy {
public:
    explicit PlainProcess(const SearchProblem& problem)
        : untried_(problem), random_(problem.seed), proposed_(problem.start),
          places_(problem.table->size(), problem.table->parameters().size()) {
        for (Eigen::Index parameter = 0; parameter < places_.cols(); ++parameter) {
            for (Row row = 0; row < problem.table->size(); ++row) {
                places_(row, parameter) = static_cast<float>(problem.table->level(row, parameter));
            }
            places_.col(parameter) /= std::max(places_.col(parameter).maxCoeff(), 1.0F);
        }
    }

    std::vector<Row> ask(std::size_t /*most*/) override {
        if (untried_.empty() || logarithms_.size() < proposed_.size()) {
            return {};
        }
        proposed_.push_back(proposed_.size() < 10 ? untried_.pick(random_) : mostPromising());
        untried_.remove(proposed_.back());
        return {proposed_.back()};
    }

    void tell(Row row, const Costs& costs) override {
        logarithms_.push_back(static_cast<float>(std::log(costs.front())));
        distances_.conservativeResize(places_.rows(), std::ssize(logarithms_));
        distances_.rightCols(1) = (places_.rowwise() - places_.row(row)).rowwise().norm();
    }

private:
    static Eigen::MatrixXf covariance(const Eigen::MatrixXf& distances, float length) {
        const Eigen::ArrayXXf scaled = distances.array() * (std::sqrt(5.0F) / length);
        return (1 + scaled + scaled.square() / 3) * (-scaled).exp();
    }

    Eigen::LLT<Eigen::MatrixXf> factor(float length) const {
        Eigen::MatrixXf matrix = covariance(distances_(proposed_, Eigen::all), length);
        matrix.diagonal().array() += 0.01F;
        return matrix.llt();
    }

    /// The logarithms with a mean of 0 and a variance of 1. A failure counts as the slowest result.
    Eigen::VectorXf scores() const {
        Eigen::ArrayXf scores = Eigen::ArrayXf::Map(logarithms_.data(), std::ssize(logarithms_));
        scores = scores.min(scores.isFinite().select(scores, -100).maxCoeff());
        scores -= scores.mean();
        return scores / std::max(std::sqrt(scores.square().mean()), 1e-6F);
    }

    Row mostPromising() const {
        const Eigen::VectorXf known = scores();
        const float length = std::ranges::min({0.25F, 0.5F, 1.0F, 2.0F}, {}, [&](float one) {
            const Eigen::LLT<Eigen::MatrixXf> tried = factor(one);
            return known.dot(tried.solve(known)) / 2 + tried.matrixLLT().diagonal().array().log().sum();
        });
        const Eigen::LLT<Eigen::MatrixXf> chosen = factor(length);
        const Eigen::MatrixXf projected = chosen.matrixL().solve(covariance(distances_, length).transpose());
        const Eigen::VectorXf means = projected.transpose() * chosen.matrixL().solve(known);
        const float best = known.minCoeff();
        return std::ranges::max(untried_.rows(), {}, [&](Row row) {
            const double deviation = std::sqrt(std::max(1 - projected.col(row).squaredNorm(), 1e-8F));
            const double z = (best - means[row]) / deviation;
            return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 +
                                std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2);
        });
    }

    UntriedRows untried_;
    Random random_;
    std::vector<Row> proposed_;
    Eigen::MatrixXf places_;    ///< Each row's levels, between 0 and 1.
    Eigen::MatrixXf distances_; ///< From each row to each one that was measured.
    std::vector<float> logarithms_;
};

} // namespace tutti::test
