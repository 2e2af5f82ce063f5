// Seeded random clicks, drags and keys on every page. A crash or a hang fails it, and so does memory that keeps
// growing. TUTTI_MONKEY_SEED and TUTTI_MONKEY_SECONDS vary it. Dialogs are cancelled, so it touches only its own
// copies.
#include "app/gui/window_driver.h"
#include "core/random.h"
#include "gui/shell/page_rail.h"

#include <fstream>

using namespace tutti;
using namespace tutti::test;

namespace {

double residentMegabytes() {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

} // namespace

class MonkeyTest : public QObject, WindowDriver {
    Q_OBJECT

private slots:
    void randomInputDoesNoHarm() {
        // The offscreen platform warns of each popup.
        static const QtMessageHandler usual =
            qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
                if (!text.startsWith("This plugin does not support")) {
                    usual(type, context, text);
                }
            });
        const TestProject scratch("");
        const ScopedVariable home("HOME", scratch.folder());
        const ScopedVariable noHosts("TUTTI_SSH", "false");
        const Path examples = scratch.folder() / "projects";
        copy(sourcePath("projects"), examples, std::filesystem::copy_options::recursive);
        showWindow();
        for (const char* file : {"nbody", "scenarios/bdc.json", "pipeline"}) {
            open(examples / file);
        }
        find<QSpinBox>("budget")->setValue(3);
        click("run");
        WAIT_FOR(status().startsWith("Finished") && window->settled());

        QTimer dismisser;
        connect(&dismisser, &QTimer::timeout, this, &MonkeyTest::dismiss);
        dismisser.start(15);
        const Nanoseconds length =
            std::chrono::seconds(std::stoi(environmentVariable("TUTTI_MONKEY_SECONDS").value_or("60")));
        std::vector<double> sizes;
        for (const Stopwatch running; running.elapsed() < length;) {
            act();
            QTest::qWait(2);
            sizes.push_back(residentMegabytes());
        }
        const auto lowestIn = [&](std::size_t quarter) {
            return std::ranges::min(std::span(sizes).subspan(quarter * (sizes.size() / 4), sizes.size() / 4));
        };
        qInfo("%zu actions; %.0f MB in the second quarter and %.0f MB in the last", sizes.size(), lowestIn(1),
              lowestIn(3));
        if (length >= std::chrono::minutes(5)) {
            QVERIFY(lowestIn(3) < 1.25 * lowestIn(1));
        }
        window.reset();
    }

private:
    void dismiss() {
        if (QWidget* popup = QApplication::activePopupWidget()) {
            for (std::size_t downs = random_.below(4); downs > 0; --downs) {
                QTest::keyClick(popup, Qt::Key_Down);
            }
            const QPointer<QWidget> held(popup);
            QTimer::singleShot(0, popup, [held] {
                QTest::keyClick(held, Qt::Key_Return);
                if (held) {
                    held->close();
                }
            });
        } else if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget())) {
            dialog->reject();
        }
    }

    void act() {
        if (random_.below(40) == 0) {
            window->pages().showPage(window->pages().pageNames().at(static_cast<int>(1 + random_.below(6))));
        }
        QList<QWidget*> widgets = window->pages().currentPage()->findChildren<QWidget*>();
        widgets.append(find<QToolBar>("main")->findChildren<QWidget*>());
        widgets.removeIf([](const QWidget* one) {
            return !one->isVisible() || !one->isEnabled() || one->size().isEmpty() || one->isWindow();
        });
        if (widgets.isEmpty() || QApplication::activeModalWidget() != nullptr ||
            QApplication::activePopupWidget() != nullptr) {
            return;
        }
        const QWidget* widget = widgets.at(static_cast<int>(random_.below(widgets.size())));
        const auto somewhere = [&] {
            return widget->mapTo(window.get(), QPoint(static_cast<int>(random_.below(widget->width())),
                                                      static_cast<int>(random_.below(widget->height()))));
        };
        const QPoint from = somewhere();
        const QPoint to = somewhere();
        if (!window->rect().contains(from) || !window->rect().contains(to)) {
            return;
        }
        QWindow* handle = window->windowHandle();
        constexpr std::array keys{Qt::Key_Down,  Qt::Key_Up,     Qt::Key_Left, Qt::Key_Right,    Qt::Key_Return,
                                  Qt::Key_Tab,   Qt::Key_Escape, Qt::Key_Home, Qt::Key_End,      Qt::Key_Plus,
                                  Qt::Key_Minus, Qt::Key_Space,  Qt::Key_1,    Qt::Key_Backspace};
        switch (random_.below(8)) {
        case 0:
            QTest::mouseDClick(handle, Qt::LeftButton, {}, from);
            break;
        case 1:
            QTest::mousePress(handle, Qt::LeftButton, random_.below(2) == 0 ? Qt::ShiftModifier : Qt::NoModifier, from);
            QTest::mouseMove(handle, to);
            QTest::mouseRelease(handle, Qt::LeftButton, {}, to);
            break;
        case 2:
        case 3:
            QTest::keyClick(handle, keys.at(random_.below(keys.size())));
            break;
        case 4:
            find<QAction>("undo")->trigger();
            break;
        default:
            QTest::mouseClick(handle, Qt::LeftButton, {}, from);
        }
    }

    Random random_{std::stoull(environmentVariable("TUTTI_MONKEY_SEED").value_or("1"))};
};

QTEST_MAIN(MonkeyTest)
#include "monkey_test.moc"
