// The `tutti-gui` program.
#include "gui/shell/main_window.h"
#include "gui/shell/page_rail.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QtWidgets>
#include <csignal>
#include <iostream>

namespace tutti {
namespace {

QSize sizeFrom(const QString& text) {
    const QSize size(text.section('x', 0, 0).toInt(), text.section('x', 1).toInt());
    if (size.isEmpty() || size.width() > 16'000 || size.height() > 16'000) {
        throw Error::badInput("--size must be WIDTHxHEIGHT, such as 1366x768, not '" + text.toStdString() + "'");
    }
    return size;
}

QString choiceOf(const QCommandLineParser& parser, const QString& option, const QStringList& allowed) {
    if (parser.isSet(option) && !allowed.contains(parser.value(option))) {
        throw Error::badInput(QString("--%1 must be one of %2, not '%3'")
                                  .arg(option, allowed.join(", "), parser.value(option))
                                  .toStdString());
    }
    return parser.value(option);
}

void parse(QCommandLineParser& parser, const QStringList& arguments) {
    parser.setApplicationDescription("Tutti's workbench.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("file",
                                 "A project, its folder, a T1 file, an IRIS graph, a space, a kernel, a plugin, a "
                                 "database, a trace, a folder of traces or a scenario. Several traces open as one.",
                                 "[FILE]...");
    parser.addOptions({{"page", "The page to show.", "NAME"},
                       {"size", "The window's size.", "WxH"},
                       {"theme", "light or dark.", "THEME"},
                       {"screenshot", "Load FILE fully, save a picture of the window, and exit.", "OUT.png"}});
    if (!parser.parse(arguments)) {
        throw Error::badInput(parser.errorText().toStdString());
    }
    parser.process(arguments);
}

/// Waits until the window has loaded everything and drawn it.
void saveScreenshot(MainWindow& window, const QString& file) {
    std::optional<Error> failure;
    const QObject scope;
    QObject::connect(&window, &MainWindow::openFailed, &scope, [&](const Error& error) { failure = error; });
    for (int quietTurns = 0; quietTurns < 5; quietTurns = window.settled() ? quietTurns + 1 : 0) {
        QEventLoop loop;
        QTimer::singleShot(20, &loop, &QEventLoop::quit);
        loop.exec();
    }
    if (failure) {
        throw Error(*failure);
    }
    QBuffer png;
    window.grab().save(&png, "PNG");
    saveFile(toPath(file), png.data().toStdString());
}

int run() {
    QCommandLineParser parser;
    parse(parser, QApplication::arguments());
    const bool screenshot = parser.isSet("screenshot");
    if (!screenshot && QApplication::platformName() == "offscreen" && !qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) {
        throw Error::failure("there is no display to open a window on. Without one, use `tutti tune`");
    }
    std::vector<Path> files;
    std::ranges::transform(parser.positionalArguments(), std::back_inserter(files), toPath);
    if (screenshot) {
        refuseToReplace(toPath(parser.value("screenshot")), files.empty() ? std::vector<Path>{"."} : files);
    }
    const QString theme = choiceOf(parser, "theme", {"light", "dark"});
    applyTheme(theme.isEmpty() ? preferredTheme() : theme == "dark" ? Theme::Dark : Theme::Light);

    MainWindow window;
    if (!screenshot) {
        window.restoreLayout();
    }
    if (parser.isSet("size")) {
        window.resize(sizeFrom(parser.value("size")));
    }
    if (const QString page = choiceOf(parser, "page", window.pages().pageNames()); !page.isEmpty()) {
        const auto show = [&window, page] { window.pages().showPage(page); };
        show();
        if (!files.empty()) {
            QObject::connect(&window, &MainWindow::opened, &window, show, Qt::SingleShotConnection);
        }
    }
    if (files.size() == 1) {
        window.open(toQt(files.front()));
    } else if (!files.empty()) {
        window.openSeveral(files, MainWindow::Arrival::Chosen);
    }
    window.show();
    if (screenshot) {
        saveScreenshot(window, parser.value("screenshot"));
        return 0;
    }
    return QApplication::exec();
}

} // namespace
} // namespace tutti

int main(int argc, char** argv) {
    std::signal(SIGXFSZ, SIG_IGN); // A file size limit is then an error to report, like a full disk.
    // Without a display Qt would abort, even for --help or --screenshot.
    const bool noDisplay = qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
                           qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
    if (noDisplay) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    const QApplication application(argc, argv);
    if (noDisplay) {
        qunsetenv("QT_QPA_PLATFORM");
    }
    QApplication::setOrganizationName("Tutti");
    QApplication::setApplicationName("tutti-gui");
    QApplication::setApplicationVersion(TUTTI_VERSION);
    try {
        return tutti::run();
    } catch (const tutti::Error& error) {
        std::cerr << error.diagnostic() << '\n';
        return error.exitStatus();
    }
}
