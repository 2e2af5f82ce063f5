// tutti explain
#include "tune/explain/explain.h"
#include "cli/choice_options.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "tune/explain/widening.h"
#include "tune/tune_project.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Explain : public Subcommand {
public:
    std::vector<Option> options() override {
        return choice_.after(
            {{"project", "PROJECT_OR_T1", "A .tutti file, its folder, or a T1 file", &project_, true},
             {"--db", "FILE", "The project's results, if they are not in its folder", &database_},
             {"--no-counters", "", "Read no hardware counters", &noCounters_},
             {"--widen", "", "Add the values that the next steps propose to the space's file", &widen_}});
    }

    bool changesInput() const override { return database_.empty() || widen_; }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const Project project = Project::load(project_);
        const ExplainRequest request{database_.empty() ? project.database() : Path(database_), choice_.choice(),
                                     !noCounters_};
        project.kernel(request.choice.kernel); // It refuses an unknown name.
        if (!storedWinner(project, request)) {
            tuneFirst(project, request, control);
        }
        const auto [summary, explanation] =
            explainWinner(project, request, control, [](const std::string& step) { printNote(step + "…"); });
        if (json) {
            Json answer = limitJson(summary.experiment, summary.shareOfLimit());
            answer.update(summaryJson(summary));
            std::vector<std::string> notes = summary.notes();
            append(notes, explanation.notes);
            answer.update(toJson(explanation));
            answer["notes"] = notes;
            answer["ceilings"] = summary.experiment.roofline ? toJson(summary.experiment.roofline->ceilings) : Json();
            printJson(answer);
        } else {
            printSummary(summary);
            print(explanation);
        }
        for (const NextStep& step : widen_ ? explanation.nextSteps : std::vector<NextStep>()) {
            if (!step.moreValues.empty()) {
                const Path file = widenSpace(project, summary.experiment, step.parameter, step.moreValues);
                printNote(
                    fmt::format("Widened {} in {}. Tune again to try the new values.", step.parameter, file.string()));
            }
        }
        return done;
    }

private:
    static void tuneFirst(const Project& project, const ExplainRequest& request, RunControl& control) {
        printNote("No winner is stored for the kernel as it is now, so it is tuned first.");
        TuneRequest tuning{.kernel = request.choice.kernel,
                           .settings = Setting::parseAll(Setting::textOf(request.choice.size))};
        tuning.sweep.database = request.database;
        if (!request.choice.device.empty()) {
            tuning.sweep.devices = {request.choice.device};
        }
        ProgressBar bar;
        const SweepOutcome outcome = tuneProject(project, tuning, control, observerWith(bar));
        throwIfStopped(control.stopToken());
        if (std::ranges::none_of(outcome.devices,
                                 [](const DeviceOutcome& one) { return one.summary.best.has_value(); })) {
            throw Error::failure("the sweep found no winner to explain; `tutti tune` says why", {project.file});
        }
    }

    void print(const Explanation& explanation) const {
        if (!explanation.figures.empty()) {
            printLine("\nThe winner\n" + formatFacts(explanation.figures, 2));
        }
        if (!explanation.neighbours.empty()) {
            const Table table = explanation.neighbourTable();
            printLine("\nWhy it wins\n" + formatTable(table, 2));
        }
        printLine(explanation.nextSteps.empty() ? "\nNothing stands out as a next step." : "\nNext steps");
        int number = 0;
        for (const NextStep& step : explanation.nextSteps) {
            printLine(fmt::format("  {}. {}\n     {}{}", ++number, step.advice, step.evidence,
                                  step.moreValues.empty() || widen_ ? "" : " --widen edits the space."));
        }
        for (const std::string& note : explanation.notes) {
            printLine("\n" + note);
        }
    }

    std::string project_;
    std::string database_;
    ChoiceOptions choice_;
    bool noCounters_ = false;
    bool widen_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeExplainCommand() {
    return std::make_unique<Explain>();
}

} // namespace tutti::cli
