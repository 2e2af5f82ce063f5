// What the window does with a file that is opened or dropped.
#include "gui/plugins/plugins_dock.h"
#include "gui/shell/dropped_files.h"
#include "gui/shell/main_window.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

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
    } else if (languageOfFile(path.toStdString()) && QFileInfo(path).isFile()) {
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

void MainWindow::openBeside(FileKind kind, const std::vector<Path>& files) {
    for (Page* page : session_.pages) {
        if (page->traits.opens == kind && !files.empty()) {
            session_.problems->dismiss();
            page->openFiles(files);
        }
    }
}

void MainWindow::noteOpened(const Path& file) {
    const Workspace& workspace = session_.workspace();
    if (!file.empty()) {
        session_.controls->showMessage(toQt(file));
    }
    if (!file.empty() && (workspace.file().empty() || file == workspace.file())) {
        const QString subject = toQt(workspace.project ? workspace.project->name : file.filename().string());
        // Qt reads "[*]" in a title as the mark of unsaved changes.
        setWindowTitle(QString(subject).replace("[*]", "[*][*]") + "[*] – Tutti");
    }
    updateActions();
    emit opened();
}

void MainWindow::askToOpen() {
    const QString file =
        askFileToOpen(this, tr("Open"), toQt(session_.workspace().file().parent_path()),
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
    ++sorting_;
    inBackground(
        this, [files] { return DroppedFiles::sort(files); },
        [this](const DroppedFiles& dropped) {
            --sorting_;
            const Page& page = *rail_->currentPage();
            if (dropped.count > 1 || (page.traits.opens == FileKind::Results && page.hasReport())) {
                openBeside(FileKind::Results, dropped.databases);
            } else if (!dropped.databases.empty()) {
                open(toQt(dropped.databases.front()));
            }
            openBeside(FileKind::Results, dropped.results);
            std::ranges::for_each(dropped.documents, [this](const Path& file) { open(toQt(file)); });
            if (!dropped.trace.empty()) {
                openBeside(FileKind::Trace, {dropped.trace, dropped.baseline});
            }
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
        std::ranges::copy(page->files(), std::back_inserter(files));
    }
    std::erase(files, Path());
    return files;
}

} // namespace tutti
