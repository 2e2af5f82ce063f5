// tutti init
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/source_options.h"
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/proposal.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Init : public Subcommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> all{
            {"kernel", "FILE", "A .cu, .cuh, .hip, .cl, .c, .cpp or Triton .py file. It is not changed", &source_,
             true},
            {"--function", "NAME", "A kernel, or a host function that launches. Default: the likeliest",
             &request_.function}};
        append(all, sourceOptions_.options());
        append(all, {{"--preset", "GPU", "Compile for a GPU that is not here, such as h100", &request_.preset},
                     {"--no-trial", "", "Neither compile nor run the proposal", &untried_},
                     {"-o,--output", "FOLDER", "Where the project goes. Default: beside the kernel", &folder_}});
        return all;
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        request_.source = source_;
        request_.folder = folder_;
        sourceOptions_.applyTo(request_);
        request_.tried = !untried_;
        if (const std::string warning = request_.warningOfImport(); !warning.empty()) {
            printNote(warning);
        }
        const Proposal proposal = Proposal::of(request_, control);
        proposal.save();
        const ProposalTrial& trial = proposal.trial;
        if (json) {
            printJson({{"project", proposal.file.string()},
                       {"space", proposal.spaceFile().string()},
                       {"notes", proposal.notes},
                       {"guesses", proposal.guesses},
                       {"trial",
                        {{"outcome", nameOf(trial.outcome)},
                         {"device", trial.device},
                         {"text", trial.text},
                         {"log", trial.log}}},
                       {"kernels", proposal.kernels},
                       {"launchers", proposal.launchers}});
        } else {
            print(proposal);
        }
        if (trial.outcome == ProposalTrial::Outcome::CompileError) {
            printWarning({{source_}, trial.text});
            return jobFailed;
        }
        return done;
    }

private:
    static void print(const Proposal& proposal) {
        const Json& kernel = proposal.project["kernels"][0];
        const Json& implementation = kernel["implementations"][0];
        const bool launches = implementation.contains("launcher");
        std::vector<Fact> rows{{launches ? "launcher" : "kernel", implementation[launches ? "launcher" : "function"]},
                               {"size", toText(namedValuesFromJson(kernel["size"]))}};
        for (Json argument : kernel["arguments"]) {
            const std::string name = argument["name"];
            argument.erase("name");
            rows.push_back({"argument " + name, dumpJson(argument)});
        }
        for (const char* key : {"block", "grid", "global", "shared_memory", "cluster", "default"}) {
            if (implementation.contains(key)) {
                rows.push_back({key, dumpJson(implementation[key])});
            }
        }
        printLine(formatFacts(rows));
        printLine("\n" + join(proposal.notes, "\n"));
        if (!proposal.guesses.empty()) {
            printLine("\nCheck these guesses:\n  " + join(proposal.guesses, "\n  "));
        }
        printLine("\n" + trimmed(proposal.trial.text + "\n" + proposal.trial.log));
        printLine(fmt::format("\nWrote {} and {}. Next: {}", proposal.file.string(), proposal.spaceFile().string(),
                              shellLine({"tutti", "tune", proposal.file})));
    }

    ProposalRequest request_;
    std::string source_;
    SourceOptions sourceOptions_;
    std::string folder_;
    bool untried_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeInitCommand() {
    return std::make_unique<Init>();
}

} // namespace tutti::cli
