// The learned search: a Gaussian process over the ranks of the results proposes the row with the highest expected
// improvement.
#pragma once

#include "search/strategy.h"

namespace tutti {

std::unique_ptr<Strategy> makeLearnedSearch(const SearchProblem& problem);

} // namespace tutti
