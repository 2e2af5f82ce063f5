// Has tutti-report write a report, so that the window never waits for one.
#pragma once

#include "core/error.h"
#include "gui/jobs/graph_job.h"
#include "loop/reports.h"

namespace tutti {

class ReportJob : public QObject {
    Q_OBJECT

public:
    bool running() const { return stop_.has_value(); }
    void startOnResults(const ReportedResults& results, const QString& output);
    /// `file` holds the trace, or is empty. `baseline` may be empty too.
    void startOnTrace(const std::shared_ptr<const trace::Trace>& trace, const Path& file, const QString& unit,
                      const Path& baseline, const QString& output);
    /// It needs only the plan.
    void startOnGraph(const GraphRuns& runs, const QString& output);
    /// As if `file` held the text.
    void startOnScenario(const Path& file, const std::string& text, const QString& output);
    /// Closing the window does not cancel it: the user asked for it, and may quit straight afterwards.
    void cancel();

signals:
    void runningChanged();
    void written(const QString& file);
    void failed(const tutti::Error& error);

private:
    void start(const QString& output, const std::function<void(const Path&, const std::stop_token&)>& write);

    std::optional<std::stop_source> stop_;
};

} // namespace tutti
