// tutti run
#include "cli/console.h"
#include "cli/graph_options.h"
#include "core/sizes.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class RunGraph : public GraphCommand {
public:
    std::vector<Option> options() override {
        return optionsAround(
            {{"--policy", "P",
              join(usualPolicies(), ", ") + ", a device or type, or a plugin's name. Default: the graph's, else heft",
              &policy_},
             {"--repeats", "N", "Runs, of which the median counts. Default: 1",
              Option::whole(&request_.repeats, 1, 10'000)},
             {"--explain", "", "List each task, with its times and the reason for its placement", &explain_}});
    }

    int run(bool json) override {
        if (!policy_.empty()) {
            request_.policies = {policy_};
        }
        const GraphComparison comparison = perform();
        const PolicyRuns& runs = comparison.policies.front();
        if (json) {
            Json answer = jsonOf(comparison, runs);
            answer.update({{"critical_path_ms", toMilliseconds(comparison.criticalPath)},
                           {"learning_runs", comparison.learningRuns}});
            if (explain_) {
                answer["placements"] = placementsOf(comparison);
            }
            printJson(answer);
        } else {
            if (explain_) {
                printPlacements(comparison);
            }
            printOutcome(comparison, runs);
        }
        return comparison.succeeded() ? done : jobFailed;
    }

private:
    Json placementsOf(const GraphComparison& comparison) const {
        Json list = Json::array();
        for (const runtime::Record& task : comparison.policies.front().shown.tasks) {
            list.push_back({{"task", plan_->tasks[list.size()].name},
                            {"state", nameOf(task.state)},
                            {"device", task.device ? Json(comparison.devices[*task.device].id) : Json()},
                            {"variant", task.variant},
                            {"start_ms", toMilliseconds(Nanoseconds(task.started))},
                            {"end_ms", toMilliseconds(Nanoseconds(task.ended))},
                            {"bytes_moved", task.bytesMoved},
                            {"reason", task.error.empty() ? task.reason : task.error}});
        }
        return list;
    }

    void printPlacements(const GraphComparison& comparison) const {
        Table table{{"Task", "Device", "Start", "Time", "Why"}};
        for (const runtime::Record& task : comparison.policies.front().shown.tasks) {
            const bool ran = task.started > 0;
            table.add({plan_->tasks[table.rows.size()].name,
                       task.device ? comparison.devices[*task.device].id : nameOf(task.state),
                       ran ? formatDuration(task.started) : "", ran ? formatDuration(task.ended - task.started) : "",
                       task.error.empty() ? task.reason : task.error});
        }
        printListing(table);
        printLine("");
    }

    void printOutcome(const GraphComparison& comparison, const PolicyRuns& runs) const {
        const GraphRun& run = runs.shown;
        printLine(plan_->project.name + ": " + runs.describe());
        const std::vector<std::size_t> counts = run.tasksPerDevice(comparison.devices.size());
        for (std::size_t device = 0; device < counts.size(); ++device) {
            printLine(fmt::format("  {}: {}", comparison.devices[device].id, counted(counts[device], "task")));
        }
        if (!run.finished()) {
            return;
        }
        printLine(fmt::format("  {} moved; the critical path takes {}", formatBytes(run.bytesMoved),
                              formatDuration(comparison.criticalPath)));
        if (comparison.baseline) {
            printLine("  That is " + comparison.baseline->describe(runs));
        }
        for (const KernelChoice& choice : comparison.choices) {
            if (choice.tunedTime.count() > 0 && counts[choice.device] > 0) {
                printLine(fmt::format("  {} ran its winner on {}: {}", choice.subject,
                                      comparison.devices[choice.device].id, choice.configuration));
            }
        }
        if (comparison.plan) {
            printLine("\n" + comparison.plan->sentence(run));
            printLine(formatTable(comparison.plan->table(run)));
        }
        if (comparison.learningRuns > 0) {
            printLine(fmt::format("  The kernels' times were learnt first, in {}",
                                  counted(comparison.learningRuns, "untimed run")));
        }
    }

    std::string policy_;
    bool explain_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeRunCommand() {
    return std::make_unique<RunGraph>();
}

} // namespace tutti::cli
