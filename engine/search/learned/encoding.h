// Rows as the model sees them: their levels, whether they are powers of two, the product of their sizes, and how they
// did in the priors.
#pragma once

#include "search/learned/settings.h"
#include "search/learned/similarity.h"
#include "search/learned/size_product.h"

#include <optional>
#include <unordered_map>

namespace tutti::learned {

class Encoding {
public:
    Encoding(ConfigurationTable& table, std::span<const Prior> priors, const Settings& settings);

    const std::vector<Axis>& axes() const { return axes_; }
    Points encode(const std::vector<Row>& rows);

    /// What the priors did best with, as far as the table has it.
    std::vector<Row> favourites() const;
    /// A column for each prior and, of several, one more for their mean. Lower is better.
    Eigen::MatrixXf priorScores(const std::vector<Row>& rows);

    /// Above a half and at most 1 for each parameter that differs, summed.
    double distance(Row a, Row b) const;

private:
    /// A prior's own results where it has them, and elsewhere the guesses of a model of them.
    struct Guide {
        const Prior* prior;
        Eigen::VectorXd scores;
        std::unordered_map<Row, float> byRow;
        std::vector<Row> best;
        std::optional<Similarity> similarity;
        Points points;
        Eigen::VectorXf weights;
    };

    Points ofParameters(std::size_t count, const std::function<Level(std::size_t, std::size_t)>& levelOf) const;
    Points ofRows(const std::vector<Row>& rows) const;
    void guess(Guide& guide, const std::vector<Row>& rows) const;

    ConfigurationTable& table_;
    Settings settings_;
    SizeProduct product_;
    std::vector<std::size_t> parameters_; ///< Those that vary, which are the first axes.
    std::vector<Axis> axes_;
    Eigen::Index ownAxes_ = 0; ///< How many come before those of the priors.
    std::vector<Guide> guides_;
};

} // namespace tutti::learned
