// The Trace page: a timeline above, and below it what the analysis found and the selected slice's details.
#pragma once

#include "gui/shell/page.h"
#include "gui/trace/analysis_job.h"
#include "gui/trace/trace_files.h"

class QCheckBox;
class QComboBox;
class QPushButton;
class QStackedWidget;

namespace tutti {

class AnalysisTabs;
class BaselineView;
class ElidedLabel;
class PlaceHistory;
class ProgressStrip;
class SearchBar;
class SliceDetails;
class Timeline;

class TracePage : public Page {
    Q_OBJECT

public:
    explicit TracePage(Session& session);

    /// In the background. What was shown stays until the new trace is ready. All the paths, of files or folders, make
    /// one trace.
    void open(const std::vector<Path>& paths);
    void compareWith(const std::vector<Path>& baseline);
    std::shared_ptr<const trace::Trace> trace() const;
    /// The first of its paths. It is empty if the trace is in no file.
    Path file() const { return paths_.empty() ? Path() : paths_.front(); }

    bool settled() const override;
    void openFiles(const std::vector<Path>& files) override;
    /// Of just two, the second is the baseline, unless both belong to one job.
    void openDropped(const std::vector<Path>& files) override;
    std::vector<Path> files() const override;
    bool hasReport() const override { return trace() != nullptr; }
    ReportJob::Request report() const override;

private:
    // trace_page.cpp
    void connectAnalysis();
    void connectTimelines();
    void showTrace(const QString& title, const std::shared_ptr<const TraceOutline>& outline);
    void showBaseline(const TraceFiles& baseline);
    void highlightPath();
    void showEvidence(const trace::Evidence& evidence, bool zoom);
    /// Those in the trace that have the name of this slice, which may be the baseline's.
    void listInstances(const trace::Trace* of, trace::SliceRef slice);

    // trace_page_layout.cpp
    void makeActions();
    QWidget* makeInvitation();
    QWidget* makeBar();
    QWidget* makeViewBar();
    QWidget* makeContent();

    // trace_page_files.cpp
    using Reader = std::function<TraceAndBaseline(const trace::ReadOptions&)>;
    void read(const QString& title, const QString& unit, const Reader& reader);
    void reopen(const QString& unit);
    void showFiles(const TraceAndBaseline& files, const QString& unit);
    /// Reads the changed files again, in the unit that is chosen.
    void followFile(const Path& file);
    void askForFolder(bool asBaseline);
    void askToCompare();
    void askToSave(bool onlyRange);

    // trace_page_session.cpp
    void connectSession();
    /// Of a trace that is in no file. If a file is open, that stays, and a button leads to this trace.
    void offer(const QString& title, const std::shared_ptr<const trace::Trace>& trace);
    /// The selected range, or else the whole trace.
    trace::Range range() const;
    void adviseTuning();
    /// The selected kernel, or else the costliest in the range.
    void captureKernel();
    void makeScenario();

    std::vector<Path> paths_;
    std::vector<Path> baselinePaths_;
    QString chosenUnit_;
    AnalysisJob analysis_{AnalysisJob::Stage::Explained};
    AnalysisJob baselineAnalysis_{AnalysisJob::Stage::Measured};
    LatestJob improving_;
    FileWatch watch_;

    QAction* openFolder_ = nullptr;
    QAction* compare_ = nullptr;
    QAction* compareFolder_ = nullptr;
    QAction* saveRange_ = nullptr;
    QAction* record_ = nullptr;
    QAction* capture_ = nullptr;
    QStackedWidget* views_;
    ProgressStrip* progress_;
    ProgressStrip* saving_;
    Timeline* timeline_;
    BaselineView* baseline_;
    PlaceHistory* history_;
    SearchBar* search_;
    SliceDetails* details_;
    AnalysisTabs* tabs_ = nullptr;
    QCheckBox* showPath_ = nullptr;
    QCheckBox* showArrows_ = nullptr;
    QWidget* bandKey_ = nullptr;
    ElidedLabel* summary_ = nullptr;
    QComboBox* unit_ = nullptr;
    QPushButton* offered_ = nullptr;
};

} // namespace tutti
