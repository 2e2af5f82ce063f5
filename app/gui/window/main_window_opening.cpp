// What the window does with a file that is opened or dropped.
#include "gui/window/main_window.h"

#include "gui/docks/files_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/draft.h"
#include "gui/graph/graph_page.h"
#include "gui/jobs/background.h"
#include "gui/partition/partition_page.h"
#include "gui/plugins/plugins_dock.h"
#include "gui/space/space_page.h"
#include "gui/trace/trace_page.h"
#include "gui/tune/tune_page.h"
#include "gui/welcome/welcome_page.h"
#include "gui/window/dropped_files.h"
#include "gui/window/page_rail.h"
#include "gui/window/project_actions.h"
#include "gui/window/run_controls.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "project/examples.h"
#include "project/result_files.h"

#include <QtWidgets>

namespace tutti {

void MainWindow::setTitle(const std::string& subject) {
    // Qt reads "[*]" in a title as the mark of unsaved changes.
    setWindowTitle(toQt(subject).replace("[*]", "[*][*]") + "[*] – Tutti");
}

void MainWindow::open(const QString& path) {
    const auto isFree = [this] {
        if (!controls_->idle()) {
            const QString running = !checking_.idle() ? tr("A scenario")
                                    : tuning_.idle()  ? tr("A graph")
                                                      : tr("A sweep");
            QMessageBox::information(this, tr("Open"),
                                     tr("%1 is running. Stop it before you open something else.").arg(running));
            return false;
        }
        return true;
    };
    const auto own = std::ranges::find_if(workspace_.files, [file = toPath(path)](const Path& one) {
        std::error_code absent;
        return equivalent(one, file, absent);
    });
    if (workspace_.project && own != workspace_.files.end() && !isProjectFile(*own)) { // Alone, it would mean less.
        goTo({*own});
        return;
    }
    if (PolicyCatalogue::takes(toPath(path))) {
        plugins_->show();
        policies_.install(toPath(path));
        return;
    }
    if (languageOfFile(path.toStdString()) && QFileInfo(path).isFile()) {
        if (isFree()) {
            project_->startWizard(path);
        }
        return;
    }
    load(toPath(path), [this, isFree](Workspace workspace) {
        if (!openBeside(workspace) && isFree()) {
            workspace.scenario.empty() ? adopt(std::move(workspace)) : openScenario(workspace.scenario);
        }
    });
}

bool MainWindow::openBeside(const Workspace& workspace) {
    if (!workspace.trace.empty()) {
        problems_->dismiss();
        rail_->showPage("trace");
        trace_->open(workspace.trace);
    } else if (!workspace.results.empty()) {
        addResults(workspace.results);
    }
    return !workspace.trace.empty() || !workspace.results.empty();
}

void MainWindow::addResults(const Path& file) {
    problems_->dismiss();
    rail_->showPage("results");
    library_.add(file);
}

void MainWindow::load(const Path& path, const std::function<void(Workspace)>& take) {
    ++opening_;
    inBackground(
        this, [path] { return Workspace::load(ownCopyOf(path, Copying::IfNeeded)); },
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
    if (!closeEditors()) {
        return;
    }
    workspace_ = std::move(workspace);
    const std::optional<Project>& project = workspace_.project;
    std::vector<Path> unsaved; // From before a crash. It is asked before any editor claims them.
    std::ranges::copy_if(workspace_.files, std::back_inserter(unsaved), Draft::isLeftOf);
    projectWatch_.clear();
    watchProject();
    setTitle(project ? project->name : workspace_.file().filename().string());
    problems_->dismiss();
    files_->setFiles(workspace_.file().parent_path(), workspace_.files);
    welcome_->remember(toQt(workspace_.file()));
    followed_.clear();
    library_.setWorkspace(project ? project->recorded : std::vector<Path>(), workspace_.database,
                          project ? termsOf(*project) : ProjectTerms());
    tune_->open(project, workspace_.database);
    space_->setWorkspace(workspace_);
    graph_->setProject(project);
    for (const Warning& warning : project ? project->warnings : std::vector<Warning>()) {
        problems_->addWarning(warning);
    }
    controls_->showMessage(toQt(workspace_.file()));
    offerSuitableDevices();
    const bool onlyASpace = !workspace_.space.empty() || (project && project->kernels.front().obstacle);
    rail_->showPage(graph_->hasGraph()                      ? "graph"
                    : onlyASpace                            ? "space"
                    : project && !project->recorded.empty() ? "results"
                                                            : "tune");
    for (const Path& file : unsaved) {
        goTo({file});
    }
    suitPage(rail_->currentPage());
    emit opened();
}

void MainWindow::watchProject() {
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

void MainWindow::reloadProject() {
    watchProject();
    load(workspace_.file(), [this](Workspace workspace) {
        if (workspace.file() != workspace_.file() || !workspace.project) {
            return; // Something else was opened meanwhile.
        }
        const ProjectTerms terms = termsOf(*workspace.project);
        if (workspace.project->recorded != workspace_.project.value().recorded ||
            terms.goals != termsOf(workspace_.project.value()).goals) {
            library_.setWorkspace(workspace.project->recorded, workspace.database, terms);
        }
        library_.setTerms(terms);
        workspace_ = std::move(workspace);
        watchProject();
        problems_->dismiss();
        files_->setFiles(workspace_.file().parent_path(), workspace_.files);
        tune_->setProject(workspace_.project);
        space_->setWorkspace(workspace_);
        graph_->setProject(workspace_.project);
        offerSuitableDevices();
        suitPage(rail_->currentPage());
    });
}

void MainWindow::askToOpen() {
    const QString file =
        askFileToOpen(this, tr("Open"), toQt(workspace_.file().parent_path()),
                      {tr("Projects, spaces, results, traces and scenarios (*.tutti *.json *.lanai "
                          "*.sqlite *.db *.csv *.tsv *.paje *.trace *.gz)"),
                       tr("Kernels and plugins (*.cu *.hip *.cl *.c *.cpp *.cc *.cxx *.so)"), tr("All files (*)")});
    if (!file.isEmpty()) {
        open(file);
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->urls().value(0).isLocalFile());
}

void MainWindow::dropEvent(QDropEvent* event) {
    std::vector<Path> files;
    for (const QUrl& url : event->mimeData()->urls()) {
        if (url.isLocalFile()) {
            files.push_back(toPath(url.toLocalFile()));
        }
    }
    openSeveral(files);
    event->setDropAction(Qt::CopyAction); // A file manager would otherwise take it for a move.
    event->accept();
}

void MainWindow::openSeveral(const std::vector<Path>& files) {
    ++opening_;
    inBackground(
        this, [files] { return DroppedFiles::sort(files); },
        [this](const DroppedFiles& dropped) {
            --opening_;
            const bool addsDatabases = dropped.count > 1 || showsResults();
            for (const Path& file : dropped.databases) {
                addsDatabases ? addResults(file) : open(toQt(file));
            }
            std::ranges::for_each(dropped.results, [this](const Path& file) { addResults(file); });
            std::ranges::for_each(dropped.documents, [this](const Path& file) { open(toQt(file)); });
            if (!dropped.trace.empty()) {
                problems_->dismiss();
                rail_->showPage("trace");
                trace_->open(dropped.trace, dropped.baseline);
            }
            leftOut_ = dropped.leftOut;
            tellOfFilesLeftOut();
        },
        [this](const Error& error) {
            --opening_;
            emit openFailed(error);
        });
}

// Each file that opens clears the list of problems, so this waits for the last.
void MainWindow::tellOfFilesLeftOut() {
    if (opening_ > 0) {
        QTimer::singleShot(20, this, &MainWindow::tellOfFilesLeftOut);
        return;
    }
    for (const Error& error : std::exchange(leftOut_, {})) {
        problems_->addError(error);
    }
}

std::vector<Path> MainWindow::openFiles() const {
    std::vector<Path> files{workspace_.file(), trace_->file(), trace_->baseline(), partition_->document().file()};
    std::ranges::transform(library_.sources(), std::back_inserter(files), &ResultLibrary::Source::file);
    std::erase(files, Path());
    return files;
}

} // namespace tutti
