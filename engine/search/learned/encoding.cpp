#include "search/learned/encoding.h"

#include "core/lists.h"
#include "search/learned/scores.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <cmath>

namespace tutti::learned {
namespace {

constexpr std::size_t scoreLevels = 64;
constexpr float bestScore = -4;
constexpr float worstScore = 1.5F;

bool isPowerOfTwo(const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    return integer != nullptr && (*integer == 0 || std::has_single_bit(static_cast<std::uint64_t>(*integer)));
}

} // namespace

Encoding::Encoding(ConfigurationTable& table, std::span<const Prior> priors, const Settings& settings)
    : table_(table), settings_(settings), product_(table) {
    for (std::size_t parameter = 0; parameter < table.parameters().size(); ++parameter) {
        const std::vector<Value>& values = table.values(parameter);
        if (values.size() > 1) {
            parameters_.push_back(parameter);
            std::vector<bool>& powers = axes_.emplace_back(Axis{values.size()}).powerOfTwo;
            std::ranges::transform(values, std::back_inserter(powers), isPowerOfTwo);
            if (std::ranges::count(powers, powers[0]) == std::ssize(powers)) {
                powers.clear();
            }
        }
    }
    if (product_.isUseful() && settings.productWeight > 0) {
        axes_.push_back({.levels = SizeProduct::levels, .kind = Axis::Kind::Product, .weight = settings.productWeight});
    }
    ownAxes_ = std::ssize(axes_);
    std::vector<Level> levels(table.parameters().size());
    for (const Prior& prior : priors) {
        Guide& guide = guides_.emplace_back(Guide{&prior, normalScores(prior.costs)});
        for (const std::size_t result : thinned(prior.costs, prior.costs.size())) {
            std::ranges::transform(prior.levels, levels.begin(), [&](const auto& column) { return column[result]; });
            const bool favourite = guide.best.size() < mostFavourites && std::isfinite(prior.costs[result]);
            if (const auto row = prior.exact[result] || favourite ? table.find(levels) : std::nullopt) {
                guide.byRow.try_emplace(*row, static_cast<float>(guide.scores[static_cast<Eigen::Index>(result)]));
                if (favourite) {
                    guide.best.push_back(*row);
                }
            }
        }
    }
    const std::size_t scoreAxes = guides_.size() > 1 ? guides_.size() + 1 : guides_.size(); // The last is their mean.
    axes_.resize(axes_.size() + scoreAxes, {.levels = scoreLevels, .kind = Axis::Kind::Score});
}

Points Encoding::ofParameters(std::size_t count, const std::function<Level(std::size_t, std::size_t)>& levelOf) const {
    Points points;
    const Eigen::Index varying = std::ssize(parameters_);
    points.levels.resize(static_cast<Eigen::Index>(count), ownAxes_);
    points.trends.resize(static_cast<Eigen::Index>(count), varying + 1);
    const auto slope = static_cast<float>(std::sqrt(settings_.slopeVariance / static_cast<double>(varying)));
    Eigen::VectorXf odd = Eigen::VectorXf::Zero(static_cast<Eigen::Index>(count));
    float mixed = 0;
    for (Eigen::Index axis = 0; axis < varying; ++axis) {
        const std::vector<bool>& powers = axes_[axis].powerOfTwo;
        mixed += powers.empty() ? 0 : 1;
        for (Eigen::Index i = 0; i < odd.size(); ++i) {
            const Level level = points.levels(i, axis) = levelOf(i, parameters_[axis]);
            odd[i] += powers.empty() ? 0 : powers[level] ? -0.5F : 0.5F;
        }
        const auto middle = static_cast<float>(axes_[axis].levels - 1) / 2;
        points.trends.col(axis) = (points.levels.col(axis).cast<float>().array() / middle - 1) * slope;
    }
    for (Eigen::Index i = 0; ownAxes_ > varying && i < odd.size(); ++i) {
        points.levels(i, varying) = product_.levelOf([&](std::size_t parameter) { return levelOf(i, parameter); });
    }
    odd /= std::sqrt(std::max(mixed, 1.0F));
    points.expected = odd * static_cast<float>(settings_.oddValuePenalty);
    points.trends.col(varying) = odd * static_cast<float>(std::sqrt(oddValueVariance));
    return points;
}

Points Encoding::ofRows(const std::vector<Row>& rows) const {
    return ofParameters(rows.size(),
                        [&](std::size_t i, std::size_t parameter) { return table_.level(rows[i], parameter); });
}

void Encoding::guess(Guide& guide, const std::vector<Row>& rows) const {
    constexpr std::size_t mostPoints = 200;
    if (!guide.similarity) {
        const std::vector<std::size_t> kept = thinned(guide.prior->costs, mostPoints);
        guide.points = ofParameters(
            kept.size(), [&](std::size_t i, std::size_t parameter) { return guide.prior->levels[parameter][kept[i]]; });
        guide.points.expected.setZero();
        Eigen::VectorXd scores(kept.size());
        std::ranges::transform(kept, scores.data(),
                               [&](std::size_t result) { return guide.scores[static_cast<Eigen::Index>(result)]; });
        guide.similarity.emplace(std::vector(axes_.begin(), axes_.begin() + ownAxes_));
        guide.similarity->fit(guide.points, scores);
        guide.weights = guide.similarity->covariance(guide.points).llt().solve(scores).cast<float>();
    }
    const Points unknown = ofRows(rows);
    Eigen::VectorXf guesses = Eigen::VectorXf::Zero(unknown.size());
    for (Eigen::Index i = 0; i < guide.points.size(); ++i) {
        guesses += guide.weights[i] * guide.similarity->between(guide.points, i, unknown);
    }
    for (Eigen::Index i = 0; i < unknown.size(); ++i) {
        guide.byRow[rows[i]] = guesses[i];
    }
}

Eigen::MatrixXf Encoding::priorScores(const std::vector<Row>& rows) {
    Eigen::MatrixXf scores = Eigen::MatrixXf::Zero(std::ssize(rows), std::ssize(axes_) - ownAxes_);
    for (Eigen::Index column = 0; column < std::ssize(guides_); ++column) {
        Guide& guide = guides_[column];
        const std::vector<Row> unknown = thoseWhere(rows, [&](Row row) { return !guide.byRow.contains(row); });
        if (!unknown.empty()) {
            guess(guide, unknown);
        }
        std::ranges::transform(rows, scores.col(column).data(),
                               [&](Row row) { return std::clamp(guide.byRow.at(row), bestScore, worstScore); });
        if (guides_.size() > 1) {
            scores.col(scores.cols() - 1) += scores.col(column) / static_cast<float>(guides_.size());
        }
    }
    return scores;
}

Points Encoding::encode(const std::vector<Row>& rows) {
    Points points = ofRows(rows);
    if (guides_.empty()) {
        return points;
    }
    const Eigen::MatrixXf scores = priorScores(rows);
    const Eigen::Index count = scores.cols();
    points.levels.conservativeResize(Eigen::NoChange, std::ssize(axes_));
    points.levels.rightCols(count) =
        ((scores.array() - bestScore) * ((scoreLevels - 1) / (worstScore - bestScore))).cast<Level>();
    points.trends.conservativeResize(Eigen::NoChange, points.trends.cols() + count);
    points.trends.rightCols(count) =
        scores * static_cast<float>(std::sqrt(priorShareVariance / static_cast<double>(count)));
    points.expected += scores.col(count - 1) * static_cast<float>(priorShare);
    return points;
}

std::vector<Row> Encoding::favourites() const {
    std::vector<Row> rows;
    for (const Guide& guide : guides_) {
        append(rows, guide.best);
    }
    return rows;
}

double Encoding::distance(Row a, Row b) const {
    double sum = 0;
    for (std::size_t axis = 0; axis < parameters_.size(); ++axis) {
        const double gap = static_cast<double>(table_.level(a, parameters_[axis])) - table_.level(b, parameters_[axis]);
        sum += gap == 0 ? 0 : 0.5 + 0.5 * std::abs(gap) / static_cast<double>(axes_[axis].levels - 1);
    }
    return sum;
}

} // namespace tutti::learned
