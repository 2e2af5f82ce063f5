// The Trace page: a timeline above, and below it what the analysis found and the selected slice's details.
#pragma once

#include "gui/jobs/file_watch.h"
#include "gui/jobs/latest_job.h"
#include "trace/analysis/analysis.h"
#include "trace/formats/formats.h"

#include <QWidget>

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

class TracePage : public QWidget {
    Q_OBJECT

public:
    /// The empty page offers `open`.
    explicit TracePage(QAction* open, QWidget* parent = nullptr);

    /// In the background. What was shown stays until the new trace is ready. It is then compared with any `baseline`.
    void open(const Path& file, const Path& baseline = {});
    /// A trace that is in no file, such as a sweep's. If a file is open, that stays, and a button leads to this one.
    void offer(const QString& title, const std::shared_ptr<const trace::Trace>& trace);
    /// Likewise, in place of any file.
    void showTrace(const QString& title, std::shared_ptr<const trace::Trace> trace);
    void compareWith(const Path& baseline);

    /// Unless another trace is shown.
    void select(const trace::Trace* of, trace::SliceRef slice);

    std::shared_ptr<const trace::Trace> trace() const;
    /// The selected range, or else all of it.
    trace::Range range() const;
    /// Each is empty if there is none.
    const Path& file() const { return file_; }
    const Path& baseline() const { return baseline_; }
    /// Of a Paje file's times, if the user has chosen one.
    QString timeUnit() const;
    bool settled() const;

signals:
    void opened();
    void sliceChosen(const tutti::trace::Trace& trace, tutti::trace::SliceRef slice);
    void tuningWanted();
    void scenarioWanted();
    void said(const QString& text);
    void warned(const tutti::Warning& warning);
    void failed(const tutti::Error& error);

private:
    QWidget* makeBar();
    QWidget* makeContent();
    void read(const Path& file, const QString& unit, const Path& baseline);
    /// In the unit that is chosen.
    void readAgain();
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
    FileWatch watch_;
    bool showingEvidence_ = false;

    QAction* compare_;
    QCheckBox* showPath_;
    QCheckBox* showArrows_;
    QAction* saveRange_;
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
