// Usage: timeline_frames TRACE. Pans and zooms over it in a 1920x1080 window, and times each frame up to the screen.
#include "core/duration.h"
#include "core/random.h"
#include "gui/shell/main_window.h"
#include "gui/timeline/timeline.h"
#include "gui/trace/trace_page.h"
#include "gui/widgets/theme.h"

#include <QTest>
#include <QtWidgets>
#include <fmt/format.h>
#include <sys/resource.h>

using namespace tutti;

namespace {

double peakBytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024;
}

void settle(const MainWindow& window) {
    do {
        QTest::qWait(200);
    } while (!window.settled());
}

} // namespace

int main(int argc, char** argv) {
    const TemporaryFolder folder;
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    const QApplication application(argc, argv);
    applyTheme(Theme::Light);
    MainWindow window;
    window.resize(1920, 1080);
    window.show();
    settle(window);
    const double empty = peakBytes();
    const Stopwatch opening;
    window.open(QApplication::arguments().value(1));
    settle(window);
    const double seconds = toSeconds(opening.elapsed());
    auto* timeline = window.findChild<TracePage*>()->findChild<Timeline*>();
    if (timeline->scene() == nullptr) {
        fmt::print(stderr, "usage: timeline_frames TRACE\n");
        return 2;
    }
    for (QSplitter* splitter : window.findChildren<QSplitter*>()) { // The timeline gets the whole page.
        if (splitter->isAncestorOf(timeline)) {
            splitter->setSizes({1, 0});
        }
    }
    settle(window);

    std::vector<double> frames;
    const auto press = [&](char key) {
        const Stopwatch frame;
        QTest::keyClick(timeline, key);
        QApplication::processEvents();
        frames.push_back(toMilliseconds(frame.elapsed()));
    };
    // Down until the view is a few slices wide, panning at every level, and up again.
    const Scene& scene = *timeline->scene();
    const Time closest = 5 * scene.trace->span.length() / static_cast<Time>(scene.trace->lanes.at(0).slices.size());
    Random random(1);
    for (int dive = 0; dive < 5; ++dive) {
        for (const char zoom : {'w', 's'}) {
            while (zoom == 'w' ? scene.view.length() > closest : scene.view != scene.bounds()) {
                press(zoom);
                press("ad"[random.below(2)]);
            }
        }
    }
    std::ranges::sort(frames);
    const auto slices = static_cast<double>(scene.trace->sliceCount());
    fmt::print("{} slices, opened and analysed in {:.1f} s; {:.1f} bytes each at the peak\n", slices, seconds,
               (peakBytes() - empty) / slices);
    fmt::print("{} frames of {}x{}: median {:.1f} ms, 95% under {:.1f} ms, longest {:.1f} ms\n", frames.size(),
               scene.size.width(), scene.size.height(), frames[frames.size() / 2], frames[frames.size() * 95 / 100],
               frames.back());
}
