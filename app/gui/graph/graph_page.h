// The Graph page: the graph over its timeline, the selected task or the text beside them, and Compare Policies.
#pragma once

#include "gui/graph/graph_document.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QPushButton;
class QSplitter;
class QStackedWidget;
class QTabWidget;

namespace tutti {

class ComparisonPane;
class ElidedLabel;
class GraphView;
class NoticeBar;
class PolicyBox;
class ProgressStrip;
class TaskForm;
class Timeline;

class GraphPage : public QWidget {
    Q_OBJECT

public:
    /// The empty page offers `open`.
    GraphPage(PolicyCatalogue& catalogue, GraphJob& job, QAction* open, QWidget* parent = nullptr);

    /// Also for when the project's file has changed.
    void setProject(const std::optional<Project>& project);
    bool hasGraph() const { return document_.project().has_value(); }
    bool hasSelection() const;
    bool hasChanges() const;
    /// Puts what is being typed in the form into the text.
    void commitForm();
    EditorTabs& editors() const { return *editors_; }
    CodeEditor* editor() const { return document_.editor(); }
    /// What is in view: the comparison, the run, or only the plan. It may be empty.
    GraphRuns shown() const;
    bool settled() const;

    /// Another job has the devices.
    void setBusy(bool busy);
    /// Runs the graph under its policy, or compares, by the tab that is in view.
    void start(const std::vector<std::string>& devices, const std::optional<partition::Scenario>& plan = {});
    /// Selects the task that a slice belongs to, if the trace is that of the run in view.
    void followSlice(const trace::Trace& trace, trace::SliceRef slice);
    /// To the selected task, or to the graph.
    void assign(const ChosenPolicy& policy, bool toTask);
    void goTo(const Location& where);

signals:
    void compareWanted();
    /// Empty for all of the graph's kernels.
    void tuningWanted(const std::string& kernel);
    /// The selected task's slice in the run's full trace, which may be none.
    void sliceChosen(const tutti::trace::Trace* trace, tutti::trace::SliceRef slice);
    /// The graph, its runs or the selection.
    void changed();
    void traced(std::shared_ptr<const tutti::trace::Trace> trace);
    void imported(const QString& file);
    void said(const QString& text);
    void failed(const tutti::Error& error);

private:
    QWidget* makeBar();
    QWidget* makeGraphTab();
    QWidget* makeTaskPane();
    void connectParts();

    void showPlan();
    void loadLatestRuns();
    void takeRuns(const GraphRuns& runs, bool compared);
    void showPolicy(std::size_t policy, std::optional<std::size_t> task);
    void setRun(const GraphRuns& run);
    /// Null unless it was a run of the tasks that are shown.
    const GraphComparison* currentRun() const;
    void showRun();
    void showSelection();
    void showNotice();
    /// Empty unless a task that launches one is selected.
    std::string selectedKernel() const;
    void askToImport();
    void askToSaveTrace();

    PolicyCatalogue& catalogue_;
    GraphJob& job_;
    EditorTabs* editors_;
    GraphDocument document_;
    GraphRuns run_; ///< Under one policy.
    bool runFits_ = false;
    bool comparing_ = false;
    LatestJob loading_;
    LatestJob seekingPlugins_;

    QStackedWidget* views_;
    ElidedLabel* summary_;
    PolicyBox* policy_;
    QCheckBox* tuned_ = nullptr;
    QPushButton* tune_ = nullptr;
    QAction* saveTrace_ = nullptr;
    NoticeBar* notice_;
    ProgressStrip* saving_;
    QTabWidget* tabs_;
    GraphView* view_;
    QStackedWidget* timelines_;
    Timeline* timeline_;
    QTabWidget* side_;
    QLabel* facts_;
    TaskForm* form_;
    ComparisonPane* comparison_;
};

} // namespace tutti
