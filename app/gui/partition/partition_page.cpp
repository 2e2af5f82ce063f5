#include "gui/partition/partition_page.h"

#include "core/lists.h"
#include "core/text.h"
#include "gui/editor/editor_tabs.h"
#include "gui/partition/device_pane.h"
#include "gui/partition/plan_pane.h"
#include "gui/partition/policies_pane.h"
#include "gui/partition/schedule_view.h"
#include "gui/plugins/policy_box.h"
#include "gui/shell/session.h"
#include "gui/widgets/notice_bar.h"
#include "gui/widgets/progress_strip.h"
#include "gui/widgets/table_view.h"
#include "hardware/presets.h"
#include "partition/export/plan_export.h"
#include "partition/file/scenario_edits.h"
#include "partition/tables.h"
#include "plots/file_dialogs.h"
#include "trace/formats/formats.h"
#include "tune/export/formats.h"

#include <QtWidgets>

namespace tutti {

void PartitionPage::openFiles(const std::vector<Path>& files) {
    if (session_.isFreeToOpen()) {
        open(files.front());
    }
}

void PartitionPage::open(const Path& file) try {
    if (!EditorTabs::closeAll({editors_})) {
        return;
    }
    document_.open(file);
    opening_ = true;
    shown_.reset();
    kernels_->clearSelection();
    device_->clear();
    views_->setCurrentIndex(1);
    tabs_->setCurrentIndex(0);
    tables_->setCurrentIndex(0);
    showScenario();
    emit wanted();
} catch (const Error& error) {
    emit session_.openFailed(error);
}

void PartitionPage::askForNew() try {
    const QString file =
        askFileToSave(this, tr("New Scenario"), QDir::home().filePath("scenario"), {tr("Scenario (*.json)")});
    if (!file.isEmpty()) {
        saveFile(toPath(file), newScenarioText());
        emit session_.openWanted(file);
    }
} catch (const Error& error) {
    emit failed(error);
}

std::optional<Path> PartitionPage::unsavedFile() const {
    return editors_->hasChanges() ? std::optional(document_.file()) : std::nullopt;
}

ReportJob::Request PartitionPage::report() const {
    return {document_.file(),
            [file = document_.file(), text = editor()->content()](const Path& report, const std::stop_token& stop) {
                const TemporaryFolder scratch;
                saveFile(scratch.path() / "text", text);
                writeReport(report, {"scenario", file, scratch.path() / "text"}, stop);
            }};
}

bool PartitionPage::settled() const {
    return document_.settled() && policies_->settled() && plans_->settled() && !saving_->running();
}

void PartitionPage::followDevices() {
    std::optional<DeviceInfo> chosen = session_.device();
    if (chosen && chosen->isRemote()) {
        chosen.reset();
    }
    gpus_.clear();
    std::ranges::transform(gpuPresets(), std::back_inserter(gpus_),
                           [](const GpuPreset& preset) { return presetDevice(preset.id); });
    std::ranges::remove_copy_if(session_.devices->available(), std::back_inserter(gpus_), &DeviceInfo::isRemote);
    device_->setDevice(chosen);
    plans_->setDevice(chosen ? chosen->id : "");
    showScenario();
}

RunOffer PartitionPage::runOffer() const {
    return {device_->canRun(), RunOffer::Devices::Any, tr("Check the scenario on the device (Ctrl+R)"),
            tr("The device to calibrate and check on.")};
}

void PartitionPage::start(ScenarioJob::Purpose purpose) {
    if (device_->canRun() && session_.prepareJob(Documents::Sources)) {
        if (!isVisible()) {
            emit wanted();
        }
        tabs_->setCurrentIndex(2);
        device_->start(purpose, plans_->goal());
    }
}

void PartitionPage::change(const std::function<void(partition::Scenario&)>& edit) try {
    document_.change(edit);
} catch (const Error& error) {
    emit failed(error);
}

void PartitionPage::assign(const ChosenPolicy& policy, bool /*toTask*/) {
    change([&](partition::Scenario& scenario) { scenario.policy = policy.text; });
}

bool PartitionPage::goTo(const Location& where) {
    if (where.file.empty() || where.file != document_.file()) {
        return false;
    }
    emit wanted();
    showPlace(where);
    return true;
}

void PartitionPage::showPlace(const Location& where) {
    tabs_->setCurrentIndex(0);
    tables_->setCurrentWidget(editors_);
    if (CodeEditor* editor = document_.editor()) {
        editor->goTo(where.line, where.column);
    }
}

void PartitionPage::showScenario() {
    const partition::Scenario* scenario = document_.scenario();
    for (QComboBox* box : std::initializer_list<QComboBox*>{gpu_, policy_, scheduling_}) {
        box->setEnabled(scenario != nullptr);
    }
    if (scenario != nullptr) {
        gpu_->clear();
        gpu_->addItem(toQt(scenario->gpu.name + ", " + counted(scenario->gpu.units, "CU")));
        for (const DeviceInfo& gpu : gpus_) {
            gpu_->addItem(toQt((gpu.isPreset() ? "" : gpu.id + ", ") + gpu.name));
        }
        policy_->setPolicy(scenario->policy);
        scheduling_->setCurrentIndex(static_cast<int>(scenario->scheduling));
    }
    pictures_->setVisible(shown_ != nullptr);
    if (!shown_) {
        summary_->setText(toQt(document_.file().filename()));
    }
    if (document_.error() && std::exchange(opening_, false)) {
        showPlace(document_.error()->where());
        emit session_.opened(document_.file());
        if (scenario == nullptr || !device_->canRun()) {
            emit session_.openFailed(*document_.error());
        }
    }
    showNotice();
    emit changed();
}

void PartitionPage::showSimulation(const ShownSimulation& shown) {
    const bool isNew = !std::exchange(shown_, shown.simulation);
    pictures_->show();
    schedule_->setSimulation(shown_, shown.isPreview);
    if (isNew) {
        schedule_->resetZoom();
    }
    for (std::size_t kind = 0; kind < levels_.size(); ++kind) {
        levels_[kind]->setLevels(shown.levels[kind], schedule_->unit());
        levels_[kind]->setVisible(!shown.levels[kind].series.empty());
    }
    summary_->setText(toQt(shown_->scenario.name + ": " + (shown_->assessment ? headlineOf(*shown_) : "deadlock")));
    kernels_->setRowColours(schedule_->groups().byKernel);
    kernels_->setTable(kernelTable(*shown_));
    pipes_->setTable(pipeTable(*shown_));
    tables_->setTabVisible(tables_->indexOf(pipes_), !shown_->scenario.pipes.empty());
    showNotice();
    emit changed();
    if (std::exchange(opening_, false)) {
        emit session_.opened(document_.file());
        emit said(toQt(shown_->scenario.description));
    }
}

void PartitionPage::showNotice() {
    const std::optional<Error>& error = document_.error();
    const partition::Scenario* scenario = document_.scenario();
    const auto offered = std::ranges::find_if(catalogue_.entries(), [&](const PolicyEntry& entry) {
        return !entry.usable && scenario != nullptr && entry.name == lowerCase(policyNameIn(scenario->policy));
    });
    if (schedule_->dragging()) { // A bar that came or went would move the picture under the pointer.
        if (error) {
            summary_->setText(toQt(error->cause()));
        }
    } else if (error && offered != catalogue_.entries().end()) {
        notice_->say(tr("This scenario's policy, %1, is a plugin that is not installed.").arg(toQt(offered->name)),
                     tr("Install"), [this, file = offered->plugin->origin] { catalogue_.install(file); });
    } else if (error && device_->canRun() && contains(scenario->kernels, 0, &partition::Kernel::work)) {
        notice_->say(tr("Its kernels have no times yet."), tr("Calibrate"),
                     [this] { start(ScenarioJob::Purpose::Calibrate); });
    } else if (error) {
        const QString cause = toQt(abridged(error->cause(), 600));
        notice_->say(shown_ ? tr("The picture is out of date: %1").arg(cause) : cause, tr("Show in the Text"),
                     [this, where = error->where()] { showPlace(where); });
    } else if (shown_ && !shown_->assessment) {
        notice_->say(tr("There is a %1.").arg(toQt(shown_->outcome.deadlock)), tr("Compare Policies"),
                     [this] { tabs_->setCurrentIndex(1); });
    } else if (shown_ && shown_->history->cutAt) {
        notice_->say(tr("There is too much to draw, so the pictures end at %1. The figures are for the whole run.")
                         .arg(toQt(formatDuration(*shown_->history->cutAt))),
                     tr("Close"), [this] { notice_->hide(); });
    } else {
        notice_->hide();
    }
}

void PartitionPage::makeTrace(const QString& file) {
    saving_->start(
        file.isEmpty() ? tr("Recording each workgroup…") : tr("Writing %1…").arg(file),
        [file, shown = shown_, plugins = document_.plugins()](const std::stop_token& stop, const auto& progress) {
            auto made = std::make_shared<const trace::Trace>(traceOf(shown->scenario, {plugins, 0, stop, progress}));
            if (!file.isEmpty()) {
                saveTrace(*made, toPath(file), stop);
            }
            return made;
        },
        [this, file](const std::shared_ptr<const trace::Trace>& made) {
            if (file.isEmpty()) {
                emit session_.traceMade(tr("Simulation of %1").arg(toQt(document_.file().filename())), made, true);
            } else {
                emit said(tr("Wrote %1.").arg(file));
            }
        });
}

void PartitionPage::exportPlan() try {
    const ExportedPlan plan = ExportedPlan::of(shown_->scenario);
    const QString file = askFileToSave(this, tr("Export Plan as Code"), nameBeside(document_.file(), "_plan"),
                                       {tr("C and C++ header (*.h)"), tr("Python module (*.py)")}, OutputKind::Winners);
    if (file.isEmpty()) {
        return;
    }
    if (wouldReplaceOthersCode(toPath(file), ExportFormat::Header)) {
        throw Error::badInput("Tutti did not write it, so it is not replaced; choose another name", {toPath(file)});
    }
    saveFile(toPath(file), plan.source(planFormatOf(toPath(file))));
    emit said(tr("Wrote %1. %2").arg(file, toQt(join(plan.notes, " "))).trimmed());
} catch (const Error& error) {
    emit failed(error);
}

void PartitionPage::dragEnterEvent(QDragEnterEvent* event) {
    const auto policy = ChosenPolicy::in(*event->mimeData());
    const QList<QUrl> files = event->mimeData()->urls();
    event->setAccepted(document_.scenario() != nullptr &&
                       (policy ? policy->kind == PolicyKind::Partition
                               : files.size() == 1 && PolicyCatalogue::takes(toPath(files[0].toLocalFile()))));
}

void PartitionPage::dropEvent(QDropEvent* event) {
    if (const auto policy = ChosenPolicy::in(*event->mimeData())) {
        assign(*policy, false);
    } else {
        dropped_ = toPath(event->mimeData()->urls().value(0).toLocalFile()).lexically_normal();
        catalogue_.install(dropped_);
    }
    event->acceptProposedAction();
}

} // namespace tutti
