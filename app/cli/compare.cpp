// tutti compare
#include "cli/console.h"
#include "cli/graph_options.h"

namespace tutti::cli {
namespace {

class Compare : public GraphCommand {
public:
    Compare() { request_.repeats = 5; }

    std::vector<Option> options() override {
        return optionsAround(
            {{"--policy", "P", "A policy, device or type; may be repeated. Default: the built-in policies",
              &request_.policies},
             {"--repeats", "N", "Timed runs of each. Default: 5", Option::whole(&request_.repeats, 1, 1000)}});
    }

    int run(bool json) override {
        if (request_.policies.empty()) {
            request_.policies = usualPolicies();
        }
        const GraphComparison comparison = perform();
        if (json) {
            Json policies = Json::array();
            for (const PolicyRuns& runs : comparison.policies) {
                policies.push_back(jsonOf(comparison, runs));
            }
            printJson({{"policies", policies},
                       {"best", comparison.best() != nullptr ? Json(comparison.best()->policy) : Json()},
                       {"tied_with_best", comparison.tiedWithBest()},
                       {"critical_path_ms", toMilliseconds(comparison.criticalPath)},
                       {"learning_runs", comparison.learningRuns}});
        } else {
            printLine(formatTable(tableOf(comparison)));
            printLine(comparison.best() != nullptr ? "\n" + comparison.describeBest() + "." : "");
            if (comparison.baseline && comparison.best() != nullptr) {
                printLine("That is " + comparison.baseline->describe(*comparison.best()) + ".");
            }
            printLine("No policy can beat the critical path, which takes " + formatDuration(comparison.criticalPath) +
                      ".");
        }
        return comparison.succeeded() ? done : jobFailed;
    }
};

} // namespace

std::unique_ptr<Subcommand> makeCompareCommand() {
    return std::make_unique<Compare>();
}

} // namespace tutti::cli
