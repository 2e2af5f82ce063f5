// The four kinds of report. Each is written in a file of its own.
#pragma once

#include "graph/comparison.h"
#include "graph/graph_plan.h"
#include "loop/reports.h"
#include "partition/model/scenario.h"
#include "report/html.h"
#include "trace/formats/formats.h"

namespace tutti {

/// Reports on tuning results, from databases and other files.
Html tuningReport(const ReportedResults& results);
/// Reports on a task graph, and on its runs if it has had any.
Html graphReport(GraphPlan plan, const std::optional<GraphComparison>& comparison);
/// Reports on a trace, and on how it differs from the `baseline` unless that is empty.
Html traceReport(const std::vector<Path>& files, const std::vector<Path>& baseline,
                 std::optional<trace::Unit> pajeUnit);
/// Reports on a scenario: its schedule, its kernels and pipes, and how other policies would do.
Html scenarioReport(const partition::Scenario& scenario);

} // namespace tutti
