// Usage: timeline_frames TRACE, where that is a file or a folder. In a 1920x1080 window, it times frames up to the
// screen while it pans and zooms, and how long the tables and the flame graph take to follow a new range.
#include "core/duration.h"
#include "core/random.h"
#include "gui/shell/main_window.h"
#include "gui/timeline/timeline.h"
#include "gui/trace/analysis_tabs.h"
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

/// Runs the event loop, and notes the longest time for which that did not come round.
class Waiter {
public:
    void waitFor(const std::function<bool()>& isDone) {
        QEventLoop loop;
        QTimer timer;
        Stopwatch turn;
        timer.setTimerType(Qt::PreciseTimer);
        timer.callOnTimeout([&] {
            longest_ = std::max(longest_, toMilliseconds(std::exchange(turn, {}).elapsed()));
            if (isDone()) {
                loop.quit();
            }
        });
        timer.start(1);
        loop.exec();
    }

    void settle(const MainWindow& window) {
        int quietTurns = 0;
        waitFor([&] { return (quietTurns = window.settled() ? quietTurns + 1 : 0) > 20; });
    }

    /// In milliseconds, since it was last asked.
    double longestBlock() { return std::exchange(longest_, 0); }

private:
    double longest_ = 0;
};

/// Down until the view is a few slices wide, panning at every level, and up again.
void timeFrames(Timeline& timeline, const char* what) {
    std::vector<double> frames;
    const auto press = [&](char key) {
        const Stopwatch frame;
        QTest::keyClick(&timeline, key);
        QApplication::processEvents();
        frames.push_back(toMilliseconds(frame.elapsed()));
    };
    const Scene& scene = *timeline.scene();
    std::size_t fullest = 1;
    for (const trace::Lane& lane : scene.trace->lanes) {
        fullest = std::max(fullest, lane.slices.size());
    }
    const Time closest = std::max<Time>(100, 5 * (scene.trace->span.length() / static_cast<Time>(fullest)));
    Random random(1);
    for (int dive = 0; dive < 5; ++dive) {
        for (const char zoom : {'w', 's'}) {
            do {
                press(zoom);
                press("ad"[random.below(2)]);
            } while (zoom == 'w' ? scene.view.length() > closest : scene.view != scene.bounds());
        }
    }
    std::ranges::sort(frames);
    fmt::print("{} frames of {}x{}{}: median {:.1f} ms, 95% under {:.1f} ms, longest {:.1f} ms\n", frames.size(),
               scene.size.width(), scene.size.height(), what, frames[frames.size() / 2],
               frames[frames.size() * 95 / 100], frames.back());
}

/// Each range follows the last one's findings, as it does when a user reads between selections.
void timeRanges(MainWindow& window, Timeline& timeline, const QString& tab) {
    auto* tabs = window.findChild<AnalysisTabs*>();
    auto* pane = tabs->findChild<TracePane*>(tab);
    const auto* shownRange = window.findChild<QLabel*>("shownRange");
    Waiter waiter;
    tabs->setCurrentWidget(pane);
    waiter.settle(window);
    const trace::Range span = timeline.scene()->trace->span;
    const auto isShown = [&] {
        if (tab == "Findings") {
            return window.settled();
        }
        return pane->settled() && (tab == "Call Stacks" || shownRange->text().startsWith("Showing"));
    };
    fmt::print("From a new range to {}:", tab.toStdString());
    for (const int percent : {1, 10, 50, 98}) {
        std::vector<double> times;
        for (int round = 1; round <= 3; ++round) {
            const Time start = span.start + span.length() / 200 * round;
            const Stopwatch watch;
            timeline.change([&](Scene& scene) {
                scene.range = trace::Range{start, start + span.length() / 100 * percent};
            });
            waiter.waitFor(isShown);
            QApplication::processEvents();
            times.push_back(toMilliseconds(watch.elapsed()));
            waiter.settle(window);
        }
        std::ranges::sort(times);
        fmt::print(" {:.0f} ms for {}%,", times[1], percent);
    }
    fmt::print(" longest block {:.0f} ms, peak {:.0f} MB\n", waiter.longestBlock(), peakBytes() / 1e6);
}

/// What may have to look at every slice or arrow.
void timeLookups(MainWindow& window, Timeline& timeline) {
    Waiter waiter;
    const auto time = [&](const char* what, const std::function<void()>& act) {
        const Stopwatch watch;
        QTimer::singleShot(0, act);
        waiter.settle(window);
        fmt::print("{}: {:.0f} ms, longest block {:.0f} ms\n", what, toMilliseconds(watch.elapsed()),
                   waiter.longestBlock());
    };
    const trace::Trace& trace = *timeline.scene()->trace;
    const std::vector<trace::NameStatistics> names = statisticsOf(trace);
    const auto longest = std::ranges::max_element(names, {}, &trace::NameStatistics::longest);
    const auto commonest = std::ranges::max_element(names, {}, &trace::NameStatistics::count);
    auto* search = window.findChild<TracePage*>()->findChild<QLineEdit*>("search");
    time("Selecting the longest slice",
         [&] { timeline.showEvidence(trace::Evidence::of(trace, longest->longestSlice)); });
    time("Listing the instances of the commonest name",
         [&] { window.findChild<AnalysisTabs*>()->showInstances(commonest->family); });
    time("Searching for the longest slice's name", [&] {
        search->setText(QString::fromStdString(longest->name));
        QTest::keyClick(search, Qt::Key_Return);
    });
    search->clear();
    timeline.change([](Scene& scene) {
        scene.goTo({scene.bounds()});
        scene.rows.foldRanks();
    });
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
    Waiter waiter;
    waiter.settle(window);
    waiter.longestBlock();
    const double empty = peakBytes();

    const Stopwatch opening;
    auto* timeline = window.findChild<TracePage*>()->findChild<Timeline*>("timeline");
    window.open(QApplication::arguments().value(1));
    waiter.waitFor([&] { return timeline->scene() != nullptr || window.settled(); });
    if (timeline->scene() == nullptr) {
        fmt::print(stderr, "usage: timeline_frames TRACE\n");
        return 2;
    }
    const double untilShown = toSeconds(opening.elapsed());
    waiter.settle(window);
    const auto slices = static_cast<double>(timeline->scene()->trace->sliceCount());
    fmt::print("{} slices, opened and analysed in {:.1f} s; {:.1f} bytes each at the peak\n", slices,
               toSeconds(opening.elapsed()), (peakBytes() - empty) / slices);
    fmt::print("The timeline showed after {:.1f} s; longest block {:.0f} ms, peak {:.0f} MB\n", untilShown,
               waiter.longestBlock(), peakBytes() / 1e6);

    for (const char* tab : {"Kernels", "GPU Time", "Call Stacks", "Findings"}) {
        timeRanges(window, *timeline, tab);
    }
    timeline->change([](Scene& scene) { scene.range.reset(); });
    waiter.settle(window);
    timeLookups(window, *timeline);
    window.findChild<QSplitter*>("traceAnalysis")->setSizes({1, 0}); // The timeline gets the whole page.
    waiter.settle(window);
    timeFrames(*timeline, "");
    if (!timeline->scene()->trace->ranks.empty()) {
        timeline->change([](Scene& scene) { scene.rows.foldAll(false); });
        timeFrames(*timeline, " with the ranks unfolded");
    }
    fmt::print("Peak memory: {:.0f} MB, of which the empty window takes {:.0f} MB\n", peakBytes() / 1e6, empty / 1e6);
}
