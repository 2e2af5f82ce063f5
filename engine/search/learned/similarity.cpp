#include "search/learned/similarity.h"

#include "core/lists.h"
#include "search/learned/settings.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

namespace tutti::learned {

Similarity::Similarity(std::vector<Axis> axes) : axes_(std::move(axes)) {
    for (Eigen::Index place = 0; place < std::ssize(axes_); ++place) {
        const Axis& axis = axes_[place];
        distances_.push_back({place, axis.kind == Axis::Kind::Product ? Measure::SquaredGap : Measure::Gap});
        if (axis.levels > 2 && axis.kind == Axis::Kind::Parameter) {
            append(distances_, {{place, Measure::SquaredGap}, {place, Measure::HalfIfDiffers}});
            if (!axis.powerOfTwo.empty()) {
                distances_.push_back({place, Measure::HalfIfOnePowerOfTwo});
            }
        }
    }
    const auto count = std::ssize(distances_);
    const auto scores = static_cast<double>(std::ranges::count(axes_, Axis::Kind::Score, &Axis::kind));
    priorMeans_.setConstant(count + 1, std::log(usualNoise));
    std::ranges::transform(distances_, priorMeans_.data(), [&](const Distance& kind) {
        const Axis& axis = axes_[kind.axis];
        return std::log(axis.kind == Axis::Kind::Score
                            ? priorWeight / scores
                            : axis.weight * totalWeight / (static_cast<double>(count) - scores));
    });
    logarithms_ = priorMeans_;
    weights_ = logarithms_.head(count).array().exp();
}

double Similarity::noise() const {
    // The floor keeps the factorisation sound in single precision.
    return std::exp(logarithms_[logarithms_.size() - 1]) + 1e-4;
}

double Similarity::distance(const Distance& kind, Level a, Level b) const {
    const Axis& axis = axes_[kind.axis];
    const double gap = static_cast<double>(a > b ? a - b : b - a) / static_cast<double>(axis.levels - 1);
    switch (kind.measure) {
    case Measure::Gap:
        return gap;
    case Measure::SquaredGap:
        return squaredGap * gap * gap;
    case Measure::HalfIfDiffers:
        return a != b ? 0.5 : 0;
    default:
        return axis.powerOfTwo[a] != axis.powerOfTwo[b] ? 0.5 : 0;
    }
}

Eigen::VectorXf Similarity::between(const Points& some, Eigen::Index which, const Points& others) const {
    Eigen::VectorXf exponent = Eigen::VectorXf::Zero(others.size());
    std::vector<float> byLevel;
    auto next = distances_.begin();
    for (Eigen::Index axis = 0; axis < std::ssize(axes_); ++axis) {
        const auto first = std::exchange(
            next, std::find_if(next, distances_.end(), [&](const Distance& kind) { return kind.axis != axis; }));
        const auto weighted = [&, own = some.levels(which, axis)](Level level) {
            double sum = 0;
            for (auto kind = first; kind != next; ++kind) {
                sum += weights_[kind - distances_.begin()] * distance(*kind, own, level);
            }
            return static_cast<float>(sum);
        };
        const Level* levels = others.levels.col(axis).data();
        // A look-up table pays unless the parameter has more values than there are rows to score.
        if (axes_[axis].levels > static_cast<std::size_t>(others.size())) {
            for (Eigen::Index i = 0; i < others.size(); ++i) {
                exponent[i] -= weighted(levels[i]);
            }
            continue;
        }
        byLevel.resize(axes_[axis].levels);
        for (Level level = 0; level < byLevel.size(); ++level) {
            byLevel[level] = weighted(level);
        }
        for (Eigen::Index i = 0; i < others.size(); ++i) {
            exponent[i] -= byLevel[levels[i]];
        }
    }
    exponent = exponent.array().exp();
    for (Eigen::Index trend = 0; trend < others.trends.cols(); ++trend) {
        exponent += some.trends(which, trend) * others.trends.col(trend);
    }
    return exponent;
}

Eigen::MatrixXd Similarity::covariance(const Points& points) const {
    Eigen::MatrixXd matrix(points.size(), points.size());
    for (Eigen::Index i = 0; i < points.size(); ++i) {
        matrix.col(i) = between(points, i, points).cast<double>();
        matrix(i, i) += noise();
    }
    return matrix;
}

/// One row for each pair i > j, and one column for each distance.
Eigen::MatrixXd Similarity::pairDistances(const Points& points) const {
    Eigen::MatrixXd pairs(points.size() * (points.size() - 1) / 2, distances_.size());
    double* cell = pairs.data();
    for (const Distance& kind : distances_) {
        const Level* levels = points.levels.col(kind.axis).data();
        for (Eigen::Index j = 0; j < points.size(); ++j) {
            for (Eigen::Index i = j + 1; i < points.size(); ++i) {
                *cell++ = distance(kind, levels[i], levels[j]);
            }
        }
    }
    return pairs;
}

/// Of the log posterior, by logarithms_. `covariance` comes as that of the trends alone.
Eigen::VectorXd Similarity::gradient(const Eigen::MatrixXd& pairs, Eigen::MatrixXd covariance,
                                     const Eigen::VectorXd& residuals) const {
    const Eigen::Index size = residuals.size();
    Eigen::VectorXd similarities = (-(pairs * weights_)).array().exp();
    for (Eigen::Index j = 0, pair = 0; j < size; pair += size - ++j) {
        covariance(j, j) += 1 + noise();
        covariance.col(j).tail(size - j - 1) += similarities.segment(pair, size - j - 1);
    }
    // The likelihood changes with the covariance K by (a a' - inverse of K) / 2, where K a = residuals.
    Eigen::MatrixXd slope = -covariance.llt().solve(Eigen::MatrixXd::Identity(size, size));
    const Eigen::VectorXd solved = slope * residuals;
    slope.noalias() += solved * solved.transpose();
    for (Eigen::Index j = 0, pair = 0; j < size; pair += size - ++j) {
        similarities.segment(pair, size - j - 1).array() *= slope.col(j).tail(size - j - 1).array();
    }
    Eigen::VectorXd result(logarithms_.size());
    result << -(pairs.transpose() * similarities).cwiseProduct(weights_), slope.trace() / 2 * noise();
    return result - (logarithms_ - priorMeans_);
}

void Similarity::fit(const Points& points, const Eigen::VectorXd& scores) {
    // Resilient propagation: each coordinate's step grows while its slope keeps its sign. It needs no line search,
    // and starts from the last fit.
    constexpr int iterations = 15;
    const Eigen::MatrixXd pairs = pairDistances(points);
    const Eigen::MatrixXd trends = points.trends.cast<double>();
    const Eigen::MatrixXd ofTrends = trends * trends.transpose();
    Eigen::VectorXd residuals = scores - points.expected.cast<double>();
    residuals.array() += points.expected.mean();
    Eigen::VectorXd steps = Eigen::VectorXd::Constant(logarithms_.size(), 0.25);
    Eigen::VectorXd previous = Eigen::VectorXd::Zero(logarithms_.size());
    for (int iteration = 0; iteration < iterations; ++iteration) {
        Eigen::VectorXd slope = gradient(pairs, ofTrends, residuals);
        for (Eigen::Index i = 0; i < slope.size(); ++i) {
            if (slope[i] * previous[i] < 0) {
                steps[i] *= 0.5;
                slope[i] = 0;
            } else {
                steps[i] = std::min(steps[i] * (previous[i] == 0 ? 1 : 1.2), 1.0);
                logarithms_[i] += std::copysign(steps[i], slope[i]);
            }
        }
        previous = slope;
        weights_ = logarithms_.head(weights_.size()).array().exp();
    }
}

} // namespace tutti::learned
