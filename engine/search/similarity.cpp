#include "search/similarity.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tutti {
namespace {

bool isPowerOfTwo(const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    return integer != nullptr && *integer > 0 && std::has_single_bit(static_cast<std::uint64_t>(*integer));
}

} // namespace

Similarity::Similarity(const ConfigurationTable& table) : table_(table) {
    for (std::size_t parameter = 0; parameter < table.parameters().size(); ++parameter) {
        const std::vector<Value>& values = table.values(parameter);
        if (values.size() < 2) {
            continue;
        }
        const std::size_t column = columns_.size();
        std::vector<bool>& powers = columns_.emplace_back(Column{parameter}).powerOfTwo;
        std::ranges::transform(values, std::back_inserter(powers), isPowerOfTwo);
        if (values.size() == 2) {
            distances_.push_back({column, Measure::Differs});
            continue;
        }
        distances_.push_back({column, Measure::Gap});
        distances_.push_back({column, Measure::HalfIfDiffers});
        if (std::ranges::count(powers, powers[0]) != std::ssize(powers)) {
            distances_.push_back({column, Measure::HalfIfOnePowerOfTwo});
        }
    }
    const auto count = std::ssize(distances_);
    priorMeans_.setConstant(count + 1, std::log(3.0 / std::max(1.0, static_cast<double>(count))));
    priorMeans_[count] = std::log(0.01);
    logarithms_ = priorMeans_;
    weights_ = logarithms_.head(count).array().exp();
}

double Similarity::noise() const {
    // The floor keeps the factorisation sound in single precision.
    return std::exp(logarithms_[logarithms_.size() - 1]) + 1e-4;
}

double Similarity::distance(const Distance& kind, ConfigurationTable::Level a, ConfigurationTable::Level b) const {
    const std::vector<bool>& powers = columns_[kind.column].powerOfTwo;
    switch (kind.measure) {
    case Measure::Differs:
        return a != b ? 1 : 0;
    case Measure::Gap:
        return static_cast<double>(a > b ? a - b : b - a) / static_cast<double>(powers.size() - 1);
    case Measure::HalfIfDiffers:
        return a != b ? 0.5 : 0;
    default:
        return powers[a] != powers[b] ? 0.5 : 0;
    }
}

Similarity::Columns Similarity::columnsOf(const std::vector<Row>& rows) const {
    Columns columns(columns_.size());
    for (const Row row : rows) {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            columns[i].push_back(table_.level(row, columns_[i].parameter));
        }
    }
    return columns;
}

Eigen::VectorXf Similarity::between(Row row, const Columns& columns, std::size_t count) const {
    Eigen::VectorXf exponent = Eigen::VectorXf::Zero(static_cast<Eigen::Index>(count));
    auto next = distances_.begin();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        const auto first = std::exchange(
            next, std::find_if(next, distances_.end(), [&](const Distance& kind) { return kind.column != column; }));
        const auto own = table_.level(row, columns_[column].parameter);
        const auto weighted = [&](ConfigurationTable::Level level) {
            double sum = 0;
            for (auto kind = first; kind != next; ++kind) {
                sum += weights_[kind - distances_.begin()] * distance(*kind, own, level);
            }
            return static_cast<float>(sum);
        };
        // A look-up table pays unless the parameter has more values than there are rows to score.
        std::vector<float> byLevel(std::min(columns_[column].powerOfTwo.size(), count));
        for (ConfigurationTable::Level level = 0; level < byLevel.size(); ++level) {
            byLevel[level] = weighted(level);
        }
        for (std::size_t i = 0; i < count; ++i) {
            const auto level = columns[column][i];
            exponent[i] -= level < byLevel.size() ? byLevel[level] : weighted(level);
        }
    }
    return exponent.array().exp();
}

/// One row for each pair i > j, and one column for each distance.
Eigen::MatrixXd Similarity::pairDistances(const std::vector<Row>& rows) const {
    const Columns columns = columnsOf(rows);
    Eigen::MatrixXd pairs(rows.size() * (rows.size() - 1) / 2, distances_.size());
    double* cell = pairs.data();
    for (const Distance& kind : distances_) {
        const auto& levels = columns[kind.column];
        for (std::size_t j = 0; j < rows.size(); ++j) {
            for (std::size_t i = j + 1; i < rows.size(); ++i) {
                *cell++ = distance(kind, levels[i], levels[j]);
            }
        }
    }
    return pairs;
}

/// Of the log posterior, by logarithms_.
Eigen::VectorXd Similarity::gradient(const Eigen::MatrixXd& pairs, const Eigen::VectorXd& scores) const {
    const Eigen::Index size = scores.size();
    Eigen::VectorXd similarities = (-(pairs * weights_)).array().exp();
    Eigen::MatrixXd covariance(size, size);
    for (Eigen::Index j = 0, pair = 0; j < size; pair += size - ++j) {
        covariance(j, j) = 1 + noise();
        covariance.col(j).tail(size - j - 1) = similarities.segment(pair, size - j - 1);
    }
    // The likelihood changes with the covariance K by (a a' - inverse of K) / 2, where K a = scores.
    Eigen::MatrixXd slope = -covariance.llt().solve(Eigen::MatrixXd::Identity(size, size));
    const Eigen::VectorXd solved = slope * scores;
    slope.noalias() += solved * solved.transpose();
    for (Eigen::Index j = 0, pair = 0; j < size; pair += size - ++j) {
        similarities.segment(pair, size - j - 1).array() *= slope.col(j).tail(size - j - 1).array();
    }
    Eigen::VectorXd result(logarithms_.size());
    result << -(pairs.transpose() * similarities).cwiseProduct(weights_), slope.trace() / 2 * noise();
    return result - (logarithms_ - priorMeans_);
}

void Similarity::fit(const std::vector<Row>& rows, const Eigen::VectorXd& scores) {
    // Resilient propagation: each coordinate's step grows while its slope keeps its sign. It needs no line search,
    // and starts from the last fit.
    constexpr int iterations = 15;
    const Eigen::MatrixXd pairs = pairDistances(rows);
    Eigen::VectorXd steps = Eigen::VectorXd::Constant(logarithms_.size(), 0.25);
    Eigen::VectorXd previous = Eigen::VectorXd::Zero(logarithms_.size());
    for (int iteration = 0; iteration < iterations; ++iteration) {
        Eigen::VectorXd slope = gradient(pairs, scores);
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

} // namespace tutti
