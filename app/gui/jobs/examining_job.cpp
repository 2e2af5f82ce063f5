#include "gui/jobs/examining_job.h"

#include "plots/qt_text.h"

namespace tutti {

std::function<void(const std::string&)> ExaminingJob::reporterFor(Channel& channel) {
    return [this, &channel](const std::string& step) {
        channel.control.checkpoint();
        channel.progress([this, step] { emit progressed(toQt(step) + "…", 0, 0); });
    };
}

void ExaminingJob::explain(const Path& projectFile, const ExplainRequest& request) {
    const auto work = [this, projectFile, request](Channel& channel) {
        try {
            explainWinner(Project::load(projectFile), request, channel.control, reporterFor(channel));
            return tr("The winner is explained.");
        } catch (const Stopped&) {
            return tr("Stopped.");
        }
    };
    launch(work, [this](const QString& message) { emit ended(message); });
}

void ExaminingJob::checkWinners(const Path& projectFile, const RegressionRequest& request) {
    const auto work = [this, projectFile, request](Channel& channel) {
        try {
            return tutti::checkWinners(Project::load(projectFile), request, channel.control, reporterFor(channel));
        } catch (const Stopped&) {
            return std::vector<WinnerCheck>();
        }
    };
    launch(work, [this](const std::vector<WinnerCheck>& checks) {
        emit ended(checks.empty() ? tr("Stopped.") : toQt(describeChecks(checks)));
        if (!checks.empty()) {
            emit checked(checks);
        }
    });
}

} // namespace tutti
