// Tunes the kernels of a graph, at the sizes and on the devices where its tasks may run them.
#pragma once

#include "graph/graph_plan.h"
#include "tune/tune_project.h"

namespace tutti {

/// The request's kernel and devices narrow the choice unless they are empty. Its settings are not used: the plan has
/// taken them. If the graph has right answers, a winner must give them. Refuses a graph that has nothing to tune.
SweepOutcome tuneGraph(const GraphPlan& plan, const TuneRequest& request, RunControl& control,
                       const SweepObserver& observer = {});

} // namespace tutti
