#include "gui/jobs/report_job.h"

#include "gui/jobs/background.h"
#include "plots/qt_text.h"

namespace tutti {

ReportJob::Request ReportJob::Request::ofResults(const Path& subject, const ReportedResults& results) {
    return {subject,
            [results](const Path& file, const std::stop_token& stop) { writeResultsReport(file, results, stop); }};
}

void ReportJob::start(const Request& request, const QString& output) {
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
            request.write(toPath(output), stop);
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
