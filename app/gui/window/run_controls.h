// The toolbar's device chooser, Run, Pause and Stop, and the progress in the status bar.
#pragma once

#include "gui/jobs/tuning_job.h"

class QAction;
class QComboBox;
class QProgressBar;
class QStatusBar;
class QToolBar;

namespace tutti {

class DevicesDock;
class ElidedLabel;

class RunControls : public QObject {
    Q_OBJECT

public:
    RunControls(TuningJob& job, DevicesDock& devices, QObject* parent = nullptr);

    void addTo(QToolBar& toolBar, QStatusBar& statusBar);
    QAction* runAction() const { return run_; }
    QList<QAction*> actions() const { return {run_, pause_, stop_}; }

    void setHasProject(bool hasProject);
    /// Until the next sweep or message.
    void showMessage(const QString& text);

signals:
    void runWanted();

private:
    void listDevices();
    void showState();
    void showOutcome(const SweepOutcome& outcome);

    TuningJob& job_;
    DevicesDock& devices_;
    bool hasProject_ = false;
    SweepProgress progress_;
    QAction* run_;
    QAction* pause_;
    QAction* stop_;
    QComboBox* chooser_;
    ElidedLabel* message_;
    QProgressBar* bar_;
};

} // namespace tutti
