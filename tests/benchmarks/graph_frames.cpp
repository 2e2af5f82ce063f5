// Opens a Cholesky graph of 5,456 tasks in a 1920x1080 window, and times each frame of panning at each zoom.
#include "gui/graph/graph_view.h"
#include "gui/shell/main_window.h"
#include "gui/widgets/theme.h"
#include "project/examples.h"
#include "support/support.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace tutti;

int main(int argc, char** argv) {
    const TemporaryFolder folder;
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    const QApplication application(argc, argv);
    const Path file = copyProject(Project::load(test::sourcePath("projects/cholesky")), folder.path() / "large");
    saveFile(file,
             QString::fromStdString(test::textOf(file)).replace(R"("tiles": 10)", R"("tiles": 31)").toStdString());
    applyTheme(Theme::Light);
    MainWindow window;
    window.resize(1920, 1080);
    window.show();
    const auto settle = [&] {
        do {
            QTest::qWait(2);
        } while (!window.settled());
    };
    settle();
    const Stopwatch opening;
    window.open(QString::fromStdString(file));
    settle();
    auto* view = window.findChild<GraphView*>();
    view->viewport()->repaint();
    fmt::print("{} tasks opened in {}\n", view->scene()->graph->plan.tasks.size(), formatDuration(opening.elapsed()));

    for (; view->scene()->zoom < view->scene()->mostZoom(); view->zoomBy(2)) {
        std::vector<double> frames;
        for (int step = 0; step < 40; ++step) {
            const Stopwatch frame;
            view->change([step](GraphScene& scene) { scene.scroll += QPointF(12, 5) * (step < 20 ? -1 : 1); });
            QApplication::processEvents();
            frames.push_back(toMilliseconds(frame.elapsed()));
        }
        std::ranges::sort(frames);
        fmt::print("zoom {:.0f}: median {:.1f} ms, 95% under {:.1f} ms\n", view->scene()->zoom, frames[20], frames[38]);
    }
}
