// The window's menus.
#include "gui/shell/main_window.h"

#include "gui/docks/files_dock.h"
#include "gui/editor/editor_tabs.h"
#include "gui/plugins/plugins_dock.h"
#include "gui/shell/checkup_dialog.h"
#include "gui/shell/command_palette.h"
#include "gui/shell/manual_window.h"
#include "gui/widgets/theme.h"

#include <QtWidgets>

namespace tutti {

void MainWindow::makeMenus() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addActions({session_.project->newProject, session_.project->fromTemplate});
    addPageActions(*file, Page::Menu::New);
    file->addAction(session_.open);
    addPageActions(*file, Page::Menu::Open);
    file->addAction(save_);
    file->addSeparator();
    file->addActions({session_.project->settings, session_.project->exportWinners, report_});
    file->addSeparator();
    file->addActions(plugins_->fileActions());
    file->addSeparator();
    file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    makeEditMenu();
    QMenu* run = menuBar()->addMenu(tr("&Run"));
    run->addActions(session_.controls->actions());
    addPageActions(*run, Page::Menu::Run);
    run->addActions({session_.project->keepOutputs, session_.project->stage});

    QMenu* view = menuBar()->addMenu(tr("&View"));
    view->addAction(tr("&Commands…"), Qt::CTRL | Qt::SHIFT | Qt::Key_P, this,
                    [this] { (new CommandPalette(this))->open(); })
        ->setObjectName("palette");
    view->addSeparator();
    view->addActions(rail_->actions());
    view->addSeparator();
    view->addActions({files_->toggleViewAction(), session_.devices->toggleViewAction(), plugins_->toggleViewAction(),
                      session_.problems->toggleViewAction()});
    view->addSeparator();
    QAction* dark = view->addAction(tr("&Dark Theme"), this, [](bool wanted) {
        applyTheme(wanted ? Theme::Dark : Theme::Light);
        rememberTheme(currentTheme());
    });
    dark->setCheckable(true);
    dark->setChecked(currentTheme() == Theme::Dark);

    makeHelpMenu();
}

void MainWindow::addPageActions(QMenu& menu, Page::Menu which) {
    for (const Page* page : session_.pages) {
        for (const auto& [place, action] : page->menuActions) {
            if (place == which) {
                menu.addAction(action);
            }
        }
    }
}

void MainWindow::makeEditMenu() {
    edit_ = menuBar()->addMenu(tr("&Edit"));
    const auto add = [this](const char* name, const QString& text, const QKeySequence& keys, auto command) {
        edit_
            ->addAction(text, keys, this,
                        [this, command] {
                            if (CodeEditor* editor = rail_->currentPage()->editor()) {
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
            session_.goTo({editor.file()});
        }
        editor.askToFind();
    });
    add("complete", tr("&Complete Word"), Qt::CTRL | Qt::Key_Space, &CodeEditor::autoCompleteFromAll);
}

void MainWindow::makeHelpMenu() {
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("This &Page"), Qt::Key_F1, this, [this] { showManual(rail_->currentPage()->traits.help); })
        ->setObjectName("help");
    help->addAction(tr("&Tutorial: Your Own Kernel"), this, [this] { showManual("tutorial.md"); });
    help->addAction(tr("Tutorial: Your Own P&rogram"), this, [this] { showManual("program-tutorial.md"); });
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

void MainWindow::showManual(const QString& place) {
    auto* manual = static_cast<ManualWindow*>(findChild<QTextBrowser*>("manual", Qt::FindDirectChildrenOnly));
    (manual != nullptr ? manual : new ManualWindow(this))->showPage(place);
}

} // namespace tutti
