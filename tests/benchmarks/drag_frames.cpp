// Drags an arrival, and a boundary where there is one, in each example scenario, and times each move of the pointer
// until the new picture has been painted.
#include "gui/partition/partition_page.h"
#include "gui/partition/schedule_view.h"
#include "gui/shell/main_window.h"
#include "gui/widgets/theme.h"
#include "partition/file/scenario_file.h"
#include "project/examples.h"
#include "support/support.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace tutti;

int main(int argc, char** argv) {
    const TemporaryFolder folder;
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    const QApplication application(argc, argv);
    applyTheme(Theme::Light);
    MainWindow window;
    window.show();
    auto* view = window.findChild<ScheduleView*>();
    for (const partition::Scenario& example : exampleScenarios()) {
        window.open(QString::fromStdString(example.file));
        QTest::qWait(500);
        std::vector<double> frames;
        const auto drag = [&](QPoint from, QPoint step) {
            QTest::mousePress(view, Qt::LeftButton, {}, from);
            for (int move = 1; move <= 40; ++move) {
                const Stopwatch frame;
                QEventLoop drawn;
                QObject::connect(view, &QCustomPlot::afterReplot, &drawn, &QEventLoop::quit);
                QTest::mouseMove(view, from + move * step);
                drawn.exec();
                QApplication::processEvents();
                frames.push_back(toMilliseconds(frame.elapsed()));
            }
            QTest::keyClick(view, Qt::Key_Escape);
            QTest::mouseRelease(view, Qt::LeftButton, {}, from);
            QTest::qWait(200);
        };
        drag(view->arrivalPosition(0).toPoint(), {4, 0});
        if (example.subDevices[0].units > 0) {
            drag({view->axisRect()->center().x(), qRound(view->boundaryPosition(0))}, {0, 2});
        }
        std::ranges::sort(frames);
        fmt::print("{}: median {:.1f} ms, slowest {:.1f} ms, of {} moves\n", example.name, frames[frames.size() / 2],
                   frames.back(), frames.size());
    }
}
