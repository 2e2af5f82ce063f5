// The results that no other beats in every objective at once.
#pragma once

#include "store/analysis/ranking.h"

namespace tutti {

/// Of three or more objectives. That of two has no limit.
constexpr std::size_t maxFrontSize = 10'000;

/// For the ranking's objective and the others, which must be resolved. Of results that are equal in all, it has the
/// first.
Selection paretoFront(const Ranking& ranking, const Selection& selection, std::span<const Objective> others);

} // namespace tutti
