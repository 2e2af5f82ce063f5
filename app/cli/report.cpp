// tutti report, which leaves the drawing to tutti-report so that this program needs no Qt.
#include "cli/command.h"
#include "cli/console.h"
#include "cli/results_options.h"
#include "graph/story.h"
#include "loop/reports.h"
#include "project/file_kind.h"
#include "project/result_files.h"

namespace tutti::cli {
namespace {

class Report : public Subcommand {
public:
    std::vector<Option> options() override {
        return results_.after(
            {{"input", "PROJECT_OR_FILE", "A project, a file of results, a trace or a scenario", &input_, true},
             {"--db", "FILE", "The project's results, if they are not in its folder", &database_},
             {"--tuning", "", "Of a project that has a graph, report the kernels' tuning instead", &tuning_},
             {"--baseline", "FILE", "A trace to compare a trace with", &baseline_},
             {"-o,--output", "OUT", "The report, ending in .html or .pdf", &output_, true}});
    }

    int run(bool json) override {
        checkReport(output_);
        using enum FileKind;
        const FileKind kind = expectKind(input_, {Project, Results, Database, Trace, Scenario}).kind;
        if (kind != Trace && !baseline_.empty()) {
            throw Error::badInput("it is not a trace, so it cannot have a --baseline", {input_});
        }
        if (kind == Scenario && database_.empty()) {
            writeReport(output_, {"scenario", input_, input_});
        } else if (kind == Trace && database_.empty()) {
            std::vector<std::string> subject{"trace", input_, results_.import.timeUnit, "--"};
            if (!baseline_.empty()) {
                subject.push_back(baseline_);
            }
            writeReport(output_, subject);
        } else if (const auto project = kind == Project ? graphProject() : std::nullopt) {
            writeGraphReport(output_, *project, {}, latestComparison(*project));
        } else {
            writeResultsReport(output_, results());
        }
        printAnswer(json, {{"report", output_}}, "Wrote " + output_);
        return done;
    }

private:
    /// A project that has a graph is reported as one, unless --db or --tuning asks for its kernels' results.
    std::optional<Project> graphProject() const {
        if (tuning_ || !database_.empty()) {
            return std::nullopt;
        }
        Project project = Project::load(input_);
        return project.graph ? std::optional(std::move(project)) : std::nullopt;
    }

    ReportedResults results() const {
        const ResultFiles found =
            database_.empty() ? resultFilesFor(input_) : ResultFiles{{database_}, termsOf(Project::load(input_))};
        ReportedResults reported{{}, results_.objectives, results_.limits};
        for (const Path& file : found.files) {
            reported.files.emplace_back(file, results_.import).second.project = found.project;
        }
        return reported;
    }

    std::string input_;
    std::string database_;
    std::string output_;
    std::string baseline_;
    ResultsOptions results_;
    bool tuning_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeReportCommand() {
    return std::make_unique<Report>();
}

} // namespace tutti::cli
