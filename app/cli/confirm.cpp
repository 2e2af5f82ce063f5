// tutti confirm
#include "capture/confirm.h"
#include "cli/console.h"
#include "cli/program_options.h"
#include "core/text.h"

namespace tutti::cli {
namespace {

class Confirm : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"project", "PROJECT", "A project that was captured and tuned, or its folder", &project_, true},
                {"--rounds", "N", "How many times the program runs in each way. Default: 3",
                 Option::whole(&rounds_, 1, 1000)},
                programOption(program_)};
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const capture::Confirmation confirmed =
            confirmWinners(Project::load(project_), program_, rounds_, consoleOfTerminal(json, interrupts), control);
        std::vector<std::string> paragraphs{"\n" + confirmed.headline()};
        if (confirmed.replaced > 0) {
            paragraphs.push_back(formatTable(confirmed.table(), 2));
        }
        if (!confirmed.notes.empty()) {
            paragraphs.push_back(join(confirmed.notes, "\n"));
        }
        if (const std::vector<std::string> edits = confirmed.edits(); !edits.empty()) {
            paragraphs.push_back("To make it permanent:\n\n" + join(edits, "\n\n"));
        }
        printAnswer(json, confirmed.json(), join(paragraphs, "\n\n"));
        if (confirmed.replaced == 0 && json) {
            printWarning({Location{project_}, confirmed.headline() + " " + join(confirmed.notes, " ")});
        }
        return confirmed.replaced > 0 ? done : jobFailed;
    }

private:
    std::string project_;
    std::size_t rounds_ = capture::usualRounds;
    capture::UserProgram program_;
};

} // namespace

std::unique_ptr<Subcommand> makeConfirmCommand() {
    return std::make_unique<Confirm>();
}

} // namespace tutti::cli
