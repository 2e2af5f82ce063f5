// A run of a graph, or a comparison of policies on it. Kernels and plugins run in a worker process.
#pragma once

#include "graph/run_graph.h"
#include "gui/jobs/controlled_job.h"

namespace tutti {

/// Runs as the window shows them. It is empty if `comparison` is null.
struct GraphRuns {
    /// Belongs in the background.
    static GraphRuns of(std::shared_ptr<const GraphPlan> plan, GraphComparison comparison);

    std::shared_ptr<const GraphPlan> plan;
    std::shared_ptr<const GraphComparison> comparison;
    std::shared_ptr<const trace::Trace> trace; ///< Of the work alone, for a small timeline.
    std::shared_ptr<const trace::Trace> fullTrace;
};

using GraphPlanner = std::function<GraphPlan(const std::stop_token&)>;

class GraphJob : public ControlledJob {
    Q_OBJECT

public:
    GraphJob() : ControlledJob(tr("The run failed. See Problems.")) {}

    void start(const GraphPlanner& planner, const RunRequest& request);

signals:
    void tasksChanged(const tutti::RunProgress& progress);
    void finished(const tutti::GraphRuns& runs);

private:
    void show(const RunProgress& progress);
    void conclude(const GraphRuns& runs);
};

} // namespace tutti
