#include "gui/shell/run_controls.h"

#include "core/lists.h"
#include "gui/docks/devices_dock.h"
#include "gui/shell/page.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QtWidgets>
#include <algorithm>

namespace tutti {

using State = ControlledJob::State;

RunControls::RunControls(const std::vector<ControlledJob*>& jobs, DevicesDock& devices, QObject* parent)
    : QObject(parent), job_(jobs.front()), devices_(devices),
      run_(new QAction(themedIcon("run", 0x009e73), tr("&Run"), this)),
      pause_(new QAction(themedIcon("pause"), tr("&Pause"), this)),
      stop_(new QAction(themedIcon("stop", 0xd55e00), tr("&Stop"), this)), chooser_(new QComboBox),
      message_(new ElidedLabel), change_(makeLabel({})), bar_(new QProgressBar) {
    run_->setObjectName("run");
    run_->setShortcuts({Qt::CTRL | Qt::Key_R, Qt::Key_F5});
    pause_->setObjectName("pause");
    pause_->setShortcut(Qt::Key_F6);
    pause_->setCheckable(true);
    stop_->setObjectName("stop");
    stop_->setShortcut(Qt::SHIFT | Qt::Key_F5);
    chooser_->setObjectName("device");
    chooser_->setAccessibleName(tr("Device"));
    chooser_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    chooser_->setMinimumContentsLength(24);
    message_->setObjectName("status");
    change_->setObjectName("changeSinceRun");
    change_->setContentsMargins(6, 0, 6, 0);
    bar_->setAccessibleName(tr("Progress"));
    bar_->setFixedSize(220, 14);
    bar_->setTextVisible(false);

    connect(run_, &QAction::triggered, this, &RunControls::runWanted);
    connect(pause_, &QAction::triggered, this, [this](bool paused) { job_->setPaused(paused); });
    connect(stop_, &QAction::triggered, this, [this] { job_->stop(); });
    connect(chooser_, &QComboBox::activated, this, [this] {
        const std::vector<std::string> ids =
            listOf(chooser_->currentData().toStringList(), [](const QString& id) { return id.toStdString(); });
        devices_.choose(ids);
    });
    connect(&devices, &DevicesDock::changed, this, &RunControls::listDevices);
    for (ControlledJob* job : jobs) {
        connect(job, &ControlledJob::stateChanged, this, [this, job] {
            job_ = job;
            showState();
        });
        connect(job, &ControlledJob::progressed, this,
                [this](const QString& text, std::size_t done, std::size_t total) {
                    progress_ = text;
                    bar_->setMaximum(static_cast<int>(total));
                    bar_->setValue(static_cast<int>(done));
                    showState();
                });
        connect(job, &ControlledJob::ended, this, &RunControls::showMessage);
    }
}

void RunControls::setOffer(const RunOffer& offer) {
    run_->setToolTip(offer.runTip);
    chooser_->setToolTip(offer.deviceTip);
    hasSubject_ = offer.ready;
    showState();
}

void RunControls::showChange(const QString& text, const QString& details) {
    change_->setText(text);
    change_->setToolTip(text.isEmpty() ? QString() : literalHtml(details));
}

void RunControls::addTo(QToolBar& toolBar, QStatusBar& statusBar) {
    toolBar.addWidget(chooser_);
    toolBar.addActions(actions());
    message_->setContentsMargins(6, 0, 0, 0);
    statusBar.addPermanentWidget(message_, 1);
    statusBar.addPermanentWidget(change_);
    statusBar.addPermanentWidget(bar_);
    listDevices();
}

void RunControls::showMessage(const QString& text) {
    message_->setText(text);
}

void RunControls::listDevices() {
    chooser_->clear();
    QStringList all;
    for (const DeviceInfo& device : devices_.available()) {
        all.append(toQt(device.id));
        chooser_->addItem(toQt(device.id + "  " + device.name), QStringList{all.last()});
    }
    if (all.size() > 1) {
        chooser_->addItem(tr("All %1 devices").arg(all.size()), all);
    }
    QStringList chosen;
    std::ranges::transform(devices_.chosen(), std::back_inserter(chosen), toQt);
    if (chooser_->findData(chosen) < 0) {
        chooser_->addItem(!chosen.isEmpty()        ? chosen.join(", ")
                          : devices_.discovering() ? tr("Looking for devices…")
                                                   : tr("No device"),
                          chosen);
    }
    chooser_->setCurrentIndex(chooser_->findData(chosen));
    showState();
}

void RunControls::showState() {
    const State state = job_->state();
    const bool active = state == State::Running || state == State::Paused;
    // Before the devices are known, Run takes the best one, as the CLI does.
    run_->setEnabled(state == State::Idle && hasSubject_ && (!devices_.chosen().empty() || devices_.discovering()));
    pause_->setEnabled(active);
    pause_->setChecked(state == State::Paused);
    pause_->setText(state == State::Paused ? tr("R&esume") : tr("&Pause"));
    stop_->setEnabled(active);
    chooser_->setEnabled(state == State::Idle);
    bar_->setVisible(state != State::Idle);
    if (state == State::Idle) {
        return;
    }
    showMessage(state == State::Stopping ? tr("Stopping…")
                : state == State::Paused ? tr("Paused. %1").arg(progress_)
                                         : progress_);
}

} // namespace tutti
