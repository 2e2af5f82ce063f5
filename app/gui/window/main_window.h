// The window: pages, docks, menus and the toolbar, wired to each other.
#pragma once

#include "gui/jobs/file_watch.h"
#include "gui/jobs/latest_job.h"
#include "gui/jobs/report_job.h"
#include "gui/jobs/scenario_job.h"
#include "gui/jobs/tuning_job.h"
#include "gui/plugins/policy_catalogue.h"
#include "gui/results/result_library.h"
#include "gui/window/workspace.h"
#include "plots/file_dialogs.h"

#include <QMainWindow>

namespace tutti {

class CodeEditor;
class DevicesDock;
class FilesDock;
class GraphPage;
class PageRail;
class PartitionPage;
class PluginsDock;
class ProblemsDock;
class ProjectActions;
class ResultsPage;
class RunControls;
class SpacePage;
class TracePage;
class TunePage;
class WelcomePage;

class MainWindow : public QMainWindow, public FileHolder {
    Q_OBJECT

public:
    MainWindow();

    /// Opens a project, its folder, a T1 file, a space, results, a trace or a scenario, in the background. A kernel
    /// starts the wizard, and a plugin or its source is installed.
    void open(const QString& path);
    std::vector<Path> openFiles() const override;
    PageRail& pages() const { return *rail_; }
    /// Whether all loading has ended.
    bool settled() const;
    void restoreLayout();

signals:
    void opened();
    void openFailed(const tutti::Error& error);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void makeActions();
    void makeDocks();
    void makeMenus();
    void makeEditMenu();
    void makeHelpMenu();
    void connectJobs();
    void connectEditing();
    void connectResults();
    void connectTraces();
    void connectGraphs();
    void connectScenarios();
    void connectLoop();
    /// Shows the docks that the page has a use for, and makes Run do what the page is about.
    void suitPage(const QWidget* page);
    void suitDevices();
    void setDocksAside(const QList<QDockWidget*>& docks);
    bool isProjectFile(const Path& file) const;
    /// The one that the page in view edits, by its text or otherwise. There may be none.
    CodeEditor* editorInView() const;
    /// Marks the title, and notes what to offer after a crash.
    void noteUnsaved();
    /// Each is false if changes are left unsaved that the user wants.
    bool saveAll();
    bool saveGraph();
    /// The project's, and perhaps the scenario's.
    bool closeEditors(bool all = false);

    void load(const Path& path, const std::function<void(Workspace)>& take);
    void openSeveral(const std::vector<Path>& files);
    void tellOfFilesLeftOut();
    /// False unless it is a trace or results.
    bool openBeside(const Workspace& workspace);
    void adopt(Workspace workspace);
    void setTitle(const std::string& subject);
    bool showsTrace() const;
    bool showsResults() const;
    void addResults(const Path& file);
    void watchProject();
    void reloadProject();
    void aimPages();
    void goTo(const Location& where);
    void offerSuitableDevices();
    void askToOpen();
    void run();
    void openScenario(const Path& file);
    void askForNewScenario();
    void runScenario(ScenarioJob::Purpose purpose);
    void tuneGraph(const std::string& kernel);
    void openCostliestKernel();
    void makeScenarioOfTrace();
    void runGraphUnderPlan();
    void exportReport();
    /// With no place, the one that describes the page in view.
    void showManual(QString place = {});
    void updateActions();

    Workspace workspace_;
    FileWatch projectWatch_;
    QStringList unsaved_;
    int opening_ = 0;
    std::vector<Error> leftOut_; ///< Of the files that were dropped last.
    bool runsGraph_ = false;
    bool showsScenario_ = false;
    bool pluginsSized_ = false;
    TuningJob tuning_;
    GraphJob running_;
    ScenarioJob checking_;
    PolicyCatalogue policies_;
    ReportJob reporting_;
    LatestJob following_; ///< From the Trace page to another.
    ResultLibrary library_;
    std::string followed_; ///< The title of the experiment on the Tune page.

    QMenu* edit_ = nullptr;
    QAction* open_ = nullptr;
    QAction* save_ = nullptr;
    QAction* compile_ = nullptr;
    QAction* report_ = nullptr;
    ProjectActions* project_ = nullptr;
    FilesDock* files_ = nullptr;
    DevicesDock* devices_ = nullptr;
    PluginsDock* plugins_ = nullptr;
    ProblemsDock* problems_ = nullptr;
    RunControls* controls_ = nullptr;
    PageRail* rail_ = nullptr;
    WelcomePage* welcome_ = nullptr;
    SpacePage* space_ = nullptr;
    TunePage* tune_ = nullptr;
    ResultsPage* results_ = nullptr;
    GraphPage* graph_ = nullptr;
    TracePage* trace_ = nullptr;
    PartitionPage* partition_ = nullptr;
    QList<QDockWidget*> docksAside_;
};

} // namespace tutti
