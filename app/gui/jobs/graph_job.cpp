#include "gui/jobs/graph_job.h"

#include "core/text.h"
#include "plots/qt_text.h"

namespace tutti {

GraphRuns GraphRuns::of(std::shared_ptr<const GraphPlan> plan, GraphComparison comparison) {
    auto trace = std::make_shared<const trace::Trace>(traceOf(comparison, false));
    auto full = comparison.policies.size() > 1 ? trace : std::make_shared<const trace::Trace>(traceOf(comparison));
    return {std::move(plan), std::make_shared<const GraphComparison>(std::move(comparison)), std::move(trace),
            std::move(full)};
}

void GraphJob::start(const GraphPlanner& planner, const RunRequest& request) {
    const auto run = [this, planner, request](Channel& channel) {
        const RunListener listener{
            [&](const RunProgress& progress) { channel.progress([this, progress] { show(progress); }); },
            [&](const Warning& warning) { channel.warn(warning); },
            [&](const std::string& printed) {
                channel.warn({{}, "The run printed: " + trimmed(printed)});
            }};
        try {
            const auto plan = std::make_shared<const GraphPlan>(planner(channel.control.stopToken()));
            return GraphRuns::of(plan, runGraph(*plan, request, channel.control, listener));
        } catch (const Stopped&) {
            return GraphRuns();
        }
    };
    launch(run, [this](const GraphRuns& runs) { conclude(runs); });
}

void GraphJob::show(const RunProgress& progress) {
    const QString count = tr(": %1 of %2").arg(toQt(withThousands(progress.done)), toQt(withThousands(progress.total)));
    emit progressed(toQt(progress.phase) + (progress.total > 0 ? count : "…"), progress.done, progress.total);
    if (!progress.tasks.empty()) {
        emit tasksChanged(progress);
    }
}

void GraphJob::conclude(const GraphRuns& runs) {
    emit finished(runs);
    if (!runs.comparison) {
        emit ended(tr("Stopped."));
        return;
    }
    const GraphComparison& comparison = *runs.comparison;
    for (const PolicyRuns& policy : comparison.policies) {
        if (!policy.shown.complaint.empty()) {
            emit failed(
                Error::failure("under " + policy.policy + ", " + policy.shown.complaint, {runs.plan->project.file}));
        }
    }
    const PolicyRuns* best = comparison.best();
    emit ended(
        comparison.stopped        ? tr("Stopped.")
        : !comparison.succeeded() ? tr("The run went wrong. See Problems.")
        : comparison.policies.size() > 1
            ? tr("Finished: %1.").arg(toQt(comparison.describeBest()))
            : tr("Finished under %1 in %2.").arg(toQt(best->policy), toQt(formatDuration(best->shown.makespan))));
}

} // namespace tutti
