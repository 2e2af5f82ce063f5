// Drives the main window by clicks and keys.
#pragma once

#include "gui/shell/main_window.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"
#include "support/test_project.h"

#include <QtWidgets>

#define WAIT_FOR(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 60'000)

namespace tutti::test {

class WindowDriver {
protected:
    WindowDriver() {
        setenv("XDG_CONFIG_HOME", settings.path().c_str(), 1);
        setenv("TUTTI_PLUGIN_DIR", (settings.path() / "plugins").c_str(), 1);
        applyTheme(Theme::Light);
    }

    void showWindow() {
        window = std::make_unique<MainWindow>();
        window->show();
        QVERIFY(QTest::qWaitForWindowExposed(window.get()));
    }

    template <typename T>
    T* find(const char* name) const {
        return window->findChild<T*>(name);
    }

    QString status() const { return find<QLabel>("status")->text(); }

    void click(const char* action) const {
        QTest::mouseClick(find<QToolBar>("main")->widgetForAction(find<QAction>(action)), Qt::LeftButton);
    }

    void open(const Path& path) const {
        window->open(toQt(path));
        WAIT_FOR(window->settled());
    }

    /// Types a name into the next file dialog, and accepts any dialog before it.
    static void answerFileDialog(const Path& file) {
        QTimer::singleShot(0, [file] {
            auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            if (auto* name = dialog != nullptr ? dialog->findChild<QLineEdit*>("fileNameEdit") : nullptr) {
                name->setText(toQt(file));
                QTest::keyClick(name, Qt::Key_Return);
                return;
            }
            if (dialog != nullptr) {
                dialog->accept();
            }
            answerFileDialog(file);
        });
    }

    /// Presses that button in the next message box.
    static void answerQuestion(QMessageBox::StandardButton answer) {
        QTimer::singleShot(0, [answer] {
            auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
            if (box != nullptr) {
                box->button(answer)->click();
            } else {
                answerQuestion(answer);
            }
        });
    }

    /// As a file manager would, on the middle of `target` or else of the window.
    void dropFiles(const std::vector<Path>& files, const QWidget* target = nullptr) const {
        QList<QUrl> urls;
        for (const Path& file : files) {
            urls.append(QUrl::fromLocalFile(toQt(file)));
        }
        QMimeData data;
        data.setUrls(urls);
        const QPoint at =
            target != nullptr ? target->mapTo(window.get(), target->rect().center()) : window->rect().center();
        QDragEnterEvent enter(at, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent release(at, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window->windowHandle(), &enter);
        QApplication::sendEvent(window->windowHandle(), &release);
        WAIT_FOR(window->settled());
    }

    TemporaryFolder settings;
    std::unique_ptr<MainWindow> window;
};

} // namespace tutti::test
