// The Partition page: how a scenario's kernels share a GPU, and how they might share it better.
#pragma once

#include "gui/jobs/scenario_job.h"
#include "gui/partition/scenario_document.h"

#include <QWidget>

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
class TextTableView;

class PartitionPage : public QWidget {
    Q_OBJECT

public:
    PartitionPage(PolicyCatalogue& catalogue, ScenarioJob& job, QAction* open, QWidget* parent = nullptr);

    /// The editors must have been closed. Throws if the file cannot be read.
    void open(const Path& file);
    ScenarioDocument& document() { return document_; }
    EditorTabs& editors() const { return *editors_; }
    bool settled() const;

    /// Those that may be named as the GPU, and the one to run on.
    void setDevices(const std::vector<DeviceInfo>& devices, const std::optional<DeviceInfo>& chosen);
    void setBusy(bool busy);
    bool canRun() const;
    /// Whether a graph is open, to which the scenario could be applied.
    void setHasGraph(bool hasGraph);
    void start(ScenarioJob::Purpose purpose);
    void assign(const ChosenPolicy& policy);
    void goTo(const Location& where);

signals:
    void changed();
    void graphRunWanted();
    /// The scenario that was opened has been simulated, or has been refused.
    void opened(const std::optional<tutti::Error>& error);
    void runWanted(tutti::ScenarioJob::Purpose purpose);
    void traced(const std::shared_ptr<const tutti::trace::Trace>& trace);
    void said(const QString& message);
    void failed(const tutti::Error& error);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeBar();
    QWidget* makeScheduleTab();
    QWidget* makePlanTab();
    void connectParts();

    void showScenario();
    void showSimulation(const ShownSimulation& shown);
    void showNotice();
    void change(const std::function<void(partition::Scenario&)>& edit);
    void makeTrace(const QString& file);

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
    TextTableView* kernels_;
    TextTableView* pipes_;
    PoliciesPane* policies_;
    PlanPane* plans_;
    DevicePane* device_;
};

} // namespace tutti
