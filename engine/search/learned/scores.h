// Costs as the model sees them. Ranks make it blind to their scale, and give failures a place: last.
#pragma once

#include "search/strategy.h"

#include <Eigen/Core>

namespace tutti::learned {

/// The normal quantiles of the costs' ranks. Equal costs share their mean rank.
Eigen::VectorXd normalScores(std::span<const double> costs);

/// One cost for several objectives: the worst of the weighted ranks. Varied weights reach the whole Pareto front.
std::vector<double> blendedCosts(std::span<const Costs* const> results, std::span<const double> weights);

/// The places of all the costs or, of more than `most`, of the lowest and an even sample of the rest.
std::vector<std::size_t> thinned(std::span<const double> costs, std::size_t most);

} // namespace tutti::learned
