// Draws a report with no display, for `tutti report` and for the window.
#include "core/error.h"
#include "partition/file/scenario_file.h"
#include "report/output.h"
#include "report/reports.h"

#include <QApplication>
#include <QPalette>
#include <iostream>

namespace tutti {
namespace {

Html reportOn(const std::vector<std::string>& subject) {
    if (subject[0] == "scenario") {
        return scenarioReport(parseScenario(readScenarioText(subject[2]), subject[1]));
    }
    if (subject[0] == "trace") {
        std::vector<Path> files{subject[1]};
        const auto divider = std::find(subject.begin() + 3, subject.end() - 1, "--");
        files.insert(files.end(), subject.begin() + 3, divider);
        return traceReport(files, {divider + 1, subject.end()}, trace::unitIfNamed(subject[2]));
    }
    if (subject[0] == "results") {
        return tuningReport(ReportedResults::fromJson(Json::parse(subject[1])));
    }
    std::vector<Setting> settings;
    std::transform(subject.begin() + 4, subject.end(), std::back_inserter(settings), Setting::parse);
    return graphReport(
        GraphPlan::of(Project::parse(readRawFile(subject[2], Project::maxFileBytes), subject[1]), settings),
        subject[3].empty() ? std::nullopt : std::optional(loadComparison(subject[3])));
}

} // namespace
} // namespace tutti

int main(int argc, char** argv) {
    using namespace tutti;
    const std::vector<std::string> subject(argv + std::min(argc, 2), argv + argc);
    const std::string kind = subject.empty() ? "" : subject[0];
    if (!(kind == "results" && argc == 4) && !(kind == "trace" && argc >= 6) && !(kind == "graph" && argc >= 6) &&
        !(kind == "scenario" && argc == 5)) {
        std::cerr << "usage: tutti-report OUT results JSON\n"
                     "       tutti-report OUT trace FILE UNIT [FILE]... -- [BASELINE]...\n"
                     "       tutti-report OUT scenario FILE TEXT\n"
                     "       tutti-report OUT graph PROJECT TEXT RUNS [NAME=VALUE]...\n";
        return 2;
    }
    const Path output = argv[1];
    const Path input = argv[kind == "results" ? 1 : 3];
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME"); // A desktop's theme needs its display.
    qputenv("QT_LOGGING_RULES", "*.warning=false");
    int noArguments = 1;
    const QApplication application(noArguments, argv);
    QApplication::setPalette(QPalette(Qt::white));
    try {
        const ReportFormat format = reportFormatOf(output);
        saveReport(reportOn(subject), format, output);
        return 0;
    } catch (const Error& error) {
        std::cerr << error.diagnostic() << '\n';
        return error.exitStatus();
    } catch (const std::exception& problem) {
        std::cerr << located({input}, std::string("error: ") + problem.what()) << '\n';
        return 1;
    }
}
