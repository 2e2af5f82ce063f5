// window_frames [RESULTS]: the longest that the window is busy, and its peak memory, while results pour in.
// Another thread commits them to a database as fast as it can. Meanwhile a row is selected, and the table is sorted
// by another column every half second. A frame is a gap of over 3 ms between the ticks of a 1 ms timer.
#include "core/random.h"
#include "gui/shell/main_window.h"
#include "gui/tune/tune_page.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"
#include "store/result_writer.h"

#include <QtWidgets>
#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <sys/resource.h>
#include <thread>

using namespace tutti;

namespace {

void writeResults(ResultWriter& writer, std::size_t count) {
    Experiment experiment{.kernel = "synthetic",
                          .device = {.id = "cuda:0", .name = "none"},
                          .flops = 1e9,
                          .search = {.spaceSize = {static_cast<Count>(count)}}};
    for (int i = 0; i < 15; ++i) {
        experiment.parameters.push_back(fmt::format("parameter_{}", i));
    }
    writer.begin(experiment);
    Random random(0);
    for (std::size_t row = 0; row < count; ++row) {
        FullResult result{{.configuration = {static_cast<std::int64_t>(row)},
                           .status = random.below(10) == 0 ? allStatuses.at(random.below(5)) : Status::Ok}};
        while (result.configuration.size() < experiment.parameters.size()) {
            result.configuration.emplace_back(std::int64_t{1} << random.below(8));
        }
        const double seconds = 1e-3 * std::exp(5 * std::sqrt(random.unit()));
        while (result.samples.size() < 7) {
            result.samples.push_back(fromSeconds(seconds * (1 + 0.03 * random.unit())));
        }
        writer.save(experiment, result);
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::size_t count = argc > 1 ? std::stoul(argv[1]) : 100'000;
    const TemporaryFolder folder;
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    const QApplication application(argc, argv);
    applyTheme(Theme::Light);
    ResultWriter writer(folder.path() / "results.sqlite");
    MainWindow window;
    window.show();
    window.open(toQt(folder.path() / "results.sqlite"));
    for (const Stopwatch starting; !window.settled() || starting.elapsed() < std::chrono::seconds(1);) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    std::vector<double> frames;
    Stopwatch sinceTick;
    QTimer tick;
    QObject::connect(&tick, &QTimer::timeout, [&] {
        frames.push_back(toMilliseconds(sinceTick.elapsed()));
        sinceTick.restart();
    });
    tick.start(1);

    const auto* page = window.findChild<TunePage*>();
    auto* table = page->findChild<QTableView*>("sweepResults");
    QTimer user;
    QObject::connect(&user, &QTimer::timeout, [&, turn = 0, turnsAtEnd = 0]() mutable {
        table->sortByColumn(++turn % 8, Qt::AscendingOrder);
        table->selectRow(3);
        if (page->summary().counts.total() == count && ++turnsAtEnd == 8) {
            QApplication::quit();
        }
    });
    user.start(500);
    const Stopwatch total;
    const std::jthread writing([&] { writeResults(writer, count); });
    QApplication::exec();

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::erase_if(frames, [](double milliseconds) { return milliseconds < 3; });
    std::ranges::sort(frames);
    fmt::print("{} results in {:.1f} s; {} frames: median {:.1f} ms, longest {:.1f} ms; peak memory {} MB\n", count,
               toSeconds(total.elapsed()), frames.size(), frames.at(frames.size() / 2), frames.back(),
               usage.ru_maxrss * 1024 / 1'000'000);
}
