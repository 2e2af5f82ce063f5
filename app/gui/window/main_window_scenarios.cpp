// What the window does with a scenario, which is open beside the project.
#include "gui/window/main_window.h"

#include "gui/docks/problems_dock.h"
#include "gui/editor/editor_tabs.h"
#include "gui/partition/partition_page.h"
#include "gui/space/space_page.h"
#include "gui/trace/trace_page.h"
#include "gui/welcome/welcome_page.h"
#include "gui/window/page_rail.h"
#include "gui/window/run_controls.h"
#include "partition/file/scenario_edits.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

void MainWindow::connectScenarios() {
    connect(partition_, &PartitionPage::changed, this, &MainWindow::updateActions);
    connect(partition_, &PartitionPage::runWanted, this, &MainWindow::runScenario);
    connect(partition_, &PartitionPage::said, controls_, &RunControls::showMessage);
    connect(partition_, &PartitionPage::failed, problems_, &ProblemsDock::addError);
    connect(partition_, &PartitionPage::opened, this, [this](const std::optional<Error>& error) {
        const Path& file = partition_->document().file();
        welcome_->remember(toQt(file));
        if (workspace_.file().empty()) {
            setTitle(file.filename());
        }
        error ? emit openFailed(*error) : emit opened();
    });
    connect(partition_, &PartitionPage::traced, this, [this](const std::shared_ptr<const trace::Trace>& simulated) {
        rail_->showPage("trace");
        trace_->showTrace(tr("Simulation of %1").arg(toQt(partition_->document().file().filename())), simulated);
    });
}

void MainWindow::openScenario(const Path& file) try {
    if (EditorTabs::closeAll({&partition_->editors()})) {
        problems_->dismiss();
        partition_->open(file);
        rail_->showPage("partition");
    }
} catch (const Error& error) {
    emit openFailed(error);
}

void MainWindow::askForNewScenario() try {
    const QString file =
        askFileToSave(this, tr("New Scenario"), QDir::home().filePath("scenario"), {tr("Scenario (*.json)")});
    if (!file.isEmpty()) {
        saveFile(toPath(file), newScenarioText());
        open(file);
    }
} catch (const Error& error) {
    problems_->addError(error);
}

void MainWindow::runScenario(ScenarioJob::Purpose purpose) {
    if (controls_->idle() && partition_->canRun() && space_->editors().saveAll()) {
        problems_->dismiss();
        partition_->start(purpose);
    }
}

} // namespace tutti
