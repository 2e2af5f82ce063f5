#include "gui/jobs/report_job.h"

#include "plots/qt_text.h"
#include "trace/formats/formats.h"

namespace tutti {

void ReportJob::startOnResults(const ReportedResults& results, const QString& output) {
    start(output,
          [results](const Path& report, const std::stop_token& stop) { writeResultsReport(report, results, stop); });
}

void ReportJob::startOnTrace(const std::shared_ptr<const trace::Trace>& trace, const Path& file, const QString& unit,
                             const Path& baseline, const QString& output) {
    start(output, [=](const Path& report, const std::stop_token& stop) {
        const TemporaryFolder scratch;
        const Path saved = file.empty() ? scratch.path() / "run.json" : file;
        if (file.empty()) {
            saveTrace(*trace, saved, stop);
        }
        writeReport(report, {"trace", saved, unit.toStdString(), baseline}, stop);
    });
}

void ReportJob::startOnGraph(const GraphRuns& runs, const QString& output) {
    start(output, [runs](const Path& report, const std::stop_token& stop) {
        writeGraphReport(report, runs.plan->project, {},
                         runs.comparison ? std::optional(*runs.comparison) : std::nullopt, stop);
    });
}

void ReportJob::startOnScenario(const Path& file, const std::string& text, const QString& output) {
    start(output, [file, text](const Path& report, const std::stop_token& stop) {
        const TemporaryFolder scratch;
        saveFile(scratch.path() / "text", text);
        writeReport(report, {"scenario", file, scratch.path() / "text"}, stop);
    });
}

void ReportJob::start(const QString& output, const std::function<void(const Path&, const std::stop_token&)>& write) {
    const std::stop_token stop = stop_.emplace().get_token();
    const auto end = [this, stop] {
        stop_.reset();
        emit runningChanged();
        return !stop.stop_requested();
    };
    emit runningChanged();
    inBackground(
        this,
        [=] {
            write(toPath(output), stop);
            return output;
        },
        [this, end](const QString& file) {
            if (end()) {
                emit written(file);
            }
        },
        [this, end](const Error& error) {
            if (end()) {
                emit failed(error);
            }
        });
}

void ReportJob::cancel() {
    if (stop_) {
        stop_->request_stop();
    }
}

} // namespace tutti
