#include "gui/shell/main_window.h"

#include "gui/docks/files_dock.h"
#include "gui/editor/draft.h"
#include "gui/editor/editor_tabs.h"
#include "gui/plugins/plugins_dock.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

MainWindow::MainWindow()
    : session_(*this), save_(makeAction("save", tr("&Save"), QKeySequence::Save, this)),
      report_(makeAction("report", {}, Qt::CTRL | Qt::Key_E, this)), files_(new FilesDock),
      plugins_(new PluginsDock(session_.policies)) {
    setWindowTitle("Tutti[*]");
    setWindowIcon(themedIcon("tutti"));
    setAcceptDrops(true);
    resize(1366, 768);
    makeDocks();
    auto* stack = new QStackedWidget;
    setCentralWidget(stack);
    rail_ = new PageRail(stack);
    session_.pages = makePages(session_);
    for (Page* page : session_.pages) {
        addPage(*page);
    }
    addToolBar(Qt::LeftToolBarArea, rail_);
    connect(stack, &QStackedWidget::currentChanged, this, &MainWindow::suitPage);
    runner_ = *std::ranges::find_if(session_.pages, [](Page* page) { return page->runner() == page->traits.name; });
    makeToolBar();
    makeMenus();
    connectSession();
    suitPage();
    showFocusOfViews(*this);
    session_.devices->discover();
}

void MainWindow::makeDocks() {
    for (QDockWidget* dock : std::initializer_list<QDockWidget*>{files_, session_.devices, plugins_}) {
        addDockWidget(Qt::LeftDockWidgetArea, dock);
    }
    addDockWidget(Qt::BottomDockWidgetArea, session_.problems);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    resizeDocks({files_, session_.devices, plugins_}, {200, 200, 200}, Qt::Horizontal);
    resizeDocks({session_.problems}, {110}, Qt::Vertical);
    session_.problems->hide();
    connect(files_, &FilesDock::chosen, this, [this](const Path& file) { session_.goTo({file}); });
    connect(plugins_, &PluginsDock::created, this, [this](const Path& source) { session_.goTo({source}); });
    connect(plugins_, &PluginsDock::failed, session_.problems, &ProblemsDock::addError);
    connect(plugins_, &PluginsDock::assigned, this,
            [this](const ChosenPolicy& policy, bool toTask) { policyPage().assign(policy, toTask); });
}

void MainWindow::addPage(Page& page) {
    rail_->addPage(page);
    connect(&page, &Page::changed, this, &MainWindow::updateActions);
    connect(&page, &Page::said, session_.controls, &RunControls::showMessage);
    connect(&page, &Page::warned, session_.problems, &ProblemsDock::addWarning);
    connect(&page, &Page::failed, session_.problems, &ProblemsDock::addError);
    if (const EditorTabs* editors = page.editors()) {
        connect(editors, &EditorTabs::changesChanged, this, &MainWindow::updateActions);
        connect(editors, &EditorTabs::currentChanged, this, &MainWindow::updateActions, Qt::QueuedConnection);
        connect(editors, &EditorTabs::changedOnDisk, this, [this](const Path& file) {
            if (session_.isProjectFile(file)) {
                session_.reloadProject();
            }
        });
        connect(editors, &EditorTabs::recovered, this, [this](const Path& file) {
            session_.problems->addWarning(
                {{file}, "its unsaved changes from before a crash are back in the editor; Undo drops them"});
        });
    }
}

void MainWindow::makeToolBar() {
    QToolBar* toolBar = addToolBar(tr("Toolbar"));
    toolBar->setObjectName("main");
    toolBar->setMovable(false);
    toolBar->setIconSize({18, 18});
    toolBar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toolBar->addActions({session_.open, save_, session_.project->settings});
    toolBar->addSeparator();
    session_.controls->addTo(*toolBar, *statusBar());
    toolBar->addSeparator();
    toolBar->addActions({session_.project->exportWinners, report_});
    statusBar()->setSizeGripEnabled(false);
    connect(session_.open, &QAction::triggered, this, &MainWindow::askToOpen);
    connect(save_, &QAction::triggered, this, [this] { session_.save(Documents::Scenario); });
    connect(report_, &QAction::triggered, this, &MainWindow::exportReport);
}

void MainWindow::connectSession() {
    connect(&session_, &Session::openWanted, this, &MainWindow::open);
    connect(&session_, &Session::openTogetherWanted, this,
            [this](const std::vector<Path>& files) { openSeveral(files, Arrival::Chosen); });
    connect(&session_, &Session::opened, this, &MainWindow::noteOpened);
    connect(&session_, &Session::openFailed, this, &MainWindow::openFailed);
    connect(&session_, &Session::idleChanged, this, &MainWindow::suitPage);
    connect(&session_, &Session::kernelChanged, this, &MainWindow::offerSuitableDevices);
    connect(&session_, &Session::workspaceChanged, this, [this] {
        files_->setFiles(session_.workspace().file().parent_path(), session_.workspace().files);
        suitPage();
        offerSuitableDevices();
    });
    connect(session_.controls, &RunControls::runWanted, this, [this] { runner_->run(); });
    connect(&reporting_, &ReportJob::runningChanged, this, &MainWindow::updateActions);
    connect(&reporting_, &ReportJob::written, this,
            [this](const QString& file) { session_.controls->showMessage(tr("Wrote %1.").arg(file)); });
    connect(&reporting_, &ReportJob::failed, this, [this](const Error& error) {
        session_.controls->showMessage(tr("The report failed. See Problems."));
        session_.problems->addError(error);
    });
}

void MainWindow::suitPage() {
    const Page& page = *rail_->currentPage();
    const Page::Traits& traits = page.traits;
    if (std::exchange(suited_, &page) != &page) {
        setDocksAside(traits.wantsWholeWidth ? QList<QDockWidget*>{files_, session_.devices, plugins_}
                      : traits.policies      ? QList<QDockWidget*>{files_}
                                             : QList<QDockWidget*>{plugins_});
        plugins_->setKind(policyPage().traits.policies.value());
    }
    if (traits.policies && !std::exchange(pluginsSized_, true)) {
        resizeDocks({session_.devices, plugins_},
                    traits.policies == PolicyKind::Strategy ? QList{330, 340} : QList{210, 460}, Qt::Vertical);
    }
    const QString name = page.runner().isEmpty() ? runner_->runner() : page.runner();
    const bool tookAny = runner_->runOffer().devices == RunOffer::Devices::Any;
    runner_ = session_.pages.at(rail_->pageNames().indexOf(name));
    const RunOffer::Devices devices = runner_->runOffer().devices;
    if (session_.idle()) { // Else the ticks show what the run is using.
        session_.devices->setForGraph(devices == RunOffer::Devices::ForGraph);
    }
    if (tookAny != (devices == RunOffer::Devices::Any)) {
        offerSuitableDevices();
    }
    updateActions();
}

void MainWindow::setDocksAside(const QList<QDockWidget*>& docks) {
    for (QDockWidget* dock : std::exchange(docksAside_, {})) {
        dock->show();
    }
    for (QDockWidget* dock : docks) {
        if (!dock->isHidden()) {
            docksAside_.append(dock);
            dock->hide();
        }
    }
}

void MainWindow::offerSuitableDevices() {
    const std::optional<Project>& project = session_.workspace().project;
    const auto kernel = project && runner_->runOffer().devices != RunOffer::Devices::Any
                            ? std::optional(project->kernel(session_.kernel()))
                            : std::nullopt;
    session_.devices->setFilter([kernel](const DeviceInfo& device) {
        return !kernel || kernel->obstacle || kernel->implementationFor(device) != nullptr;
    });
}

Page& MainWindow::policyPage() const {
    const auto placesTasks = [](const Page* page) { return page->traits.policies == PolicyKind::Device; };
    return rail_->currentPage()->traits.policies ? *rail_->currentPage()
                                                 : **std::ranges::find_if(session_.pages, placesTasks);
}

Page& MainWindow::reportPage() const {
    return rail_->currentPage()->hasReport() ? *rail_->currentPage() : *runner_;
}

void MainWindow::exportReport() {
    if (reporting_.running()) {
        reporting_.cancel();
        session_.controls->showMessage(tr("The report was cancelled."));
        return;
    }
    const ReportJob::Request request = reportPage().report();
    const QString file = askFileToSave(this, tr("Export Report"), nameBeside(request.subject, "-report"),
                                       {tr("Web page (*.html)"), tr("PDF (*.pdf)")});
    if (!file.isEmpty()) {
        session_.controls->showMessage(tr("Writing the report…"));
        reporting_.start(request, file);
    }
}

void MainWindow::updateActions() {
    report_->setText(reporting_.running() ? tr("Cancel &Report") : tr("Export &Report…"));
    report_->setEnabled(reporting_.running() || reportPage().hasReport());
    session_.controls->setOffer(runner_->runOffer());
    plugins_->setTargets(policyPage().takesPolicy(false), policyPage().takesPolicy(true));
    for (QAction* action : edit_->actions()) {
        action->setEnabled(rail_->currentPage()->editor() != nullptr);
    }
    noteUnsaved();
}

void MainWindow::noteUnsaved() {
    QStringList files;
    for (const Page* page : session_.pages) {
        if (const std::optional<Path> file = page->unsavedFile()) {
            files.append(toQt(*file));
        }
    }
    save_->setEnabled(!files.isEmpty());
    setWindowModified(!files.isEmpty());
    files.removeAll(""); // A plugin's source can be edited with nothing else open.
    files.removeDuplicates();
    if (std::exchange(unsaved_, files) != files) {
        QSettings().setValue(Draft::unsavedKey, files);
    }
}

void MainWindow::restoreLayout() {
    const QSettings settings;
    resize(size().boundedTo(screen()->availableSize() - QSize(2, 32))); // Less the frame, so that the status bar shows.
    setDocksAside({});
    restoreGeometry(settings.value("window/geometry").toByteArray());
    pluginsSized_ = restoreState(settings.value("window/docks").toByteArray());
    restoreSplitters(*this);
    session_.problems->hide();
    suited_ = nullptr;
    suitPage();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!session_.close(Documents::Scenario)) {
        event->ignore();
        return;
    }
    session_.tuning.stop();
    session_.running.stop();
    session_.checking.stop();
    setDocksAside({});
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/docks", saveState());
    saveSplitters(*this);
    QMainWindow::closeEvent(event);
}

} // namespace tutti
