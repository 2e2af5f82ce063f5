// The parts of a report that explain a set of results.
#pragma once

#include "report/html.h"
#include "store/analysis/portability.h"
#include "store/analysis/view.h"

namespace tutti {

/// The distribution, why the winner wins, each parameter's effect and the Pareto front.
void addExplanation(Html& html, const SharedView& view, const Goal& goal);
/// Only if something failed.
void addFailureRegions(Html& html, const SharedView& view);
/// Strategies compared by replay, and one search's path. Only if the set is large enough to tell them apart.
void addSearches(Html& html, const SharedView& view, const Goal& goal);
/// The first set beside those that can be compared with it, if there are any.
void addSideBySide(Html& html, const ResultView& first, std::span<const SharedResults> sets);

} // namespace tutti
