// Connects the window's pages, docks and jobs to each other.
#include "gui/window/main_window.h"

#include "gui/docks/devices_dock.h"
#include "gui/docks/files_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/editor_tabs.h"
#include "gui/graph/graph_page.h"
#include "gui/partition/partition_page.h"
#include "gui/plugins/plugins_dock.h"
#include "gui/results/results_page.h"
#include "gui/space/space_page.h"
#include "gui/trace/trace_page.h"
#include "gui/tune/options_bar.h"
#include "gui/tune/tune_page.h"
#include "gui/welcome/welcome_page.h"
#include "gui/window/page_rail.h"
#include "gui/window/project_actions.h"
#include "gui/window/run_controls.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

void MainWindow::connectJobs() {
    connect(welcome_, &WelcomePage::chosen, this, &MainWindow::open);
    connect(controls_, &RunControls::runWanted, this, &MainWindow::run);
    connect(&tune_->options(), &OptionsBar::kernelChanged, this, &MainWindow::offerSuitableDevices);
    connect(tune_, &TunePage::resultsChanged, this, &MainWindow::updateActions);
    for (const ControlledJob* job : std::initializer_list<ControlledJob*>{&tuning_, &running_, &checking_}) {
        connect(job, &ControlledJob::stateChanged, this, [this, job] {
            if (job == &tuning_) {
                tune_->setSweeping(!job->idle());
            }
            space_->setSweeping(!job->idle());
            graph_->setBusy(!job->idle());
            partition_->setBusy(!job->idle());
            suitDevices();
            updateActions();
        });
        connect(job, &ControlledJob::warned, problems_, &ProblemsDock::addWarning);
        connect(job, &ControlledJob::failed, problems_, &ProblemsDock::addError);
    }
    connect(&reporting_, &ReportJob::runningChanged, this, &MainWindow::updateActions);
    connect(&reporting_, &ReportJob::written, this,
            [this](const QString& file) { controls_->showMessage(tr("Wrote %1.").arg(file)); });
    connect(&reporting_, &ReportJob::failed, this,
            [this] { controls_->showMessage(tr("The report failed. See Problems.")); });

    connect(&reporting_, &ReportJob::failed, problems_, &ProblemsDock::addError);
    connect(tune_, &TunePage::failed, problems_, &ProblemsDock::addError);
    connect(devices_, &DevicesDock::failed, problems_, &ProblemsDock::addError);
    connect(this, &MainWindow::openFailed, problems_, &ProblemsDock::addError);
}

void MainWindow::connectEditing() {
    connect(project_, &ProjectActions::created, this, [this](const QString& file) {
        connect(
            this, &MainWindow::opened, this, [this] { rail_->showPage("space"); }, Qt::SingleShotConnection);
        open(file);
    });
    connect(project_, &ProjectActions::settingsSaved, this, &MainWindow::reloadProject);
    connect(project_, &ProjectActions::said, controls_, &RunControls::showMessage);
    connect(project_, &ProjectActions::warned, problems_, &ProblemsDock::addWarning);
    connect(project_, &ProjectActions::failed, problems_, &ProblemsDock::addError);
    connect(space_, &SpacePage::failed, problems_, &ProblemsDock::addError);
    for (const EditorTabs* editors : {&space_->editors(), &graph_->editors()}) {
        connect(editors, &EditorTabs::changedOnDisk, this, [this](const Path& file) {
            if (isProjectFile(file)) {
                reloadProject();
            }
        });
    }
    for (const EditorTabs* editors : {&space_->editors(), &graph_->editors(), &partition_->editors()}) {
        connect(editors, &EditorTabs::changesChanged, this, &MainWindow::updateActions);
        connect(editors, &EditorTabs::currentChanged, this, &MainWindow::updateActions, Qt::QueuedConnection);
        connect(editors, &EditorTabs::recovered, this, [this](const Path& file) {
            problems_->addWarning(
                {{file}, "its unsaved changes from before a crash are back in the editor; Undo drops them"});
        });
    }
    connect(devices_, &DevicesDock::changed, this, &MainWindow::aimPages);
    connect(files_, &FilesDock::chosen, this, [this](const Path& file) { goTo({file}); });
    connect(problems_, &ProblemsDock::placeChosen, this, &MainWindow::goTo);
    connect(tune_, &TunePage::keepingWanted, project_->keepOutputs, &QAction::trigger);
    connect(project_->keepOutputs, &QAction::triggered, this, [this] {
        const Experiment& shown = tune_->summary().experiment; // It is empty before the first sweep.
        project_->keep(tune_->hasResults() ? shown.kernel : tune_->options().kernel(), shown.device.id,
                       shown.search.settings);
    });
    connect(tune_, &TunePage::errorsChosen, this, [this](const std::vector<Error>& errors) {
        rail_->showPage("space");
        space_->showErrors(errors);
    });
}

void MainWindow::connectResults() {
    connect(tune_, &TunePage::resultsChanged, this, [this] {
        const std::string title = tune_->hasResults() ? tune_->summary().experiment.title() : "";
        if (tune_->isLive()) {
            library_.noteChange();
        }
        if (std::exchange(followed_, title) != title && !title.empty()) {
            library_.prefer(title);
        }
    });
    connect(&tuning_, &TuningJob::stateChanged, &library_, &ResultLibrary::noteChange);
    connect(&library_, &ResultLibrary::opened, this, [this](const Path& file) {
        welcome_->remember(toQt(file));
        controls_->showMessage(toQt(file));
        if (workspace_.file().empty()) {
            setTitle(file.filename());
        }
        emit opened();
    });
    connect(&library_, &ResultLibrary::asked, this, &MainWindow::opened);
    connect(&library_, &ResultLibrary::warned, problems_, &ProblemsDock::addWarning);
    connect(&library_, &ResultLibrary::failed, this, &MainWindow::openFailed);
    connect(results_, &ResultsPage::changed, this, &MainWindow::updateActions);
    connect(results_, &ResultsPage::said, controls_, &RunControls::showMessage);
    connect(results_, &ResultsPage::warned, problems_, &ProblemsDock::addWarning);
    connect(results_, &ResultsPage::failed, problems_, &ProblemsDock::addError);
}

void MainWindow::connectTraces() {
    connect(trace_, &TracePage::opened, this, [this] {
        welcome_->remember(toQt(trace_->file()));
        controls_->showMessage(toQt(trace_->file()));
        if (workspace_.file().empty()) {
            setTitle(trace_->file().filename());
        }
        updateActions();
        emit opened();
    });
    connect(trace_, &TracePage::said, controls_, &RunControls::showMessage);
    connect(trace_, &TracePage::warned, problems_, &ProblemsDock::addWarning);
    connect(trace_, &TracePage::failed, this, &MainWindow::openFailed);
    connect(&tuning_, &TuningJob::traced, this, [this](const std::shared_ptr<const trace::Trace>& sweep) {
        trace_->offer(tr("The last sweep"), sweep);
        updateActions();
    });
}

void MainWindow::connectGraphs() {
    connect(graph_, &GraphPage::compareWanted, this, &MainWindow::run);
    connect(graph_, &GraphPage::changed, this, &MainWindow::updateActions);
    connect(graph_, &GraphPage::imported, this, &MainWindow::open);
    connect(graph_, &GraphPage::said, controls_, &RunControls::showMessage);
    connect(graph_, &GraphPage::failed, problems_, &ProblemsDock::addError);
    connect(graph_, &GraphPage::traced, this,
            [this](const std::shared_ptr<const trace::Trace>& run) { trace_->offer(tr("The last run"), run); });
    connect(plugins_, &PluginsDock::assigned, this, [this](const ChosenPolicy& policy, bool toTask) {
        policy.kind == PolicyKind::Strategy ? tune_->useStrategy(policy.text)
        : showsScenario_                    ? partition_->assign(policy)
                                            : graph_->assign(policy, toTask);
    });
    connect(plugins_, &PluginsDock::created, this, [this](const Path& source) { goTo({source}); });
    connect(plugins_, &PluginsDock::failed, problems_, &ProblemsDock::addError);
    connect(&policies_, &PolicyCatalogue::said, controls_, &RunControls::showMessage);
    connect(&policies_, &PolicyCatalogue::warned, problems_, &ProblemsDock::addWarning);
    connect(&policies_, &PolicyCatalogue::failed, this, &MainWindow::openFailed);
}

} // namespace tutti
