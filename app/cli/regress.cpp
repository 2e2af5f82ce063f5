// tutti regress
#include "cli/choice_options.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "tune/regression.h"

namespace tutti::cli {
namespace {

class Regress : public Subcommand {
public:
    std::vector<Option> options() override {
        const Option::Range<double> percent{[this](double number) { threshold_ = number / 100; }, 0, 1e6};
        return choice_.after(
            {{"project", "PROJECT_OR_T1", "A .tutti file, its folder, or a T1 file", &project_, true},
             {"--baseline", "EXPORTED_JSON", "The winners, as export wrote them", &baseline_, true},
             {"--threshold", "PERCENT", "By how much a winner may become slower. Default: 5", percent}});
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const std::vector<WinnerCheck> checks =
            checkWinners(Project::load(project_), {baseline_, threshold_, choice_.choice()}, control,
                         [](const std::string& step) { printNote(step + "…"); });
        const bool regressed = std::ranges::any_of(checks, &WinnerCheck::failed);
        Json winners = Json::array();
        for (const WinnerCheck& check : checks) {
            winners.push_back({{"title", check.title},
                               {"verdict", nameOf(check.verdict)},
                               {"baseline_ms", toMilliseconds(check.before)},
                               {"time_ms", check.now ? Json(toMilliseconds(*check.now)) : Json()},
                               {"change", check.now ? Json(check.change().value()) : Json()},
                               {"noise", check.noise},
                               {"reason", check.reason}});
        }
        printAnswer(json, {{"regressed", regressed}, {"winners", winners}},
                    formatTable(checkTable(checks)) + '\n' + describeChecks(checks));
        return regressed ? jobFailed : done;
    }

private:
    std::string project_;
    std::string baseline_;
    double threshold_ = RegressionRequest().threshold;
    ChoiceOptions choice_;
};

} // namespace

std::unique_ptr<Subcommand> makeRegressCommand() {
    return std::make_unique<Regress>();
}

} // namespace tutti::cli
