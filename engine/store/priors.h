// Results from other devices or sizes, made into guides for a search.
#pragma once

#include "store/result_set.h"

namespace tutti {

/// Each costs the search one measurement at its start, and some time at each choice.
constexpr std::size_t maxPriors = 16;

/// Parameters are matched by name, and values to the nearest. A set that shares no parameter which varies, or that
/// cannot tell two of its results apart, is passed over with a warning, as are those past the limit.
std::vector<Prior> priorsFrom(std::span<const ResultSet> sets, const ConfigurationTable& table, const Goal& goal,
                              const std::function<void(const Warning&)>& warn);

/// What a search needs of a set, small enough to store: its best results, and an even sample of the rest.
Json snapshotOf(const ResultSet& set, const Goal& goal);
/// Its one measured column ranks the results as the goal did.
ResultSet resultsFromSnapshot(const Json& snapshot);

} // namespace tutti
