#include "gui/jobs/report_job.h"

#include "plots/qt_text.h"
#include "trace/formats/formats.h"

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
            emit written(process_.arguments().first());
        } else if (status == QProcess::NormalExit) {
            emit failed(Error::failure(process_.readAllStandardError().trimmed().toStdString()));
        }
    });
}

ReportJob::~ReportJob() {
    process_.disconnect(this);
    process_.waitForFinished(); // The user asked for it, and may quit straight afterwards.
}

void ReportJob::startOnResults(const Path& database, const QString& output) {
    start({output, "tuning", toQt(database)});
}

void ReportJob::startOnTrace(const trace::Trace& trace, Path file, const QString& unit, const Path& baseline,
                             const QString& output) {
    try {
        if (file.empty()) {
            file = scratch_.emplace().path() / "sweep.json";
            saveTrace(trace, file);
        }
        start({output, "trace", toQt(file), unit, toQt(baseline)});
    } catch (const Error& error) {
        emit failed(error);
    }
}

void ReportJob::start(const QStringList& arguments) {
    cancelled_ = false;
    process_.start(toQt(findTuttiProgram("tutti-report").value_or("tutti-report")), arguments);
}

void ReportJob::cancel() {
    cancelled_ = true;
    process_.kill();
}

} // namespace tutti
