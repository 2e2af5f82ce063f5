// The window's frame: the rail of pages, the docks, the menus and the toolbar. It knows no page by name.
#pragma once

#include "gui/shell/page_rail.h"
#include "gui/shell/session.h"
#include "plots/file_dialogs.h"

#include <QMainWindow>

namespace tutti {

class FilesDock;
class PluginsDock;

class MainWindow : public QMainWindow, public FileHolder {
    Q_OBJECT

public:
    MainWindow();

    /// Opens a project, its folder, a T1 file, a space, results, a trace or a scenario, in the background. A kernel
    /// starts the wizard, and a plugin or its source is installed.
    void open(const QString& path);
    /// Of two traces that are dropped, the second may be a baseline. Traces that are chosen together make one.
    enum class Arrival { Dropped, Chosen };
    /// Each goes to the page that opens its kind.
    void openSeveral(const std::vector<Path>& files, Arrival arrival);
    std::vector<Path> openFiles() const override;
    PageRail& pages() const { return *rail_; }
    /// Whether all loading has ended.
    bool settled() const { return sorting_ == 0 && session_.settled(); }
    void restoreLayout();

signals:
    void opened();
    void openFailed(const tutti::Error& error);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void makeDocks();
    void addPage(Page& page);
    void makeToolBar();
    void makeMenus();
    void makeEditMenu();
    void makeHelpMenu();
    void addPageActions(QMenu& menu, Page::Menu which);
    void connectSession();

    /// Shows the docks that the page in view has a use for, and makes Run do what the page is about.
    void suitPage();
    void setDocksAside(const QList<QDockWidget*>& docks);
    void offerSuitableDevices();
    /// The page to which the Plugins dock assigns, and the page whose report Export Report writes.
    Page& policyPage() const;
    Page& reportPage() const;
    void updateActions();
    /// Marks the title, and notes what to offer after a crash.
    void noteUnsaved();
    void exportReport();
    void showManual(const QString& place);

    void askToOpen();
    void openBeside(FileKind kind, const std::vector<Path>& files, Arrival arrival = Arrival::Chosen);
    void tellOfFilesLeftOut();
    void noteOpened(const Path& file, const std::vector<Path>& others);

    Session session_;
    ReportJob reporting_;
    Page* runner_ = nullptr;       ///< The page whose job Run starts.
    const Page* suited_ = nullptr; ///< The page for which the docks are laid out.
    QStringList unsaved_;
    int sorting_ = 0;            ///< How many drops of files are being sorted by kind.
    std::vector<Error> leftOut_; ///< Of the files that were dropped last.
    bool pluginsSized_ = false;
    QList<QDockWidget*> docksAside_;

    QAction* save_;
    QAction* report_;
    FilesDock* files_;
    PluginsDock* plugins_;
    PageRail* rail_ = nullptr;
    QMenu* edit_ = nullptr;
};

} // namespace tutti
