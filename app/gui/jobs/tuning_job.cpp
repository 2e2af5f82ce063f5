#include "gui/jobs/tuning_job.h"

#include "core/text.h"
#include "loop/graph_tuning.h"
#include "plots/qt_text.h"
#include "trace/profiling/recording.h"

namespace tutti {

void TuningJob::start(const Path& projectFile, const TuneRequest& request, Subject subject) {
    const auto sweep = [this, projectFile, request, subject](Channel& channel) {
        const SweepObserver observer{[&](const SweepProgress& progress) {
                                         channel.progress([this, progress] {
                                             emit progressed(tr("Tuning: %1").arg(toQt(progress.describe())),
                                                             progress.done, progress.total);
                                         });
                                     },
                                     [&](const Warning& warning) { channel.warn(warning); }};
        profiling::Profiler profiler;
        profiling::Recorder recorder(profiler);
        TuneRequest recorded = request;
        recorded.sweep.profiler = &profiler;
        const Project project = Project::load(projectFile);
        SweepOutcome outcome = subject == Subject::Graph
                                   ? tuneGraph(GraphPlan::of(project), recorded, channel.control, observer)
                                   : tuneProject(project, recorded, channel.control, observer);
        return std::pair(std::move(outcome), std::make_shared<const trace::Trace>(finishRecording(recorder)));
    };
    launch(sweep, [this](const auto& result) {
        const auto& [outcome, trace] = result;
        emit traced(trace);
        const QString work = tr("%1 measured, %2 reused")
                                 .arg(toQt(withThousands(outcome.measured())), toQt(withThousands(outcome.reused())));
        emit ended(outcome.stopped ? tr("Stopped: %1. Run goes on from here.").arg(work)
                                   : tr("Finished: %1.").arg(work));
    });
}

} // namespace tutti
