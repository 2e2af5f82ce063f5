// tutti merge
#include "store/merge.h"
#include "cli/command.h"
#include "cli/console.h"
#include "core/lists.h"
#include "core/text.h"
#include "project/file_kind.h"
#include "project/project.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Merge : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"databases", "DB", "Databases of results, or projects", &sources_, true},
                {"-o,--output", "DB", "The database that takes them in. It is created if need be", &target_, true}};
    }

    int run(bool json) override {
        const std::vector<Path> sources = listOf(sources_, databaseFor);
        const bool isProject = kindOfFile(target_) == FileKind::Project;
        if (!isProject) {
            refuseToReplace(target_, sources, OutputKind::Database);
        }
        const MergeOutcome outcome =
            mergeDatabases(sources, isProject ? Project::load(target_).database() : Path(target_));
        std::ranges::for_each(outcome.warnings, printWarning);
        printAnswer(json, {{"added", outcome.added}, {"extended", outcome.extended}, {"known", outcome.known}},
                    fmt::format("{} added, {} given more samples, {} there already", counted(outcome.added, "result"),
                                withThousands(outcome.extended), withThousands(outcome.known)));
        return done;
    }

private:
    std::vector<std::string> sources_;
    std::string target_;
};

} // namespace

std::unique_ptr<Subcommand> makeMergeCommand() {
    return std::make_unique<Merge>();
}

} // namespace tutti::cli
