// The toolbar's device chooser, Run, Pause and Stop, and the progress in the status bar.
#pragma once

#include "gui/jobs/controlled_job.h"

class QAction;
class QComboBox;
class QLabel;
class QProgressBar;
class QStatusBar;
class QToolBar;

namespace tutti {

class DevicesDock;
class ElidedLabel;
struct RunOffer;

class RunControls : public QObject {
    Q_OBJECT

public:
    /// Only one of the jobs runs at a time.
    RunControls(const std::vector<ControlledJob*>& jobs, DevicesDock& devices, QObject* parent = nullptr);

    void addTo(QToolBar& toolBar, QStatusBar& statusBar);
    QAction* runAction() const { return run_; }
    QList<QAction*> actions() const { return {run_, pause_, stop_}; }

    void setOffer(const RunOffer& offer);
    /// Until the next job or message.
    void showMessage(const QString& text);
    /// How the winner has changed since an earlier run. It stays in view on every page, unless it is empty.
    void showChange(const QString& text, const QString& details);

signals:
    void runWanted();

private:
    void listDevices();
    void showState();

    ControlledJob* job_; ///< The latest to start.
    DevicesDock& devices_;
    bool hasSubject_ = false;
    QString progress_;
    QAction* run_;
    QAction* pause_;
    QAction* stop_;
    QComboBox* chooser_;
    ElidedLabel* message_;
    QLabel* change_;
    QProgressBar* bar_;
};

} // namespace tutti
