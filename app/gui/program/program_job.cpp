#include "gui/program/program_job.h"

#include "plots/qt_text.h"

namespace tutti {
namespace {

/// What the window has not shown yet.
struct ProgramNews {
    std::mutex mutex;
    std::string printed;
    std::string step;
};

} // namespace

void ProgramJob::start(const Work& work) {
    const auto news = std::make_shared<ProgramNews>();
    const auto show = [this, news] {
        std::unique_lock lock(news->mutex);
        const QString text = decoder_(QByteArray::fromStdString(std::exchange(news->printed, {})));
        const QString step = toQt(news->step);
        lock.unlock();
        emit printed(text);
        emit progressed(step, 0, 0);
    };
    const auto run = [this, work, news, show](Channel& channel) -> std::function<void()> {
        const auto take = [&](std::string_view text) {
            constexpr std::size_t mostWaiting = 1 << 16; // Of a flood, only the end is shown.
            const std::scoped_lock lock(news->mutex);
            news->printed += text;
            news->printed.erase(0, news->printed.size() - std::min(news->printed.size(), mostWaiting));
            channel.progress(show);
        };
        const auto tell = [&](const std::string& step) {
            const std::scoped_lock lock(news->mutex);
            news->step = step;
            channel.progress(show);
        };
        try {
            return work({.takeOutput = take, .tell = tell}, channel.control);
        } catch (const Stopped&) {
            return [this] { emit ended(tr("Stopped.")); };
        }
    };
    launch(run, [](const std::function<void()>& showOutcome) { showOutcome(); });
}

} // namespace tutti
