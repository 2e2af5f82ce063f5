// The selected configuration: its samples, its log, and what it was built and launched with.
#pragma once

#include "gui/jobs/latest_job.h"
#include "gui/widgets/inspection_bar.h"

#include <QTabWidget>

class QLabel;
class QPlainTextEdit;

namespace tutti {

class SamplesPlot;

class DetailsPane : public QTabWidget {
    Q_OBJECT

public:
    DetailsPane();

    /// Without a project's file, nothing can be compiled or run.
    void setProject(const Path& file);
    /// Reads them in the background. `number` is the result's in the table.
    void showResult(const Path& database, const Experiment& experiment, std::int64_t id, std::size_t number);
    void showNothing();
    bool loading() const { return loading_.running(); }
    InspectionBar& inspection() const { return *inspection_; }

signals:
    void errorsChosen(const std::vector<tutti::Error>& errors);

private:
    void fill(const Experiment& experiment, const FullResult& result);

    SamplesPlot* samples_;
    QPlainTextEdit* log_;
    QPushButton* goToError_;
    QPlainTextEdit* variant_;
    InspectionBar* inspection_;
    QLabel* title_;
    InspectionTarget target_;
    QString facts_;
    std::vector<Error> errors_;
    LatestJob loading_;
};

} // namespace tutti
