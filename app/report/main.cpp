// Draws a report with no display, for `tutti report` and for the window.
#include "core/error.h"
#include "report/output.h"
#include "report/trace_report.h"
#include "report/tuning_report.h"

#include <QApplication>
#include <QPalette>
#include <iostream>

int main(int argc, char** argv) {
    using namespace tutti;
    const bool ofTrace = argc == 6 && std::string_view(argv[2]) == "trace";
    if (!ofTrace && (argc != 4 || std::string_view(argv[2]) != "tuning")) {
        std::cerr << "usage: tutti-report OUT tuning DATABASE\n       tutti-report OUT trace FILE UNIT BASELINE\n";
        return 2;
    }
    const Path output = argv[1];
    const Path input = argv[3];
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME"); // A desktop's theme needs its display.
    qputenv("QT_LOGGING_RULES", "*.warning=false");
    int noArguments = 1;
    const QApplication application(noArguments, argv);
    QApplication::setPalette(QPalette(Qt::white));
    try {
        const ReportFormat format = reportFormatOf(output);
        saveReport(ofTrace ? traceReport(input, argv[5], trace::unitNamed(argv[4])) : tuningReport(input), format,
                   output);
        return 0;
    } catch (const Error& error) {
        std::cerr << error.diagnostic() << '\n';
        return error.exitStatus();
    } catch (const std::exception& problem) {
        std::cerr << located({input}, std::string("error: ") + problem.what()) << '\n';
        return 1;
    }
}
