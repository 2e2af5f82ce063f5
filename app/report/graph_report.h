// The report on a task graph, and on its runs if it has had any.
#pragma once

#include "graph/comparison.h"
#include "graph/graph_plan.h"
#include "report/html.h"

namespace tutti {

Html graphReport(GraphPlan plan, const std::optional<GraphComparison>& comparison);

} // namespace tutti
