// The few largest losses, in words.
#pragma once

#include "trace/analysis/analysis.h"

namespace tutti::trace {

/// It needs all else of the analysis. `scope` is what to call the analysis's span, such as "the trace".
std::vector<Finding> findLosses(const Analyser& analyser, const Analysis& analysis, std::string_view scope);

/// Matrix products that are slow because a size keeps their rows from being read in whole vectors.
std::optional<Finding> findMisalignedProducts(const Analyser& analyser, const Analysis& analysis);

} // namespace tutti::trace
