// tutti results
#include "cli/command.h"
#include "cli/console.h"
#include "core/text.h"
#include "project/project.h"
#include "store/result_csv.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Results : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"database", "DB", "A database of results, or a project", &path_, true},
                {"--csv", "OUT", "Write every result here", &csvFile_}};
    }

    int run(bool json) override {
        const ResultReader reader(databaseFor(path_));
        std::vector<Summary> summaries;
        StatusCounts counts;
        for (const Experiment& experiment : reader.experiments()) {
            summaries.push_back(Summary::of(experiment, reader.results(experiment)));
            counts.add(summaries.back().counts);
        }
        if (!csvFile_.empty()) {
            exportCsv(reader, csvFile_);
        }
        if (json) {
            Json experiments = Json::array();
            std::ranges::transform(summaries, std::back_inserter(experiments), summaryJson);
            printJson({{"rows", counts.total()},
                       {"failed", counts.failed()},
                       {"best", bestJson(summaries)},
                       {"experiments", experiments}});
            return done;
        }
        std::ranges::for_each(summaries, printSummary);
        printLine(fmt::format("{}, {} failed", counted(counts.total(), "result"), withThousands(counts.failed())));
        if (const std::size_t earlier = reader.supersededResults(); earlier > 0) {
            printLine(fmt::format("Left out: {} from other versions of the source, inputs or tools",
                                  counted(earlier, "result")));
        }
        return done;
    }

private:
    std::string path_;
    std::string csvFile_;
};

} // namespace

std::unique_ptr<Subcommand> makeResultsCommand() {
    return std::make_unique<Results>();
}

} // namespace tutti::cli
