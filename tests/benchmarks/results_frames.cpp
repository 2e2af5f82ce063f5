// results_frames [FILE]: opens a million results on the Results page, and times each move of a brush until every view
// has been painted.
#include "core/random.h"
#include "gui/results/results_page.h"
#include "gui/shell/main_window.h"
#include "gui/shell/page_rail.h"
#include "gui/widgets/theme.h"
#include "plots/results/parallel_plot.h"
#include "support/support.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace tutti;

namespace {

void writeMillion(const Path& file) {
    Random random(1);
    std::string text = "a,b,c,d,e,f,g,h,time_ms,registers,error\n";
    for (int row = 0; row < 1'000'000; ++row) {
        const std::array p{row % 10,         row / 10 % 10,    row / 100 % 10,    row / 1000 % 10,
                           row / 10'000 % 5, row / 50'000 % 5, row / 250'000 % 2, row / 500'000};
        const double time = (1 + std::abs(p[0] - p[1])) * (1 + 0.1 * p[2]) * (2 - p[6]) *
                            (1 + static_cast<double>(random.below(100'000)) / 1e6);
        text += fmt::format("{},{},{},{}\n", fmt::join(p, ","), p[3] + p[4] > 11 ? "" : fmt::format("{:.6f}", time),
                            16 + 8 * p[2] + p[5], static_cast<double>(random.below(1000)) / time);
    }
    saveFile(file, text);
}

void settle(const MainWindow& window) {
    while (!window.settled()) {
        QApplication::processEvents();
        QThread::usleep(200);
    }
    for (int turn = 0; turn < 3; ++turn) { // A plot is drawn, and then painted.
        QApplication::processEvents();
    }
}

} // namespace

int main(int argc, char** argv) {
    const TemporaryFolder folder;
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    const QApplication application(argc, argv);
    applyTheme(Theme::Light);
    MainWindow window;
    window.show();
    writeMillion(folder.path() / "million.csv");
    settle(window);

    const Stopwatch opening;
    QObject::connect(&window, &MainWindow::opened, &window, [&] { window.pages().showPage("results"); });
    window.open(argc > 1 ? argv[1] : QString::fromStdString(folder.path() / "million.csv"));
    settle(window);
    fmt::print("{} rows open in {:.0f} ms\n", window.findChild<ResultsPage*>()->view()->set().size(),
               toMilliseconds(opening.elapsed()));

    ParallelPlot* plot = nullptr;
    for (QCustomPlot* any : window.findChildren<QCustomPlot*>()) {
        plot = plot != nullptr ? plot : dynamic_cast<ParallelPlot*>(any);
    }
    auto* tabs = window.findChild<QTabWidget*>("resultViews");
    for (int tab = 0; tab < tabs->count() && plot != nullptr; ++tab) {
        tabs->setCurrentIndex(tab);
        settle(window);
        std::vector<double> frames;
        QTest::mousePress(plot, Qt::LeftButton, {}, plot->positionOf(0, 0).toPoint());
        for (int move = 0; move < 18; ++move) {
            const Stopwatch frame;
            QTest::mouseMove(plot, plot->positionOf(0, 1 + move % 9).toPoint());
            settle(window);
            frames.push_back(toMilliseconds(frame.elapsed()));
        }
        QTest::mouseRelease(plot, Qt::LeftButton);
        std::ranges::sort(frames);
        fmt::print("a brush, with {}: median {:.0f} ms, slowest {:.0f} ms\n", tabs->tabText(tab).toStdString(),
                   frames[frames.size() / 2], frames.back());
    }
}
