// The Trace page: a timeline above, and below it what the analysis found and the selected slice's details.
#pragma once

#include "gui/jobs/file_watch.h"
#include "gui/jobs/latest_job.h"
#include "gui/shell/page.h"
#include "trace/analysis/analysis.h"

class QCheckBox;
class QComboBox;
class QPushButton;
class QStackedWidget;

namespace tutti {

class AnalysisTabs;
class ElidedLabel;
class ProgressStrip;
class SearchBar;
class Timeline;

class TracePage : public Page {
    Q_OBJECT

public:
    explicit TracePage(Session& session);

    /// In the background. What was shown stays until the new trace is ready. It is then compared with any `baseline`.
    void open(const Path& file, const Path& baseline = {});
    void compareWith(const Path& baseline);
    std::shared_ptr<const trace::Trace> trace() const;
    /// It is empty if the trace is in no file.
    const Path& file() const { return file_; }

    bool settled() const override;
    /// A second file is the baseline.
    void openFiles(const std::vector<Path>& files) override;
    std::vector<Path> files() const override { return {file_, baseline_}; }
    bool hasReport() const override { return trace() != nullptr; }
    ReportJob::Request report() const override;

private:
    /// Of a trace that is in no file. If a file is open, that stays, and a button leads to this trace.
    void offer(const QString& title, const std::shared_ptr<const trace::Trace>& trace);
    void showTrace(const QString& title, std::shared_ptr<const trace::Trace> trace);
    /// The selected range, or else the whole trace.
    trace::Range range() const;
    void connectSession();
    void adviseTuning();
    /// The selected kernel, or else the costliest in the range.
    void captureKernel();
    void makeScenario();

    QWidget* makeBar();
    QWidget* makeContent();
    void read(const Path& file, const QString& unit, const Path& baseline);
    /// Reads the changed file again, in the unit that is chosen.
    void followFile(const Path& file);
    void analyse();
    void highlightPath();
    void measureRange();
    void showEvidence(const trace::Evidence& evidence);
    void askToCompare();
    void askToSave(bool onlyRange);

    Path file_;
    Path baseline_;
    Path awaitedBaseline_; ///< It is read once the trace has been analysed.
    QString chosenUnit_;
    std::shared_ptr<const trace::Analysis> analysis_;
    LatestJob analysing_;
    LatestJob measuring_;
    LatestJob improving_;
    FileWatch watch_;
    bool showingEvidence_ = false;

    QAction* compare_;
    QCheckBox* showPath_;
    QCheckBox* showArrows_;
    QAction* saveRange_;
    QAction* record_;
    QAction* capture_;
    QStackedWidget* views_;
    ProgressStrip* progress_;
    ProgressStrip* saving_;
    Timeline* timeline_;
    SearchBar* search_;
    AnalysisTabs* tabs_;
    ElidedLabel* summary_;
    QComboBox* unit_;
    QPushButton* offered_;
};

} // namespace tutti
