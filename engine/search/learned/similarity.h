// How alike two configurations are: exp(-sum of weight * distance), with weights learned from the results, plus
// straight-line trends.
#pragma once

#include "space/configuration_table.h"

#include <Eigen/Core>

namespace tutti::learned {

using Level = ConfigurationTable::Level;

struct Axis {
    enum class Kind {
        Parameter,
        Product, ///< Of the parameters that are sizes.
        Score    ///< That a prior gives.
    };

    std::size_t levels = 0;
    std::vector<bool> powerOfTwo; ///< Of each value, if some are and some are not.
    Kind kind = Kind::Parameter;
    double weight = 1; ///< What is expected of its distances, beside those of the other axes.
};

/// Configurations, one in each row.
struct Points {
    Eigen::Matrix<Level, Eigen::Dynamic, Eigen::Dynamic> levels; ///< A column for each axis.
    /// The score rises along each of these columns by an unknown slope, whose variance is 1.
    Eigen::MatrixXf trends;
    Eigen::VectorXf expected; ///< The score, before anything is measured.

    Eigen::Index size() const { return expected.size(); }
};

/// A parameter with two values has one distance: whether they differ. Any other has the gap between their places in
/// sorted order, its square, whether they differ, and whether only one of them is a power of two.
class Similarity {
public:
    explicit Similarity(std::vector<Axis> axes);

    /// The variance of the noise in a result, where the signal's is 1.
    double noise() const;
    /// The covariance of one of `some` with each of `others`.
    Eigen::VectorXf between(const Points& some, Eigen::Index which, const Points& others) const;
    /// That of the points with each other, noise included.
    Eigen::MatrixXd covariance(const Points& points) const;

    /// Moves the weights and the noise to where they best explain `scores`, under log-normal priors.
    void fit(const Points& points, const Eigen::VectorXd& scores);

private:
    enum class Measure { Gap, SquaredGap, HalfIfDiffers, HalfIfOnePowerOfTwo };

    struct Distance {
        Eigen::Index axis;
        Measure measure;
    };

    double distance(const Distance& kind, Level a, Level b) const;
    Eigen::MatrixXd pairDistances(const Points& points) const;
    Eigen::VectorXd gradient(const Eigen::MatrixXd& pairs, Eigen::MatrixXd covariance,
                             const Eigen::VectorXd& residuals) const;

    std::vector<Axis> axes_;
    std::vector<Distance> distances_; ///< In the order of their axes.
    Eigen::VectorXd priorMeans_;
    Eigen::VectorXd logarithms_; ///< Of each distance's weight, and last of the noise.
    Eigen::VectorXd weights_;
};

} // namespace tutti::learned
