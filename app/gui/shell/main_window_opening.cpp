// What the window does with a file that is opened or dropped.
#include "core/lists.h"
#include "gui/jobs/background.h"
#include "gui/plugins/plugins_dock.h"
#include "gui/shell/main_window.h"
#include "plots/qt_text.h"
#include "project/file_kind.h"
#include "trace/formats/formats.h"

#include <QtWidgets>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

/// Files that were dropped together, by where each goes. None goes without a word.
struct DroppedFiles {
    std::size_t count = 0;
    /// Any plugins, the first scenario, and the first project, space or kernel.
    std::vector<Path> documents;
    std::vector<Path> databases;
    std::vector<Path> results;
    std::vector<Path> traces;
    std::vector<Error> leftOut;
};

/// The files that make a recording with a trace among them. Some are no traces alone, such as a list of agents.
std::set<Path> partsOfRecordings(const std::vector<Path>& files) {
    std::set<Path> parts;
    for (const std::vector<Path>& recording : trace::groupIntoRecordings(files)) {
        if (recording.size() > 1 && contains(recording, FileKind::Trace, kindOfFile)) {
            parts.insert(recording.begin(), recording.end());
        }
    }
    return parts;
}

/// Reads the files' beginnings, so it belongs in the background.
DroppedFiles sortDroppedFiles(const std::vector<Path>& files) {
    DroppedFiles dropped{files.size()};
    Path project;
    Path scenario;
    const auto leaveOut = [&](const Path& file, const std::string& cause) {
        dropped.leftOut.push_back(Error::badInput("it was not opened: " + cause, {file}));
    };
    const auto takeFirst = [&](Path& first, const Path& file, const char* what) {
        if (first.empty()) {
            dropped.documents.push_back(first = file);
        } else {
            leaveOut(file, fmt::format("the window holds one {}, and {} came first", what, first.filename().string()));
        }
    };
    const std::set<Path> parts = partsOfRecordings(files);
    for (const Path& file : files) {
        const FileType type = parts.contains(file) ? FileType{FileKind::Trace} : typeOfFile(file);
        const bool opensNowhere = type.kind == FileKind::Foreign || type.kind == FileKind::Unknown;
        if (PolicyCatalogue::takes(file) || (opensNowhere && files.size() == 1)) {
            dropped.documents.push_back(file);
        } else if (opensNowhere) {
            leaveOut(file, type.description.empty() ? "it is no kind of file that Tutti knows" : type.description);
        } else if (type.kind == FileKind::Trace) {
            dropped.traces.push_back(file);
        } else if (type.kind == FileKind::Results) {
            dropped.results.push_back(file);
        } else if (type.kind == FileKind::Database) {
            dropped.databases.push_back(file);
        } else if (type.kind == FileKind::Scenario) {
            takeFirst(scenario, file, "scenario");
        } else {
            takeFirst(project, file, "project, space or kernel");
        }
    }
    return dropped;
}

} // namespace

void MainWindow::open(const QString& path) {
    const Workspace& present = session_.workspace();
    const auto own = std::ranges::find_if(present.files, [file = toPath(path)](const Path& one) {
        std::error_code absent;
        return equivalent(one, file, absent);
    });
    if (present.project && own != present.files.end() && !session_.isProjectFile(*own)) { // Alone, it would mean less.
        session_.goTo({*own});
    } else if (PolicyCatalogue::takes(toPath(path))) {
        plugins_->show();
        session_.policies.install(toPath(path));
    } else if (QFileInfo(path).isFile() && isKernelSource(toPath(path))) {
        if (session_.isFreeToOpen()) {
            session_.project->startWizard(path);
        }
    } else {
        session_.load(toPath(path), [this](Workspace workspace) {
            if (workspace.beside) {
                openBeside(workspace.beside->first, {workspace.beside->second});
            } else if (session_.isFreeToOpen()) {
                session_.adopt(std::move(workspace));
            }
        });
    }
}

void MainWindow::openBeside(FileKind kind, const std::vector<Path>& files, Arrival arrival) {
    for (Page* page : session_.pages) {
        if (page->traits.opens == kind && !files.empty()) {
            session_.problems->dismiss();
            if (arrival == Arrival::Dropped) {
                page->openDropped(files);
            } else {
                page->openFiles(files);
            }
        }
    }
}

void MainWindow::noteOpened(const Path& file, const std::vector<Path>& others) {
    const Workspace& workspace = session_.workspace();
    const QString more = others.empty() ? QString() : tr(" and %1 more").arg(others.size());
    if (!file.empty()) {
        session_.controls->showMessage(toQt(file) + more);
    }
    if (!file.empty() && (workspace.file().empty() || file == workspace.file())) {
        const QString subject = workspace.project ? toQt(workspace.project->name) : toQt(file.filename()) + more;
        // Qt reads "[*]" in a title as the mark of unsaved changes.
        setWindowTitle(QString(subject).replace("[*]", "[*][*]") + "[*] – Tutti");
    }
    updateActions();
    emit opened();
}

void MainWindow::askToOpen() {
    const std::vector<Path> files = askFilesToOpen(
        this, tr("Open"), toQt(session_.workspace().file().parent_path()),
        {tr("Projects, spaces, results, traces and scenarios (*.tutti *.lanai *.tsv %1)").arg(traceEndings),
         tr("Kernels and plugins (*.cu *.hip *.cl *.c *.cpp *.cc *.cxx *.py *.so)"), tr("All files (*)")});
    if (files.size() == 1) {
        open(toQt(files.front()));
    } else if (!files.empty()) {
        openSeveral(files, Arrival::Chosen);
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
    openSeveral(files, Arrival::Dropped);
    event->setDropAction(Qt::CopyAction); // A file manager would otherwise take it for a move.
    event->accept();
}

void MainWindow::openSeveral(const std::vector<Path>& files, Arrival arrival) {
    ++sorting_;
    inBackground(
        this, [files] { return sortDroppedFiles(files); },
        [this, arrival](const DroppedFiles& dropped) {
            --sorting_;
            const Page& page = *rail_->currentPage();
            if (dropped.count > 1 || (page.traits.opens == FileKind::Results && page.hasReport())) {
                openBeside(FileKind::Results, dropped.databases);
            } else if (!dropped.databases.empty()) {
                open(toQt(dropped.databases.front()));
            }
            openBeside(FileKind::Results, dropped.results);
            std::ranges::for_each(dropped.documents, [this](const Path& file) { open(toQt(file)); });
            openBeside(FileKind::Trace, dropped.traces, arrival);
            leftOut_ = dropped.leftOut;
            tellOfFilesLeftOut();
        },
        [this](const Error& error) {
            --sorting_;
            emit session_.openFailed(error);
        });
}

// Each file that opens clears the list of problems, so this waits for the last.
void MainWindow::tellOfFilesLeftOut() {
    if (sorting_ > 0 || session_.isLoading()) {
        QTimer::singleShot(20, this, &MainWindow::tellOfFilesLeftOut);
        return;
    }
    for (const Error& error : std::exchange(leftOut_, {})) {
        session_.problems->addError(error);
    }
}

std::vector<Path> MainWindow::openFiles() const {
    std::vector<Path> files{session_.workspace().file()};
    for (const Page* page : session_.pages) {
        append(files, page->files());
    }
    std::erase(files, Path());
    return files;
}

} // namespace tutti
