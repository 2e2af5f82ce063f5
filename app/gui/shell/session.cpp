#include "gui/shell/session.h"

#include "core/lists.h"
#include "gui/editor/draft.h"
#include "gui/editor/editor_tabs.h"
#include "gui/widgets/theme.h"
#include "project/examples.h"

#include <QMessageBox>

namespace tutti {

Session::Session(QWidget& window)
    : devices(new DevicesDock(&window)), problems(new ProblemsDock(&window)),
      controls(new RunControls({&tuning, &running, &checking, &examining}, *devices, &window)),
      open(makeAction("open", tr("&Open…"), QKeySequence::Open, &window)),
      project(new ProjectActions(
          workspace_, [this] { return saveForSettings(); }, &window)),
      window_(window), projectWatch_([this](const Path& file) { followFile(file); }) {
    for (const ControlledJob* job : std::initializer_list<ControlledJob*>{&tuning, &running, &checking, &examining}) {
        connect(job, &ControlledJob::stateChanged, this, &Session::idleChanged);
        connect(job, &ControlledJob::warned, problems, &ProblemsDock::addWarning);
        connect(job, &ControlledJob::failed, problems, &ProblemsDock::addError);
    }
    connect(this, &Session::openFailed, problems, &ProblemsDock::addError);
    connect(devices, &DevicesDock::failed, problems, &ProblemsDock::addError);
    connect(problems, &ProblemsDock::placeChosen, this, &Session::goTo);
    connect(project, &ProjectActions::settingsSaved, this, &Session::reloadProject);
    connect(project, &ProjectActions::said, controls, &RunControls::showMessage);
    connect(project, &ProjectActions::warned, problems, &ProblemsDock::addWarning);
    connect(project, &ProjectActions::failed, problems, &ProblemsDock::addError);
    connect(&policies, &PolicyCatalogue::said, controls, &RunControls::showMessage);
    connect(&policies, &PolicyCatalogue::warned, problems, &ProblemsDock::addWarning);
    connect(&policies, &PolicyCatalogue::failed, this, &Session::openFailed);
    connect(&tuning, &TuningJob::stateChanged, &library, &ResultLibrary::noteChange);
    connect(&examining, &ExaminingJob::ended, &library, &ResultLibrary::noteChange);
    connect(&library, &ResultLibrary::opened, this, [this](const Path& file) { emit opened(file); });
    connect(&library, &ResultLibrary::asked, this, [this] { emit opened({}); });
    connect(&library, &ResultLibrary::warned, problems, &ProblemsDock::addWarning);
    connect(&library, &ResultLibrary::failed, this, &Session::openFailed);
}

bool Session::isProjectFile(const Path& file) const {
    std::error_code absent;
    return workspace_.project && equivalent(file, workspace_.project->file, absent);
}

void Session::load(const Path& path, const std::function<void(Workspace)>& take) {
    ++loading_;
    inBackground(
        this, [path] { return Workspace::load(ownCopyOf(path, Copying::IfNeeded)); },
        [this, take](Workspace workspace) {
            --loading_;
            take(std::move(workspace));
        },
        [this](const Error& error) {
            --loading_;
            problems->clear();
            emit openFailed(error);
        });
}

void Session::adopt(Workspace workspace) {
    if (!close(Documents::Project)) {
        return;
    }
    workspace_ = std::move(workspace);
    std::vector<Path> unsaved; // From before a crash. It is asked before any editor claims them.
    std::ranges::copy_if(workspace_.files, std::back_inserter(unsaved), Draft::isLeftOf);
    projectWatch_.clear();
    watchProject();
    problems->dismiss();
    const std::optional<Project>& own = workspace_.project;
    library.setWorkspace(own ? own->recorded : std::vector<Path>(), workspace_.database, workspace_.terms());
    emit workspaceChanged(true);
    if (own) {
        for (const Warning& warning : own->warnings) {
            problems->addWarning(warning);
        }
    }
    emit std::ranges::max(pages, {}, [this](const Page* page) { return page->claimTo(workspace_); })->wanted();
    for (const Path& file : unsaved) {
        goTo({file});
    }
    emit opened(workspace_.file());
}

void Session::watchProject() {
    if (!workspace_.project) {
        return;
    }
    projectWatch_.watch(workspace_.project->file);
    for (const ProjectKernel& kernel : workspace_.project->kernels) {
        for (const Implementation& implementation : kernel.implementations) {
            projectWatch_.watch((workspace_.project->folder() / implementation.space).lexically_normal());
        }
    }
}

void Session::followFile(const Path& file) {
    const auto edits = [&](const Page* page) {
        return page->editors() != nullptr && page->editors()->find(file) != nullptr;
    };
    if (file != workspace_.file()) { // It is a space, which decides which stored results can win.
        library.setTerms(workspace_.terms());
        emit spacesChanged();
    } else if (std::ranges::none_of(pages, edits)) { // An editor watches its own file.
        reloadProject();
    }
}

void Session::reloadProject() {
    watchProject();
    load(workspace_.file(), [this](Workspace workspace) {
        if (workspace.file() != workspace_.file() || !workspace.project) {
            return; // Something else was opened meanwhile.
        }
        const ProjectTerms terms = workspace.terms();
        if (workspace.project->recorded != workspace_.project.value().recorded ||
            terms.goals != workspace_.terms().goals) {
            library.setWorkspace(workspace.project->recorded, workspace.database, terms);
        }
        library.setTerms(terms);
        workspace_ = std::move(workspace);
        watchProject();
        problems->dismiss();
        emit workspaceChanged(false);
    });
}

void Session::setKernel(const std::string& kernel) {
    if (std::exchange(kernel_, kernel) != kernel) {
        emit kernelChanged();
    }
}

std::optional<DeviceInfo> Session::device() const {
    for (const DeviceInfo& device : devices->available()) {
        if (contains(devices->chosen(), device.id)) {
            return device;
        }
    }
    return std::nullopt;
}

bool Session::isFreeToOpen() const {
    if (!idle()) {
        const QString job = !checking.idle()  ? tr("A scenario")
                            : !running.idle() ? tr("A graph")
                            : !tuning.idle()  ? tr("A sweep")
                                              : tr("A winner");
        QMessageBox::information(&window_, tr("Open"),
                                 tr("%1 is running. Stop it before you open something else.").arg(job));
        return false;
    }
    return true;
}

bool Session::prepareJob(Documents needed) {
    if (!idle() || !save(needed)) {
        return false;
    }
    problems->dismiss();
    return true;
}

bool Session::settled() const {
    return loading_ == 0 && !devices->discovering() && policies.settled() && library.settled() &&
           std::ranges::all_of(pages, &Page::settled);
}

std::vector<EditorTabs*> Session::editorsUpTo(Documents last) {
    std::vector<EditorTabs*> sets;
    for (Page* page : pages) {
        if (page->editors() != nullptr && page->traits.documents <= last) {
            page->commit();
            sets.push_back(page->editors());
        }
    }
    return sets;
}

bool Session::save(Documents last) {
    return std::ranges::all_of(editorsUpTo(last), &EditorTabs::saveAll);
}

bool Session::close(Documents last) {
    return EditorTabs::closeAll(editorsUpTo(last));
}

bool Session::saveForSettings() {
    for (Page* page : pages) {
        if (page->traits.documents == Documents::Project && page->unsavedFile() &&
            QMessageBox::question(
                &window_, tr("Unsaved Changes"),
                tr("The settings are read from the project's file. Save the changes to its graph first?"),
                QMessageBox::Save | QMessageBox::Cancel) != QMessageBox::Save) {
            return false;
        }
    }
    return save(Documents::Project);
}

// Later pages edit particular files. The Space page, which comes early, takes any.
void Session::goTo(const Location& where) {
    for (Page* page : std::vector(pages.rbegin(), pages.rend())) {
        if (page->goTo(where)) {
            return;
        }
    }
}

} // namespace tutti
