#include "gui/window/main_window.h"

#include "gui/docks/devices_dock.h"
#include "gui/docks/files_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/draft.h"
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
#include "gui/widgets/focus.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/theme.h"
#include "gui/window/page_rail.h"
#include "gui/window/project_actions.h"
#include "gui/window/run_controls.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "project/result_files.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// What was open when changes were last left unsaved.
constexpr const char* unsavedKey = "window/unsaved";

} // namespace

MainWindow::MainWindow()
    : projectWatch_([this](const Path& file) {
          if (file != workspace_.file()) { // It is a space, which decides which stored results can win.
              tune_->setProject(workspace_.project);
              library_.setTerms(termsOf(workspace_.project.value()));
          } else if (space_->editors().find(file) == nullptr &&
                     graph_->editor() == nullptr) { // An editor watches its own.
              reloadProject();
          }
      }) {
    setWindowTitle("Tutti[*]");
    setWindowIcon(themedIcon("tutti"));
    setAcceptDrops(true);
    resize(1366, 768);
    makeActions();
    makeDocks();
    controls_ = new RunControls({&tuning_, &running_, &checking_}, *devices_, this);

    auto* stack = new QStackedWidget;
    setCentralWidget(stack);
    welcome_ = new WelcomePage(project_->examples(), {project_->newProject, open_, project_->fromTemplate});
    space_ = new SpacePage({project_->newProject, open_});
    tune_ = new TunePage(library_, policies_, open_, controls_->runAction());
    results_ = new ResultsPage(library_);
    graph_ = new GraphPage(policies_, running_, open_);
    trace_ = new TracePage(open_);
    partition_ = new PartitionPage(policies_, checking_, open_);
    rail_ = new PageRail(stack);
    rail_->addPage("welcome", tr("Welcome"), welcome_, "window.md");
    rail_->addPage("space", tr("Space"), space_, "lanai.md#the-space-page");
    rail_->addPage("tune", tr("Tune"), tune_, "tuning.md#in-the-window");
    rail_->addPage("results", tr("Results"), results_, "results.md#the-results-page");
    rail_->addPage("graph", tr("Graph"), graph_, "graphs.md#the-graph-page");
    rail_->addPage("trace", tr("Trace"), trace_, "traces.md#the-page");
    rail_->addPage("partition", tr("Partition"), partition_, "scenarios.md#the-partition-page");
    addToolBar(Qt::LeftToolBarArea, rail_);
    connect(stack, &QStackedWidget::currentChanged, this, [this, stack] { suitPage(stack->currentWidget()); });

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
    connectResults();
    connectTraces();
    connectGraphs();
    connectScenarios();
    connectLoop();
    suitPage(welcome_);
    showFocusOfViews(*this);
    if (const QStringList files = QSettings().value(unsavedKey).toStringList();
        !files.isEmpty() && Draft::isAnyLeft()) {
        welcome_->offerRecovery(files);
    }
    devices_->discover();
}

void MainWindow::makeActions() {
    const auto make = [this](const char* name, const QString& text, const QKeySequence& keys, auto slot) {
        QAction* action = makeAction(name, text, keys, this);
        connect(action, &QAction::triggered, this, slot);
        return action;
    };
    open_ = make("open", tr("&Open…"), QKeySequence::Open, &MainWindow::askToOpen);
    save_ = make("save", tr("&Save"), QKeySequence::Save, [this] { saveAll(); });
    compile_ = addAction(tr("&Compile One Configuration"), Qt::CTRL | Qt::Key_B, this, [this] {
        rail_->showPage("space");
        space_->compile();
    });
    project_ = new ProjectActions(
        workspace_,
        [this] {
            graph_->commitForm();
            return (!graph_->editors().hasChanges() ||
                    QMessageBox::question(
                        this, tr("Unsaved Changes"),
                        tr("The settings are read from the project's file. Save the changes to its graph first?"),
                        QMessageBox::Save | QMessageBox::Cancel) == QMessageBox::Save) &&
                   space_->editors().saveAll() && saveGraph();
        },
        this);
    report_ = make("report", {}, Qt::CTRL | Qt::Key_E, &MainWindow::exportReport);
}

void MainWindow::makeDocks() {
    addDockWidget(Qt::LeftDockWidgetArea, files_ = new FilesDock);
    addDockWidget(Qt::LeftDockWidgetArea, devices_ = new DevicesDock);
    addDockWidget(Qt::LeftDockWidgetArea, plugins_ = new PluginsDock(policies_));
    addDockWidget(Qt::BottomDockWidgetArea, problems_ = new ProblemsDock);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    resizeDocks({files_, devices_, plugins_}, {200, 200, 200}, Qt::Horizontal);
    resizeDocks({problems_}, {110}, Qt::Vertical);
    problems_->hide();
}

void MainWindow::suitPage(const QWidget* page) {
    const bool takesPolicies = page == tune_ || page == graph_ || page == partition_;
    setDocksAside(page == trace_ || page == results_ ? QList<QDockWidget*>{files_, devices_, plugins_}
                  : takesPolicies                    ? QList<QDockWidget*>{files_}
                                                     : QList<QDockWidget*>{plugins_});
    plugins_->setKind(page == tune_        ? PolicyKind::Strategy
                      : page == partition_ ? PolicyKind::Partition
                                           : PolicyKind::Device);
    if (takesPolicies && !std::exchange(pluginsSized_, true)) {
        resizeDocks({devices_, plugins_}, {page == tune_ ? 330 : 210, page == tune_ ? 340 : 460}, Qt::Vertical);
    }
    runsGraph_ =
        graph_->hasGraph() &&
        (page == graph_ || (runsGraph_ && page != space_ && page != tune_ && page != results_ && page != partition_));
    suitDevices();
    if (std::exchange(showsScenario_, page == partition_) != (page == partition_)) {
        offerSuitableDevices();
    }
    updateActions();
}

void MainWindow::suitDevices() {
    if (controls_->idle()) { // Else the ticks show what the run is using.
        devices_->setForGraph(runsGraph_);
    }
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

bool MainWindow::isProjectFile(const Path& file) const {
    std::error_code absent;
    return workspace_.project && equivalent(file, workspace_.project->file, absent);
}

bool MainWindow::saveGraph() {
    graph_->commitForm();
    return graph_->editors().saveAll();
}

bool MainWindow::saveAll() {
    return space_->editors().saveAll() && saveGraph() && partition_->editors().saveAll();
}

bool MainWindow::closeEditors(bool all) {
    graph_->commitForm();
    std::vector<EditorTabs*> sets{&space_->editors(), &graph_->editors()};
    sets.insert(sets.end(), all ? 1 : 0, &partition_->editors());
    return EditorTabs::closeAll(sets);
}

bool MainWindow::settled() const {
    return opening_ == 0 && !following_.running() && !devices_->discovering() && tune_->settled() &&
           space_->settled() && trace_->settled() && graph_->settled() && partition_->settled() &&
           policies_.settled() && library_.settled() && results_->settled();
}

void MainWindow::offerSuitableDevices() {
    const auto kernel = workspace_.project && !showsScenario_
                            ? std::optional(workspace_.project->kernel(tune_->options().kernel()))
                            : std::nullopt;
    devices_->setFilter([kernel](const DeviceInfo& device) {
        return !kernel || kernel->obstacle || kernel->implementationFor(device) != nullptr;
    });
}

void MainWindow::aimPages() {
    std::optional<DeviceInfo> first;
    for (const DeviceInfo& device : devices_->available()) {
        first = !first && std::ranges::count(devices_->chosen(), device.id) > 0 ? device : first;
    }
    space_->setTarget(tune_->options().kernel(), first);
    std::vector<DeviceInfo> here = devices_->available();
    std::erase_if(here, std::mem_fn(&DeviceInfo::isRemote));
    partition_->setDevices(here, first && first->isRemote() ? std::nullopt : first);
}

void MainWindow::goTo(const Location& where) {
    if (!where.file.empty() && where.file == partition_->document().file()) {
        rail_->showPage("partition");
        partition_->goTo(where);
        return;
    }
    if (graph_->editor() != nullptr && isProjectFile(where.file)) {
        rail_->showPage("graph");
        graph_->goTo(where);
        return;
    }
    rail_->showPage("space");
    space_->goTo(where);
}

void MainWindow::run() {
    if (showsScenario_) {
        runScenario(ScenarioJob::Purpose::Check);
        return;
    }
    // A graph runs from its editor's text, so trying a policy changes no file.
    if (!controls_->idle() || !space_->editors().saveAll() || (!runsGraph_ && !saveGraph())) {
        return;
    }
    problems_->dismiss();
    rail_->showPage(runsGraph_ ? "graph" : "tune");
    if (runsGraph_) {
        graph_->start(devices_->chosenUnlessUsual());
        return;
    }
    try {
        std::vector<Path> added;
        for (const ResultLibrary::Source& source : library_.sources()) {
            added.insert(added.end(), source.added ? 1 : 0, source.file);
        }
        TuneRequest request = tune_->options().request(added);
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
    const Path subject = showsScenario_                            ? partition_->document().file()
                         : showsTrace() && !trace_->file().empty() ? trace_->file()
                         : showsResults()                          ? Path(results_->view()->set().file)
                                                                   : workspace_.file();
    const QString proposal = nameBeside(subject, "-report");
    const QString file =
        askFileToSave(this, tr("Export Report"), proposal, {tr("Web page (*.html)"), tr("PDF (*.pdf)")});
    if (!file.isEmpty()) {
        controls_->showMessage(tr("Writing the report…"));
        showsScenario_ ? reporting_.startOnScenario(subject, partition_->document().editor()->content(), file)
        : showsTrace()
            ? reporting_.startOnTrace(trace_->trace(), trace_->file(), trace_->timeUnit(), trace_->baseline(), file)
        : runsGraph_
            ? reporting_.startOnGraph(graph_->shown(), file)
            : reporting_.startOnResults(
                  showsResults() ? results_->reported()
                                 : ReportedResults{{{workspace_.database,
                                                     {.project = workspace_.project ? termsOf(*workspace_.project)
                                                                                    : ProjectTerms()}}}},
                  file);
    }
}

bool MainWindow::showsTrace() const {
    return !trace_->isHidden() && trace_->trace();
}

bool MainWindow::showsResults() const {
    return !results_->isHidden() && results_->view();
}

void MainWindow::updateActions() {
    report_->setText(reporting_.running() ? tr("Cancel &Report") : tr("Export &Report…"));
    report_->setEnabled(reporting_.running() || showsTrace() || showsResults() ||
                        (showsScenario_ ? partition_->document().scenario() != nullptr
                         : runsGraph_   ? graph_->shown().plan != nullptr
                                        : tune_->hasResults()));
    using enum RunControls::Subject;
    controls_->setSubject(showsScenario_ ? Scenario
                          : runsGraph_   ? Graph
                                         : Kernel,
                          showsScenario_ ? partition_->canRun() : workspace_.project.has_value());
    plugins_->setTargets(showsScenario_ ? partition_->document().scenario() != nullptr
                                        : !tune_->isHidden() || graph_->hasGraph(),
                         graph_->hasSelection());
    for (QAction* action : edit_->actions()) {
        action->setEnabled(editorInView() != nullptr);
    }
    noteUnsaved();
    compile_->setEnabled(workspace_.project.has_value());
    project_->showState(tune_->hasResults(), !controls_->idle());
}

void MainWindow::noteUnsaved() {
    QStringList files;
    if (space_->editors().hasChanges() || graph_->hasChanges()) {
        files.append(toQt(workspace_.file()));
    }
    if (partition_->editors().hasChanges()) {
        files.append(toQt(partition_->document().file()));
    }
    save_->setEnabled(!files.isEmpty());
    setWindowModified(!files.isEmpty());
    files.removeAll(""); // A plugin's source can be edited with nothing else open.
    if (std::exchange(unsaved_, files) != files) {
        QSettings().setValue(unsavedKey, files);
    }
}

void MainWindow::restoreLayout() {
    const QSettings settings;
    resize(size().boundedTo(screen()->availableSize() - QSize(2, 32))); // Less the frame, so that the status bar shows.
    setDocksAside({});
    restoreGeometry(settings.value("window/geometry").toByteArray());
    pluginsSized_ = restoreState(settings.value("window/docks").toByteArray());
    restoreSplitters(*this);
    problems_->hide();
    suitPage(rail_->currentPage());
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!closeEditors(true)) {
        event->ignore();
        return;
    }
    tuning_.stop();
    running_.stop();
    checking_.stop();
    setDocksAside({});
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/docks", saveState());
    saveSplitters(*this);
    QMainWindow::closeEvent(event);
}

} // namespace tutti
