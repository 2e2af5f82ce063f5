// Has tutti-report write a report, so that the window never waits for one.
#pragma once

#include "core/error.h"
#include "core/files.h"
#include "trace/trace.h"

#include <QProcess>

namespace tutti {

class ReportJob : public QObject {
    Q_OBJECT

public:
    explicit ReportJob(QObject* parent = nullptr);
    ~ReportJob() override;

    bool running() const { return process_.state() != QProcess::NotRunning; }
    void startOnResults(const Path& database, const QString& output);
    /// `file` holds the trace, or is empty. `baseline` may be empty too.
    void startOnTrace(const trace::Trace& trace, Path file, const QString& unit, const Path& baseline,
                      const QString& output);
    void cancel();

signals:
    void runningChanged();
    void written(const QString& file);
    void failed(const tutti::Error& error);

private:
    void start(const QStringList& arguments);

    std::optional<TemporaryFolder> scratch_;
    QProcess process_;
    bool cancelled_ = false;
};

} // namespace tutti
