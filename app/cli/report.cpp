// tutti report, which leaves the drawing to tutti-report so that this program needs no Qt.
#include "cli/command.h"
#include "cli/console.h"
#include "core/process.h"
#include "core/text.h"
#include "project/project.h"

namespace tutti::cli {
namespace {

class Report : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"input", "PROJECT_OR_DB", "A project, or a database of results", &input_, true},
                {"--db", "FILE", "The project's results, if they are not in its folder", &database_},
                {"-o,--output", "OUT", "The report, ending in .html or .pdf", &output_, true}};
    }

    int run(bool json) override {
        const auto helper = findTuttiProgram("tutti-report");
        if (!helper) {
            throw Error::failure(
                "reports need Qt, and this build of Tutti has none. Copy the database to a machine with "
                "the full build, and run `tutti report` there");
        }
        if (!database_.empty()) {
            Project::load(input_);
        }
        const Path database = database_.empty() ? databaseFor(input_) : Path(database_);
        const Finished finished = runToEnd({{*helper, database, output_}});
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
    std::string input_;
    std::string database_;
    std::string output_;
};

} // namespace

std::unique_ptr<Subcommand> makeReportCommand() {
    return std::make_unique<Report>();
}

} // namespace tutti::cli
