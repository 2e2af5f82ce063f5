#include "gui/window/main_window.h"

#include "gui/docks/devices_dock.h"
#include "gui/docks/files_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/editor_tabs.h"
#include "gui/jobs/background.h"
#include "gui/space/space_page.h"
#include "gui/trace/trace_page.h"
#include "gui/tune/options_bar.h"
#include "gui/tune/tune_page.h"
#include "gui/welcome/welcome_page.h"
#include "gui/widgets/theme.h"
#include "gui/window/page_rail.h"
#include "gui/window/project_actions.h"
#include "gui/window/run_controls.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

MainWindow::MainWindow() {
    setWindowTitle("Tutti");
    setWindowIcon(themedIcon("tutti"));
    setAcceptDrops(true);
    resize(1366, 768);
    makeActions();
    makeDocks();
    controls_ = new RunControls(tuning_, *devices_, this);

    auto* stack = new QStackedWidget;
    setCentralWidget(stack);
    welcome_ = new WelcomePage(project_->examples(), {project_->newProject, open_, project_->fromTemplate});
    space_ = new SpacePage({project_->newProject, open_});
    tune_ = new TunePage(open_, controls_->runAction());
    trace_ = new TracePage(open_);
    rail_ = new PageRail(stack);
    rail_->addPage("welcome", tr("Welcome"), welcome_);
    rail_->addPage("space", tr("Space"), space_);
    rail_->addPage("tune", tr("Tune"), tune_);
    rail_->addPage("trace", tr("Trace"), trace_);
    addToolBar(Qt::LeftToolBarArea, rail_);
    connect(stack, &QStackedWidget::currentChanged, this, [this, stack] {
        setDocksAside(stack->currentWidget() == trace_);
        updateActions();
    });

    QToolBar* toolBar = addToolBar(tr("Toolbar"));
    toolBar->setObjectName("main");
    toolBar->setMovable(false);
    toolBar->setIconSize({18, 18});
    toolBar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toolBar->addActions({open_, save_, project_->settings});
    toolBar->addSeparator();
    controls_->addTo(*toolBar, *statusBar());
    toolBar->addSeparator();
    toolBar->addActions({project_->exportWinners, report_});
    statusBar()->setSizeGripEnabled(false);

    makeMenus();
    connectJobs();
    connectEditing();
    connectTraces();
    updateActions();
    devices_->discover();
}

void MainWindow::makeActions() {
    const auto make = [this](const char* name, const QString& text, const QKeySequence& keys, auto slot) {
        QAction* action = makeAction(name, text, keys, this);
        connect(action, &QAction::triggered, this, slot);
        return action;
    };
    open_ = make("open", tr("&Open…"), QKeySequence::Open, &MainWindow::askToOpen);
    save_ = make("save", tr("&Save"), QKeySequence::Save, [this] { space_->editors().saveAll(); });
    compile_ = addAction(tr("&Compile One Configuration"), Qt::CTRL | Qt::Key_B, this, [this] {
        rail_->showPage("space");
        space_->compile();
    });
    project_ = new ProjectActions(
        workspace_, [this] { return space_->editors().saveAll(); }, this);
    report_ = make("report", {}, Qt::CTRL | Qt::Key_E, &MainWindow::exportReport);
}

void MainWindow::makeDocks() {
    addDockWidget(Qt::LeftDockWidgetArea, files_ = new FilesDock);
    addDockWidget(Qt::LeftDockWidgetArea, devices_ = new DevicesDock);
    addDockWidget(Qt::BottomDockWidgetArea, problems_ = new ProblemsDock);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    resizeDocks({files_}, {200}, Qt::Horizontal);
    resizeDocks({problems_}, {110}, Qt::Vertical);
    problems_->hide();
}

void MainWindow::makeMenus() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addActions({project_->newProject, project_->fromTemplate, open_, save_});
    file->addSeparator();
    file->addActions({project_->settings, project_->exportWinners, report_});
    file->addSeparator();
    file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    const auto inEditor = [this](void (QsciScintilla::*command)()) {
        return [this, command] {
            if (CodeEditor* editor = space_->editors().current(); editor != nullptr && editor->isVisible()) {
                (editor->*command)();
            }
        };
    };
    edit->addAction(tr("&Undo"), QKeySequence::Undo, this, inEditor(&QsciScintilla::undo))->setObjectName("undo");
    edit->addAction(tr("&Redo"), QKeySequence::Redo, this, inEditor(&QsciScintilla::redo));
    edit->addAction(tr("&Complete Word"), Qt::CTRL | Qt::Key_Space, this,
                    inEditor(&QsciScintilla::autoCompleteFromAll));

    menuBar()->addMenu(tr("&Tune"))->addActions(controls_->actions() << compile_);

    QMenu* view = menuBar()->addMenu(tr("&View"));
    view->addActions(rail_->actions());
    view->addSeparator();
    view->addActions({files_->toggleViewAction(), devices_->toggleViewAction(), problems_->toggleViewAction()});
    view->addSeparator();
    QAction* dark = view->addAction(tr("&Dark Theme"), this, [](bool wanted) {
        applyTheme(wanted ? Theme::Dark : Theme::Light);
        rememberTheme(currentTheme());
    });
    dark->setCheckable(true);
    dark->setChecked(currentTheme() == Theme::Dark);

    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Tutti"), this, [this] {
        QMessageBox::about(
            this, tr("About Tutti"),
            tr("Tutti %1\nA workbench for making compute kernels fast.\n\nThe workbench is under the GNU "
               "GPL, version 3 or later, and its engine under the Apache License 2.0.")
                .arg(TUTTI_VERSION));
    });
}

void MainWindow::connectJobs() {
    connect(welcome_, &WelcomePage::chosen, this, &MainWindow::open);
    connect(controls_, &RunControls::runWanted, this, &MainWindow::run);
    connect(&tune_->options(), &OptionsBar::kernelChanged, this, &MainWindow::offerSuitableDevices);
    connect(tune_, &TunePage::resultsChanged, this, &MainWindow::updateActions);
    connect(&tuning_, &TuningJob::stateChanged, this, [this](TuningJob::State state) {
        tune_->setSweeping(state != TuningJob::State::Idle);
        space_->setSweeping(state != TuningJob::State::Idle);
        updateActions();
    });
    connect(&reporting_, &ReportJob::runningChanged, this, &MainWindow::updateActions);
    connect(&reporting_, &ReportJob::written, this,
            [this](const QString& file) { controls_->showMessage(tr("Wrote %1.").arg(file)); });
    connect(&reporting_, &ReportJob::failed, this,
            [this] { controls_->showMessage(tr("The report failed. See Problems.")); });

    connect(&tuning_, &TuningJob::warned, problems_, &ProblemsDock::addWarning);
    connect(&tuning_, &TuningJob::failed, problems_, &ProblemsDock::addError);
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
    connect(&space_->editors(), &EditorTabs::changesChanged, this, &MainWindow::updateActions);
    connect(&space_->editors(), &EditorTabs::changedOnDisk, this, [this](const Path& file) {
        if (std::error_code absent; workspace_.project && equivalent(file, workspace_.project->file, absent)) {
            reloadProject();
        }
    });
    connect(devices_, &DevicesDock::changed, this, &MainWindow::aimSpacePage);
    connect(files_, &FilesDock::chosen, this, [this](const Path& file) { goTo({file}); });
    connect(problems_, &ProblemsDock::placeChosen, this, &MainWindow::goTo);
    connect(tune_, &TunePage::errorsChosen, this, [this](const std::vector<Error>& errors) {
        rail_->showPage("space");
        space_->showErrors(errors);
    });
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

void MainWindow::setDocksAside(bool aside) {
    for (QDockWidget* dock : std::exchange(docksAside_, {})) {
        dock->show();
    }
    for (QDockWidget* dock : std::initializer_list<QDockWidget*>{files_, devices_}) {
        if (aside && !dock->isHidden()) {
            docksAside_.append(dock);
            dock->hide();
        }
    }
}

void MainWindow::setTitle(const std::string& subject) {
    // Qt reads "[*]" in a title as the mark of unsaved changes.
    setWindowTitle(toQt(subject).replace("[*]", "[*][*]") + " – Tutti");
}

bool MainWindow::settled() const {
    return opening_ == 0 && !devices_->discovering() && tune_->settled() && space_->settled() && trace_->settled();
}

void MainWindow::open(const QString& path) {
    const auto isFree = [this] {
        if (tuning_.state() != TuningJob::State::Idle) {
            QMessageBox::information(this, tr("A sweep is running"),
                                     tr("Stop the sweep before you open something else."));
            return false;
        }
        return true;
    };
    if (languageOfFile(path.toStdString()) && QFileInfo(path).isFile()) {
        if (isFree()) {
            project_->startWizard(path);
        }
        return;
    }
    load(toPath(path), [this, isFree](Workspace workspace) {
        if (!workspace.trace.empty()) { // It opens beside the project.
            problems_->clear();
            problems_->hide();
            rail_->showPage("trace");
            trace_->open(workspace.trace);
        } else if (isFree()) {
            adopt(std::move(workspace));
        }
    });
}

void MainWindow::load(const Path& path, const std::function<void(Workspace)>& take) {
    ++opening_;
    inBackground(
        this, [path, current = workspace_.database] { return Workspace::load(path, current); },
        [this, take](Workspace workspace) {
            --opening_;
            take(std::move(workspace));
        },
        [this](const Error& error) {
            --opening_;
            problems_->clear();
            emit openFailed(error);
        });
}

void MainWindow::adopt(Workspace workspace) {
    if (!space_->editors().closeAll()) {
        return;
    }
    workspace_ = std::move(workspace);
    const std::optional<Project>& project = workspace_.project;
    setTitle(project ? project->name : workspace_.file().filename().string());
    problems_->clear();
    problems_->hide();
    files_->setFiles(workspace_.file().parent_path(), workspace_.files);
    welcome_->remember(toQt(workspace_.file()));
    tune_->open(project, workspace_.database);
    space_->setWorkspace(workspace_);
    controls_->setHasProject(project.has_value());
    controls_->showMessage(toQt(workspace_.file()));
    offerSuitableDevices();
    updateActions();
    const bool onlyASpace = !workspace_.space.empty() || (project && project->kernels.front().obstacle);
    rail_->showPage(onlyASpace ? "space" : "tune");
    emit opened();
}

void MainWindow::reloadProject() {
    load(workspace_.file(), [this](Workspace workspace) {
        if (workspace.file() != workspace_.file() || !workspace.project) {
            return; // Something else was opened meanwhile.
        }
        workspace_ = std::move(workspace);
        problems_->clear();
        problems_->hide();
        files_->setFiles(workspace_.file().parent_path(), workspace_.files);
        tune_->setProject(workspace_.project);
        space_->setWorkspace(workspace_);
        offerSuitableDevices();
    });
}

void MainWindow::offerSuitableDevices() {
    const auto kernel =
        workspace_.project ? std::optional(workspace_.project->kernel(tune_->options().kernel())) : std::nullopt;
    devices_->setFilter([kernel](const DeviceInfo& device) {
        return !kernel || kernel->obstacle || kernel->implementationFor(device) != nullptr;
    });
}

void MainWindow::aimSpacePage() {
    std::optional<DeviceInfo> first;
    for (const DeviceInfo& device : devices_->available()) {
        first = !first && std::ranges::count(devices_->chosen(), device.id) > 0 ? device : first;
    }
    space_->setTarget(tune_->options().kernel(), first);
}

void MainWindow::goTo(const Location& where) {
    rail_->showPage("space");
    space_->goTo(where);
}

void MainWindow::askToOpen() {
    const QString file = askFileToOpen(
        this, tr("Open"), toQt(workspace_.file().parent_path()),
        {tr("Projects, spaces, results and traces (*.tutti *.json *.lanai *.sqlite *.db *.paje *.trace *.gz)"),
         tr("All files (*)")});
    if (!file.isEmpty()) {
        open(file);
    }
}

void MainWindow::run() {
    if (!space_->editors().saveAll()) {
        return;
    }
    problems_->clear();
    problems_->hide();
    rail_->showPage("tune");
    try {
        TuneRequest request = tune_->options().request();
        request.sweep.devices = devices_->chosen();
        tuning_.start(workspace_.project.value().file, request);
    } catch (const Error& error) {
        problems_->addError(error);
    }
}

void MainWindow::exportReport() {
    if (reporting_.running()) {
        reporting_.cancel();
        controls_->showMessage(tr("The report was cancelled."));
        return;
    }
    const Path subject = showsTrace() && !trace_->file().empty() ? trace_->file() : workspace_.file();
    const QString proposal = toQt(subject.parent_path() / (subject.stem().string() + "-report"));
    const QString file =
        askFileToSave(this, tr("Export Report"), proposal, {tr("Web page (*.html)"), tr("PDF (*.pdf)")});
    if (!file.isEmpty()) {
        controls_->showMessage(tr("Writing the report…"));
        showsTrace()
            ? reporting_.startOnTrace(*trace_->trace(), trace_->file(), trace_->timeUnit(), trace_->baseline(), file)
            : reporting_.startOnResults(workspace_.database, file);
    }
}

bool MainWindow::showsTrace() const {
    return !trace_->isHidden() && trace_->trace();
}

void MainWindow::updateActions() {
    report_->setText(reporting_.running() ? tr("Cancel &Report") : tr("Export &Report…"));
    report_->setEnabled(reporting_.running() || showsTrace() || tune_->hasResults());
    save_->setEnabled(space_->editors().hasChanges());
    compile_->setEnabled(workspace_.project.has_value());
    project_->showState(tune_->hasResults(), tuning_.state() != TuningJob::State::Idle);
}

void MainWindow::restoreLayout() {
    const QSettings settings;
    restoreGeometry(settings.value("window/geometry").toByteArray());
    restoreState(settings.value("window/docks").toByteArray());
    problems_->hide();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!space_->editors().closeAll()) {
        event->ignore();
        return;
    }
    tuning_.stop();
    setDocksAside(false);
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/docks", saveState());
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->urls().value(0).isLocalFile());
}

void MainWindow::dropEvent(QDropEvent* event) {
    open(event->mimeData()->urls().value(0).toLocalFile());
}

} // namespace tutti
