#include "gui/window/main_window.h"

#include "gui/docks/devices_dock.h"
#include "gui/docks/files_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/jobs/background.h"
#include "gui/tune/options_bar.h"
#include "gui/tune/tune_page.h"
#include "gui/welcome/welcome_page.h"
#include "gui/widgets/theme.h"
#include "gui/window/page_rail.h"
#include "gui/window/run_controls.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "project/examples.h"

#include <QtWidgets>

namespace tutti {

MainWindow::MainWindow() : examples_(exampleProjects()) {
    setWindowTitle("Tutti");
    setWindowIcon(themedIcon("tutti"));
    setAcceptDrops(true);
    resize(1366, 768);
    makeActions();
    makeDocks();
    controls_ = new RunControls(tuning_, *devices_, this);

    auto* stack = new QStackedWidget;
    setCentralWidget(stack);
    welcome_ = new WelcomePage(examples_, {open_, new_});
    tune_ = new TunePage(open_, controls_->runAction());
    rail_ = new PageRail(stack);
    rail_->addPage("welcome", tr("Welcome"), welcome_);
    rail_->addPage("tune", tr("Tune"), tune_);
    addToolBar(Qt::LeftToolBarArea, rail_);

    QToolBar* toolBar = addToolBar(tr("Toolbar"));
    toolBar->setObjectName("main");
    toolBar->setMovable(false);
    toolBar->setIconSize({18, 18});
    toolBar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toolBar->addAction(open_);
    toolBar->addSeparator();
    controls_->addTo(*toolBar, *statusBar());
    toolBar->addSeparator();
    toolBar->addAction(report_);
    statusBar()->setSizeGripEnabled(false);

    makeMenus();
    connectJobs();
    updateReportAction();
    devices_->discover();
}

void MainWindow::makeActions() {
    const auto make = [this](const char* name, const QString& text, const QKeySequence& keys, auto slot) {
        auto* action = new QAction(themedIcon(name), text, this);
        action->setObjectName(name);
        action->setShortcut(keys);
        connect(action, &QAction::triggered, this, slot);
        return action;
    };
    open_ = make("open", tr("&Open…"), QKeySequence::Open, &MainWindow::askToOpen);
    new_ = make("new", tr("&New from Template…"), QKeySequence::New, &MainWindow::newFromTemplate);
    new_->setEnabled(!examples_.empty());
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
    file->addActions({new_, open_, report_});
    file->addSeparator();
    file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    menuBar()->addMenu(tr("&Tune"))->addActions(controls_->actions());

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
    connect(tune_, &TunePage::resultsChanged, this, &MainWindow::updateReportAction);
    connect(&tuning_, &TuningJob::stateChanged, this,
            [this](TuningJob::State state) { tune_->setSweeping(state != TuningJob::State::Idle); });
    connect(&reporting_, &ReportJob::runningChanged, this, &MainWindow::updateReportAction);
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

bool MainWindow::settled() const {
    return opening_ == 0 && !devices_->discovering() && tune_->settled();
}

void MainWindow::open(const QString& path) {
    if (tuning_.state() != TuningJob::State::Idle) {
        QMessageBox::information(this, tr("A sweep is running"), tr("Stop the sweep before you open something else."));
        return;
    }
    ++opening_;
    inBackground(
        this, [path, current = workspace_.database] { return Workspace::load(toPath(path), current); },
        [this](Workspace workspace) {
            --opening_;
            adopt(std::move(workspace));
        },
        [this](const Error& error) {
            --opening_;
            problems_->clear();
            emit openFailed(error);
        });
}

void MainWindow::adopt(Workspace workspace) {
    workspace_ = std::move(workspace);
    const std::optional<Project>& project = workspace_.project;
    // Qt reads "[*]" in a title as the mark of unsaved changes.
    setWindowTitle(toQt(project ? project->name : workspace_.database.filename().string()).replace("[*]", "[*][*]") +
                   " – Tutti");
    problems_->clear();
    problems_->hide();
    files_->setFiles(workspace_.file().parent_path(), workspace_.files);
    welcome_->remember(toQt(workspace_.file()));
    tune_->open(project, workspace_.database);
    controls_->setHasProject(project.has_value());
    controls_->showMessage(toQt(workspace_.file()));
    offerSuitableDevices();
    rail_->showPage("tune");
    emit opened();
}

void MainWindow::offerSuitableDevices() {
    const auto kernel =
        workspace_.project ? std::optional(workspace_.project->kernel(tune_->options().kernel())) : std::nullopt;
    devices_->setFilter(
        [kernel](const DeviceInfo& device) { return !kernel || kernel->implementationFor(device) != nullptr; });
}

void MainWindow::askToOpen() {
    const QString file = askFileToOpen(this, tr("Open"), toQt(workspace_.file().parent_path()),
                                       {tr("Projects and results (*.tutti *.sqlite *.db)"), tr("All files (*)")});
    if (!file.isEmpty()) {
        open(file);
    }
}

void MainWindow::newFromTemplate() {
    QStringList names;
    for (const Project& example : examples_) {
        names.append(toQt(example.name));
    }
    bool accepted = true;
    const QString name = names.size() == 1 ? names[0]
                                           : QInputDialog::getItem(this, tr("New from Template"), tr("Start from:"),
                                                                   names, 0, false, &accepted);
    const QString folder = accepted ? askFileToSave(this, tr("Name a New Folder for a Copy of %1").arg(name),
                                                    QDir::home().filePath("my-kernel"), {tr("Project folder (*)")})
                                    : QString();
    if (!folder.isEmpty()) {
        inBackground(
            this,
            [example = examples_.at(names.indexOf(name)), folder] { return copyProject(example, toPath(folder)); },
            [this](const Path& file) { open(toQt(file)); }, [this](const Error& error) { problems_->addError(error); });
    }
}

void MainWindow::run() {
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
    const QString proposal = toQt(workspace_.file().parent_path() / (workspace_.file().stem().string() + "-report"));
    const QString file =
        askFileToSave(this, tr("Export Report"), proposal, {tr("Web page (*.html)"), tr("PDF (*.pdf)")});
    if (!file.isEmpty()) {
        controls_->showMessage(tr("Writing the report…"));
        reporting_.start(workspace_.database, file);
    }
}

void MainWindow::updateReportAction() {
    report_->setText(reporting_.running() ? tr("Cancel &Report") : tr("Export &Report…"));
    report_->setEnabled(reporting_.running() || tune_->hasResults());
}

void MainWindow::restoreLayout() {
    const QSettings settings;
    restoreGeometry(settings.value("window/geometry").toByteArray());
    restoreState(settings.value("window/docks").toByteArray());
    problems_->hide();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    tuning_.stop();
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
