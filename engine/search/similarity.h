// How alike two configurations are: exp(-sum of weight * distance), with weights learned from the results.
#pragma once

#include "space/configuration_table.h"

#include <Eigen/Core>

namespace tutti {

/// A parameter with two values has one distance: whether they differ. Any other has three: the gap between their
/// places in sorted order, whether they differ, and whether only one of them is a power of two.
class Similarity {
public:
    explicit Similarity(const ConfigurationTable& table);

    /// The variance of the noise in a result, where the signal's is 1.
    double noise() const;

    /// The levels of `rows`, one column for each parameter that varies.
    using Columns = std::vector<std::vector<ConfigurationTable::Level>>;
    Columns columnsOf(const std::vector<Row>& rows) const;

    /// The similarity of `row` to each of `count` rows in `columns`.
    Eigen::VectorXf between(Row row, const Columns& columns, std::size_t count) const;

    /// Moves the weights and the noise to where they best explain `scores`, under log-normal priors.
    void fit(const std::vector<Row>& rows, const Eigen::VectorXd& scores);

private:
    enum class Measure { Differs, Gap, HalfIfDiffers, HalfIfOnePowerOfTwo };

    struct Distance {
        std::size_t column;
        Measure measure;
    };

    struct Column {
        std::size_t parameter;
        std::vector<bool> powerOfTwo;
    };

    double distance(const Distance& kind, ConfigurationTable::Level a, ConfigurationTable::Level b) const;
    Eigen::MatrixXd pairDistances(const std::vector<Row>& rows) const;
    Eigen::VectorXd gradient(const Eigen::MatrixXd& pairs, const Eigen::VectorXd& scores) const;

    const ConfigurationTable& table_;
    std::vector<Column> columns_;
    std::vector<Distance> distances_;
    Eigen::VectorXd priorMeans_;
    Eigen::VectorXd logarithms_; ///< Of each distance's weight, and last of the noise.
    Eigen::VectorXd weights_;
};

} // namespace tutti
