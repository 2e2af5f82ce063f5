// A page of the window. The window knows its pages only through this interface, and pages know each other only through
// the Session's signals. To add one, derive from Page and name it in pages.cpp.
#pragma once

#include "gui/jobs/report_job.h"
#include "gui/plugins/policy_catalogue.h"
#include "gui/shell/workspace.h"

#include <QWidget>

namespace tutti {

class CodeEditor;
class EditorTabs;
class Session;

/// The kinds of text that pages edit. A job that needs one kind saved needs those before it saved too.
enum class Documents { Sources, Project, Scenario };

/// What Run would start, and on which devices.
struct RunOffer {
    enum class Devices { ForKernel, ForGraph, Any };

    bool ready = false;
    Devices devices = Devices::ForKernel;
    QString runTip;
    QString deviceTip;
};

class Page : public QWidget {
    Q_OBJECT

public:
    enum class Menu { New, Open, Run };
    /// The reasons that a page can have to show a workspace first, from the weakest to the strongest.
    enum class Claim { None, AnyWorkspace, RecordedResults, OnlyASpace, Graph };

    struct Traits {
        QString name; ///< The page's name on the command line, and that of its icon.
        QString title;
        QString help; ///< Its place in the manual.
        bool wantsWholeWidth = false;
        /// The kind of policy that it takes. The Plugins dock then lists that kind, in place of the Files dock.
        std::optional<PolicyKind> policies;
        /// The kind of file that it opens beside the workspace.
        std::optional<FileKind> opens;
        Documents documents = Documents::Sources;
    };

    Page(Session& session, Traits own) : traits(std::move(own)), session_(session) {}

    /// Whether it shows all that it has been asked to.
    virtual bool settled() const { return true; }
    /// A workspace that has just been opened is shown on the page with the strongest claim to it.
    virtual Claim claimTo(const Workspace& /*workspace*/) const { return Claim::None; }
    /// Opens one or more files of the kind in its traits.
    virtual void openFiles(const std::vector<Path>& /*files*/) {}
    /// The same for files that were dropped together, whose order may mean something.
    virtual void openDropped(const std::vector<Path>& files) { openFiles(files); }
    /// The files that it has open beside the workspace's.
    virtual std::vector<Path> files() const { return {}; }

    /// Null if the page edits no text.
    virtual EditorTabs* editors() const { return nullptr; }
    /// The editor that Undo and Find act on while the page is in view. It may be null.
    virtual CodeEditor* editor() const { return nullptr; }
    /// Puts what is being typed in a form into the text.
    virtual void commit() {}
    /// If it has unsaved changes: the file whose opening brings them back after a crash, or else an empty path.
    virtual std::optional<Path> unsavedFile() const { return std::nullopt; }
    /// Shows the place, and returns true, if the file is one that this page edits.
    virtual bool goTo(const Location& /*where*/) { return false; }

    /// The name of the page whose job Run starts while this page is in view. If it is empty, Run stays as it was.
    virtual QString runner() const { return {}; }
    virtual RunOffer runOffer() const { return {}; }
    virtual void run() {}

    /// If the page in view has no report, Export Report writes that of its runner.
    virtual bool hasReport() const { return false; }
    virtual ReportJob::Request report() const { return {}; }

    virtual bool takesPolicy(bool /*toTask*/) const { return false; }
    virtual void assign(const ChosenPolicy& /*policy*/, bool /*toTask*/) {}

    const Traits traits;
    /// The actions that it adds to the window's menus. It fills this when it is made.
    std::multimap<Menu, QAction*> menuActions;

signals:
    /// The answer of one of the functions above may have changed.
    void changed();
    /// It asks to be brought into view.
    void wanted();
    void said(const QString& message);
    void warned(const tutti::Warning& warning);
    void failed(const tutti::Error& error);

protected:
    Session& session_;
};

/// All of the window's pages, in the order of the rail.
std::vector<Page*> makePages(Session& session);

} // namespace tutti
