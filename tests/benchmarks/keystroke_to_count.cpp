// Usage: keystroke_to_count [FILE...]. Times the Space page from a key press to the new count, and the longest that the
// window goes without handling events meanwhile. With no file, it takes the examples.
#include "gui/editor/editor_tabs.h"
#include "gui/shell/main_window.h"
#include "gui/shell/page_rail.h"
#include "gui/space/space_page.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"
#include "project/examples.h"

#include <QTest>
#include <QtWidgets>
#include <algorithm>
#include <fmt/format.h>

using namespace tutti;

int main(int argc, char** argv) {
    const TemporaryFolder settings;
    setenv("XDG_CONFIG_HOME", settings.path().c_str(), 1);
    const QApplication application(argc, argv);
    applyTheme(Theme::Light);
    std::vector<Path> files(argv + 1, argv + argc);
    if (files.empty()) {
        for (const Project& example : exampleProjects()) {
            if (!example.kernels.at(0).implementations.at(0).outline) { // Otherwise there is no space file to type in.
                files.push_back(example.file);
            }
        }
    }
    for (const Path& file : files) {
        MainWindow window;
        window.show();
        window.open(toQt(file));
        const auto settle = [&] { return QTest::qWaitFor([&] { return window.settled(); }, 60'000); };
        settle();
        window.pages().showPage("space");
        auto* count = window.findChild<QLabel*>("count");
        CodeEditor* editor = window.findChild<SpacePage*>()->findChild<EditorTabs*>()->current();
        editor->goTo(editor->lines(), 999);
        std::vector<Nanoseconds> times;
        Nanoseconds longestStall{};
        for (int key = 0; key < 21; ++key) {
            settle();
            count->clear();
            const Stopwatch sinceKey;
            QTest::keyClick(editor, ' ');
            while (count->text().isEmpty() || count->text().startsWith("About")) {
                const Stopwatch turn;
                QApplication::processEvents();
                longestStall = std::max(longestStall, turn.elapsed());
                QThread::usleep(200);
            }
            times.push_back(sinceKey.elapsed());
        }
        std::ranges::sort(times);
        fmt::print("{}: {}; median {}, slowest {}, longest stall {}\n", file.filename().string(),
                   count->text().toStdString(), formatDuration(times[times.size() / 2]), formatDuration(times.back()),
                   formatDuration(longestStall));
    }
}
