// What the window's pages share: the open workspace, the jobs, the choice of kernel and devices, and the signals by
// which one page hands its findings to another. Pages read it and subscribe to it; nothing pushes state into a page.
#pragma once

#include "gui/docks/devices_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/jobs/examining_job.h"
#include "gui/jobs/graph_job.h"
#include "gui/jobs/scenario_job.h"
#include "gui/jobs/tuning_job.h"
#include "gui/results/result_library.h"
#include "gui/shell/page.h"
#include "gui/shell/project_actions.h"
#include "gui/shell/run_controls.h"

namespace tutti {

class Session : public QObject {
    Q_OBJECT

public:
    /// The window owns the docks and actions that are made here.
    explicit Session(QWidget& window);

    const Workspace& workspace() const { return workspace_; }
    bool isProjectFile(const Path& file) const;
    /// Reads the file in the background, and gives `take` what it holds.
    void load(const Path& path, const std::function<void(Workspace)>& take);
    bool isLoading() const { return loading_ > 0; }
    /// Makes it the open workspace, unless the user keeps unsaved changes to the present one.
    void adopt(Workspace workspace);
    void reloadProject();

    /// The kernel that a sweep would tune.
    const std::string& kernel() const { return kernel_; }
    void setKernel(const std::string& kernel);
    /// The first of the ticked devices.
    std::optional<DeviceInfo> device() const;

    bool idle() const { return tuning.idle() && running.idle() && checking.idle() && examining.idle(); }
    /// The same, but it tells the user which job is in the way.
    bool isFreeToOpen() const;
    /// Saves the documents and clears the list of problems. It is false if the job must not start.
    bool prepareJob(Documents needed);
    /// Whether all loading has ended.
    bool settled() const;

    /// Each takes that kind and those before it. It is false if changes are left unsaved that the user wants.
    bool save(Documents last);
    bool close(Documents last);
    /// Shows the place on the page that edits its file.
    void goTo(const Location& where);

    TuningJob tuning;
    GraphJob running;
    ScenarioJob checking;
    ExaminingJob examining;
    PolicyCatalogue policies;
    ResultLibrary library;
    DevicesDock* const devices;
    ProblemsDock* const problems;
    RunControls* const controls;
    QAction* const open;
    ProjectActions* const project;
    std::vector<Page*> pages;

signals:
    /// Another workspace is open if `isNew`. Otherwise the project's file was edited.
    void workspaceChanged(bool isNew);
    /// One of the project's spaces was edited.
    void spacesChanged();
    void kernelChanged();
    void idleChanged();

    void openWanted(const QString& path);
    /// Of files that make one thing, as the ranks of a job make one trace.
    void openTogetherWanted(const std::vector<tutti::Path>& files);
    /// A file has been opened, as one thing with any `others`. The path is empty if the opening has ended in a question
    /// to the user.
    void opened(const tutti::Path& file, const std::vector<tutti::Path>& others = {});
    void openFailed(const tutti::Error& error);

    /// If it is not `wanted`, the trace is only offered beside a file that is open.
    void traceMade(const QString& title, const std::shared_ptr<const tutti::trace::Trace>& trace, bool wanted);
    void sliceChosen(const tutti::trace::Trace* trace, tutti::trace::SliceRef slice);
    void compilerErrorsChosen(const std::vector<tutti::Error>& errors);
    /// The chosen kernel is worth tuning, for that reason.
    void tuningAdvised(const tutti::Path& space, const QString& reason);
    /// In a project with a graph, the kernel is tuned at the graph's sizes, and an empty name means all kernels.
    void tuningWanted(const std::string& kernel);
    /// Of the winner of the library's current set.
    void explanationWanted();
    void graphRunWanted(const tutti::partition::Scenario& plan);
    void scenarioMade(const tutti::Path& file);

private:
    std::vector<EditorTabs*> editorsUpTo(Documents last);
    bool saveForSettings();
    void watchProject();
    void followFile(const Path& file);

    QWidget& window_;
    Workspace workspace_;
    FileWatch projectWatch_;
    std::string kernel_;
    int loading_ = 0;
};

} // namespace tutti
