// The window's menus.
#include "gui/window/main_window.h"

#include "gui/docks/devices_dock.h"
#include "gui/docks/files_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/editor_tabs.h"
#include "gui/graph/graph_page.h"
#include "gui/partition/partition_page.h"
#include "gui/plugins/plugins_dock.h"
#include "gui/space/space_page.h"
#include "gui/widgets/theme.h"
#include "gui/window/checkup_dialog.h"
#include "gui/window/command_palette.h"
#include "gui/window/manual_window.h"
#include "gui/window/page_rail.h"
#include "gui/window/project_actions.h"
#include "gui/window/run_controls.h"

#include <QtWidgets>

namespace tutti {

void MainWindow::makeMenus() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addActions({project_->newProject, project_->fromTemplate});
    file->addAction(tr("New S&cenario…"), this, &MainWindow::askForNewScenario)->setObjectName("newScenario");
    file->addActions({open_, save_});
    file->addSeparator();
    file->addActions({project_->settings, project_->exportWinners, report_});
    file->addSeparator();
    file->addActions(plugins_->fileActions());
    file->addSeparator();
    file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    makeEditMenu();
    menuBar()
        ->addMenu(tr("&Run"))
        ->addActions(controls_->actions() << compile_ << project_->keepOutputs << project_->stage);

    QMenu* view = menuBar()->addMenu(tr("&View"));
    view->addAction(tr("&Commands…"), Qt::CTRL | Qt::SHIFT | Qt::Key_P, this,
                    [this] { (new CommandPalette(this))->open(); })
        ->setObjectName("palette");
    view->addSeparator();
    view->addActions(rail_->actions());
    view->addSeparator();
    view->addActions({files_->toggleViewAction(), devices_->toggleViewAction(), plugins_->toggleViewAction(),
                      problems_->toggleViewAction()});
    view->addSeparator();
    QAction* dark = view->addAction(tr("&Dark Theme"), this, [](bool wanted) {
        applyTheme(wanted ? Theme::Dark : Theme::Light);
        rememberTheme(currentTheme());
    });
    dark->setCheckable(true);
    dark->setChecked(currentTheme() == Theme::Dark);

    makeHelpMenu();
}

CodeEditor* MainWindow::editorInView() const {
    const QWidget* page = rail_->currentPage();
    return page == partition_ ? partition_->document().editor()
           : page == graph_   ? graph_->editor()
           : page == space_   ? space_->editors().current()
                              : nullptr;
}

void MainWindow::makeEditMenu() {
    edit_ = menuBar()->addMenu(tr("&Edit"));
    const auto add = [this](const char* name, const QString& text, const QKeySequence& keys, auto command) {
        edit_
            ->addAction(text, keys, this,
                        [this, command] {
                            if (CodeEditor* editor = editorInView()) {
                                std::invoke(command, *editor);
                            }
                        })
            ->setObjectName(name);
    };
    add("undo", tr("&Undo"), QKeySequence::Undo, &CodeEditor::undo);
    add("redo", tr("&Redo"), QKeySequence::Redo, &CodeEditor::redo);
    edit_->addSeparator();
    add("find", tr("&Find…"), QKeySequence::Find, [this](CodeEditor& editor) {
        if (!editor.isVisible()) {
            goTo({editor.file()});
        }
        editor.askToFind();
    });
    add("complete", tr("&Complete Word"), Qt::CTRL | Qt::Key_Space, &CodeEditor::autoCompleteFromAll);
}

void MainWindow::makeHelpMenu() {
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("This &Page"), Qt::Key_F1, this, [this] { showManual(); })->setObjectName("help");
    help->addAction(tr("&Tutorial: Your Own Kernel"), this, [this] { showManual("tutorial.md"); });
    help->addAction(tr("Tutorial: The &Loop"), this, [this] { showManual("loop.md"); });
    QMenu* manual = help->addMenu(tr("&Manual"));
    const QMap<QString, QString> contents = ManualWindow::contents();
    for (auto page = contents.begin(); page != contents.end(); ++page) {
        manual->addAction(page.key(), this, [this, file = page.value()] { showManual(file); });
    }
    help->addSeparator();
    help->addAction(tr("&Check This Machine…"), this, [this] { showCheckup(this); })->setObjectName("doctor");
    help->addAction(tr("&About Tutti"), this, [this] {
        QMessageBox::about(
            this, tr("About Tutti"),
            tr("Tutti %1\nA workbench for making compute kernels fast.\n\nThe workbench is under the GNU "
               "GPL, version 3 or later, and its engine under the Apache License 2.0.")
                .arg(TUTTI_VERSION));
    });
}

void MainWindow::showManual(QString place) {
    place = place.isEmpty() ? rail_->currentHelp() : place;
    auto* manual = static_cast<ManualWindow*>(findChild<QTextBrowser*>("manual", Qt::FindDirectChildrenOnly));
    (manual != nullptr ? manual : new ManualWindow(this))->showPage(place);
}

} // namespace tutti
