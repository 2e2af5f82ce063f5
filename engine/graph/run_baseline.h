// Times a graph's baseline: the same graph at other sizes, with only the variants that it names.
#pragma once

#include "graph/run_graph.h"

namespace tutti {

/// On the first device that has one of the baseline's variants. Nothing if none has, or if it goes wrong.
/// `own` is what came of the graph itself.
std::optional<BaselineRuns> runBaseline(const GraphPlan& plan, const RunRequest& request, const GraphComparison& own,
                                        const RunControl& control, const RunListener& listener);

} // namespace tutti
