// Calibrates the scenario on a device, checks it there, and tunes a kernel for its neighbours.
#pragma once

#include "gui/jobs/scenario_job.h"
#include "gui/partition/scenario_document.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QSpinBox;
class QPushButton;

namespace tutti {

class ElidedLabel;
class TableView;

class DevicePane : public QWidget {
    Q_OBJECT

public:
    DevicePane(ScenarioDocument& document, ScenarioJob& job);

    void setDevice(const std::optional<DeviceInfo>& device);
    /// Whether any job is running.
    void setBusy(bool busy);
    /// Whether each kernel names its code, or can have a stand-in.
    bool canRun() const;
    /// Only tuning has a goal.
    void start(ScenarioJob::Purpose purpose, const partition::Goal& goal);
    void clear();

signals:
    void wanted(tutti::ScenarioJob::Purpose purpose);
    void failed(const tutti::Error& error);

private:
    void showState();
    void listKernels();
    /// Puts a job's result in the scenario's place, and says `done`, unless the scenario was changed meanwhile.
    void take(const partition::Scenario& result, const QString& done);

    ScenarioDocument& document_;
    ScenarioJob& job_;
    std::optional<DeviceInfo> device_;
    bool busy_ = false;
    std::string started_; ///< The text that the job began with.
    ElidedLabel* title_;
    QLabel* note_;
    QLabel* headline_;
    QPushButton* calibrate_;
    QPushButton* check_;
    QComboBox* tuned_;
    QSpinBox* budget_;
    QPushButton* tune_;
    TableView* table_;
};

} // namespace tutti
