// tutti-report DATABASE OUT: draws a report with no display, for `tutti report` and for the window.
#include "core/error.h"
#include "report/output.h"
#include "report/tuning_report.h"

#include <QApplication>
#include <QPalette>
#include <iostream>

int main(int argc, char** argv) {
    using namespace tutti;
    if (argc != 3) {
        std::cerr << "usage: tutti-report DATABASE OUT.html|OUT.pdf\n";
        return 2;
    }
    const Path database = argv[1];
    const Path output = argv[2];
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME"); // A desktop's theme needs its display.
    qputenv("QT_LOGGING_RULES", "*.warning=false");
    int noArguments = 1;
    const QApplication application(noArguments, argv);
    QApplication::setPalette(QPalette(Qt::white));
    try {
        const ReportFormat format = reportFormatOf(output);
        saveReport(tuningReport(database), format, output);
        return 0;
    } catch (const Error& error) {
        std::cerr << error.diagnostic() << '\n';
        return error.exitStatus();
    } catch (const std::exception& problem) {
        std::cerr << located({database}, std::string("error: ") + problem.what()) << '\n';
        return 1;
    }
}
