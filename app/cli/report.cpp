// tutti report, which leaves the drawing to tutti-report so that this program needs no Qt.
#include "cli/command.h"
#include "cli/console.h"
#include "core/process.h"
#include "core/text.h"
#include "project/project.h"
#include "trace/formats/formats.h"

namespace tutti::cli {
namespace {

class Report : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"input", "PROJECT_OR_FILE", "A project, a database of results, or a trace", &input_, true},
                {"--db", "FILE", "The project's results, if they are not in its folder", &database_},
                {"--baseline", "FILE", "A trace to compare a trace with", &baseline_},
                {"--time-unit", "UNIT", "Of a Paje file's times: s, ms, us or ns. Default: s", &unit_},
                {"-o,--output", "OUT", "The report, ending in .html or .pdf", &output_, true}};
    }

    int run(bool json) override {
        const auto helper = findTuttiProgram("tutti-report");
        if (!helper) {
            throw Error::failure("reports need Qt, and this build of Tutti has none. Copy the file to a machine with "
                                 "the full build, and run `tutti report` there");
        }
        std::vector<std::string> arguments{*helper, output_};
        std::ranges::move(subject(), std::back_inserter(arguments));
        const Finished finished = runToEnd({arguments});
        if (!finished.exit.succeeded()) {
            printNote(finished.exit.signal == 0 ? trimmed(finished.output)
                                                : "error: tutti-report " + finished.exit.describe());
            return finished.exit.code == badInput ? badInput : jobFailed;
        }
        if (json) {
            printJson({{"report", output_}});
        } else {
            printLine("Wrote " + output_);
        }
        return done;
    }

private:
    std::vector<std::string> subject() const {
        if (database_.empty() && trace::looksLikeTrace(input_)) {
            return {"trace", input_, unit_, baseline_};
        }
        if (!baseline_.empty()) {
            throw Error::badInput("it is not a trace, so it cannot have a --baseline", {input_});
        }
        if (!database_.empty()) {
            Project::load(input_);
        }
        return {"tuning", database_.empty() ? databaseFor(input_) : Path(database_)};
    }

    std::string input_;
    std::string database_;
    std::string output_;
    std::string baseline_;
    std::string unit_ = "s";
};

} // namespace

std::unique_ptr<Subcommand> makeReportCommand() {
    return std::make_unique<Report>();
}

} // namespace tutti::cli
