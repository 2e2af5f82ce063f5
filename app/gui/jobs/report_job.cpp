#include "gui/jobs/report_job.h"

#include "plots/qt_text.h"

namespace tutti {

ReportJob::ReportJob(QObject* parent) : QObject(parent) {
    connect(&process_, &QProcess::stateChanged, this, &ReportJob::runningChanged);
    connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError) {
        if (!cancelled_) {
            emit failed(Error::failure("cannot write the report: " + process_.errorString().toStdString(),
                                       {process_.program().toStdString()}));
        }
    });
    connect(&process_, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
        if (status == QProcess::NormalExit && code == 0) {
            emit written(process_.arguments().last());
        } else if (status == QProcess::NormalExit) {
            emit failed(Error::failure(process_.readAllStandardError().trimmed().toStdString()));
        }
    });
}

ReportJob::~ReportJob() {
    process_.disconnect(this);
    process_.waitForFinished(); // The user asked for it, and may quit straight afterwards.
}

void ReportJob::start(const Path& database, const QString& output) {
    cancelled_ = false;
    process_.start(toQt(findTuttiProgram("tutti-report").value_or("tutti-report")), {toQt(database), output});
}

void ReportJob::cancel() {
    cancelled_ = true;
    process_.kill();
}

} // namespace tutti
