// tutti init
#include "cli/command.h"
#include "cli/console.h"
#include "core/text.h"
#include "tune/init/proposal.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Init : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"kernel", "KERNEL", "A .cu, .hip, .cl, .c or .cpp file. It is not changed", &source_, true},
                {"--function", "NAME", "Which of its kernels. Default: the likeliest", &function_},
                {"-o,--output", "FOLDER", "Where the project goes. Default: beside the kernel", &folder_}};
    }

    int run(bool json) override {
        const Proposal proposal = Proposal::of(source_, function_, folder_);
        proposal.save();
        if (json) {
            printJson({{"project", proposal.file.string()},
                       {"space", proposal.spaceFile().string()},
                       {"notes", proposal.notes}});
            return done;
        }
        const Json& kernel = proposal.project["kernels"][0];
        const Json& implementation = kernel["implementations"][0];
        std::vector<Fact> rows{{"kernel", implementation["function"]},
                               {"size", toText(namedValuesFromJson(kernel["size"]))}};
        for (Json argument : kernel["arguments"]) {
            const std::string name = argument["name"];
            argument.erase("name");
            rows.push_back({"argument " + name, dumpJson(argument)});
        }
        for (const char* key : {"block", "global", "default"}) {
            if (implementation.contains(key)) {
                rows.push_back({key, dumpJson(implementation[key])});
            }
        }
        printLine(formatFacts(rows));
        printLine("\n" + join(proposal.notes, "\n"));
        printLine(fmt::format("\nWrote {} and {}. Next: {}", proposal.file.string(), proposal.spaceFile().string(),
                              shellLine({"tutti", "tune", proposal.file})));
        return done;
    }

private:
    std::string source_;
    std::string function_;
    std::string folder_;
};

} // namespace

std::unique_ptr<Subcommand> makeInitCommand() {
    return std::make_unique<Init>();
}

} // namespace tutti::cli
