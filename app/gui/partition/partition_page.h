// The Partition page: how a scenario's kernels share a GPU, and how they might share it better.
#pragma once

#include "gui/jobs/scenario_job.h"
#include "gui/partition/scenario_document.h"
#include "gui/shell/page.h"

class QComboBox;
class QPushButton;
class QStackedWidget;
class QTabWidget;

namespace tutti {

class DevicePane;
class ElidedLabel;
class NoticeBar;
class PlanPane;
class PoliciesPane;
class PolicyBox;
class ScheduleView;
class TableView;

class PartitionPage : public Page {
    Q_OBJECT

public:
    explicit PartitionPage(Session& session);

    ScenarioDocument& document() { return document_; }

    bool settled() const override;
    void openFiles(const std::vector<Path>& files) override;
    std::vector<Path> files() const override { return {document_.file()}; }
    EditorTabs* editors() const override { return editors_; }
    CodeEditor* editor() const override { return document_.editor(); }
    std::optional<Path> unsavedFile() const override;
    bool goTo(const Location& where) override;
    QString runner() const override { return traits.name; }
    RunOffer runOffer() const override;
    void run() override { start(ScenarioJob::Purpose::Check); }
    bool hasReport() const override { return document_.scenario() != nullptr; }
    ReportJob::Request report() const override;
    bool takesPolicy(bool toTask) const override { return !toTask && document_.scenario() != nullptr; }
    void assign(const ChosenPolicy& policy, bool toTask) override;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeBar();
    QWidget* makeScheduleTab();
    QWidget* makePlanTab();
    void connectParts();

    void open(const Path& file);
    void askForNew();
    /// Lists the devices that may be named as the GPU, and takes the one to run on.
    void followDevices();
    void start(ScenarioJob::Purpose purpose);
    void showPlace(const Location& where);
    void showScenario();
    void showSimulation(const ShownSimulation& shown);
    void showNotice();
    void change(const std::function<void(partition::Scenario&)>& edit);
    void makeTrace(const QString& file);
    void exportPlan();

    PolicyCatalogue& catalogue_;
    EditorTabs* editors_;
    ProgressStrip* simulating_;
    ProgressStrip* saving_;
    ScenarioDocument document_;
    std::shared_ptr<const Simulation> shown_;
    std::vector<DeviceInfo> gpus_; ///< The choices after the first.
    Path dropped_;                 ///< A plugin that is being installed, to become the policy.
    bool opening_ = false;

    QStackedWidget* views_;
    ElidedLabel* summary_;
    QComboBox* gpu_;
    PolicyBox* policy_;
    QComboBox* scheduling_;
    QPushButton* runGraph_ = nullptr;
    NoticeBar* notice_;
    QTabWidget* tabs_;
    QWidget* pictures_ = nullptr;
    ScheduleView* schedule_;
    std::array<LevelPlot*, 3> levels_{};
    QTabWidget* tables_;
    TableView* kernels_;
    TableView* pipes_;
    PoliciesPane* policies_;
    PlanPane* plans_;
    DevicePane* device_;
};

} // namespace tutti
