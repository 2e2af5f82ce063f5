// The Graph page: the graph over its timeline, the selected task or the text beside them, and Compare Policies.
#pragma once

#include "gui/graph/graph_document.h"
#include "gui/shell/page.h"

class QCheckBox;
class QLabel;
class QPushButton;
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

class GraphPage : public Page {
    Q_OBJECT

public:
    explicit GraphPage(Session& session);

    bool settled() const override;
    Claim claimTo(const Workspace& /*workspace*/) const override { return hasGraph() ? Claim::Graph : Claim::None; }
    EditorTabs* editors() const override { return editors_; }
    CodeEditor* editor() const override { return document_.editor(); }
    void commit() override;
    std::optional<Path> unsavedFile() const override;
    bool goTo(const Location& where) override;
    QString runner() const override { return hasGraph() ? traits.name : "tune"; }
    RunOffer runOffer() const override;
    /// Runs the graph under its policy, or compares policies, by the tab that is in view.
    void run() override { start(std::nullopt); }
    bool hasReport() const override { return shown().plan != nullptr; }
    ReportJob::Request report() const override;
    bool takesPolicy(bool toTask) const override;
    void assign(const ChosenPolicy& policy, bool toTask) override;

private:
    bool hasGraph() const { return document_.project().has_value(); }
    /// What is in view: the comparison, the run, or only the plan. It may be empty.
    GraphRuns shown() const;
    void followWorkspace();
    void start(const std::optional<partition::Scenario>& plan);
    /// Selects the task that a slice belongs to, if the trace is that of the run in view.
    void followSlice(const trace::Trace* trace, trace::SliceRef slice);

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
