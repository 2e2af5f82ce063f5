#include "gui/partition/device_pane.h"

#include "device/division.h"
#include "gui/editor/code_editor.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "partition/tables.h"
#include "plots/qt_text.h"

#include <QSpinBox>

namespace tutti {

DevicePane::DevicePane(ScenarioDocument& document, ScenarioJob& job)
    : document_(document), job_(job), title_(new ElidedLabel(TextStyle::Heading)),
      note_(makeParagraph({}, TextStyle::Muted)), headline_(makeParagraph({})),
      calibrate_(makeButton("calibrate", tr("Calibrate"),
                            tr("Measure each kernel at several numbers of CUs, and fit its entry"))),
      check_(makeButton("check", tr("Check on Device"),
                        tr("Run the scenario as it stands, after calibrating it if need be"))),
      tuned_(new ElidedComboBox), budget_(new QSpinBox),
      tune_(makeButton("tuneForNeighbours", tr("Tune for Neighbours"),
                       tr("Search this kernel's parameters and the split together for the goal above, by running the "
                          "scenario"))),
      table_(new TableView("measurements", tr("Measurements"))) {
    note_->setObjectName("deviceNote");
    headline_->setObjectName("deviceHeadline");
    tuned_->setObjectName("tunedKernel");
    tuned_->setAccessibleName(tr("The kernel to tune"));
    tuned_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    tuned_->setMinimumContentsLength(10);
    budget_->setObjectName("neighbourBudget");
    budget_->setAccessibleName(tr("The configurations to try"));
    budget_->setToolTip(budget_->accessibleName());
    budget_->setRange(1, 100'000);
    budget_->setValue(static_cast<int>(NeighbourRequest().budget));
    QHBoxLayout* row = makeRow({{title_, 1}, calibrate_, check_});
    QHBoxLayout* tuning =
        makeRow({{note_, 1}, makeLabel(tr("Kernel")), tuned_, makeLabel(tr("Budget")), budget_, tune_});
    fillWith(*this, makeColumn({row, tuning, headline_, {framed(table_), 1}}));

    connect(calibrate_, &QPushButton::clicked, this, [this] { emit wanted(ScenarioJob::Purpose::Calibrate); });
    connect(check_, &QPushButton::clicked, this, [this] { emit wanted(ScenarioJob::Purpose::Check); });
    connect(tune_, &QPushButton::clicked, this, [this] { emit wanted(ScenarioJob::Purpose::Tune); });
    connect(&document, &ScenarioDocument::read, this, &DevicePane::listKernels);
    connect(&document, &ScenarioDocument::failed, this, &DevicePane::failed);
    connect(&job, &ScenarioJob::calibrated, this, [this](const Calibration& calibration) {
        table_->setTable(calibrationTable(calibration));
        take(calibration.scenario, tr("Calibrated on %1.").arg(toQt(calibration.scenario.gpu.calibratedOn)));
    });
    connect(&job, &ScenarioJob::tuned, this, [this](const NeighbourTuning& found) {
        table_->setTable(tuningTable(found));
        take(found.entries.front().plan.scenario, toQt(headlineOf(found) + " " + searchOf(found)));
    });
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
    const partition::Scenario* scenario = document_.scenario();
    return scenario != nullptr && std::ranges::all_of(scenario->pipes, [&](const partition::Pipe& pipe) {
               return scenario->kernels[pipe.from].code && scenario->kernels[pipe.to].code;
           });
}

void DevicePane::listKernels() {
    const QString before = tuned_->currentText();
    tuned_->clear();
    if (const partition::Scenario* scenario = document_.scenario()) {
        for (std::size_t kernel = 0; kernel < scenario->kernels.size(); ++kernel) {
            if (scenario->kernels[kernel].code && pipesOf(*scenario, kernel).empty()) {
                tuned_->addItem(toQt(scenario->kernels[kernel].name), static_cast<int>(kernel));
            }
        }
    }
    tuned_->setCurrentIndex(std::max(tuned_->findText(before), 0));
    showState();
}

void DevicePane::showState() {
    const auto hasNoCode = [](const partition::Kernel& kernel) { return !kernel.code; };
    title_->setText(device_ ? tr("On %1, %2").arg(toQt(device_->id), toQt(device_->name)) : tr("On a device"));
    if (!canRun()) {
        note_->setText(tr("To run on a device, each kernel at a pipe needs a \"run\" that names its project."));
    } else if (!device_) {
        note_->setText(tr("Choose a device in the toolbar."));
    } else if (std::ranges::any_of(document_.scenario()->kernels, hasNoCode)) {
        note_->setText(toQt(describeParts(*device_)) + tr(" Kernels with no \"run\" get stand-ins."));
    } else {
        note_->setText(toQt(describeParts(*device_)));
    }
    for (QPushButton* button : {calibrate_, check_}) {
        button->setEnabled(canRun() && device_ && !busy_);
    }
    for (QWidget* part : std::initializer_list<QWidget*>{tuned_, budget_, tune_}) {
        part->setEnabled(check_->isEnabled() && tuned_->count() > 0);
    }
}

void DevicePane::start(ScenarioJob::Purpose purpose, const partition::Goal& goal) {
    clear();
    started_ = document_.editor()->content();
    job_.start(
        *document_.scenario(), device_ ? device_->id : "", document_.plugins(), purpose,
        {.kernel = tuned_->currentData().toUInt(), .goal = goal, .budget = static_cast<std::size_t>(budget_->value())});
}

void DevicePane::take(const partition::Scenario& result, const QString& done) try {
    if (document_.editor() == nullptr || document_.editor()->content() != started_) {
        headline_->setText(tr("The scenario was changed meanwhile, so these figures were not put into it."));
        return;
    }
    document_.change([&](partition::Scenario& scenario) { scenario = result; });
    headline_->setText(tr("%1 Undo takes it back.").arg(done));
    document_.keepBackupOnSaving(started_);
} catch (const Error& error) {
    emit failed(error);
}

} // namespace tutti
