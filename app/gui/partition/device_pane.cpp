#include "gui/partition/device_pane.h"

#include "device/division.h"
#include "gui/editor/code_editor.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "partition/tables.h"
#include "plots/qt_text.h"

namespace tutti {

DevicePane::DevicePane(ScenarioDocument& document, ScenarioJob& job)
    : document_(document), job_(job), title_(new ElidedLabel(TextStyle::Heading)),
      note_(makeParagraph({}, TextStyle::Muted)), headline_(new ElidedLabel),
      calibrate_(makeButton("calibrate", tr("Calibrate"),
                            tr("Measure each kernel alone at several numbers of CUs, and fit its entry"))),
      check_(makeButton("check", tr("Check on Device"),
                        tr("Run the scenario as it stands, after calibrating it if need be"))),
      table_(new TableView("measurements", tr("Measurements"))) {
    note_->setObjectName("deviceNote");
    headline_->setObjectName("deviceHeadline");
    QHBoxLayout* row = makeRow({{title_, 1}, calibrate_, check_});
    fillWith(*this, makeColumn({row, note_, headline_, {framed(table_), 1}}));

    connect(calibrate_, &QPushButton::clicked, this, [this] { emit wanted(ScenarioJob::Purpose::Calibrate); });
    connect(check_, &QPushButton::clicked, this, [this] { emit wanted(ScenarioJob::Purpose::Check); });
    connect(&document, &ScenarioDocument::read, this, &DevicePane::showState);
    connect(&document, &ScenarioDocument::failed, this, &DevicePane::failed);
    connect(&job, &ScenarioJob::calibrated, this, &DevicePane::take);
    connect(&job, &ScenarioJob::checked, this, [this](const DeviceCheck& check) {
        headline_->setText(toQt(headlineOf(check)));
        table_->setTable(checkTable(check));
    });
    clear();
}

void DevicePane::clear() {
    headline_->setText(tr("Nothing has been measured yet."));
    table_->setTable({{"What", "Predicted", "Measured", "Error"}});
    showState();
}

void DevicePane::setDevice(const std::optional<DeviceInfo>& device) {
    device_ = device;
    showState();
}

void DevicePane::setBusy(bool busy) {
    busy_ = busy;
    showState();
}

bool DevicePane::canRun() const {
    return document_.scenario() != nullptr &&
           std::ranges::all_of(document_.scenario()->kernels,
                               [](const partition::Kernel& kernel) { return kernel.code.has_value(); });
}

void DevicePane::showState() {
    title_->setText(device_ ? tr("On %1, %2").arg(toQt(device_->id), toQt(device_->name)) : tr("On a device"));
    note_->setText(
        !canRun() ? tr("To run on a device, each kernel needs a \"run\" that names its project. TEX and AUD have them.")
        : !device_ ? tr("Choose a device in the toolbar.")
                   : toQt(describeParts(*device_)));
    for (QPushButton* button : {calibrate_, check_}) {
        button->setEnabled(canRun() && device_ && !busy_);
    }
}

void DevicePane::start(ScenarioJob::Purpose purpose) {
    clear();
    started_ = document_.editor()->content();
    job_.start(*document_.scenario(), device_ ? device_->id : "", document_.plugins(), purpose);
}

void DevicePane::take(const Calibration& calibration) try {
    table_->setTable(calibrationTable(calibration));
    if (document_.editor() == nullptr || document_.editor()->content() != started_) {
        headline_->setText(tr("The scenario was changed meanwhile, so these figures were not put into it."));
        return;
    }
    document_.change([&](partition::Scenario& scenario) { scenario = calibration.scenario; });
    headline_->setText(tr("Calibrated on %1. Undo takes it back.").arg(toQt(calibration.scenario.gpu.calibratedOn)));
    document_.keepBackupOnSaving(started_);
} catch (const Error& error) {
    emit failed(error);
}

} // namespace tutti
