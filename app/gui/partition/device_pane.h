// Calibrates the scenario on a device and checks it there, with predicted beside measured.
#pragma once

#include "gui/jobs/scenario_job.h"
#include "gui/partition/scenario_document.h"

#include <QWidget>

class QLabel;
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
    /// Whether each kernel names its code.
    bool canRun() const;
    void start(ScenarioJob::Purpose purpose);
    void clear();

signals:
    void wanted(tutti::ScenarioJob::Purpose purpose);
    void failed(const tutti::Error& error);

private:
    void showState();
    void take(const Calibration& calibration);

    ScenarioDocument& document_;
    ScenarioJob& job_;
    std::optional<DeviceInfo> device_;
    bool busy_ = false;
    std::string started_; ///< The text that the job began with.
    ElidedLabel* title_;
    QLabel* note_;
    ElidedLabel* headline_;
    QPushButton* calibrate_;
    QPushButton* check_;
    TableView* table_;
};

} // namespace tutti
