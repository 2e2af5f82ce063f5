// How much of the objective's variance each parameter explains, and each pair beyond its two parameters' own effects.
#pragma once

#include "store/analysis/ranking.h"

namespace tutti {

struct Influence {
    std::size_t column = 0;
    std::optional<std::size_t> other; ///< Of a pair.
    double share = 0;
};

/// The greatest comes first. Every parameter is listed, and the pairs whose effect chance does not explain. Over a
/// whole grid these are the Sobol indices. It works on the objective's logarithm if that has one.
std::vector<Influence> importanceOf(const Ranking& ranking, const Selection& selection);

/// "tile", or "tile × unroll".
std::string nameOf(const Influence& influence, const Ranking& ranking);

} // namespace tutti
